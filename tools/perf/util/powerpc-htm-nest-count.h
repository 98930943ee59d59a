/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives a tool that only adds samples up one sample, with a count, for all
 * nest samples that are equal. Puts them in the order that suits the tool.
 */
#ifndef __PERF_POWERPC_HTM_NEST_COUNT_H
#define __PERF_POWERPC_HTM_NEST_COUNT_H

#include "powerpc-htm-count.h"
#include "sample.h"

struct htm_synth;

struct htm_nest_counter {
	struct htm_synth	*synth;
	struct htm_counts	counts;
	struct perf_sample	sample;
};

/* Returns false if the tool needs single samples, in the order of the trace. */
bool htm_nest_counter__start(struct htm_nest_counter *counter, struct htm_synth *synth,
			     struct evsel *evsel);
int htm_nest_counter__add(struct htm_nest_counter *counter, const struct perf_sample *sample);
/* Delivers the rest, unless there was the failure @err, and frees the memory. */
int htm_nest_counter__finish(struct htm_nest_counter *counter, int err);

#endif /* __PERF_POWERPC_HTM_NEST_COUNT_H */
