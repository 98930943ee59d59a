// SPDX-License-Identifier: GPL-2.0
/*
 * A hash table of pages, keyed by base and size. The pages that contain an
 * address are found by trying each size in use, and the youngest of them wins.
 */
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>

#include "pages.h"

#define SLOT_BITS	20
#define NR_SLOTS	(1U << SLOT_BITS)
/* Past this many, which are 32 GiB in pages of 64 KiB, all are forgotten. */
#define MAX_PAGES	(NR_SLOTS / 2)

struct page_slot {
	u64 key;			/* base | shift; 0 in a free slot */
	u32 birth;
	struct htm_page_size size;	/* zero once a smaller page has split it */
};

struct htm_pages {
	u64 shifts;			/* a bit for each size in use */
	u32 nr;
	u32 clock;
	struct page_slot slots[NR_SLOTS];
};

struct htm_pages *htm_pages__new(void)
{
	return calloc(1, sizeof(struct htm_pages));
}

static u64 page_key(u64 phys, unsigned int shift)
{
	return phys >> shift << shift | shift;
}

/* The slot that holds @key, or else the free one that would */
static struct page_slot *find_slot(struct htm_pages *pages, u64 key)
{
	u32 i = hash_64(key, SLOT_BITS);

	while (pages->slots[i].key && pages->slots[i].key != key)
		i = (i + 1) % NR_SLOTS;
	return &pages->slots[i];
}

void htm_pages__add(struct htm_pages *pages, u64 phys, struct htm_page_size size)
{
	u64 key = page_key(phys, size.host);
	struct page_slot *slot;

	if (pages->nr == MAX_PAGES || pages->clock == UINT32_MAX)
		memset(pages, 0, sizeof(*pages));

	/* A larger page around it is no more, but still hides what it replaced. */
	for (u64 left = pages->shifts & (~1ULL << size.host); left; left &= left - 1) {
		slot = find_slot(pages, page_key(phys, __builtin_ctzll(left)));
		slot->size = (struct htm_page_size){};
	}

	slot = find_slot(pages, key);
	pages->nr += !slot->key;
	pages->shifts |= 1ULL << size.host;
	*slot = (struct page_slot){ .key = key, .birth = ++pages->clock, .size = size };
}

struct htm_page_size htm_pages__find(struct htm_pages *pages, u64 phys)
{
	struct page_slot youngest = {};

	for (u64 left = pages->shifts; left; left &= left - 1) {
		struct page_slot *slot = find_slot(pages, page_key(phys, __builtin_ctzll(left)));

		if (slot->birth > youngest.birth)
			youngest = *slot;
	}
	return youngest.size;
}
