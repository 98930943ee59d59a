/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_INPUT_H
#define __PERF_HTM_INPUT_H

#include <stdio.h>
#include <sys/types.h>
#include <linux/types.h>
#include <subcmd/run-command.h>

struct htm_packing;

/**
 * struct htm_input - The content of a plain, gzip or xz file or pipe.
 * @name: what messages call it
 * @size: the size of the file as it is stored, or 0 for a pipe
 */
struct htm_input {
	const char *name;
	u64 size;
	/* private: */
	int fd;
	u8 magic[8];
	size_t magic_len, magic_pos;
	const struct htm_packing *packing;
	struct child_process unpacker;
};

/* A @path of "-" is standard input. These functions print their errors. */
int htm_input__open(struct htm_input *input, const char *path);
void htm_input__close(struct htm_input *input);

/* Gives less than @size only at the end of an undamaged file. */
ssize_t htm_input__read(struct htm_input *input, void *buf, size_t size);

/* How much of @input->size has been read. */
u64 htm_input__position(const struct htm_input *input);

#endif /* __PERF_HTM_INPUT_H */
