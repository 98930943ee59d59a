// SPDX-License-Identifier: GPL-2.0
/*
 * Recording with the htm PMU: one event for each target, whatever tasks and
 * CPUs the other events follow.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/zalloc.h>
#include <internal/lib.h>
#include <perf/cpumap.h>

#include "htm.h"
#include "htm-driver.h"
#include "util/auxtrace.h"
#include "util/cpumap.h"
#include "util/debug.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/pmu.h"
#include "util/powerpc-htm.h"
#include "util/powerpc-htm-record.h"
#include "util/record.h"
#include "util/session.h"
#include "util/util.h"

struct htm_recorder {
	struct auxtrace_record	itr;
	struct htm_drain	drain;
	const struct htm_source	*source;
};

static struct htm_recorder *to_htm(struct auxtrace_record *itr)
{
	return container_of(itr, struct htm_recorder, itr);
}

static int refuse(const char *option, const char *reason)
{
	pr_err("htm: %s can't be used: %s.\n", option, reason);
	return -EINVAL;
}

static int check_options(const struct record_opts *opts)
{
	if (opts->overwrite || opts->tail_synthesize)
		return refuse(opts->overwrite ? "--overwrite" : "--tail-synthesize",
			      "the trace is saved whole, after the tasks that it shows");
	if (opts->target.per_thread)
		return refuse("--per-thread", "HTM traces a chip or a core, not a thread");
	if (opts->threads_spec)
		return refuse("--threads", "the trace is saved by one thread");

	if (!perf_event_paranoid_check(0)) {
		pr_err("htm: Recording needs CAP_PERFMON. Run perf as root.\n");
		return -EACCES;
	}
	return 0;
}

static int parse_snapshot_options(struct auxtrace_record *itr __maybe_unused,
				  struct record_opts *opts __maybe_unused,
				  const char *str __maybe_unused)
{
	return refuse("-S", "reading the trace ends it. Use --control to trace on demand");
}

static const char *event_problem(struct htm_drain *drain, struct htm_event *event)
{
	struct evsel *evsel = event->evsel;
	struct perf_event_attr *attr = &evsel->core.attr;
	enum htm_type type = htm_config__type(attr->config);

	if (type < HTM_TYPE_NEST || type > HTM_TYPE_LLAT)
		return "needs htm_type=1 (nest), 2 (core) or 3 (LLAT)";
	if (!evsel__is_group_leader(evsel) || evsel->core.nr_members > 1)
		return "can't be in a group: reading the group would end the trace";
	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv || evsel->cgrp ||
	    !list_empty(&evsel->bpf_filters))
		return "can't be filtered by mode, cgroup or user: HTM traces everything";

	for (struct htm_event *other = drain->events; other < event; other++) {
		if (other->evsel->core.attr.config == attr->config)
			return "is given twice";
	}
	return NULL;
}

static bool take_free_cpu(struct htm_drain *drain, struct htm_event *event,
			  const struct perf_cpu_map *cpus)
{
	struct perf_cpu cpu;
	unsigned int idx;

	perf_cpu_map__for_each_cpu_skip_any(cpu, idx, cpus) {
		struct htm_event *other = drain->events;

		while (other < event && other->cpu.cpu != cpu.cpu)
			other++;
		if (other == event && perf_cpu_map__has(event->evsel->core.pmu_cpus, cpu)) {
			event->cpu = cpu;
			return true;
		}
	}
	return false;
}

/*
 * The CPU has nothing to do with what is traced. But a CPU has one AUX ring, so
 * each target needs its own. Prefer that of the cpu= term or of -C.
 */
static int place_event(struct evlist *evlist, struct htm_drain *drain, struct htm_event *event)
{
	struct perf_evsel *evsel = &event->evsel->core;

	if (!take_free_cpu(drain, event, evsel->cpus) &&
	    !take_free_cpu(drain, event, evsel->pmu_cpus)) {
		pr_err("htm: No CPU is left for %s. Record at most one target for each online CPU.\n",
		       event->name);
		return -EINVAL;
	}

	perf_cpu_map__put(evsel->cpus);
	evsel->cpus = perf_cpu_map__new_int(event->cpu.cpu);
	if (!evsel->cpus)
		return -ENOMEM;

	perf_evlist__go_system_wide(evlist__core(evlist), evsel);
	return 0;
}

