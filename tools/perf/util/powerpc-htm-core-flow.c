// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a core from each instruction to the next.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "branch.h"
#include "callchain.h"
#include "event.h"
#include "powerpc-htm-core-flow.h"
#include "powerpc-htm-decoder/flow.h"

#define INSN_RFSCV	0x4c0000a4
#define FLAGS_INTERRUPT	(PERF_IP_FLAG_CALL | PERF_IP_FLAG_INTERRUPT)

u32 htm_flow__flags(const struct htm_flow *flow, const struct htm_core_insn *insn)
{
	u32 flags = PERF_IP_FLAG_BRANCH;

	if (!insn->branch)
		return 0;

	if (insn->branch & HTM_BRANCH_SYSCALL)
		return flags | PERF_IP_FLAG_CALL | PERF_IP_FLAG_SYSCALLRET;
	if (insn->branch & HTM_BRANCH_RFI) {
		const struct htm_frame *entry = htm_stack__entry(&flow->stack);
		bool syscall = insn->word == INSN_RFSCV ||
			       (entry && entry->kind == HTM_FRAME_SYSCALL);

		return flags | PERF_IP_FLAG_RETURN |
		       (syscall ? PERF_IP_FLAG_SYSCALLRET : PERF_IP_FLAG_INTERRUPT);
	}

	if (insn->branch & HTM_BRANCH_CALL)
		flags |= PERF_IP_FLAG_CALL;
	else if (insn->branch & HTM_BRANCH_RETURN)
		flags |= PERF_IP_FLAG_RETURN;
	if (insn->branch & HTM_BRANCH_CONDITIONAL) {
		flags |= PERF_IP_FLAG_CONDITIONAL;
		if (!insn->last && !htm_core_insn__outcome(insn))
			flags |= PERF_IP_FLAG_NOT_TAKEN;
	}
	return flags;
}

static unsigned int branch_type(const struct htm_jump *jump)
{
	bool conditional = jump->flags & PERF_IP_FLAG_CONDITIONAL;
	bool call = jump->flags & PERF_IP_FLAG_CALL;
	bool direct;

	if (!jump->insn)
		return call ? PERF_BR_IRQ : PERF_BR_UNKNOWN;
	if (jump->flags & PERF_IP_FLAG_SYSCALLRET)
		return call ? PERF_BR_SYSCALL : PERF_BR_SYSRET;
	if (jump->flags & PERF_IP_FLAG_INTERRUPT)
		return PERF_BR_ERET;
	if (jump->flags & PERF_IP_FLAG_RETURN)
		return conditional ? PERF_BR_COND_RET : PERF_BR_RET;
	if (conditional)
		return call ? PERF_BR_COND_CALL : PERF_BR_COND;

	direct = jump->insn->branch & HTM_BRANCH_DIRECT;
	if (call)
		return direct ? PERF_BR_CALL : PERF_BR_IND_CALL;
	return direct ? PERF_BR_UNCOND : PERF_BR_IND;
}

static void add_branch(struct htm_flow *flow, const struct htm_jump *jump)
{
	unsigned int max = flow->max_branches;

	/* The array has room for two stacks, so that entries seldom move. */
	if (!flow->newest) {
		memcpy(flow->branches + max, flow->branches, max * sizeof(*flow->branches));
		flow->newest = max;
	}
	flow->branches[--flow->newest] = (struct branch_entry){
		.from = jump->from,
		.to = jump->to,
		.flags.type = branch_type(jump),
	};
	flow->nr_branches = min(flow->nr_branches + 1, max);
}

struct branch_stack *htm_flow__branch_stack(struct htm_flow *flow)
{
	struct branch_stack *stack = flow->branch_stack;

	stack->nr = flow->nr_branches;
	stack->hw_idx = -1;
	memcpy(stack->entries, flow->branches + flow->newest, stack->nr * sizeof(*flow->branches));
	return stack;
}

static int jump(struct htm_flow *flow, const struct htm_place *to_place,
		const struct htm_core_insn *insn, u64 from, u64 to, u32 flags)
{
	struct htm_jump jump = {
		.from = from,
		.to = to,
		.flags = flags | PERF_IP_FLAG_BRANCH,
		.insn = insn,
		.place = &flow->place,
		.to_place = to_place,
	};
	int err = flow->fn ? flow->fn(flow->ctx, &jump) : 0;

	if (flow->max_branches && from && to)
		add_branch(flow, &jump);
	return err;
}

