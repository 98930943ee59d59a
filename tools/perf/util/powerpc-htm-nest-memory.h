/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a nest sample needs to be a memory access: an address by which perf can
 * name the data, and a data source.
 */
#ifndef __PERF_POWERPC_HTM_NEST_MEMORY_H
#define __PERF_POWERPC_HTM_NEST_MEMORY_H

struct htm_nest_access;
struct htm_nest_memory;
struct htm_synth;
struct perf_sample;

struct htm_nest_memory *htm_nest_memory__new(struct htm_synth *synth);
void htm_nest_memory__delete(struct htm_nest_memory *memory);
/* Takes each sample of the recording's other events. */
int htm_nest_memory__sample(struct htm_nest_memory *memory, const struct perf_sample *sample);
/* Call it after the last record. */
int htm_nest_memory__prepare(struct htm_nest_memory *memory);
/* Sets addr and data_src from @access and phys_addr, and for an owned page tid and cpumode. */
int htm_nest_memory__describe(struct htm_nest_memory *memory, const struct htm_nest_access *access,
			      struct perf_sample *sample);

#endif /* __PERF_POWERPC_HTM_NEST_MEMORY_H */
