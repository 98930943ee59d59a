/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_DEBUGFS_H
#define __PERF_HTM_DEBUGFS_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

#define HTM_NR_SELECTORS	4

/* The trace macro of one target. The caller sets @config; the rest starts as zeroes. */
struct htm_macro {
	u64 config;
	bool configured, running;
};

/* The files of the htmdump module, which all targets and all users share. */
struct htm_debugfs {
	/* private: */
	int dir;
	unsigned int old_selectors[HTM_NR_SELECTORS];
	unsigned int old_flags;
	u8 last_page[128];	/* how the latest read began */
	u8 last_block[32];
};

/*
 * These print their errors, and do nothing if it is done already. Opening fails
 * while someone else is tracing. Releasing undoes configuring and starting.
 */
int htm_debugfs__open(struct htm_debugfs *fs);
void htm_debugfs__close(struct htm_debugfs *fs);
int htm_debugfs__configure(struct htm_debugfs *fs, struct htm_macro *macro);
int htm_debugfs__start(struct htm_debugfs *fs, struct htm_macro *macro);
int htm_debugfs__stop(struct htm_debugfs *fs, struct htm_macro *macro);
int htm_debugfs__release(struct htm_debugfs *fs, struct htm_macro *macro);

/* The size of the target's buffer, or 0 if the hypervisor doesn't say. */
u64 htm_debugfs__buffer_size(struct htm_debugfs *fs, u64 config);

/*
 * These give the bytes read, 0 at the end, or a negative errno, and print
 * nothing. A trace is read in whole pages, and a block needs room for one.
 */
ssize_t htm_debugfs__read_trace(struct htm_debugfs *fs, u64 config, void *buf, size_t size,
				u64 offset);
ssize_t htm_debugfs__read_map_block(struct htm_debugfs *fs, u64 config, void *buf, bool first);

#endif /* __PERF_HTM_DEBUGFS_H */
