/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_TALLY_H
#define __PERF_HTM_TALLY_H

#include <stdio.h>

#include "util/powerpc-htm-count.h"

struct htm_tally_entry {
	u64 space, address, count;
};

/* Exact counts of any number of addresses. What does not fit in memory goes to a file. */
struct htm_tally {
	struct htm_counts counts;
	FILE *spill;
	u64 nr_spilled;
	struct htm_tally_entry last;
	struct htm_tally_run *runs;
	size_t nr_runs, max_runs;
};

void htm_tally__init(struct htm_tally *tally);
void htm_tally__exit(struct htm_tally *tally);

/* These return 0 or a negative errno, and say why if it is the file that fails. */
static inline int htm_tally__add(struct htm_tally *tally, u64 space, u64 address)
{
	u64 key[] = { space, address };

	return htm_counts__queue(&tally->counts, key);
}

/* Ends the counting, and gives @fn each { space, address } once, in ascending order. */
int htm_tally__walk(struct htm_tally *tally, htm_count_fn fn, void *ctx);

#endif /* __PERF_HTM_TALLY_H */
