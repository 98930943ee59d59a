/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_STAT_BUFFER_H
#define __PERF_HTM_STAT_BUFFER_H

#include <stdbool.h>
#include <linux/types.h>

struct htm_sheet;
struct htm_stream;

/* What the stamps of a nest or core trace tell */
struct htm_buffer_stat {
	u64 used;
	bool started, complete, reaches_end;
	u64 losses, pauses, damaged;
};

/* Begins a target with how full its buffer is, and what was lost. @stat may be NULL. */
void htm_stat__print_buffer(struct htm_sheet *sheet, const struct htm_stream *stream,
			    const struct htm_buffer_stat *stat);

#endif /* __PERF_HTM_STAT_BUFFER_H */
