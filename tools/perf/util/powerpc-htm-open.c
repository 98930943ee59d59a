// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a recording for a command that has no session of its own.
 */
#include <errno.h>
#include <linux/err.h>
#include <linux/kernel.h>

#include "auxtrace.h"
#include "data.h"
#include "header.h"
#include "powerpc-htm-recording.h"
#include "session.h"
#include "tool.h"

struct htm_opener {
	struct perf_tool		tool;
	const struct htm_recording_ops	*ops;
	void				*ctx;
	bool				found;
};

static int process_info(const struct perf_tool *tool, struct perf_session *session,
			union perf_event *event)
{
	struct htm_opener *opener = container_of(tool, struct htm_opener, tool);

	if (event->auxtrace_info.type != PERF_AUXTRACE_POWERPC_HTM || opener->found)
		return 0;
	opener->found = true;
	opener->tool.auxtrace = perf_event__process_auxtrace;
	return htm_recording__attach(session, event, opener->ops, opener->ctx);
}

int htm_recording__process(const char *path, bool force, const struct htm_recording_ops *ops,
			   void *ctx)
{
	struct perf_data data = { .path = path, .mode = PERF_DATA_MODE_READ, .force = force };
	struct htm_opener opener = { .ops = ops, .ctx = ctx };
	struct itrace_synth_opts opts = {};
	struct perf_session *session;
	int err;

	/* Only a caller that looks at the kernel's records needs them sorted. */
	perf_tool__init(&opener.tool, /*ordered_events=*/ops->event);
	opener.tool.attr = perf_event__process_attr;
	opener.tool.feature = perf_event__process_feature;
	opener.tool.auxtrace_info = process_info;
	opener.tool.no_warn = true;

	session = perf_session__new(&data, &opener.tool);
	if (IS_ERR(session))
		return PTR_ERR(session);
	session->itrace_synth_opts = &opts;

	err = perf_session__process_events(session);
	if (session_done()) {
		err = -EINTR;
	} else if (!err && !opener.found) {
		htm_notice("%s holds no HTM trace.", data.path);
		err = -ENODATA;
	}
	perf_session__delete(session);
	return err;
}
