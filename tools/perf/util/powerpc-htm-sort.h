/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_POWERPC_HTM_SORT_H
#define __PERF_POWERPC_HTM_SORT_H

#include <stddef.h>
#include <linux/types.h>

struct htm_ranked {
	u64		rank;
	const u64	*item;
};

/*
 * Sorts by ascending rank, and leaves equals in their order. *@array is from
 * malloc(), and may be replaced. Returns 0 or -ENOMEM.
 */
int htm_sort(struct htm_ranked **array, u32 nr);

#endif /* __PERF_POWERPC_HTM_SORT_H */
