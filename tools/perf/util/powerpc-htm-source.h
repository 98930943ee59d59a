/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Between the HTM recorder and whatever fetches the traces from the hypervisor.
 */
#ifndef __PERF_POWERPC_HTM_SOURCE_H
#define __PERF_POWERPC_HTM_SOURCE_H

#include <stdbool.h>
#include <linux/types.h>
#include <perf/cpumap.h>
#include "powerpc-htm-progress.h"
#include "powerpc-htm-target.h"

struct auxtrace_output;
struct evsel;
struct mmap;
struct record_opts;

/* What one enabled period of a target gave */
struct htm_period {
	bool		began;		/* the event had been enabled */
	u64		trace_size;
	bool		map_ended;
	bool		map_has_gap;
	const char	*cut_off;	/* why the drain ended early */

	/* Only for the PMU's drain */
	bool		done;
	u64		aux_start;
	u64		aux_seen;
	u64		data_seen;
	unsigned int	map_blocks;
	unsigned int	idle_ms;
};

/* The event of one target */
struct htm_event {
	struct evsel		*evsel;
	char			name[HTM_TARGET_NAME_SIZE];
	struct perf_cpu		cpu;
	struct mmap		*rings;
	bool			draining;
	struct htm_period	period;

	/* Over all periods */
	u64			last_period;	/* 0 if it was never enabled */
	bool			has_trace;
	bool			has_map;
	bool			cut_short;
	u64			empty_period;	/* one that is not yet reported */
	u64			lost_records;
};

struct htm_drain {
	struct htm_event	*events;
	int			nr_events;
	u64			period_nr;	/* of the latest drain */
	bool			interrupted;
	bool			dumps_on_read;
	struct htm_progress	progress;
};

#define htm_drain__for_each(drain, event) \
	for (event = (drain)->events; event < (drain)->events + (drain)->nr_events; event++)

#define HTM_DRAIN_TITLE		"Saving the trace"
#define HTM_DRAIN_INTERRUPTED	"interrupted while saving the trace"

/**
 * struct htm_source - A way to the hypervisor's buffers.
 * @prepare: called once the events have their CPUs. Says what is wrong.
 * @drain_enabled: fills in the period of each event that has @draining set.
 *                 Only a failure of @output is an error.
 * @drain_disabled: optional; goes on with that once the events are disabled
 */
struct htm_source {
	int (*prepare)(struct htm_drain *drain, struct record_opts *opts);
	int (*drain_enabled)(struct htm_drain *drain, const struct auxtrace_output *output);
	int (*drain_disabled)(struct htm_drain *drain, const struct auxtrace_output *output);
};

/* If set, perf record must have an htm event, and uses this instead of the PMU's driver. */
extern const struct htm_source *htm_source__override;

#endif /* __PERF_POWERPC_HTM_SOURCE_H */
