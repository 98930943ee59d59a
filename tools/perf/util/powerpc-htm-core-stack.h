/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The call stack of a traced core. Perf's thread-stack belongs to one thread;
 * this one runs from a process through the kernel into the hypervisor.
 */
#ifndef __PERF_POWERPC_HTM_CORE_STACK_H
#define __PERF_POWERPC_HTM_CORE_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define HTM_STACK_MAX_DEPTH	4096
#define HTM_STACK_MAX_ASLEEP	256

enum htm_frame_kind {
	HTM_FRAME_CALL,
	HTM_FRAME_SYSCALL,
	HTM_FRAME_INTERRUPT,
	/* It came right after a branch whose outcome is unknown. @addr is a hint, or 0. */
	HTM_FRAME_BLIND_INTERRUPT,
};

struct htm_frame {
	u64 addr;		/* where execution will go on */
	u32 context;		/* tells processes and partitions apart */
	u8 kind;
	u8 cpumode;		/* the one in which to name @addr */
};

/* Starts out zeroed. */
struct htm_stack {
	size_t depth;
	struct htm_frame frames[HTM_STACK_MAX_DEPTH];

	/* The stacks of what left the core in a system call or an interrupt */
	struct htm_asleep {
		struct htm_frame *frames;
		size_t depth;
		unsigned int sleepers;
	} asleep[HTM_STACK_MAX_ASLEEP];
	unsigned int next_asleep;
};

/* Forgets all, and frees what it holds. */
void htm_stack__reset(struct htm_stack *stack);

void htm_stack__push(struct htm_stack *stack, struct htm_frame frame);

/* A function returns to @to, or to an unknown address if that is 0. */
void htm_stack__return(struct htm_stack *stack, u64 to);

/* The innermost system call or interrupt, or NULL */
const struct htm_frame *htm_stack__entry(const struct htm_stack *stack);

/* The one that going on at @to in @context would end, or NULL */
const struct htm_frame *htm_stack__entry_for(const struct htm_stack *stack, u64 to, u32 context);

/* Goes on at @to in @context, with the stack that was left there, if any. */
void htm_stack__resume(struct htm_stack *stack, u64 to, u32 context);

/* The core turns to another task. */
void htm_stack__switch(struct htm_stack *stack);

#endif /* __PERF_POWERPC_HTM_CORE_STACK_H */
