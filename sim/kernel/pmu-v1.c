// SPDX-License-Identifier: GPL-2.0
/*
 * V1: each read() fills the whole AUX ring with trace, or adds one map block to
 * it. A marker sample at the end counts the chunks that were trace.
 */
#include "pmu.h"

static int v1_add(struct htm *htm)
{
	return htm_start(htm) ? 0 : -EINVAL;
}

/* Wherever the head is, and whatever the hypervisor left unwritten. */
static unsigned long dump_trace(struct htm *htm, struct htm_ring *ring)
{
	long answer;

	if (htm_ring_run(ring, 0) < ring->size)
		panic("htm: V1 writes past the first piece of the AUX ring");

	answer = htm_ask(htm, H_HTM_OP_DUMP_DATA, ring->pages[0], ring->size, htm->offset);
	if (htm_succeeded(answer)) {
		htm->offset += ring->size;
		htm->chunks++;
		return ring->size;
	}
	if (answer != H_BUSY) {
		htm->trace_done = true;
		htm->map_done = answer != H_NOT_AVAILABLE;
	}
	return 0;
}

/* The block that leaves less than a page takes the ring's stale end with it. */
static unsigned long dump_map(struct htm *htm, struct htm_ring *ring, unsigned long head)
{
	void *block = ring->pages[0] + head;
	unsigned long room = ring->size - head;

	if (!htm_succeeded(htm_next_map_block(htm, block)))
		return 0;
	return room - map_block_size(block) < PAGE_SIZE ? room : map_block_size(block);
}

static u64 v1_read(struct htm *htm)
{
	struct perf_output_handle handle;
	struct htm_ring *ring;
	unsigned long size = 0;

	htm_stop(htm);
	if (!htm->map_done) {
		/* On a full ring the core disables the event. */
		ring = perf_aux_output_begin(&handle, htm->event);
		if (!ring)
			return 0;
		if (!htm->trace_done)
			size = dump_trace(htm, ring);
		if (htm->trace_done && !htm->map_done)
			size = dump_map(htm, ring, handle.head % ring->size);
		perf_aux_output_end(&handle, size);
	}
	if (size || !htm->map_done)
		return 1;

	if (!htm->marked)
		htm_sample(htm, &htm->chunks, sizeof(htm->chunks));
	htm->marked = true;
	return 0;
}

const struct htm_revision htm_v1 = {
	.name	= "v1",
	.lax	= true,
	.add	= v1_add,
	.del	= htm_release,
	.read	= v1_read,
};
