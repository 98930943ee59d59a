/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_POWERPC_HTM_CORE_SAMPLES_H
#define __PERF_POWERPC_HTM_CORE_SAMPLES_H

#include <stdio.h>

struct htm_core_samples;
struct htm_synth;
struct perf_sample;

/* Adds the events that the options ask for, or says why not and returns NULL. */
struct htm_core_samples *htm_core_samples__new(struct htm_synth *synth);
void htm_core_samples__delete(struct htm_core_samples *s);

/* Delivers the samples of all core streams. For use after the last record. */
int htm_core_samples__deliver(struct htm_core_samples *s);

/* Prints what 'perf script -F synth' shows of a "memory" sample. */
int htm_core_access__fprintf(struct perf_sample *sample, FILE *fp);

#endif /* __PERF_POWERPC_HTM_CORE_SAMPLES_H */
