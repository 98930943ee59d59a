// SPDX-License-Identifier: GPL-2.0
/*
 * Everything goes through the session's tool as a record would, so that perf
 * inject writes a file that reads the same without a decoder.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "dso.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "hashmap.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "powerpc-htm-synth.h"
#include "sample.h"
#include "session.h"
#include "symbol.h"
#include "synthetic-events.h"
#include "thread.h"

/* No pid reaches 2^22. Tids from TASK_STEP on end in the pid of a task. */
#define FIRST_THREAD	5000000
#define TASK_STEP	10000000
#define KERNEL_BASE	0xc000000000000000ULL

static void choose_options(struct htm_synth *synth)
{
	const struct itrace_synth_opts *given = synth->rec->session->itrace_synth_opts;
	struct itrace_synth_opts *opts = &synth->opts, all = {};
	bool bare;

	if (given)
		*opts = *given;

	/* A bare --itrace turns on more letters than anyone would type. */
	bare = opts->transactions && opts->ptwrites && opts->other_events && opts->remote_access;
	if (opts->set && !bare)
		return;

	itrace_synth_opts__set_default(&all, /*no_sample=*/true);
	opts->set = false;
	opts->mem &= !bare;
	opts->instructions = !opts->mem;
	opts->branches = false;
	opts->errors = true;
	opts->period = all.period;
	opts->period_type = all.period_type;
	opts->callchain_sz = PERF_MAX_STACK_DEPTH;
}

static size_t hash_name(long name, void *ctx __maybe_unused)
{
	return str_hash((const char *)name);
}

static bool equal_names(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

struct htm_synth *htm_synth__new(struct htm_recording *rec)
{
	struct htm_synth *synth = zalloc(sizeof(*synth));

	if (!synth)
		return NULL;

	synth->rec = rec;
	synth->machine = &rec->session->machines.host;
	/* Where the recording names none, htm.partition is the user's word for it. */
	synth->partition = rec->partition == HTM_NO_PARTITION ? rec->shown : rec->partition;
	synth->last_thread = FIRST_THREAD;
	choose_options(synth);

	synth->event = malloc(PERF_SAMPLE_MAX_SIZE);
	synth->threads = hashmap__new(hash_name, equal_names, NULL);
	if (synth->event && !IS_ERR(synth->threads))
		return synth;

	hashmap__free(synth->threads);
	free(synth->event);
	free(synth);
	return NULL;
}

void htm_synth__delete(struct htm_synth *synth)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!synth)
		return;

	hashmap__for_each_entry(synth->threads, entry, bucket)
		free((void *)entry->pkey);
	hashmap__free(synth->threads);
	htm_tasks__exit(&synth->tasks);
	free(synth->event);
	free(synth);
}

int htm_synth__event(struct htm_synth *synth, union perf_event *event,
		     struct perf_sample *sample __maybe_unused)
{
	return htm_tasks__event(&synth->tasks, event);
}

int htm_synth__deliver_record(struct htm_synth *synth, const void *record)
{
	const struct perf_event_header *header = record;
	struct perf_session *session = synth->rec->session;
	union perf_event *event = synth->event;
	struct perf_sample sample;
	size_t id_size = 0;
	int err;

	/* A sample id of zeros has no time, so the record is not held back for sorting. */
	if (header->type < PERF_RECORD_USER_TYPE_START)
		id_size = evlist__id_hdr_size(session->evlist);
	memmove(event, record, header->size);
	memset((void *)event + event->header.size, 0, id_size);
	event->header.size += id_size;

	perf_sample__init(&sample, /*all=*/true);
	sample.cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	err = perf_session__deliver_synth_event(session, event, &sample);
	perf_sample__exit(&sample);
	return err;
}

static int name_event(struct htm_synth *synth, struct evsel *evsel, const char *name)
{
	struct perf_record_event_update *update = &synth->event->event_update;
	size_t start = offsetof(struct perf_record_event_update, name);

	free(evsel->name);
	evsel->name = strdup(name);
	if (!evsel->name)
		return -ENOMEM;
	if (!synth->opts.inject)
		return 0;

	/* A pipe has no header to hold the name. */
	memset(update, 0, sizeof(*update) + MAX_EVENT_NAME);
	update->header.type = PERF_RECORD_EVENT_UPDATE;
	update->header.size = start + MAX_EVENT_NAME;
	update->type = PERF_EVENT_UPDATE__NAME;
	update->id = evsel->core.id[0];
	strlcpy((char *)update + start, name, MAX_EVENT_NAME);
	return htm_synth__deliver_record(synth, update);
}

struct evsel *htm_synth__add_event(struct htm_synth *synth, const char *name,
				   struct perf_event_attr attr)
{
	struct perf_session *session = synth->rec->session;
	struct evsel *evsel, *first = evlist__first(session->evlist);
	u64 id;

