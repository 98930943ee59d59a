// SPDX-License-Identifier: GPL-2.0
/*
 * The call stack of a traced core. Where in doubt it drops frames: a short
 * call chain is better than a wrong one.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "powerpc-htm-core-stack.h"

void htm_stack__reset(struct htm_stack *stack)
{
	for (int i = 0; i < HTM_STACK_MAX_ASLEEP; i++)
		zfree(&stack->asleep[i].frames);
	stack->depth = 0;
}

/* Drops all but the innermost @keep frames. */
static void keep_innermost(struct htm_frame *frames, size_t *depth, size_t keep)
{
	memmove(frames, frames + *depth - keep, keep * sizeof(*frames));
	*depth = keep;
}

void htm_stack__push(struct htm_stack *stack, struct htm_frame frame)
{
	if (stack->depth == HTM_STACK_MAX_DEPTH)
		keep_innermost(stack->frames, &stack->depth, HTM_STACK_MAX_DEPTH / 2);
	stack->frames[stack->depth++] = frame;
}

const struct htm_frame *htm_stack__entry(const struct htm_stack *stack)
{
	for (size_t i = stack->depth; i--; ) {
		if (stack->frames[i].kind != HTM_FRAME_CALL)
			return &stack->frames[i];
	}
	return NULL;
}

void htm_stack__return(struct htm_stack *stack, u64 to)
{
	for (size_t i = stack->depth; i-- && stack->frames[i].kind == HTM_FRAME_CALL; ) {
		if (!to || stack->frames[i].addr == to) {
			stack->depth = i;
			return;
		}
	}
	/* Nobody here made that call: a longjmp(), or the kernel is on another task's stack. */
	htm_stack__switch(stack);
}

static bool resumes_at(const struct htm_frame *entry, u64 to, u32 context)
{
	if (entry->context != context)
		return false;
	/* A system call may be restarted. */
	return entry->addr == to || entry->kind == HTM_FRAME_BLIND_INTERRUPT ||
	       (entry->kind == HTM_FRAME_SYSCALL && entry->addr - 4 == to);
}

static struct htm_asleep *find_asleep(struct htm_stack *stack, u64 to, u32 context)
{
	struct htm_asleep *blind = NULL;

	for (int i = 0; i < HTM_STACK_MAX_ASLEEP; i++) {
		struct htm_asleep *asleep = &stack->asleep[i];

		if (!asleep->frames || !resumes_at(&asleep->frames[asleep->depth - 1], to, context))
			continue;
		if (asleep->frames[asleep->depth - 1].kind != HTM_FRAME_BLIND_INTERRUPT)
			return asleep;
		blind = asleep;
	}
	return blind;
}

void htm_stack__switch(struct htm_stack *stack)
{
	const struct htm_frame *entry = stack->frames, *end = entry + stack->depth;
	struct htm_asleep *asleep;
	size_t depth, same = 1;

	/* A task is known again when it leaves the kernel, so keep what lies outside. */
	while (entry < end && entry->kind == HTM_FRAME_CALL)
		entry++;
	stack->depth = 0;
	if (entry == end)
		return;
	depth = entry + 1 - stack->frames;

	/* Threads that sleep at one address can't be told apart: keep what they share. */
	asleep = find_asleep(stack, entry->addr, entry->context);
	if (asleep) {
		while (same < depth && same < asleep->depth &&
		       asleep->frames[asleep->depth - 1 - same].addr == (entry - same)->addr)
			same++;
		keep_innermost(asleep->frames, &asleep->depth, same);
		asleep->sleepers++;
		return;
	}

	asleep = &stack->asleep[stack->next_asleep++ % HTM_STACK_MAX_ASLEEP];
	free(asleep->frames);
	asleep->frames = memdup(stack->frames, depth * sizeof(*entry));
	asleep->depth = depth;
	asleep->sleepers = 1;
}

/* Inner entries may never end: Linux restarts its way out when that is interrupted. */
const struct htm_frame *htm_stack__entry_for(const struct htm_stack *stack, u64 to, u32 context)
{
	for (size_t i = stack->depth; i--; ) {
		const struct htm_frame *frame = &stack->frames[i];

		if (frame->kind != HTM_FRAME_CALL && resumes_at(frame, to, context))
			return frame;
	}
	return NULL;
}

void htm_stack__resume(struct htm_stack *stack, u64 to, u32 context)
{
	const struct htm_frame *entry = htm_stack__entry_for(stack, to, context);
	struct htm_asleep *asleep;

	if (entry) {
		stack->depth = entry - stack->frames;
		return;
	}

	htm_stack__switch(stack);
	asleep = find_asleep(stack, to, context);
	if (!asleep)
		return;
	stack->depth = asleep->depth - 1;
	memcpy(stack->frames, asleep->frames, stack->depth * sizeof(*stack->frames));
	if (!--asleep->sleepers)
		zfree(&asleep->frames);
}
