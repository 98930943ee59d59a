/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An address means nothing without its space: a partition for a logical
 * address, or HTM_SPACE_UNMAPPED for a physical one.
 */
#ifndef __PERF_HTM_SPACE_H
#define __PERF_HTM_SPACE_H

#include <inttypes.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "util/powerpc-htm-decoder/map.h"

#define HTM_SPACE_UNMAPPED	BIT_ULL(32)
#define HTM_SPACE_NAME_SIZE	sizeof("lpar-4294967295")

static inline u64 htm_space__of(const struct htm_range *range)
{
	return range ? range->partition : HTM_SPACE_UNMAPPED;
}

static inline u64 htm_space__address(const struct htm_range *range, u64 phys)
{
	return range ? htm_range__logical(range, phys) : phys;
}

/* The comm that perf report shows. It may be in @buf, of HTM_SPACE_NAME_SIZE. */
static inline const char *htm_space__name(u64 space, char *buf)
{
	if (space == HTM_SPACE_UNMAPPED)
		return "unmapped";
	scnprintf(buf, HTM_SPACE_NAME_SIZE, "lpar-%" PRIu64, space);
	return buf;
}

#endif /* __PERF_HTM_SPACE_H */
