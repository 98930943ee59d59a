// SPDX-License-Identifier: GPL-2.0
/*
 * Counted nest samples. Finding a sample's row in a histogram takes perf about
 * fifty times as long as counting it here.
 */
#include "auxtrace.h"
#include "powerpc-htm-nest-count.h"
#include "powerpc-htm-synth.h"
#include "symbol_conf.h"

/* The key of an htm sample ends before KEY_ADDR. */
enum { KEY_THREAD, KEY_LOGICAL, KEY_ADDR, KEY_SOURCE, KEY_WORDS };

static struct perf_sample *unpack(struct htm_nest_counter *counter, const u64 *key)
{
	struct perf_sample *sample = &counter->sample;

	sample->tid = key[KEY_THREAD] >> 8;
	sample->cpumode = (u8)key[KEY_THREAD];
	sample->phys_addr = key[KEY_LOGICAL];
	if (counter->synth->opts.mem) {
		sample->addr = key[KEY_ADDR];
		sample->data_src = key[KEY_SOURCE];
	} else {
		sample->ip = key[KEY_LOGICAL];
	}
	return sample;
}

static u64 rank(void *ctx, const u64 *key)
{
	struct htm_nest_counter *counter = ctx;

	return htm_synth__rank(counter->synth, unpack(counter, key));
}

static int deliver(void *ctx, const u64 *key, u64 count)
{
	struct htm_nest_counter *counter = ctx;
	struct perf_sample *sample = unpack(counter, key);

	return htm_synth__deliver_counted(counter->synth, &counter->counts, sample, count);
}

bool htm_nest_counter__start(struct htm_nest_counter *counter, struct htm_synth *synth,
			     struct evsel *evsel)
{
	const struct itrace_synth_opts *opts = &synth->opts;
	/*
	 * Ascending order is the fastest for a histogram, but it changes which
	 * sample is a row's first. That one is judged by these filters, and
	 * gives its address to a row of memory accesses. The tool's ranks don't.
	 */
	bool first_matters = opts->mem || symbol_conf.comm_list || symbol_conf.pid_list ||
			     symbol_conf.tid_list;

	counter->synth = synth;
	counter->counts = (struct htm_counts){
		.fn	= deliver,
		.ctx	= counter,
		.words	= opts->mem ? KEY_WORDS : KEY_ADDR,
		.rank	= opts->mem && opts->rank_sample ? rank : NULL,
		.sorted	= !first_matters,
		.single	= !opts->count_samples,
	};
	htm_synth__init_sample(evsel, &counter->sample);
	return opts->count_samples || counter->counts.rank;
}

int htm_nest_counter__add(struct htm_nest_counter *counter, const struct perf_sample *sample)
{
	u64 key[KEY_WORDS] = {
		[KEY_THREAD]	= (u64)sample->tid << 8 | sample->cpumode,
		[KEY_LOGICAL]	= sample->phys_addr,
		[KEY_ADDR]	= sample->addr,
		[KEY_SOURCE]	= sample->data_src,
	};

	return htm_counts__queue(&counter->counts, key);
}

int htm_nest_counter__finish(struct htm_nest_counter *counter, int err)
{
	err = err ?: htm_counts__flush(&counter->counts);
	htm_counts__reset(&counter->counts);
	return err;
}
