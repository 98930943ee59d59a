/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a core came to each instruction: the branch or interrupt that led there,
 * the branches before that, and the calls that have not returned.
 */
#ifndef __PERF_POWERPC_HTM_CORE_FLOW_H
#define __PERF_POWERPC_HTM_CORE_FLOW_H

#include "powerpc-htm-core-place.h"
#include "powerpc-htm-core-stack.h"

struct branch_entry;
struct branch_stack;
struct ip_callchain;

/* A taken branch, an interrupt, or either edge of a gap */
struct htm_jump {
	u64				from, to;	/* 0 where unknown */
	u32				flags;		/* PERF_IP_FLAG_* */
	const struct htm_core_insn	*insn;		/* NULL unless one branched */
	const struct htm_place		*place, *to_place;
};

typedef int (*htm_jump_fn)(void *ctx, const struct htm_jump *jump);

struct htm_flow {
	htm_jump_fn		fn;
	void			*ctx;

	bool			tracing;
	struct htm_place	place;
	/* The last instruction of the place, and its successor */
	struct htm_core_insn	edge[2];

	struct htm_stack	stack;
	struct ip_callchain	*chain;
	unsigned int		chain_size;
	u64			chain_version;	/* changes whenever the callers may have */
	u64			built_version;

	struct branch_entry	*branches;	/* the newest first, from @newest on */
	unsigned int		newest, nr_branches, max_branches;
	struct branch_stack	*branch_stack;
};

/* @fn may be NULL, and the sizes of call chains and branch stacks may be 0. */
struct htm_flow *htm_flow__new(htm_jump_fn fn, void *ctx, unsigned int chain_size,
			       unsigned int max_branches);
void htm_flow__delete(struct htm_flow *flow);

/* Comes to @insn, the first of the instructions that a placer passed on. */
int htm_flow__enter(struct htm_flow *flow, const struct htm_place *place,
		    const struct htm_core_insn *insn);
/* Goes past any of them but the last. */
int htm_flow__step(struct htm_flow *flow, const struct htm_core_insn *insn);
/* Goes past the last. */
int htm_flow__leave(struct htm_flow *flow, const struct htm_core_insn *insn);

/* The PERF_IP_FLAG_* bits of the instruction that the flow has come to */
u32 htm_flow__flags(const struct htm_flow *flow, const struct htm_core_insn *insn);
/* Both are valid until the flow moves. The chain's second entry is @ip. */
struct ip_callchain *htm_flow__callchain(struct htm_flow *flow, u64 ip);
struct branch_stack *htm_flow__branch_stack(struct htm_flow *flow);

#endif /* __PERF_POWERPC_HTM_CORE_FLOW_H */
