// SPDX-License-Identifier: GPL-2.0
/*
 * V5: each read() adds what fits of the trace to the AUX ring, or emits one map
 * block as a sample. V3 emits the whole map in one read.
 */
#include "pmu.h"

#define TRACE_RECORD_SIZE	128

/* Also called on unthrottling. Each start gives a new trace, but no new map. */
static void v5_start(struct htm *htm)
{
	htm->offset = 0;
	htm->trace_done = !htm_start(htm);
}

/* A failure is silent, but for the running time, which stands still. */
int htm_v5_add(struct htm *htm)
{
	v5_start(htm);
	if (!htm->running)
		UNEXPORTED(perf_event_disable_inatomic)(htm->event);
	return 0;
}

/* The hypervisor does not say how much it wrote, so ask for no more than it has. */
static u64 trace_left(struct htm *htm)
{
	if (!htm_succeeded(htm_ask(htm, H_HTM_OP_STATUS, htm->page, PAGE_SIZE, 0)) ||
	    htm->offset >= BIT_ULL(htm->page[1]))
		return U64_MAX;
	return BIT_ULL(htm->page[1]) - htm->offset;
}

static u64 dump_trace(struct htm *htm)
{
	struct perf_output_handle handle;
	struct htm_ring *ring = perf_aux_output_begin(&handle, htm->event);
	long answer = H_BUSY;
	u64 head, size;

	if (!ring) {
		htm->trace_done = true;
		return 0;
	}

	head = handle.head % ring->size;
	size = min(round_down(handle.size, PAGE_SIZE), htm_ring_run(ring, head));
	size = min(size, trace_left(htm));
	if (size)
		answer = htm_ask(htm, H_HTM_OP_DUMP_DATA, ring->pages[head / PAGE_SIZE], size,
				 htm->offset);
	if (!htm_succeeded(answer))
		size = 0;
	perf_aux_output_end(&handle, size);
	htm->offset += size;

	if (size)
		return size / TRACE_RECORD_SIZE;
	if (answer == H_BUSY)
		return HTM_TRY_AGAIN;

	/* A long-busy answer passes for the end of the trace. An error ends everything. */
	htm->trace_done = true;
	if (answer != H_NOT_AVAILABLE && !H_IS_LONG_BUSY(answer))
		htm->map_done = true;
	return 0;
}

static u64 dump_map(struct htm *htm)
{
	long answer = htm_next_map_block(htm, htm->page);

	if (!htm_succeeded(answer))
		return answer == H_BUSY ? HTM_TRY_AGAIN : 0;
	htm_sample(htm, htm->page, map_block_size(htm->page));
	return map_block_entries(htm->page) + 1;
}

u64 htm_v5_step(struct htm *htm)
{
	u64 count = 0;

	htm_stop(htm);
	if (!htm->trace_done)
		count = dump_trace(htm);
	if (!count && !htm->map_done)
		count = dump_map(htm);
	return count;
}

static u64 v3_read(struct htm *htm)
{
	u64 count = htm_v5_step(htm);

	while (count > HTM_TRY_AGAIN && htm->trace_done && !htm->map_done)
		count = dump_map(htm);
	return count;
}

const struct htm_revision htm_v3 = {
	.name	= "v3",
	.add	= htm_v5_add,
	.del	= htm_release,
	.start	= v5_start,
	.stop	= htm_stop,
	.read	= v3_read,
};

const struct htm_revision htm_v5 = {
	.name	= "v5",
	.add	= htm_v5_add,
	.del	= htm_release,
	.start	= v5_start,
	.stop	= htm_stop,
	.read	= htm_v5_step,
};