/* The first event on a CPU gets its AUX ring. */
static void move_to_front(struct evlist *evlist, struct htm_drain *drain)
{
	struct evsel *evsel;
	int idx = 0;

	for (int i = drain->nr_events - 1; i >= 0; i--)
		evlist__to_front(evlist, drain->events[i].evsel);

	/* The header finds group leaders by index */
	evlist__for_each_entry(evlist, evsel)
		evsel->core.idx = idx++;
}

/* A session lasts as long as one of the events that follow its target. */
static int follow_target(struct evlist *evlist)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!evsel->core.system_wide && !evsel->core.attr.write_backward)
			return 0;
	}
	return evlist__add_aux_dummy(evlist, /*system_wide=*/false) ? 0 : -ENOMEM;
}

static int recording_options(struct auxtrace_record *itr, struct evlist *evlist,
			     struct record_opts *opts)
{
	struct htm_drain *drain = &to_htm(itr)->drain;
	struct htm_event *event;
	int err;

	err = check_options(opts);
	if (err)
		return err;

	if (drain->nr_events > HTM_MAX_TARGETS) {
		pr_err("htm: At most %d targets can be recorded at once.\n", HTM_MAX_TARGETS);
		return -E2BIG;
	}

	htm_drain__for_each(drain, event) {
		const char *problem = event_problem(drain, event);

		if (problem) {
			pr_err("htm: %s %s.\n", evsel__name(event->evsel), problem);
			return -EINVAL;
		}
		err = place_event(evlist, drain, event);
		if (err)
			return err;
	}
	move_to_front(evlist, drain);

	opts->full_auxtrace = true;
	/* --aio keeps its own file offset, and would write over AUX data */
	opts->nr_cblocks = 0;

	return htm_record__add_side_band(evlist, opts) ?: follow_target(evlist) ?:
	       to_htm(itr)->source->prepare(drain, opts);
}

static struct htm_info_target info_target(const struct htm_event *event)
{
	return (struct htm_info_target){
		.cpu	= event->cpu.cpu,
		.config	= event->evsel->core.attr.config,
	};
}

static size_t info_priv_size(struct auxtrace_record *itr, struct evlist *evlist __maybe_unused)
{
	return HTM_INFO_SIZE(to_htm(itr)->drain.nr_events);
}

static int info_fill(struct auxtrace_record *itr, struct perf_session *session __maybe_unused,
		     struct perf_record_auxtrace_info *info, size_t priv_size __maybe_unused)
{
	struct htm_drain *drain = &to_htm(itr)->drain;
	struct htm_info_head *head = (void *)info->priv;
	struct htm_info_target *target = (void *)(head + 1);
	struct htm_event *event;

	info->type = PERF_AUXTRACE_POWERPC_HTM;
	head->pmu_type = drain->events->evsel->core.attr.type;
	head->nr_targets = drain->nr_events;

	htm_drain__for_each(drain, event) {
		/* perf record drops an event that it can't open, and would go on */
		if (!event->evsel->evlist) {
			pr_err("htm: %s can't be opened, so nothing is recorded.\n", event->name);
			return -EINVAL;
		}
		*target++ = info_target(event);
	}

	htm_record__describe_machine((void *)target);
	return 0;
}

/* The reader starts a new stream where this changes. */
static u64 reference(struct auxtrace_record *itr)
{
	return to_htm(itr)->drain.period_nr ?: 1;
}

static int note_loss(const struct auxtrace_output *output, const struct htm_event *event,
		     u64 period, enum htm_loss loss, const char *cause)
{
	struct htm_info_target target = info_target(event);
	union perf_event record;

	htm_record__loss(&record, &target, period, loss, cause);
	return output->write(&record);
}