	if (!evlist__nr_entries(session->evlist) || !first->core.ids) {
		htm_notice("The recording's events have no ids, so none can be added for samples.");
		return NULL;
	}

	/* Perf wants most of these alike in all events, and warns if a kernel has no map. */
	attr.size = sizeof(attr);
	attr.sample_id_all = first->core.attr.sample_id_all;
	attr.read_format = first->core.attr.read_format;
	attr.exclude_kernel = first->core.attr.exclude_kernel;
	attr.sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_PERIOD;

	for (id = auxtrace_synth_id_range_start(first);
	     (evsel = evlist__id2evsel_strict(session->evlist, id)); id++) {
		if (!memcmp(&evsel->core.attr, &attr, sizeof(attr)) && evsel__name_is(evsel, name))
			return evsel;
	}

	if (!perf_session__deliver_synth_attr_event(session, &attr, id))
		evsel = evlist__id2evsel_strict(session->evlist, id);
	if (!evsel || name_event(synth, evsel, name)) {
		htm_notice("Could not add the event '%s'.", name);
		return NULL;
	}
	return evsel;
}

void htm_synth__init_sample(struct evsel *evsel, struct perf_sample *sample)
{
	perf_sample__init(sample, /*all=*/true);
	sample->evsel = evsel;
	sample->id = evsel->core.id[0];
	sample->period = evsel->core.attr.sample_period ?: 1;
	sample->cpu = -1;
	sample->data_src = PERF_MEM_DATA_SRC_NONE;
}

/*
 * A reader holds timed records back for two rounds, and our samples would
 * overtake the ones that name their code.
 */
static int flush_rounds(struct htm_synth *synth)
{
	struct perf_event_header round = {
		.type = PERF_RECORD_FINISHED_ROUND,
		.size = sizeof(round),
	};

	synth->flushed = true;
	return htm_synth__deliver_record(synth, &round) ?: htm_synth__deliver_record(synth, &round);
}

int htm_synth__deliver(struct htm_synth *synth, struct perf_sample *sample)
{
	const struct perf_event_attr *attr = &sample->evsel->core.attr;
	union perf_event *event = synth->event;
	u64 period = sample->period, weight = sample->weight;
	size_t size = sizeof(event->header);
	int err;

	sample->pid = sample->tid;
	sample->misc = sample->cpumode;

	if (synth->opts.inject) {
		err = synth->flushed ? 0 : flush_rounds(synth);
		if (err)
			return err;
		size = perf_event__sample_event_size(sample, attr->sample_type, 0,
						     attr->branch_sample_type);
		err = perf_event__synthesize_sample(event, attr->sample_type, 0,
						    attr->branch_sample_type, sample);
		if (err)
			return err;
	}

	event->header.type = PERF_RECORD_SAMPLE;
	event->header.misc = sample->misc;
	event->header.size = size;
	err = perf_session__deliver_synth_event(synth->rec->session, event, sample);

	/* Branch and memory reports write their own units into these. */
	sample->period = period;
	sample->weight = weight;
	return err;
}

static int announce_name(struct htm_synth *synth, pid_t tid, const char *name)
{
	struct perf_record_comm comm = {
		.header = { .type = PERF_RECORD_COMM, .size = sizeof(comm) },
		.pid = tid,
		.tid = tid,
	};

	strlcpy(comm.comm, name, sizeof(comm.comm));
	return htm_synth__deliver_record(synth, &comm);
}

/* Maps the addresses from @start to @end as @like does, or would if it were larger. */
static int announce_map(struct htm_synth *synth, pid_t tid, const struct perf_record_mmap2 *like,
			u64 start, u64 end)
{
	struct perf_record_mmap2 *event = &synth->event->mmap2;

	memcpy(event, like, like->header.size);
	event->pid = tid;
	event->tid = tid;
	event->pgoff += start - like->start;
	event->start = start;
	event->len = end - start;
	return htm_synth__deliver_record(synth, event);
}

/*
 * Perf tries our kernel's symbols on an address that the thread has not mapped,
 * whatever the mode of the sample. Another partition's kernel lies there too.
 */
static int hide_kernel(struct htm_synth *synth, pid_t tid)
{
	static const struct perf_record_mmap2 anonymous = {
		.header = {
			.type = PERF_RECORD_MMAP2,
			.misc = PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA,
			.size = offsetof(struct perf_record_mmap2, filename) + 8,
		},
		.start = KERNEL_BASE,
		.filename = "//anon",
	};

	return announce_map(synth, tid, &anonymous, KERNEL_BASE, ~0ULL);
}

static pid_t named_thread(struct htm_synth *synth, const char *name, bool ours)
{
	char *key;
	long tid;

	if (hashmap__find(synth->threads, name, &tid))
		return tid;

	tid = ++synth->last_thread;
	key = strdup(name);
	if (!key || hashmap__add(synth->threads, key, tid)) {
		free(key);
		return -ENOMEM;
	}
	return announce_name(synth, tid, name) ?: (ours ? 0 : hide_kernel(synth, tid)) ?: tid;
}

