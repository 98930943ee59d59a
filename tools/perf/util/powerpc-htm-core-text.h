/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_POWERPC_HTM_CORE_TEXT_H
#define __PERF_POWERPC_HTM_CORE_TEXT_H

#include "powerpc-htm-text.h"

/* Writes a line for each record of a core stream. Fails as htm_core__decode() does. */
int htm_core__text(const struct htm_stream *stream, const struct htm_text_sink *sink);

#endif /* __PERF_POWERPC_HTM_CORE_TEXT_H */
