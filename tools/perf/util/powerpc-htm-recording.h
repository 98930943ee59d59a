/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the records of a perf.data to a struct htm_recording.
 */
#ifndef __PERF_POWERPC_HTM_RECORDING_H
#define __PERF_POWERPC_HTM_RECORDING_H

#include "powerpc-htm-stream.h"

union perf_event;
struct perf_sample;

struct htm_recording_ops {
	/* Optional. Runs once the targets are known, before any other record. */
	int (*start)(void *ctx, struct htm_recording *rec);
	/* Optional. Sees the kernel's records, but for HTM's own. */
	int (*event)(void *ctx, union perf_event *event, struct perf_sample *sample);
	/* Runs after the last record, when the streams and the map are whole. */
	int (*ready)(void *ctx, struct htm_recording *rec);
	/* Optional. Runs when the session ends, even after a failure to attach. */
	void (*free)(void *ctx);
	/* The recorder has just told the user of the losses that it noted. */
	bool losses_told;
};

/* Whether @session has an event of the htm PMU */
bool htm_recording__has_event(struct perf_session *session);

/* Becomes the AUX decoder of @session. @info is its PERF_RECORD_AUXTRACE_INFO. */
int htm_recording__attach(struct perf_session *session, union perf_event *info,
			  const struct htm_recording_ops *ops, void *ctx);

/*
 * Reads the recording at @path, or "-", for a command that has no session of
 * its own. Returns what @ops->ready() did, or else says what is wrong.
 */
int htm_recording__process(const char *path, bool force, const struct htm_recording_ops *ops,
			   void *ctx);

#endif /* __PERF_POWERPC_HTM_RECORDING_H */
