/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parser of the private words of HTM's PERF_RECORD_AUXTRACE_INFO.
 */
#ifndef __PERF_POWERPC_HTM_INFO_H
#define __PERF_POWERPC_HTM_INFO_H

#include <stddef.h>

#include "powerpc-htm-format.h"

struct htm_info {
	/* The first posted recorder stored neither a PMU type nor targets. Both are 0 then. */
	struct htm_info_head		head;
	const struct htm_info_target	*targets;	/* points into the words */
	struct htm_info_tail		tail;		/* version 0 if there was none */
};

/*
 * Uses what fits in @nr words. Returns 0, -E2BIG for too many targets, or
 * -EINVAL if a target is not told apart from another.
 */
int htm_info__parse(struct htm_info *info, const u64 *words, size_t nr);

#endif /* __PERF_POWERPC_HTM_INFO_H */
