// SPDX-License-Identifier: GPL-2.0
/*
 * Parser of the private words of HTM's PERF_RECORD_AUXTRACE_INFO.
 */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "powerpc-htm-info.h"
#include "powerpc-htm-target.h"

static int check_targets(const struct htm_info_target *targets, size_t nr)
{
	if (nr > HTM_MAX_TARGETS)
		return -E2BIG;

	for (size_t i = 0; i < nr; i++) {
		for (size_t j = 0; j < i; j++) {
			if ((u32)targets[i].cpu == (u32)targets[j].cpu ||
			    !((targets[i].config ^ targets[j].config) & HTM_CONFIG_TARGET))
				return -EINVAL;
		}
	}
	return 0;
}

int htm_info__parse(struct htm_info *info, const u64 *words, size_t nr)
{
	size_t size = nr * sizeof(*words), head_size = min(size, sizeof(info->head));
	size_t room = (size - head_size) / sizeof(*info->targets);

	*info = (struct htm_info){ .tail.partition = HTM_NO_PARTITION };
	memcpy(&info->head, words, head_size);
	info->targets = (const void *)words + head_size;

	if (!info->head.pmu_type) {
		info->head.nr_targets = 0;
	} else if (info->head.nr_targets > room) {
		info->head.nr_targets = room;
	} else {
		size -= head_size + info->head.nr_targets * sizeof(*info->targets);
		memcpy(&info->tail, info->targets + info->head.nr_targets,
		       min(size, sizeof(info->tail)));
	}
	return check_targets(info->targets, info->head.nr_targets);
}
