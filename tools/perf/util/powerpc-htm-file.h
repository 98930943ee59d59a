/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Output files that appear only when they are complete. All functions return 0
 * or a negative errno, and print nothing.
 */
#ifndef __PERF_POWERPC_HTM_FILE_H
#define __PERF_POWERPC_HTM_FILE_H

#include <stddef.h>
#include <linux/list.h>
#include <linux/types.h>

struct htm_file {
	int			fd;
	char			*path;
	char			*temp;	/* its name until it is complete */
	struct list_head	node;
};

/*
 * Opens a file of mode 0600 that will become @path. Until then it goes away
 * with perf, at a signal too. @file can be closed even if this fails.
 */
int htm_file__create(struct htm_file *file, const char *path);

/*
 * Gives the file its name. Whatever had that name and differs becomes NAME.old;
 * a link is not followed. Fails with -EBUSY if the older file is held.
 */
int htm_file__commit(struct htm_file *file);

/* Closes the file, and removes it unless it was committed. */
void htm_file__close(struct htm_file *file);

/*
 * Opens @path for reading, if it is a regular file of @size bytes, and holds
 * it against htm_file__commit() until it is closed. Returns the descriptor.
 */
int htm_file__hold(const char *path, u64 size);

/* Opens a file that has no name, in $TMPDIR or /var/tmp. Returns the descriptor. */
int htm_file__unnamed(void);

/* These take a pointer to a descriptor. The second gives -ESTALE if its next bytes differ. */
int htm_file__write(void *fd, const void *buf, size_t size);
int htm_file__compare(void *fd, const void *buf, size_t size);

#endif /* __PERF_POWERPC_HTM_FILE_H */
