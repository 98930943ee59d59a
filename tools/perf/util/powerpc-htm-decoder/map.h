/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The hypervisor's memory map, from the machine's physical addresses to each
 * partition's logical ones.
 */
#ifndef __PERF_POWERPC_HTM_MAP_H
#define __PERF_POWERPC_HTM_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/* A block is a header and its entries, all of this size. */
#define HTM_MAP_ENTRY_SIZE	32
#define HTM_MAP_BLOCK_ENTRIES	2043
#define HTM_MAP_BLOCK_SIZE	((1 + HTM_MAP_BLOCK_ENTRIES) * HTM_MAP_ENTRY_SIZE)

#define HTM_MAP_MAX_BLOCKS	4096
#define HTM_MAP_MAX_ENTRIES	(1 << 19)

/* The size of the block that @buf begins with, or -EINVAL if it holds none. */
int htm_map_block__size(const void *buf, size_t size);
bool htm_map_block__is_last(const void *block);

struct htm_range {
	u64 first, last;	/* physical */
	u64 logical;		/* of @first */
	u32 partition;
};

struct htm_map;

struct htm_map *htm_map__new(void);
void htm_map__delete(struct htm_map *map);

/*
 * Copies the block that @buf begins with, unless an equal one is there.
 * Returns its index, -EINVAL, -ENOMEM, or -E2BIG past the limits.
 */
int htm_map__add_block(struct htm_map *map, const void *buf, size_t size);
const void *htm_map__block(const struct htm_map *map, int index, size_t *size);
size_t htm_map__nr_entries(const struct htm_map *map);

/*
 * Prepares lookups. Where entries overlap, the first of @partition counts, and
 * failing that the first of any.
 */
int htm_map__build(struct htm_map *map, u64 partition);

/* The range that holds @phys, or NULL if that has no logical address. */
const struct htm_range *htm_map__find(const struct htm_map *map, u64 phys);

/* The same, but first tries @last, the result of an earlier lookup, and updates it. */
static inline const struct htm_range *htm_map__find_near(const struct htm_map *map,
							 const struct htm_range **last, u64 phys)
{
	if (!*last || phys < (*last)->first || phys > (*last)->last)
		*last = htm_map__find(map, phys);
	return *last;
}

static inline u64 htm_range__logical(const struct htm_range *range, u64 phys)
{
	return range->logical + (phys - range->first);
}

#endif /* __PERF_POWERPC_HTM_MAP_H */
