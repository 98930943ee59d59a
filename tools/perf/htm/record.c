// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm record: perf record itself, with debugfs in the place of the htm PMU.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "debugfs.h"
#include "htm.h"
#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/pmu.h"
#include "util/pmus.h"
#include "util/powerpc-htm-decoder/map.h"
#include "util/powerpc-htm-source.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/synthetic-events.h"

#define CHUNK_SIZE	SZ_1M

struct htm_unit {
	struct htm_macro	macro;
	bool			enabled;	/* its event, even if the start failed */
	bool			filled;		/* the buffer has this period's trace */
};

/* One of each, like the module's selectors, and where a signal handler finds them */
static struct htm_debugfs debugfs;
static struct htm_unit units[HTM_MAX_TARGETS];
static int nr_units;
static pid_t owner;

static struct htm_unit *unit_of(const struct evsel *evsel)
{
	struct htm_unit *unit = units;

	while (unit->macro.config != evsel->core.attr.config)
		unit++;
	return unit;
}

static int release_all(void)
{
	int err = 0;

	for (int i = 0; i < nr_units; i++)
		err = htm_debugfs__release(&debugfs, &units[i].macro) ?: err;
	htm_debugfs__close(&debugfs);
	owner = 0;
	return err;
}

/* Unlike a PMU's event, the trace would outlive perf. */
static void release_and_die(int sig)
{
	/* The workload has this handler too, until it calls exec. */
	if (getpid() == owner)
		release_all();
	signal(sig, SIG_DFL);
	raise(sig);
}

/* perf record soon takes over SIGINT and SIGTERM, and ends in good order on those. */
static void catch_signals(void)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXFSZ };

	owner = getpid();
	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		if (signal(fatal[i], release_and_die) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	}
}

/* Configuring now finds a wrong target before the last recording is replaced. */
static int prepare(struct htm_drain *drain, struct record_opts *opts)
{
	struct htm_event *event;
	int err = 0;

	opts->auxtrace_mmap_pages = 0;
	htm_drain__for_each(drain, event) {
		struct htm_macro *macro = &units[nr_units++].macro;

		macro->config = event->evsel->core.attr.config;
		err = err ?: htm_debugfs__configure(&debugfs, macro);
	}
	return err;
}

/* A failure leaves the period without a trace, which the recorder reports. */
static void start(struct evsel *evsel)
{
	struct htm_unit *unit = unit_of(evsel);

	unit->enabled = true;
	if (!htm_debugfs__configure(&debugfs, &unit->macro))
		htm_debugfs__start(&debugfs, &unit->macro);
}

static int save_trace(struct htm_drain *drain, struct htm_event *event, union perf_event *record,
		      const struct auxtrace_output *output)
{
	u64 config = event->evsel->core.attr.config;
	struct htm_period *period = &event->period;
	size_t chunk = CHUNK_SIZE;
	ssize_t n;

	while ((n = htm_debugfs__read_trace(&debugfs, config, &record->auxtrace + 1, chunk,
					    period->trace_size))) {
		int err;

		/* A failure spoils the chunk. Go on by pages, to keep all that is good. */
		if (n < 0 && chunk > page_size) {
			chunk = page_size;
			continue;
		}
		if (n < 0) {
			period->cut_off = "reading the trace failed";
			return 0;
		}

		record->auxtrace = (struct perf_record_auxtrace){
			.header.type	= PERF_RECORD_AUXTRACE,
			.header.size	= sizeof(record->auxtrace),
			.size		= n,
			.offset		= period->trace_size,
			.reference	= drain->period_nr,
			.idx		= event - drain->events,
			.tid		= -1,
			.cpu		= event->cpu.cpu,
		};
		err = output->write(record) ?: output->flush();
		if (err)
			return err;
		period->trace_size += n;
		htm_progress__update(&drain->progress, n);
	}

	if (period->trace_size && period->trace_size < htm_debugfs__buffer_size(&debugfs, config))
		period->cut_off = "the trace was cut short";
	return 0;
}

