// SPDX-License-Identifier: GPL-2.0
/*
 * Samples from nest traces. An "htm" sample has the logical address as its ip,
 * which makes a plain report a list of hot addresses. A "memory" sample has no
 * ip, and as its addr one by which perf can name the data.
 */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <linux/zalloc.h>

#include "event.h"
#include "powerpc-htm-nest.h"
#include "powerpc-htm-nest-count.h"
#include "powerpc-htm-nest-memory.h"
#include "powerpc-htm-nest-raw.h"
#include "powerpc-htm-nest-samples.h"
#include "powerpc-htm-synth.h"
#include "sample.h"

#define CACHED_THREADS	64

struct htm_nest_samples {
	struct htm_synth	*synth;
	struct htm_nest_memory	*memory;	/* NULL for "htm" samples */
	struct perf_sample	sample;
	struct htm_nest_raw	raw;
	u64			shown, foreign, unmapped;

	pid_t			unmapped_thread;
	struct {
		u32		partition;
		pid_t		tid;
	}			threads[CACHED_THREADS];

	bool			counting;
	struct htm_nest_counter	counter;
};

static pid_t find_thread(struct htm_nest_samples *s, const struct htm_range *range)
{
	typeof(s->threads[0]) *cached;

	if (!range) {
		if (!s->unmapped_thread)
			s->unmapped_thread = htm_synth__thread(s->synth, "unmapped");
		return s->unmapped_thread;
	}

	cached = &s->threads[range->partition % CACHED_THREADS];
	if (!cached->tid || cached->partition != range->partition) {
		cached->partition = range->partition;
		cached->tid = htm_synth__partition_thread(s->synth, range->partition);
	}
	return cached->tid;
}

static int deliver_access(struct htm_nest_samples *s, const struct htm_nest_access *access)
{
	struct perf_sample *sample = &s->sample;
	const struct htm_range *range = access->range;
	pid_t tid = find_thread(s, range);

	if (tid < 0)
		return tid;
	sample->tid = tid;
	sample->cpumode = PERF_RECORD_MISC_KERNEL;
	sample->phys_addr = range ? htm_range__logical(range, access->phys) : access->phys;

	if (s->memory) {
		int err = htm_nest_memory__describe(s->memory, access, sample);

		if (err)
			return err;
	} else {
		sample->ip = sample->phys_addr;
	}

	if (s->counting)
		return htm_nest_counter__add(&s->counter, sample);
	sample->raw_size = htm_nest_raw__fill(&s->raw, access);
	return htm_synth__deliver(s->synth, sample);
}

static int take_accesses(void *ctx, const struct htm_nest_access *access, size_t nr)
{
	struct htm_nest_samples *s = ctx;
	int err = 0;

	for (; !err && nr--; access++) {
		if (htm_recording__shows(s->synth->rec, access->range)) {
			if (++s->shown > s->synth->opts.initial_skip)
				err = deliver_access(s, access);
		} else if (access->range) {
			s->foreign++;
		} else {
			s->unmapped++;
		}
	}
	return err;
}

static int decode_streams(struct htm_nest_samples *s, unsigned int options)
{
	htm_recording__for_each_stream(s->synth->rec, stream) {
		int err;

		if (stream->type != HTM_TYPE_NEST)
			continue;
		err = htm_nest__decode(stream, options, take_accesses, s, NULL);
		if (err)
			return err;
	}
	return 0;
}

int htm_nest_samples__deliver(struct htm_nest_samples *s)
{
	unsigned int options = HTM_NEST_RESPONSES;
	int err = s->memory ? htm_nest_memory__prepare(s->memory) : 0;

	s->counting = htm_nest_counter__start(&s->counter, s->synth, s->sample.evsel);
	if (s->counting && !s->memory)
		options = 0;
	err = err ?: decode_streams(s, options);
	err = htm_nest_counter__finish(&s->counter, err);

	if (!err && (s->foreign || s->unmapped)) {
		htm_notice("Showing the %" PRIu64 " addresses of partition %" PRIu64 ". Left out: %" PRIu64 " of other partitions, %" PRIu64 " unmapped. 'perf config htm.partition=all' shows them.",
			   s->shown, s->synth->rec->shown, s->foreign, s->unmapped);
	}
	return err;
}

int htm_nest_samples__event(struct htm_nest_samples *s, union perf_event *event,
			    struct perf_sample *sample)
{
	if (!s->memory || event->header.type != PERF_RECORD_SAMPLE)
		return 0;
	return htm_nest_memory__sample(s->memory, sample);
}

struct htm_nest_samples *htm_nest_samples__new(struct htm_synth *synth)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SYNTH,
		.config		= PERF_SYNTH_POWERPC_HTM,
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_RAW | PERF_SAMPLE_PHYS_ADDR,
	};
	struct htm_nest_samples *s = zalloc(sizeof(*s));
	struct evsel *evsel;

	if (s && synth->opts.mem) {
		attr.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
		s->memory = htm_nest_memory__new(synth);
		if (!s->memory)
			zfree(&s);
	}
	if (!s) {
		htm_notice("Not enough memory for nest samples.");
		return NULL;
	}

	evsel = htm_synth__add_event(synth, s->memory ? "memory" : "htm", attr);
	if (!evsel) {
		htm_nest_samples__delete(s);
		return NULL;
	}
	s->synth = synth;
	htm_synth__init_sample(evsel, &s->sample);
	s->sample.raw_data = &s->raw;
	return s;
}

void htm_nest_samples__delete(struct htm_nest_samples *s)
{
	if (s)
		htm_nest_memory__delete(s->memory);
	free(s);
}
