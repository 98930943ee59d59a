/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_PARTS_H
#define __PERF_HTM_PARTS_H

#include "util/powerpc-htm-core.h"

#define HTM_MAX_PARTS	4

/*
 * Like htm_core__decode(), but decodes parts of the stream side by side. Each
 * instruction goes to @fn once, on its part's thread and with its part's @ctx.
 *
 * Returns -EAGAIN, silently, for a stream that can't be split or is not worth
 * it. That may be found out late, so forget what @fn was given, and start over
 * with htm_core__decode().
 */
int htm_core__decode_parts(const struct htm_stream *stream,
			   int (*fn)(void *ctx, const struct htm_core_insn *insn, size_t nr),
			   void *ctx[HTM_MAX_PARTS], struct htm_core_totals *totals);

#endif /* __PERF_HTM_PARTS_H */
