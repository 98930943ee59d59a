// SPDX-License-Identifier: GPL-2.0
/*
 * H_HTM, simulated. Where the firmware's behaviour is not published, this takes
 * the strict side: an operation out of order is refused.
 */
#include <linux/delay.h>
#include <linux/io.h>
#include <linux/log2.h>
#include <linux/module.h>
#include <asm/hvcall.h>

#include "hcall.h"

struct hypervisor hv = {
	.lock = __RAW_SPIN_LOCK_UNLOCKED(hv.lock),
	.targets = LIST_HEAD_INIT(hv.targets),
	.faults = LIST_HEAD_INIT(hv.faults),
};

static bool same_target(const struct target_id *a, const struct target_id *b)
{
	return !memcmp(a, b, sizeof(*a));
}

struct target *find_target(const struct target_id *id)
{
	struct target *target;

	list_for_each_entry(target, &hv.targets, list)
		if (same_target(&target->id, id))
			return target;
	return NULL;
}

/* The trace of the latest period, or else of the last one before it that has one. */
static const struct blob *current_trace(const struct target *target)
{
	unsigned int i = clamp(target->starts, 1, MAX_PERIODS) - 1;

	while (i && !target->traces[i].data)
		i--;
	return &target->traces[i];
}

static u64 buffer_size(const struct target *target)
{
	return target->buffer_size ?:
	       roundup_pow_of_two(max(current_trace(target)->size, PAGE_SIZE));
}

static long change_state(struct target *target, enum target_state from, enum target_state to)
{
	if (target->state != from)
		return H_STATE;
	target->state = to;
	target->starts += to == RUNNING;
	return H_SUCCESS;
}

static long dump_data(const struct target *target, void *out, u64 length, u64 offset)
{
	const struct blob *trace = current_trace(target);
	u64 size = target->endless ? U64_MAX : buffer_size(target);
	u64 written = min(offset, trace->size);

	if (offset >= size)
		return H_NOT_AVAILABLE;
	length = min(length, size - offset);
	memcpy_and_pad(out, length, trace->data + written, trace->size - written, 0);
	return offset + length < size ? H_PARTIAL : H_SUCCESS;
}

/* A cursor asks for the block that follows the one which gave it. */
static long dump_map(void *out, u64 length, u64 cursor)
{
	const void *block = hv.map.data, *end = block + hv.map.size;
	u64 previous = 0;

	for (; end - block >= MAP_ENTRY_SIZE; block += map_block_size(block)) {
		if (map_block_entries(block) >= min_t(u64, length, end - block) / MAP_ENTRY_SIZE)
			return H_P5;
		if (previous == cursor) {
			memcpy(out, block, map_block_size(block));
			return map_block_cursor(block) == MAP_LAST_CURSOR ? H_SUCCESS : H_PARTIAL;
		}
		previous = map_block_cursor(block);
	}
	return H_NOT_AVAILABLE;
}

/* A list without entries, for the answers whose fields are not published. */
static long describe(void *out, u64 length)
{
	memset(out, 0, length);
	put_unaligned_be64(MAP_LAST_CURSOR, out + 0x08);
	return H_SUCCESS;
}

static long operate(struct target *target, unsigned int op, u8 *out, u64 length, u64 position)
{
	switch (op) {
	case H_HTM_OP_CONFIGURE:
		return change_state(target, IDLE, CONFIGURED);
	case H_HTM_OP_START:
		return change_state(target, CONFIGURED, RUNNING);
	case H_HTM_OP_STOP:
		return change_state(target, RUNNING, CONFIGURED);
	case H_HTM_OP_DECONFIGURE:
		return change_state(target, CONFIGURED, IDLE);
	case H_HTM_OP_DUMP_DATA:
		return target->state == CONFIGURED ?
		       dump_data(target, out, length, position) : H_STATE;
	case H_HTM_OP_DUMP_SYSMEM_CONF:
		return target->state == IDLE ? H_STATE : dump_map(out, length, position);
	case H_HTM_OP_STATUS:
		describe(out, length);
		out[1] = order_base_2(buffer_size(target));
		return H_SUCCESS;
	case H_HTM_OP_CAPABILITIES:
	case H_HTM_OP_DUMP_SYSPROC_CONF:
		return describe(out, length);
	case H_HTM_OP_SETUP:
	case OP_SAMPLE:
		return H_SUCCESS;
	}
	return H_P3;
}

static struct fault *due_fault(const struct call *call)
{
	struct fault *fault;

	list_for_each_entry(fault, &hv.faults, list) {
		if ((fault->op != OP_ALL && fault->op != call->op) ||
		    (fault->id.type && !same_target(&fault->id, &call->id)))
			continue;
		if (fault->after) {
			fault->after--;
		} else if (fault->times) {
			fault->times--;
			return fault;
		}
	}
	return NULL;
}

static long answer(struct call *call, unsigned long flags, void *out, u64 length, u64 position)
{
	struct target *target;
	struct fault *fault;

	guard(raw_spinlock_irqsave)(&hv.lock);
	target = find_target(&call->id);
	fault = due_fault(call);
	if (fault)
		call->answer = fault->answer;
	else if (!target)
		call->answer = H_P2;
	else if (call->op == H_HTM_OP_CONFIGURE && !(flags & H_HTM_FLAGS_NOWRAP))
		call->answer = H_PARAMETER;	/* wrapping is not simulated */
	else
		call->answer = operate(target, call->op, out, length, position);

	if (call->op >= H_HTM_OP_CONFIGURE && call->op <= H_HTM_OP_DECONFIGURE &&
	    hv.logged < ARRAY_SIZE(hv.log))
		hv.log[hv.logged++] = *call;
	return call->answer;
}

long sim_hcall(unsigned long opcode, ...)
{
	enum { FLAGS, TARGET, OPERATION, ADDRESS, LENGTH, POSITION, ARGUMENTS };
	unsigned long arg[ARGUMENTS];
	struct call call;
	va_list args;

	if (WARN_ON(opcode != H_HTM))
		return H_FUNCTION;

	va_start(args, opcode);
	for (int i = 0; i < ARGUMENTS; i++)
		arg[i] = va_arg(args, unsigned long);
	va_end(args);

	call.op = (u16)(arg[OPERATION] / H_HTM_OP(1));
	call.id.type = (u16)(arg[OPERATION] / H_HTM_TYPE(1));
	call.id.node = (u16)(arg[TARGET] / H_HTM_TARGET_NODE_INDEX(1));
	call.id.chip = (u16)(arg[TARGET] / H_HTM_TARGET_NODAL_CHIP_INDEX(1));
	call.id.core = (u16)(arg[TARGET] / H_HTM_TARGET_CORE_INDEX_ON_CHIP(1));

	if (call.op == H_HTM_OP_DUMP_DATA)
		mdelay(READ_ONCE(hv.dump_delay_ms));
	return answer(&call, arg[FLAGS], __va(arg[ADDRESS]), arg[LENGTH], arg[POSITION]);
}
EXPORT_SYMBOL_GPL(sim_hcall);
