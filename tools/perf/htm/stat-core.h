/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_STAT_CORE_H
#define __PERF_HTM_STAT_CORE_H

struct htm_sheet;
struct htm_stream;

/* Adds a target to @sheet. Returns 0 or a negative errno. */
int htm_stat__core(struct htm_sheet *sheet, const struct htm_stream *stream);

#endif /* __PERF_HTM_STAT_CORE_H */
