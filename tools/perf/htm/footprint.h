/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_FOOTPRINT_H
#define __PERF_HTM_FOOTPRINT_H

#include <linux/compiler.h>
#include <linux/types.h>

#include "tally.h"
#include "util/mutex.h"

#define HTM_FOOTPRINT_LINE	128
#define HTM_FOOTPRINT_PAGE	4096
#define HTM_FOOTPRINT_RECENT	4096

/* A page, with a bit for each of its lines that was used */
struct htm_page_use {
	u64 page;
	u32 lines;
};

/* How many distinct lines and pages were touched, by any number of threads */
struct htm_footprint {
	u64 lines, pages;		/* set by htm_footprint__add_up() */
	/* private: */
	struct htm_page_use last;
	struct mutex lock;		/* of the tally */
	struct htm_tally tally;
};

/* One thread's cache in front of a footprint. Starts as zeroes, but for @footprint. */
struct htm_touches {
	struct htm_footprint *footprint;
	struct htm_page_use recent[HTM_FOOTPRINT_RECENT];
	struct htm_page_use evicted[256];
	unsigned int nr_evicted;
};

void htm_footprint__init(struct htm_footprint *footprint);
void htm_footprint__exit(struct htm_footprint *footprint);

/* The rest return 0 or a negative errno. */
int htm_touches__evict(struct htm_touches *touches, struct htm_page_use *use);

static __always_inline int htm_touches__add(struct htm_touches *touches, u64 address)
{
	u64 page = address / HTM_FOOTPRINT_PAGE;
	/* Neighbours never push each other out, and round strides seldom do. */
	struct htm_page_use *use =
		&touches->recent[(page + page / HTM_FOOTPRINT_RECENT * 97) % HTM_FOOTPRINT_RECENT];
	int err = unlikely(use->page != page) ? htm_touches__evict(touches, use) : 0;

	use->page = page;
	use->lines |= 1U << (address % HTM_FOOTPRINT_PAGE / HTM_FOOTPRINT_LINE);
	return err;
}

/* In the end, flush each cache, and then add up once. */
int htm_touches__flush(struct htm_touches *touches);
int htm_footprint__add_up(struct htm_footprint *footprint);

#endif /* __PERF_HTM_FOOTPRINT_H */
