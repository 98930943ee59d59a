/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which process has which page of the recording partition's memory, as far as
 * other events' samples with physical addresses tell.
 */
#ifndef __PERF_POWERPC_HTM_NEST_OWNERS_H
#define __PERF_POWERPC_HTM_NEST_OWNERS_H

#include "powerpc-htm-tasks.h"

struct perf_sample;

struct htm_owner {
	u64		first, last;	/* logical */
	u64		shift;		/* from a logical address to the task's own */
	struct htm_task	*task;
};

struct htm_owners;

struct htm_owners *htm_owners__new(const struct htm_tasks *tasks);
void htm_owners__delete(struct htm_owners *owners);
/* Takes any sample, while @tasks are as they were at its time. */
int htm_owners__sample(struct htm_owners *owners, const struct perf_sample *sample);
/* Prepares lookups, after the last record. */
int htm_owners__build(struct htm_owners *owners);
/* NULL unless the page had one owner, at one address, in the whole recording */
const struct htm_owner *htm_owners__find(const struct htm_owners *owners, u64 logical);

#endif /* __PERF_POWERPC_HTM_NEST_OWNERS_H */
