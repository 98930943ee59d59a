// SPDX-License-Identifier: GPL-2.0
/*
 * The memory map. Its entries come unsorted and may overlap, so they are cut
 * into disjoint ranges once, and a lookup is a binary search.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "map.h"

/* Byte offsets of the big-endian fields of a block's header, and of an entry */
#define HEADER_CURSOR		0x08
#define HEADER_NR_ENTRIES	0x10
#define ENTRY_PHYSICAL		0x00
#define ENTRY_LOGICAL		0x08
#define ENTRY_PARTITION		0x10
#define ENTRY_SIZE		0x18

#define PHYSICAL_MASK		GENMASK_ULL(62, 0)
#define NONE			(~0ULL)
#define NR_BUCKETS		32768

struct htm_map {
	struct {
		u8	*data;
		size_t	size;
	}			blocks[HTM_MAP_MAX_BLOCKS];
	int			nr_blocks;
	size_t			nr_entries;
	/* Range i begins at starts[i], which is kept apart to be searched faster. */
	u64			*starts;
	struct htm_range	*ranges;
	size_t			nr_ranges;
	/* The ranges that reach into each 2^@shift bytes. Mostly that is one. */
	struct {
		u32	first, nr;
	}			buckets[NR_BUCKETS];
	unsigned int		shift;
};

int htm_map_block__size(const void *buf, size_t size)
{
	u64 nr;

	if (size < HTM_MAP_ENTRY_SIZE)
		return -EINVAL;
	nr = get_unaligned_be64(buf + HEADER_NR_ENTRIES);
	if (nr > HTM_MAP_BLOCK_ENTRIES || nr >= size / HTM_MAP_ENTRY_SIZE)
		return -EINVAL;
	return (nr + 1) * HTM_MAP_ENTRY_SIZE;
}

bool htm_map_block__is_last(const void *block)
{
	u64 cursor = get_unaligned_be64(block + HEADER_CURSOR);

	return cursor == NONE || !cursor;
}

struct htm_map *htm_map__new(void)
{
	return zalloc(sizeof(struct htm_map));
}

void htm_map__delete(struct htm_map *map)
{
	if (!map)
		return;
	for (int i = 0; i < map->nr_blocks; i++)
		free(map->blocks[i].data);
	free(map->starts);
	free(map->ranges);
	free(map);
}

int htm_map__add_block(struct htm_map *map, const void *buf, size_t size)
{
	int i, ret = htm_map_block__size(buf, size);
	size_t nr_entries;

	if (ret < 0)
		return ret;
	size = ret;

	for (i = 0; i < map->nr_blocks; i++) {
		if (map->blocks[i].size == size && !memcmp(map->blocks[i].data, buf, size))
			return i;
	}

	nr_entries = map->nr_entries + size / HTM_MAP_ENTRY_SIZE - 1;
	if (i == HTM_MAP_MAX_BLOCKS || nr_entries > HTM_MAP_MAX_ENTRIES)
		return -E2BIG;
	map->blocks[i].data = memdup(buf, size);
	if (!map->blocks[i].data)
		return -ENOMEM;
	map->blocks[i].size = size;
	map->nr_entries = nr_entries;
	return map->nr_blocks++;
}

const void *htm_map__block(const struct htm_map *map, int index, size_t *size)
{
	*size = map->blocks[index].size;
	return map->blocks[index].data;
}

size_t htm_map__nr_entries(const struct htm_map *map)
{
	return map->nr_entries;
}

/* Returns false for an entry that maps nothing. One that would wrap ends where it would. */
static bool parse_entry(const u8 *entry, struct htm_range *range)
{
	u64 size = get_unaligned_be64(entry + ENTRY_SIZE);
	u64 span;

	range->first = get_unaligned_be64(entry + ENTRY_PHYSICAL) & PHYSICAL_MASK;
	range->logical = get_unaligned_be64(entry + ENTRY_LOGICAL);
	range->partition = get_unaligned_be32(entry + ENTRY_PARTITION);

	span = min(size - 1, ~range->first);
	span = min(span, ~range->logical);
	range->last = range->first + span;
	return size && range->logical != NONE;
}

struct cursor {
	int	block;
	size_t	offset;
};

