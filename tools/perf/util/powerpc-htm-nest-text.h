/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A nest trace as text.
 */
#ifndef __PERF_POWERPC_HTM_NEST_TEXT_H
#define __PERF_POWERPC_HTM_NEST_TEXT_H

#include "powerpc-htm-decoder/fabric.h"
#include "powerpc-htm-text.h"

#define HTM_NEST_ADDRESS_DIGITS	12

/*
 * Says why it fails, unless @sink made it. Without the decoder that the trace
 * needs, it gives raw records instead and returns HTM_NO_DECODER.
 */
int htm_nest__text(const struct htm_stream *stream, const struct htm_text_sink *sink);

/* Scope, requester and response, each after a blank. Takes under 256 bytes. */
char *htm_put__command_details(char *p, const struct htm_command *cmd);

#endif /* __PERF_POWERPC_HTM_NEST_TEXT_H */
