// SPDX-License-Identifier: GPL-2.0
/*
 * IBM POWER's Hardware Trace Macro (HTM): what a perf command does with a
 * recording. See Documentation/perf-powerpc-htm.txt.
 *
 * Data flows one way: from perf.data to streams (powerpc-htm-recording.c),
 * through a decoder (powerpc-htm-decoder/), to text or to samples.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "auxtrace.h"
#include "debug.h"
#include "powerpc-htm.h"
#include "powerpc-htm-dump.h"
#include "powerpc-htm-export.h"
#include "powerpc-htm-recording.h"
#include "session.h"

struct powerpc_htm {
	struct itrace_synth_opts	default_opts;
};

bool powerpc_htm__is_recorded(struct perf_session *session)
{
	return perf_header__has_feat(&session->header, HEADER_AUXTRACE) &&
	       htm_recording__has_event(session);
}

/* Without --itrace, give a report only what it will show. */
static void follow_report(struct itrace_synth_opts *opts)
{
	if (opts->set || (!opts->default_mem && !opts->default_callchain))
		return;

	opts->set = true;
	opts->mem = opts->default_mem;
	opts->instructions = !opts->mem;
	opts->callchain = opts->default_callchain;
	opts->callchain_sz = PERF_MAX_STACK_DEPTH;
}

static int start(void *ctx __maybe_unused, struct htm_recording *rec)
{
	follow_report(rec->session->itrace_synth_opts);
	return 0;
}

static int deliver(struct powerpc_htm *htm __maybe_unused, struct htm_recording *rec)
{
	htm_recording__for_each_stream(rec, stream) {
		if (stream->type != HTM_TYPE_NEST && stream->type != HTM_TYPE_CORE)
			htm_notice("%s: the format of %s is not public, so it gives no samples. -D shows it raw.",
				   stream->name,
				   stream->type == HTM_TYPE_LLAT ? "an LLAT trace" : "this trace");
	}
	return 0;
}

static int ready(void *ctx, struct htm_recording *rec)
{
	int err = htm_export__all(rec) ?: dump_trace ? htm_dump__all(rec) : deliver(ctx, rec);

	/* Ctrl-C is no failure, but a partial file must not pass for a whole one. */
	return session_done() && !rec->session->itrace_synth_opts->inject ? 0 : err;
}

static void free_htm(void *ctx)
{
	free(ctx);
}

int powerpc_htm_process_auxtrace_info(union perf_event *event, struct perf_session *session)
{
	static const struct htm_recording_ops ops = {
		.start	= start,
		.ready	= ready,
		.free	= free_htm,
	};
	struct powerpc_htm *htm = zalloc(sizeof(*htm));

	if (!htm)
		return -ENOMEM;

	/* 'perf data convert' has no --itrace, and the trace is all that there is to convert. */
	if (!session->itrace_synth_opts)
		session->itrace_synth_opts = &htm->default_opts;
	return htm_recording__attach(session, event, &ops, htm);
}

static int export_only(void *ctx __maybe_unused, struct htm_recording *rec)
{
	return htm_export__all(rec);
}

int powerpc_htm__export_file(const char *path)
{
	static const struct htm_recording_ops ops = { .ready = export_only, .losses_told = true };

	return htm_recording__process(path, /*force=*/true, &ops, NULL);
}
