// SPDX-License-Identifier: GPL-2.0
/*
 * Everything goes through the session's tool as a record would, so that perf
 * inject writes a file that reads the same without a decoder.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "hist.h"
#include "powerpc-htm-count.h"
#include "powerpc-htm-hash.h"
#include "powerpc-htm-synth.h"
#include "sample.h"
#include "session.h"
#include "synthetic-events.h"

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

struct htm_synth *htm_synth__new(struct htm_recording *rec)
{
	struct htm_synth *synth = zalloc(sizeof(*synth));

	if (!synth)
		return NULL;

	synth->rec = rec;
	synth->machine = &rec->session->machines.host;
	/* Where the recording names none, htm.partition is the user's word for it. */
	synth->partition = rec->partition == HTM_NO_PARTITION ? rec->shown : rec->partition;
	choose_options(synth);

	synth->event = malloc(PERF_SAMPLE_MAX_SIZE);
	synth->threads = hashmap__new(htm_hash__name, htm_equal__names, NULL);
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

u64 htm_synth__rank(struct htm_synth *synth, struct perf_sample *sample)
{
	sample->pid = sample->tid;
	return synth->opts.rank_sample(sample, synth->machine);
}

int htm_synth__deliver_counted(struct htm_synth *synth, struct htm_counts *from,
			       struct perf_sample *sample, u64 count)
{
	/*
	 * A table that can't hold all rows delivers the same ones again at each flush.
	 * It may take an eighth of what they do, but must not grow with the trace.
	 */
	if (synth->opts.count_samples) {
		u64 rows = evsel__hists(sample->evsel)->nr_entries;

		from->room = rows * (sizeof(struct hist_entry) / 8);
	}

	sample->count = count;
	return session_done() ? -EINTR : htm_synth__deliver(synth, sample);
}
