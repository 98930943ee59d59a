/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs IBM's htmdecode, which alone knows the nest traces of POWER10 and later.
 */
#ifndef __PERF_POWERPC_HTM_HTMDECODE_H
#define __PERF_POWERPC_HTM_HTMDECODE_H

#include "powerpc-htm-decoder/lines.h"
#include "powerpc-htm-stream.h"

/*
 * Gives @fn the program's text as it comes. Returns 0 only if that was all of
 * it, and HTM_NO_DECODER if the program can't be run.
 * Says why it fails, unless @fn or Ctrl-C made it.
 */
int htm_htmdecode__run(const struct htm_stream *stream, htm_lines_fn fn, void *ctx);

#endif /* __PERF_POWERPC_HTM_HTMDECODE_H */
