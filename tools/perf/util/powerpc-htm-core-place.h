/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose instructions a core trace holds: the hypervisor's, a partition's, or
 * those of one of our processes.
 */
#ifndef __PERF_POWERPC_HTM_CORE_PLACE_H
#define __PERF_POWERPC_HTM_CORE_PLACE_H

#include "powerpc-htm-decoder/core.h"
#include "powerpc-htm-synth.h"

struct htm_place {
	u64	partition;	/* or HTM_NO_PARTITION */
	pid_t	tid;		/* the pseudo-thread for its samples */
	pid_t	context;	/* alike for all user code of a process, and for all of a kernel */
	u8	cpumode;
	bool	refuted;	/* @context has a file here, but not the one that ran */
	bool	switches;	/* our kernel turns to another task here */
};

/* Takes @nr instructions of one place, with their successors as from the decoder. */
typedef int (*htm_place_fn)(void *ctx, const struct htm_place *place,
			    const struct htm_core_insn *insn, size_t nr);

struct htm_placer;

/* For use after the last record */
struct htm_placer *htm_placer__new(struct htm_synth *synth, htm_place_fn fn, void *ctx);
void htm_placer__delete(struct htm_placer *placer);

/* Takes a batch from the decoder. It holds none back once it has had a last instruction. */
int htm_placer__add(struct htm_placer *placer, const struct htm_core_insn *insn, size_t nr);

#endif /* __PERF_POWERPC_HTM_CORE_PLACE_H */