static void push(struct htm_flow *flow, enum htm_frame_kind kind, u64 addr)
{
	const struct htm_place *place = &flow->place;
	bool unproven = place->cpumode == PERF_RECORD_MISC_USER && place->tid != place->context;

	htm_stack__push(&flow->stack, (struct htm_frame){
		.addr = addr,
		.context = place->context,
		.kind = kind,
		.cpumode = unproven ? PERF_RECORD_MISC_CPUMODE_UNKNOWN : place->cpumode,
	});
}

/* Moves the stack for a taken branch to @to, or to an unknown address if that is 0. */
static void follow_branch(struct htm_flow *flow, const struct htm_core_insn *insn, u64 to,
			  const struct htm_place *to_place)
{
	if (insn->branch & HTM_BRANCH_SYSCALL) {
		/* A trace may leave out the kernel. */
		if (to_place->cpumode != PERF_RECORD_MISC_USER)
			push(flow, HTM_FRAME_SYSCALL, insn->ip.ea + 4);
	} else if (insn->branch & HTM_BRANCH_RFI) {
		/* A kernel also uses these to change its own state. */
		if (to_place->context != flow->place.context ||
		    to_place->cpumode != flow->place.cpumode ||
		    htm_stack__entry_for(&flow->stack, to, to_place->context))
			htm_stack__resume(&flow->stack, to, to_place->context);
	} else if (insn->branch & HTM_BRANCH_CALL) {
		push(flow, HTM_FRAME_CALL, insn->ip.ea + 4);
	} else if (insn->branch & HTM_BRANCH_RETURN) {
		htm_stack__return(&flow->stack, to);
	} else {
		return;
	}
	flow->chain_version++;
}

/* An address in the function that runs after a branch of unknown outcome; 0 if none is known */
static u64 function_after(const struct htm_flow *flow, const struct htm_core_insn *insn,
			  unsigned int outcome)
{
	const struct htm_stack *stack = &flow->stack;

	if (!(outcome & HTM_TAKEN) || !(insn->branch & (HTM_BRANCH_CALL | HTM_BRANCH_RETURN)))
		return insn->ip.ea;
	if (insn->branch & HTM_BRANCH_CALL || !stack->depth)
		return 0;
	return stack->frames[stack->depth - 1].addr;
}

/* @due is the instruction that was put off, or 0 if @insn left that open. @near then stands in. */
static int interrupt(struct htm_flow *flow, const struct htm_core_insn *insn, u64 due, u64 near,
		     const struct htm_place *to_place)
{
	bool to_user = to_place->cpumode == PERF_RECORD_MISC_USER;
	int err = jump(flow, to_place, NULL, due ?: insn->ip.ea, insn[1].ip.ea,
		       PERF_IP_FLAG_ASYNC | (to_user ? 0 : FLAGS_INTERRUPT));

	push(flow, due ? HTM_FRAME_INTERRUPT : HTM_FRAME_BLIND_INTERRUPT, due ?: near);
	/* No interrupt leads to user mode, so this one is over and was not traced. */
	if (to_user)
		htm_stack__resume(&flow->stack, insn[1].ip.ea, to_place->context);
	flow->chain_version++;
	return err;
}

static int follow(struct htm_flow *flow, const struct htm_core_insn *insn,
		  const struct htm_place *to_place)
{
	unsigned int outcome = htm_core_insn__outcome(insn);
	bool interrupted = outcome & HTM_INTERRUPTED;
	u64 due = insn->branch ? 0 : insn->ip.ea + htm_core_insn__size(insn);
	u64 near = interrupted ? function_after(flow, insn, outcome) : 0;

	if (outcome & HTM_TAKEN) {
		const struct htm_place *place = interrupted ? &flow->place : to_place;
		int err;

		if (!interrupted)
			due = insn[1].ip.ea;
		else if (insn->branch & HTM_BRANCH_DIRECT)
			due = htm_insn__target(insn->word, insn->ip.ea);

		err = jump(flow, place, insn, insn->ip.ea, due, htm_flow__flags(flow, insn));
		if (err)
			return err;
		follow_branch(flow, insn, due, place);
	}
	return interrupted ? interrupt(flow, insn, due, near, to_place) : 0;
}