pid_t htm_synth__thread(struct htm_synth *synth, const char *name)
{
	return named_thread(synth, name, false);
}

static char *partition_name(u32 partition, char name[HTM_COMM_SIZE])
{
	snprintf(name, HTM_COMM_SIZE, "lpar-%u", partition);
	return name;
}

pid_t htm_synth__partition_thread(struct htm_synth *synth, u32 partition)
{
	char name[HTM_COMM_SIZE];

	return named_thread(synth, partition_name(partition, name), partition == synth->partition);
}

/* Where the last symbol ends of the file that @tid has at @addr, or 0 */
static u64 end_of_symbols(struct htm_synth *synth, pid_t tid, u64 addr)
{
	struct thread *thread = machine__find_thread(synth->machine, tid, tid);
	struct map *map = thread ? maps__find(thread__maps(thread), addr) : NULL;
	struct symbol *last = map && !map__load(map) ? dso__last_symbol(map__dso(map)) : NULL;
	u64 end = last ? map__unmap_ip(map, last->end) : 0;

	map__put(map);
	thread__put(thread);
	return end;
}

/* What of a .bss does not fit in the last page of the file's data is anonymous memory. */
static int announce_bss(struct htm_synth *synth, pid_t tid, const struct htm_task *task,
			const struct htm_mapping *mapping)
{
	u64 start = mapping->event->start, end = start + mapping->event->len;
	const struct htm_mapping *data;

	if (!synth->opts.mem || htm_mapping__has_file(mapping) ||
	    htm_task__mapping(task, start) != mapping)
		return 0;

	data = htm_task__mapping(task, start - 1);
	if (!data || !htm_mapping__has_file(data) || !(data->event->prot & PROT_WRITE))
		return 0;

	end = min(end, end_of_symbols(synth, tid, start - 1));
	return end > start ? announce_map(synth, tid, data->event, start, end) : 0;
}

static bool all_have(struct htm_task *const *tasks, size_t nr, const struct htm_mapping *mapping)
{
	u64 last = mapping->event->start + mapping->event->len - 1;
	const struct htm_mapping *first = htm_task__mapping(tasks[0], last);

	for (size_t i = 1; i < nr; i++) {
		const struct htm_mapping *other = htm_task__mapping(tasks[i], last);

		if (!first || !other || !htm_mapping__same(first, other))
			return false;
	}
	return true;
}

static int announce_maps(struct htm_synth *synth, pid_t tid, struct htm_task *const *tasks,
			 size_t nr)
{
	const struct htm_mapping **shared;
	size_t count = 0, i;
	int err = 0;

	htm_task__for_each_mapping(tasks[0], mapping)
		count++;
	shared = calloc(count + 1, sizeof(*shared));
	if (!shared)
		return -ENOMEM;

	count = 0;
	htm_task__for_each_mapping(tasks[0], mapping) {
		if (nr == 1 || all_have(tasks, nr, mapping))
			shared[count++] = mapping;
	}

	/* The oldest first, since each covers those before it. */
	for (i = count; i-- && !err; ) {
		const struct perf_record_mmap2 *event = shared[i]->event;

		err = announce_map(synth, tid, event, event->start, event->start + event->len);
	}
	for (i = count; i-- && !err; )
		err = announce_bss(synth, tid, tasks[0], shared[i]);

	free(shared);
	return err;
}

static pid_t choose_tid(struct htm_synth *synth, struct htm_task *const *tasks, size_t nr)
{
	pid_t tid = tasks[0]->pid;

	if (nr > 1 || tid < 0 || tid >= FIRST_THREAD)
		return ++synth->last_thread;

	while (tid < INT_MAX - TASK_STEP) {
		struct thread *taken;

		tid += TASK_STEP;
		taken = machine__find_thread(synth->machine, tid, tid);
		if (!taken)
			return tid;
		thread__put(taken);
	}
	return ++synth->last_thread;
}

pid_t htm_synth__new_thread(struct htm_synth *synth, struct htm_task *const *tasks, size_t nr,
			    bool maps)
{
	pid_t tid = choose_tid(synth, tasks, nr);
	const char *name = tasks[0]->comm;
	char buf[HTM_COMM_SIZE];

	for (size_t i = 0; i < nr; i++) {
		if (!*name || strcmp(tasks[i]->comm, name)) {
			name = partition_name(synth->partition, buf);
			break;
		}
	}
	return announce_name(synth, tid, name) ?:
	       (maps ? announce_maps(synth, tid, tasks, nr) : 0) ?: tid;
}

pid_t htm_synth__task_thread(struct htm_synth *synth, struct htm_task *task)
{
	if (task->thread <= 0)
		task->thread = htm_synth__new_thread(synth, &task, 1, /*maps=*/true);
	return task->thread;
}