/* Each block becomes the sample that the PMU would have given. */
static int save_map(struct htm_event *event, union perf_event *record,
		    const struct auxtrace_output *output)
{
	struct perf_event_attr *attr = &event->evsel->core.attr;
	void *block = (void *)record + PERF_SAMPLE_MAX_SIZE;
	struct perf_sample sample = {
		.id		= event->evsel->core.id[0],
		.pid		= -1,
		.tid		= -1,
		.cpu		= event->cpu.cpu,
		.raw_data	= block,
	};

	for (int i = 0; i < HTM_MAP_MAX_BLOCKS && !event->period.map_ended; i++) {
		ssize_t n = htm_debugfs__read_map_block(&debugfs, attr->config, block, !i);
		int err;

		if (n == -ENOENT)
			pr_warning("htm: %s: this kernel's htmdump has no memory map (htmsystem_mem).\n",
				   event->name);
		if (n <= 0 || htm_map_block__size(block, n) != n)
			break;

		sample.raw_size = n + sizeof(u32);
		memset(block + n, 0, sizeof(u32));
		record->header = (struct perf_event_header){
			.type = PERF_RECORD_SAMPLE,
			.misc = PERF_RECORD_MISC_KERNEL,
			.size = perf_event__sample_event_size(&sample, attr->sample_type, 0, 0),
		};
		err = perf_event__synthesize_sample(record, attr->sample_type, 0, 0, &sample) ?:
		      output->write(record);
		if (err)
			return err;
		event->period.map_ended = htm_map_block__is_last(block);
	}
	return 0;
}

static int save(struct htm_drain *drain, struct htm_event *event,
		const struct auxtrace_output *output)
{
	union perf_event *record = malloc(sizeof(record->auxtrace) + CHUNK_SIZE);
	int err = record ? save_trace(drain, event, record, output) : -ENOMEM;

	if (session_done()) {
		event->period.cut_off = HTM_DRAIN_INTERRUPTED;
		drain->interrupted = true;
	} else if (!err && event->period.trace_size && !event->has_map) {
		err = save_map(event, record, output);
	}
	free(record);
	return err;
}

static int drain_enabled(struct htm_drain *drain, const struct auxtrace_output *output)
{
	struct htm_event *event;
	u64 total = 0;
	int err = 0;

	/* All stop first, so that none traces the saving of another. */
	htm_drain__for_each(drain, event) {
		struct htm_unit *unit = unit_of(event->evsel);

		if (!event->draining)
			continue;
		event->period = (struct htm_period){ .began = unit->enabled };
		unit->enabled = false;

		/* Otherwise the buffer holds some earlier trace. */
		unit->filled = unit->macro.running && !htm_debugfs__stop(&debugfs, &unit->macro);
		if (unit->filled)
			total += htm_debugfs__buffer_size(&debugfs, unit->macro.config);
	}

	htm_progress__start(&drain->progress, HTM_DRAIN_TITLE, total);
	htm_drain__for_each(drain, event) {
		if (!err && event->draining && unit_of(event->evsel)->filled)
			err = save(drain, event, output);
	}
	htm_progress__finish(&drain->progress);

	htm_drain__for_each(drain, event) {
		if (event->draining && event->period.began)
			htm_debugfs__release(&debugfs, &unit_of(event->evsel)->macro);
	}
	return err;
}

/* Gives perf the terms of the htm PMU, whether or not the kernel has one. */
static int add_pmu(void)
{
	struct perf_pmu *pmu = perf_pmus__add_stand_in(HTM_PMU_NAME, start);

	if (!pmu)
		return -ENOMEM;

	return perf_pmu__add_format(pmu, "event", HTM_CONFIG_TYPE | HTM_CONFIG_NODE |
				    HTM_CONFIG_CHIP | HTM_CONFIG_CORE) ?:
	       perf_pmu__add_format(pmu, "htm_type", HTM_CONFIG_TYPE) ?:
	       perf_pmu__add_format(pmu, "nodeindex", HTM_CONFIG_NODE) ?:
	       perf_pmu__add_format(pmu, "nodalchipindex", HTM_CONFIG_CHIP) ?:
	       perf_pmu__add_format(pmu, "coreindexonchip", HTM_CONFIG_CORE) ?:
	       perf_pmu__add_alias(pmu, "htm_nest", "htm_type=1") ?:
	       perf_pmu__add_alias(pmu, "htm_core", "htm_type=2") ?:
	       perf_pmu__add_alias(pmu, "htm_llat", "htm_type=3");
}

int htm_cmd_record(int argc, const char **argv)
{
	static const struct htm_source source = {
		.prepare	= prepare,
		.drain_enabled	= drain_enabled,
	};
	static const char * const usage[] = {
		"perf htm record -e htm/<terms>/ [<options>] [<command>]",
		NULL
	};
	int err, release_err;

	record_usage = usage;
	/* Help needs no hardware. */
	if (argc > 1 && !strcmp(argv[1], "-h"))
		return cmd_record(argc, argv);

	err = add_pmu() ?: htm_debugfs__open(&debugfs);
	if (err)
		return err;

	catch_signals();
	htm_source__override = &source;
	err = cmd_record(argc, argv);
	release_err = release_all();
	return err ?: release_err;
}