int htm_flow__step(struct htm_flow *flow, const struct htm_core_insn *insn)
{
	return follow(flow, insn, &flow->place);
}

int htm_flow__enter(struct htm_flow *flow, const struct htm_place *place,
		    const struct htm_core_insn *insn)
{
	int err = flow->tracing ? follow(flow, flow->edge, place) : 0;

	/* Perf would name another thread's addresses from this one's maps. */
	if (place->tid != flow->place.tid)
		flow->nr_branches = 0;
	if (place->tid != flow->place.tid || place->cpumode != flow->place.cpumode ||
	    place->switches)
		flow->chain_version++;
	if (place->switches)
		htm_stack__switch(&flow->stack);
	flow->place = *place;

	if (flow->tracing)
		return err;
	flow->tracing = true;
	return jump(flow, place, NULL, 0, insn->ip.ea, PERF_IP_FLAG_TRACE_BEGIN);
}

int htm_flow__leave(struct htm_flow *flow, const struct htm_core_insn *insn)
{
	int err;

	if (!insn->last) {
		memcpy(flow->edge, insn, sizeof(flow->edge));
		return 0;
	}

	err = jump(flow, &flow->place, NULL, insn->ip.ea, 0, PERF_IP_FLAG_TRACE_END);
	htm_stack__reset(&flow->stack);
	flow->chain_version++;
	flow->nr_branches = 0;
	flow->tracing = false;
	return err;
}

/* Perf names nothing in the hypervisor's context, so that serves for all that is not proven. */
static u64 chain_context(u8 cpumode, bool our_thread)
{
	if (cpumode == PERF_RECORD_MISC_KERNEL)
		return PERF_CONTEXT_KERNEL;
	return cpumode == PERF_RECORD_MISC_USER && our_thread ? PERF_CONTEXT_USER : PERF_CONTEXT_HV;
}

static void build_chain(struct htm_flow *flow)
{
	const struct htm_frame *frame = flow->stack.frames + flow->stack.depth;
	size_t callers = min_t(size_t, flow->stack.depth, flow->chain_size - 1);
	u64 context = chain_context(flow->place.cpumode, true);
	struct ip_callchain *chain = flow->chain;

	chain->ips[0] = context;
	chain->nr = 2;
	while (callers--) {
		u64 before = context;

		if (!(--frame)->addr)
			continue;
		context = chain_context(frame->cpumode, (pid_t)frame->context == flow->place.tid);
		if (context != before)
			chain->ips[chain->nr++] = context;
		chain->ips[chain->nr++] = frame->addr;
	}
	flow->built_version = flow->chain_version;
}

struct ip_callchain *htm_flow__callchain(struct htm_flow *flow, u64 ip)
{
	if (flow->built_version != flow->chain_version)
		build_chain(flow);
	flow->chain->ips[1] = ip;
	return flow->chain;
}

struct htm_flow *htm_flow__new(htm_jump_fn fn, void *ctx, unsigned int chain_size,
			       unsigned int max_branches)
{
	size_t branches_size = max_branches * sizeof(struct branch_entry);
	struct htm_flow *flow = zalloc(sizeof(*flow));

	if (!flow)
		return NULL;

	flow->fn = fn;
	flow->ctx = ctx;
	flow->chain_size = chain_size;
	flow->max_branches = max_branches;
	flow->newest = max_branches;
	/* Each address may need its context before it. */
	flow->chain = malloc(sizeof(*flow->chain) + 2 * chain_size * sizeof(u64));
	flow->branches = zalloc(2 * branches_size + 1);
	flow->branch_stack = malloc(sizeof(*flow->branch_stack) + branches_size);
	if (flow->chain && flow->branches && flow->branch_stack)
		return flow;

	htm_flow__delete(flow);
	return NULL;
}

void htm_flow__delete(struct htm_flow *flow)
{
	if (!flow)
		return;

	htm_stack__reset(&flow->stack);
	free(flow->branch_stack);
	free(flow->branches);
	free(flow->chain);
	free(flow);
}
