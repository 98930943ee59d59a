/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_RANKING_H
#define __PERF_HTM_RANKING_H

#include <linux/types.h>

#include "util/hashmap.h"

/* Further names are counted together, as "(other)". */
#define HTM_RANKING_MAX_NAMES	65536

struct htm_sheet;

/* Counts by name */
struct htm_ranking {
	struct hashmap index;
	struct htm_rank **ranks;
	size_t nr, room;
};

void htm_ranking__init(struct htm_ranking *ranking);
void htm_ranking__exit(struct htm_ranking *ranking);

/* Returns 0 or -ENOMEM. */
int htm_ranking__add(struct htm_ranking *ranking, const char *name, u64 count);

/* Adds a section, largest count first. The screen gets the top, and JSON all. */
void htm_ranking__print(struct htm_ranking *ranking, struct htm_sheet *sheet, const char *key);

#endif /* __PERF_HTM_RANKING_H */
