/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_WRITER_H
#define __PERF_HTM_WRITER_H

#include <stddef.h>
#include <linux/types.h>

#include "util/powerpc-htm-format.h"
#include "util/session.h"

/**
 * struct htm_writer - Writes a raw trace and a map as 'perf record' would have.
 * @fd: a file that can seek
 * @config: the target
 * @tail: the partition and the processor; all else starts as zeroes
 *
 * The functions return 0 or a negative errno, and print nothing. Call them in
 * the order below.
 */
struct htm_writer {
	int fd;
	u64 config;
	struct htm_info_tail tail;
	/* private: */
	struct perf_session session;
	u64 offset;
};

int htm_writer__start(struct htm_writer *w);
/* The next piece of the trace. @size is a multiple of 8. */
int htm_writer__trace(struct htm_writer *w, const void *buf, size_t size);
int htm_writer__map_block(struct htm_writer *w, const void *block, size_t size);
int htm_writer__finish(struct htm_writer *w);
/* For any writer that was started, even in vain */
void htm_writer__exit(struct htm_writer *w);

#endif /* __PERF_HTM_WRITER_H */