static int end_period(const struct auxtrace_output *output, struct htm_event *event, u64 nr)
{
	struct htm_period *period = &event->period;
	int err = 0;

	event->last_period = nr;
	event->has_trace |= period->trace_size != 0;
	event->has_map |= period->map_ended;
	event->cut_short |= period->trace_size && !is_power_of_2(period->trace_size);

	if (period->cut_off)
		err = note_loss(output, event, nr, HTM_LOSS_TRACE, period->cut_off);
	else if (!period->trace_size)
		event->empty_period = nr;

	/* If all periods are empty, finish() has more to say */
	if (!err && event->has_trace && event->empty_period) {
		err = note_loss(output, event, event->empty_period, HTM_LOSS_TRACE,
				"the trace of an enabled period was lost");
		event->empty_period = 0;
	}

	if (!err && period->map_has_gap)
		err = note_loss(output, event, nr, HTM_LOSS_MAP,
				"memory map blocks were lost (try a larger -m)");
	return err;
}

static int final_data(struct auxtrace_record *itr, const char *evsel_name, bool disabled,
		      const struct auxtrace_output *output)
{
	struct htm_recorder *htm = to_htm(itr);
	struct htm_drain *drain = &htm->drain;
	struct htm_event *event;
	u64 period_nr = 0;
	int err = 0;

	htm_drain__for_each(drain, event) {
		if (!disabled)
			event->draining = !event->evsel->disabled &&
					  (!evsel_name || evsel__name_is(event->evsel, evsel_name));
		/* Targets that are drained together share a reference, which must be new to each */
		if (event->draining)
			period_nr = max(period_nr, event->last_period + 1);
	}
	if (!period_nr)
		return 0;

	if (!disabled) {
		drain->period_nr = period_nr;
		return htm->source->drain_enabled(drain, output);
	}

	if (htm->source->drain_disabled)
		err = htm->source->drain_disabled(drain, output);
	htm_drain__for_each(drain, event) {
		/* After -D -1, events can be disabled before they were ever enabled */
		if (!err && event->draining && event->period.began)
			err = end_period(output, event, period_nr);
	}
	return err;
}

static int finish(struct auxtrace_record *itr, const char *path)
{
	struct htm_recorder *htm = to_htm(itr);
	struct htm_event *event;
	bool any = false;
	int err = 0;

	if (htm->drain.interrupted)
		return -EINTR;

	htm_drain__for_each(&htm->drain, event) {
		if (!event->has_trace) {
			pr_err("htm: %s gave no trace. %s.\n", event->name,
			       !event->last_period ? "It was never enabled" :
			       "Check the node, chip and core numbers, that this partition may use HTM, and that the HTM buffers are allocated");
			err = -ENODATA;
			continue;
		}
		any = true;

		/* Writing the side files reports these, but a pipe has none */
		if (!path && event->cut_short)
			pr_warning("htm: %s: the trace was cut short.\n", event->name);
		if (!path && !event->has_map)
			pr_warning("htm: %s: the memory map is incomplete.\n", event->name);
	}

	return (path && any ? powerpc_htm__export_file(path) : 0) ?: err;
}

static void recording_free(struct auxtrace_record *itr)
{
	struct htm_recorder *htm = to_htm(itr);
	struct htm_event *event;

	htm_drain__for_each(&htm->drain, event)
		evsel__put(event->evsel);
	free(htm->drain.events);
	free(htm);
}

struct auxtrace_record *htm_recording_init(struct evlist *evlist, struct perf_pmu *pmu, int *err)
{
	struct htm_recorder *htm = zalloc(sizeof(*htm));
	struct htm_event *events = calloc(evlist__nr_entries(evlist), sizeof(*events));
	struct evsel *evsel;

	if (!htm || !events) {
		free(events);
		free(htm);
		*err = -ENOMEM;
		return NULL;
	}

	htm->source = htm_source__override ?: &htm_driver;
	htm->drain.events = events;
	evlist__for_each_entry(evlist, evsel) {
		struct htm_event *event;

		if (evsel->pmu != pmu)
			continue;

		event = &events[htm->drain.nr_events++];
		event->evsel = evsel__get(evsel);
		htm_config__name(evsel->core.attr.config, event->name);
		evsel->needs_auxtrace_mmap = true;
		evsel->no_aux_samples = true;
	}

	htm->itr = (struct auxtrace_record){
		.recording_options	= recording_options,
		.parse_snapshot_options	= parse_snapshot_options,
		.info_priv_size		= info_priv_size,
		.info_fill		= info_fill,
		.reference		= reference,
		.final_data		= final_data,
		.finish			= finish,
		.free			= recording_free,
	};
	return &htm->itr;
}
