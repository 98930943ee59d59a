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
#include "cacheline.h"
#include "debug.h"
#include "powerpc-htm.h"
#include "powerpc-htm-core-samples.h"
#include "powerpc-htm-dump.h"
#include "powerpc-htm-export.h"
#include "powerpc-htm-nest-samples.h"
#include "powerpc-htm-recording.h"
#include "powerpc-htm-synth.h"
#include "session.h"

#define POWER_CACHE_LINE	128

struct powerpc_htm {
	struct itrace_synth_opts	default_opts;
	struct htm_synth		*synth;		/* NULL if no samples are wanted */
	bool				has_rows;	/* some event has given its samples */
	bool				undecoded;	/* some trace has not */
	struct htm_nest_samples		*nest;
	struct htm_core_samples		*core;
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

static bool has_target(const struct htm_recording *rec, enum htm_type type)
{
	for (size_t i = 0; i < rec->nr_targets; i++) {
		if (htm_config__type(rec->targets[i].config) == type)
			return true;
	}
	return false;
}

static int start(void *ctx, struct htm_recording *rec)
{
	struct powerpc_htm *htm = ctx;

	if (dump_trace)
		return 0;

	follow_report(rec->session->itrace_synth_opts);
	cacheline__set_size(POWER_CACHE_LINE);
	htm->synth = htm_synth__new(rec);
	if (!htm->synth)
		return -ENOMEM;

	if (has_target(rec, HTM_TYPE_NEST)) {
		htm->nest = htm_nest_samples__new(htm->synth);
		if (!htm->nest)
			return -EINVAL;
	}
	if (has_target(rec, HTM_TYPE_CORE)) {
		htm->core = htm_core_samples__new(htm->synth);
		if (!htm->core)
			return -EINVAL;
	}
	return 0;
}

static int take_event(void *ctx, union perf_event *event, struct perf_sample *sample)
{
	struct powerpc_htm *htm = ctx;
	int err = htm->synth ? htm_tasks__event(&htm->synth->tasks, event) : 0;

	htm->has_rows |= event->header.type == PERF_RECORD_SAMPLE;
	return err ?: htm->nest ? htm_nest_samples__event(htm->nest, event, sample) : 0;
}

/* Lets the other kind of trace go on after one that has no decoder. */
static int note_result(struct powerpc_htm *htm, int err)
{
	if (err == -ENOMEM)
		htm_notice("Out of memory. A report may have a row for each address; --sort comm has few.");
	htm->has_rows |= !err;
	htm->undecoded |= err == HTM_NO_DECODER;
	return err == HTM_NO_DECODER ? 0 : err;
}

static int deliver(struct powerpc_htm *htm, struct htm_recording *rec)
{
	const struct itrace_synth_opts *opts = rec->session->itrace_synth_opts;
	/* A report names its events. Other output would pass for the whole recording. */
	bool reports = !opts->default_no_sample && !opts->inject && opts != &htm->default_opts;
	int err = 0;

	htm_recording__for_each_stream(rec, stream) {
		if (stream->type != HTM_TYPE_NEST && stream->type != HTM_TYPE_CORE)
			htm_notice("%s: the format of %s is not public, so it gives no samples. -D shows it raw.",
				   stream->name,
				   stream->type == HTM_TYPE_LLAT ? "an LLAT trace" : "this trace");
	}

	if (htm->nest)
		err = note_result(htm, htm_nest_samples__deliver(htm->nest));
	if (htm->core && !err)
		err = note_result(htm, htm_core_samples__deliver(htm->core));
	if (!err && htm->undecoded && !(reports && htm->has_rows))
		err = HTM_NO_DECODER;
	return err;
}

static int ready(void *ctx, struct htm_recording *rec)
{
	int err = htm_export__all(rec) ?: dump_trace ? htm_dump__all(rec) : deliver(ctx, rec);

	/* Ctrl-C is no failure, but a partial file must not pass for a whole one. */
	return session_done() && !rec->session->itrace_synth_opts->inject ? 0 : err;
}

static void free_htm(void *ctx)
{
	struct powerpc_htm *htm = ctx;

	htm_core_samples__delete(htm->core);
	htm_nest_samples__delete(htm->nest);
	htm_synth__delete(htm->synth);
	free(htm);
}

int powerpc_htm_process_auxtrace_info(union perf_event *event, struct perf_session *session)
{
	static const struct htm_recording_ops ops = {
		.start	= start,
		.event	= take_event,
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
	int err = htm_export__all(rec);

	/* A script must not start the next recording on a full disk. */
	if (rec->export_err == -ENOSPC || rec->export_err == -EDQUOT)
		return rec->export_err;
	return err;
}

int powerpc_htm__export_file(const char *path)
{
	static const struct htm_recording_ops ops = { .ready = export_only, .losses_told = true };

	return htm_recording__process(path, /*force=*/true, &ops, NULL);
}
