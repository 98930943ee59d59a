/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Samples from nest traces: one for each address of each command.
 */
#ifndef __PERF_POWERPC_HTM_NEST_SAMPLES_H
#define __PERF_POWERPC_HTM_NEST_SAMPLES_H

union perf_event;
struct htm_nest_samples;
struct htm_synth;
struct perf_sample;

/* Adds the event, "htm" or "memory". Says why it fails. */
struct htm_nest_samples *htm_nest_samples__new(struct htm_synth *synth);
void htm_nest_samples__delete(struct htm_nest_samples *s);
/* Takes each of the kernel's records, after htm_tasks__event(). */
int htm_nest_samples__event(struct htm_nest_samples *s, union perf_event *event,
			    struct perf_sample *sample);
/* Decodes all nest streams, after the last record. */
int htm_nest_samples__deliver(struct htm_nest_samples *s);

#endif /* __PERF_POWERPC_HTM_NEST_SAMPLES_H */
