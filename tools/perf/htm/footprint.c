// SPDX-License-Identifier: GPL-2.0
/*
 * The exact footprint of a trace, in bounded memory.
 */
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "footprint.h"

void htm_footprint__init(struct htm_footprint *footprint)
{
	*footprint = (struct htm_footprint){};
	mutex_init(&footprint->lock);
	htm_tally__init(&footprint->tally);
}

void htm_footprint__exit(struct htm_footprint *footprint)
{
	htm_tally__exit(&footprint->tally);
	mutex_destroy(&footprint->lock);
}

static int hand_over(struct htm_touches *touches)
{
	struct htm_footprint *footprint = touches->footprint;
	const struct htm_page_use *use = touches->evicted;
	int err = 0;

	mutex_lock(&footprint->lock);
	for (; !err && use < touches->evicted + touches->nr_evicted; use++)
		err = htm_tally__add(&footprint->tally, use->page, use->lines);
	mutex_unlock(&footprint->lock);

	touches->nr_evicted = 0;
	return err;
}

int htm_touches__evict(struct htm_touches *touches, struct htm_page_use *use)
{
	if (use->lines)
		touches->evicted[touches->nr_evicted++] = *use;
	use->lines = 0;
	return touches->nr_evicted == ARRAY_SIZE(touches->evicted) ? hand_over(touches) : 0;
}

int htm_touches__flush(struct htm_touches *touches)
{
	int err = 0;

	for (int i = 0; !err && i < HTM_FOOTPRINT_RECENT; i++)
		err = htm_touches__evict(touches, &touches->recent[i]);
	return err ?: hand_over(touches);
}

/* The uses of a page come one after the other. */
static int add_use(void *ctx, const u64 *key, u64 count __maybe_unused)
{
	struct htm_footprint *footprint = ctx;
	struct htm_page_use *last = &footprint->last;

	if (!last->lines || last->page != key[0]) {
		*last = (struct htm_page_use){ .page = key[0] };
		footprint->pages++;
	}
	footprint->lines += hweight32(key[1] & ~last->lines);
	last->lines |= key[1];
	return 0;
}

int htm_footprint__add_up(struct htm_footprint *footprint)
{
	return htm_tally__walk(&footprint->tally, add_use, footprint);
}
