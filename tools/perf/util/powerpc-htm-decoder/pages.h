/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The sizes of the physical pages that a core trace has shown so far.
 */
#ifndef __PERF_POWERPC_HTM_PAGES_H
#define __PERF_POWERPC_HTM_PAGES_H

#include <linux/types.h>

/* Page sizes as shifts, or 0 where no page-table walk has shown them */
struct htm_page_size {
	u8 host;
	u8 guest;
};

struct htm_pages;

/* To be released with free() */
struct htm_pages *htm_pages__new(void);

/* Enters the page around @phys, in place of all that overlap it. */
void htm_pages__add(struct htm_pages *pages, u64 phys, struct htm_page_size size);
struct htm_page_size htm_pages__find(struct htm_pages *pages, u64 phys);

#endif /* __PERF_POWERPC_HTM_PAGES_H */
