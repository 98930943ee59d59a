/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_NUMBER_H
#define __PERF_HTM_NUMBER_H

#include <linux/types.h>

/* Returned by value, so that one printf() can take several. */
struct htm_number {
	char str[32];
};

/* 1,234,567 */
struct htm_number htm_number__count(u64 n);

/* 1500k: short, and still exact. */
struct htm_number htm_number__round_count(u64 n);

/* 128 B, 64 KiB, 1.2 MiB */
struct htm_number htm_number__size(u64 bytes);

#endif /* __PERF_HTM_NUMBER_H */