/* Steps to the next entry that is not empty. */
static bool next_entry(const struct htm_map *map, struct cursor *at, struct htm_range *range)
{
	for (; at->block < map->nr_blocks; at->block++, at->offset = 0) {
		while ((at->offset += HTM_MAP_ENTRY_SIZE) < map->blocks[at->block].size) {
			if (parse_entry(map->blocks[at->block].data + at->offset, range))
				return true;
		}
	}
	return false;
}

/* The index of the last of @n starts from @first on that is not above @phys */
static size_t search_among(const struct htm_map *map, size_t first, size_t n, u64 phys)
{
	const u64 *base = map->starts + first;

	for (; n > 1; n -= n / 2)
		base = base[n / 2] <= phys ? base + n / 2 : base;
	return base - map->starts;
}

/* The first start is 0. */
static size_t search(const struct htm_map *map, u64 phys)
{
	return search_among(map, 0, map->nr_ranges, phys);
}

static int cmp_u64(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

/* Cuts the address space wherever an entry begins or ends. */
static int cut(struct htm_map *map)
{
	u64 *starts = calloc(2 * map->nr_entries + 1, sizeof(*starts));
	struct htm_range range;
	size_t n = 1;

	if (!starts)
		return -ENOMEM;
	for (struct cursor at = {}; next_entry(map, &at, &range);) {
		starts[n++] = range.first;
		starts[n++] = range.last + 1;
	}
	qsort(starts, n, sizeof(*starts), cmp_u64);

	map->starts = starts;
	map->nr_ranges = 1;
	for (size_t i = 1; i < n; i++) {
		if (starts[i] != starts[i - 1])
			starts[map->nr_ranges++] = starts[i];
	}

	map->ranges = calloc(map->nr_ranges, sizeof(*map->ranges));
	if (!map->ranges)
		return -ENOMEM;
	for (size_t i = 0; i < map->nr_ranges; i++)
		map->ranges[i].logical = NONE;
	return 0;
}

/*
 * The first range from @i on that no entry has claimed. @skip[i] counts claimed
 * ones known to follow, which keeps many large overlapping entries cheap.
 */
static size_t next_unclaimed(u32 *skip, size_t i)
{
	while (skip[i]) {
		skip[i] += skip[i + skip[i]];
		i += skip[i];
	}
	return i;
}

static void claim(struct htm_map *map, u32 *skip, const struct htm_range *entry)
{
	size_t i = search(map, entry->first), last = search(map, entry->last);

	while ((i = next_unclaimed(skip, i)) <= last) {
		struct htm_range *range = &map->ranges[i];

		range->first = map->starts[i];
		range->last = i < last ? map->starts[i + 1] - 1 : entry->last;
		range->partition = entry->partition;
		range->logical = htm_range__logical(entry, range->first);
		skip[i] = 1;
	}
}

static void fill_buckets(struct htm_map *map)
{
	/* No range starts above the last bucket, which so serves for all up there. */
	map->shift = 0;
	while (map->starts[map->nr_ranges - 1] >> map->shift >= NR_BUCKETS)
		map->shift++;

	for (u64 i = 0; i < NR_BUCKETS; i++) {
		size_t first = search(map, i << map->shift);

		map->buckets[i].first = first;
		map->buckets[i].nr = search(map, ((i + 1) << map->shift) - 1) - first + 1;
	}
}

int htm_map__build(struct htm_map *map, u64 partition)
{
	struct htm_range range;
	int err = cut(map);
	u32 *skip;

	if (err)
		return err;
	skip = calloc(map->nr_ranges + 1, sizeof(*skip));
	if (!skip)
		return -ENOMEM;

	for (struct cursor at = {}; next_entry(map, &at, &range);) {
		if (range.partition == partition)
			claim(map, skip, &range);
	}
	for (struct cursor at = {}; next_entry(map, &at, &range);)
		claim(map, skip, &range);
	free(skip);
	fill_buckets(map);
	return 0;
}

const struct htm_range *htm_map__find(const struct htm_map *map, u64 phys)
{
	u64 i = min_t(u64, (phys >> map->shift), (NR_BUCKETS - 1));
	const struct htm_range *range = map->ranges + search_among(map, map->buckets[i].first,
								   map->buckets[i].nr, phys);

	return range->logical == NONE ? NULL : range;
}
