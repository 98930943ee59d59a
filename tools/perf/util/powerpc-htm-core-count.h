/* SPDX-License-Identifier: GPL-2.0 */
/*
 * For a tool that only adds samples up: counts a core's equal samples, and
 * delivers each once. Puts memory samples in the order that suits the tool.
 */
#ifndef __PERF_POWERPC_HTM_CORE_COUNT_H
#define __PERF_POWERPC_HTM_CORE_COUNT_H

#include "powerpc-htm-decoder/core.h"
#include "powerpc-htm-synth.h"

struct htm_core_counter;

/* NULL if the tool needs single samples in the order of the trace, or there is no memory */
struct htm_core_counter *htm_core_counter__new(struct htm_synth *synth);
/* Delivers what is left unless @err is set, and frees @counter. Returns the first error. */
int htm_core_counter__finish(struct htm_core_counter *counter, int err);

/* Call chains with the same @chain_version must have the same callers. */
int htm_core_counter__add(struct htm_core_counter *counter, const struct perf_sample *sample,
			  u64 chain_version);
/* Adds @sample at the address of each instruction. */
int htm_core_counter__add_insns(struct htm_core_counter *counter, const struct perf_sample *sample,
				u64 chain_version, const struct htm_core_insn *insn, size_t nr);

#endif /* __PERF_POWERPC_HTM_CORE_COUNT_H */
