/* SPDX-License-Identifier: GPL-2.0 */
/*
 * No field of a core trace says whether a branch was taken, or an interrupt
 * came. Both follow from the next instruction.
 */
#ifndef __PERF_POWERPC_HTM_FLOW_H
#define __PERF_POWERPC_HTM_FLOW_H

#include "core.h"

enum htm_outcome {
	HTM_TAKEN	= 1 << 0,	/* it branched */
	HTM_INTERRUPTED	= 1 << 1,	/* the next instruction is not the one that it led to */
};

/* Vectors lie 32 bytes apart, at these real addresses or relocated by LPCR[AIL]. */
static inline bool htm_core_insn__is_vector(const struct htm_core_insn *insn)
{
	u64 ea = insn->ip.ea & ~0xc000000000004000ULL;

	return ea >= 0x100 && ea < 0x1000 && !(ea % 32) && !(insn->msr & HTM_MSR_PR);
}

/* The enum htm_outcome bits of an instruction in a batch. A last one has none. */
static inline unsigned int htm_core_insn__outcome(const struct htm_core_insn *insn)
{
	const struct htm_core_insn *next = insn + 1;
	bool conditional = insn->branch & HTM_BRANCH_CONDITIONAL;
	bool falls, other_mode;

	if (insn->last)
		return 0;
	falls = next->ip.ea == insn->ip.ea + htm_core_insn__size(insn);
	if (!insn->branch)
		return falls ? 0 : HTM_INTERRUPTED;
	if (conditional && falls)
		return 0;
	if (insn->branch & HTM_BRANCH_SYSCALL)
		return HTM_TAKEN;

	if (insn->branch & HTM_BRANCH_DIRECT) {
		if (next->ip.ea == htm_insn__target(insn->word, insn->ip.ea))
			return HTM_TAKEN;
	} else if (!htm_core_insn__is_vector(next)) {
		other_mode = !(next->msr & HTM_MSR_UNKNOWN) &&
			     ((insn->msr ^ next->msr) & (HTM_MSR_HV | HTM_MSR_PR));
		if (!other_mode || (insn->branch & HTM_BRANCH_RFI))
			return HTM_TAKEN;
	}
	return conditional ? HTM_INTERRUPTED : HTM_TAKEN | HTM_INTERRUPTED;
}

#endif /* __PERF_POWERPC_HTM_FLOW_H */
