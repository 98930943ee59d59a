/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_PMU_H
#define SIM_PMU_H

#include <linux/perf_event.h>
#include <linux/workqueue.h>
#include <asm/plpar_wrappers.h>

#include "hcall.h"

/* A function that modules can't link to, by its distance from one that they can. */
#define UNEXPORTED(name) \
	((typeof(name) *)((void *)perf_pmu_register + (name##_ADDRESS - perf_pmu_register_ADDRESS)))

/* The state of one open event. */
struct htm {
	struct list_head list;
	struct perf_event *event;
	struct delayed_work feeder;	/* V6 */
	bool configured, running;
	bool trace_done, map_done;
	bool marked;			/* V1: the marker sample is out */
	u32 chunks;			/* V1: what the marker counts */
	u64 offset;			/* in the hardware buffer */
	u64 cursor;			/* of the next map block */
	u8 *page;			/* for the hypervisor's answers */
};

struct htm_ring {
	void **pages;
	unsigned long size;
};

/* What differs between the revisions of the driver. */
struct htm_revision {
	const char *name;
	bool lax;			/* V1's checks at open, and no LLAT */
	void (*open)(struct htm *htm);
	int (*add)(struct htm *htm);
	void (*del)(struct htm *htm);
	void (*start)(struct htm *htm);
	void (*stop)(struct htm *htm);
	u64 (*read)(struct htm *htm);
	void (*close)(struct htm *htm);
};

extern const struct htm_revision htm_v1, htm_v3, htm_v5, htm_v6;

static inline bool htm_succeeded(long answer)
{
	return answer == H_SUCCESS || answer == H_PARTIAL;
}

long htm_ask(struct htm *htm, unsigned int op, void *out, u64 length, u64 position);
bool htm_start(struct htm *htm);
void htm_stop(struct htm *htm);
void htm_release(struct htm *htm);
long htm_next_map_block(struct htm *htm, void *out);
unsigned long htm_ring_run(const struct htm_ring *ring, unsigned long offset);
void htm_sample(struct htm *htm, void *raw, u32 size);

/* V6 dumps as V5 does, at another time. */
#define HTM_TRY_AGAIN	1
int htm_v5_add(struct htm *htm);
u64 htm_v5_step(struct htm *htm);

#endif
