// SPDX-License-Identifier: GPL-2.0
/*
 * The plan for V6: read() does nothing. Disabling freezes the buffer, and a work
 * queue then feeds the rings until it is done, or the event is enabled or closed.
 */
#include "pmu.h"

#define BACK_OFF_MS	10

static void feed_after(struct htm *htm, unsigned int ms)
{
	schedule_delayed_work_on(htm->event->cpu, &htm->feeder, msecs_to_jiffies(ms));
}

static void feed(struct work_struct *work)
{
	struct htm *htm = container_of(to_delayed_work(work), struct htm, feeder);
	u64 count;

	/* On the event's CPU, this keeps the other callbacks out. */
	guard(irqsave)();
	if (htm->running || !htm->configured)
		return;
	count = htm_v5_step(htm);
	if (count)
		feed_after(htm, count == HTM_TRY_AGAIN ? BACK_OFF_MS : 0);
}

static void v6_open(struct htm *htm)
{
	INIT_DELAYED_WORK(&htm->feeder, feed);
}

static void v6_del(struct htm *htm)
{
	htm_stop(htm);
	feed_after(htm, BACK_OFF_MS);
}

static void v6_close(struct htm *htm)
{
	cancel_delayed_work_sync(&htm->feeder);
	htm_release(htm);
}

const struct htm_revision htm_v6 = {
	.name	= "v6",
	.open	= v6_open,
	.add	= htm_v5_add,
	.del	= v6_del,
	.close	= v6_close,
};
