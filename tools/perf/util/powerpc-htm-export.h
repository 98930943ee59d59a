/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The side files of a recording: htm.bin.* and translation.*.
 */
#ifndef __PERF_POWERPC_HTM_EXPORT_H
#define __PERF_POWERPC_HTM_EXPORT_H

#include <limits.h>

#include "powerpc-htm-stream.h"

/* Writes those that are missing or differ. Fails only after Ctrl-C or a failed read. */
int htm_export__all(struct htm_recording *rec);

/* The name of the trace's side file, and then @suffix. */
void htm_export__trace_path(const struct htm_stream *stream, const char *suffix,
			    char path[PATH_MAX]);

/* Says why @path can't be written, and turns side files off. */
void htm_export__give_up(struct htm_recording *rec, const char *path, int err);

/*
 * Provides the trace as a file for another program, which must inherit the
 * returned descriptor. @path names the side file if there is a right one, and
 * otherwise a copy that is gone once the descriptor is closed. Says why it fails.
 */
int htm_export__lend(const struct htm_stream *stream, char path[PATH_MAX]);

#endif /* __PERF_POWERPC_HTM_EXPORT_H */
