/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What nest and core traces share on their way to samples: synthesized events,
 * their delivery, and the threads that samples belong to.
 */
#ifndef __PERF_POWERPC_HTM_SYNTH_H
#define __PERF_POWERPC_HTM_SYNTH_H

#include "auxtrace.h"
#include "powerpc-htm-stream.h"
#include "powerpc-htm-tasks.h"

struct evsel;
struct htm_counts;
struct perf_sample;

struct htm_synth {
	struct htm_recording		*rec;
	struct machine			*machine;
	/*
	 * The session's. With no letters after --itrace, or no --itrace, they
	 * are "i1ie", or "Me" in a memory report, and @set is false.
	 */
	struct itrace_synth_opts	opts;
	/* The one whose kernel and processes the recording describes, or HTM_NO_PARTITION */
	u64				partition;
	struct htm_tasks		tasks;

	union perf_event		*event;		/* room for any record */
	struct hashmap			*threads;	/* pseudo-threads, by name */
	pid_t				nr_threads;	/* without a task's pid */
	bool				flushed;
};

struct htm_synth *htm_synth__new(struct htm_recording *rec);
void htm_synth__delete(struct htm_synth *synth);

/*
 * Adds an event, or says why not and returns NULL. @attr needs only its type,
 * config, period and fields. IP, TID and PERIOD are always among them. Nest and
 * core get the same event if they ask for an equal one.
 */
struct evsel *htm_synth__add_event(struct htm_synth *synth, const char *name,
				   struct perf_event_attr attr);

/* Clears @sample but for what @evsel decides. It can be delivered many times, and needs no exit. */
void htm_synth__init_sample(struct evsel *evsel, struct perf_sample *sample);
/* Fill in ip, cpumode and tid at least. */
int htm_synth__deliver(struct htm_synth *synth, struct perf_sample *sample);
/* For a tool that has itrace_synth_opts.rank_sample */
u64 htm_synth__rank(struct htm_synth *synth, struct perf_sample *sample);
/* Delivers @sample as @count equal ones, and sets the room of the table that it is @from. */
int htm_synth__deliver_counted(struct htm_synth *synth, struct htm_counts *from,
			       struct perf_sample *sample, u64 count);
/* Delivers a record of any other kind. */
int htm_synth__deliver_record(struct htm_synth *synth, const void *record);

/*
 * A trace has no pids, so its samples belong to pseudo-threads. These return
 * the tid of one, which is its pid too, or a negative errno. They are for use
 * after the last record, and cost a lookup.
 */

/* "unknown", "unmapped" or "hypervisor" */
pid_t htm_synth__thread(struct htm_synth *synth, const char *name);
/* "lpar-N" */
pid_t htm_synth__partition_thread(struct htm_synth *synth, u32 partition);
/* Has the name and maps of @task. The last seven digits of its tid are the task's pid. */
pid_t htm_synth__task_thread(struct htm_synth *synth, struct htm_task *task);
/*
 * Makes a new one for an unknown one of @nr tasks. It has their name if they
 * share it and, if @maps is set, the maps that they share.
 */
pid_t htm_synth__new_thread(struct htm_synth *synth, struct htm_task *const *tasks, size_t nr,
			    bool maps);

#endif /* __PERF_POWERPC_HTM_SYNTH_H */
