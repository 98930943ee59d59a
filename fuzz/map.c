// SPDX-License-Identifier: GPL-2.0
/* The memory map, from a translation file */
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "fuzz.h"
#include "powerpc-htm-decoder/map.h"

/* Both ends of a range must lead back to it, and its logical addresses must not wrap. */
static void look_up(const struct htm_map *map, u64 phys)
{
	const struct htm_range *range = htm_map__find(map, phys);

	if (!range)
		return;
	assert(range->first <= phys && phys <= range->last);
	assert(htm_map__find(map, range->first) == range);
	assert(htm_map__find(map, range->last) == range);
	assert(htm_range__logical(range, range->last) >= range->logical);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct htm_map *map = htm_map__new();
	size_t at = 0, block_size;
	int index;

	while ((index = htm_map__add_block(map, data + at, size - at)) >= 0) {
		const void *block = htm_map__block(map, index, &block_size);

		assert(!memcmp(block, data + at, block_size));
		at += block_size;
	}
	assert(!htm_map__build(map, size ? data[size - 1] : 0));

	/* The map's own words are the addresses most likely to be at an edge. */
	for (at = 0; at + sizeof(u64) <= size; at += sizeof(u64)) {
		look_up(map, get_unaligned_be64(data + at));
		look_up(map, get_unaligned_be64(data + at) - 1);
	}
	htm_map__delete(map);
	return 0;
}
