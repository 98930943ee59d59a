// SPDX-License-Identifier: GPL-2.0
/* The parser of PERF_RECORD_AUXTRACE_INFO's private words */
#include "fuzz.h"
#include "powerpc-htm-info.h"
#include "powerpc-htm-target.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	size_t nr = size / sizeof(u64);
	u64 *words = memdup(data, nr * sizeof(u64));
	char name[HTM_TARGET_NAME_SIZE];
	struct htm_info info;

	if (!htm_info__parse(&info, words, nr)) {
		assert(info.head.nr_targets <= HTM_MAX_TARGETS);
		assert(*htm_processor__name(htm_processor__from_version(info.tail.processor)));
		for (u64 i = 0; i < info.head.nr_targets; i++) {
			assert(*htm_config__name(info.targets[i].config, name));
			assert(*htm_type__name(htm_config__type(info.targets[i].config)));
		}
	}
	free(words);
	return 0;
}
