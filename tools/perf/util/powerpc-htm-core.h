/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The instructions in a core stream.
 */
#ifndef __PERF_POWERPC_HTM_CORE_H
#define __PERF_POWERPC_HTM_CORE_H

#include "powerpc-htm-decoder/core.h"
#include "powerpc-htm-stream.h"

/*
 * Decodes a core stream into @sink. Says what is missing from the trace, and why
 * it fails, unless @sink made it. Returns HTM_NO_DECODER for a processor whose
 * format we don't know. @totals may be NULL.
 */
int htm_core__decode(const struct htm_stream *stream, const struct htm_core_sink *sink,
		     struct htm_core_totals *totals);

/* Says what @totals show to be missing from the trace. */
void htm_core__explain(const struct htm_stream *stream, const struct htm_core_totals *totals);

#endif /* __PERF_POWERPC_HTM_CORE_H */
