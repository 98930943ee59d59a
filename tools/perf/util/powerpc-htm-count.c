// SPDX-License-Identifier: GPL-2.0
/*
 * Entries lie in an array, in the order of first appearance, with a hash table
 * beside it. Perf's hashmap would cost an allocation for each, and lose the order.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "powerpc-htm-count.h"
#include "powerpc-htm-sort.h"

#define MIN_BITS	10
#define MAX_BITS	31
/* The slots, or sorting, take up to 1.5 times as much again. */
#define MAX_BYTES	(32 << 20)
#define PREFETCH_AHEAD	16

static size_t entry_size(const struct htm_counts *counts)
{
	return (counts->words + 1) * sizeof(u64);
}

static u64 *entry(const struct htm_counts *counts, size_t number)
{
	return counts->entries + (number - 1) * (counts->words + 1);
}

static size_t nr_entries(const struct htm_counts *counts)
{
	return (counts->end - counts->entries) / (counts->words + 1);
}

static u32 hash_key(const struct htm_counts *counts, const u64 *key)
{
	u64 hash = 0;

	/* Addresses come in strides, which a multiplication alone leaves in clusters. */
	for (unsigned int i = 0; i < counts->words; i++) {
		hash = (hash ^ key[i]) * GOLDEN_RATIO_64;
		hash ^= hash >> 32;
	}
	return hash_64(hash, 32);
}

/*
 * The high bits of a hash choose the first slot to try. The others lie in the
 * slot, above its entry's number, so that few wrong entries are ever fetched.
 */
static u32 first_slot(const struct htm_counts *counts, u32 hash)
{
	return hash >> (32 - counts->bits);
}

static u32 slot_mask(const struct htm_counts *counts)
{
	return (1U << counts->bits) - 1;
}

/* The first slot from @i on that is free, or may hold the key with @hash */
static u32 probe(const struct htm_counts *counts, u32 hash, u32 i)
{
	u32 mask = slot_mask(counts);

	for (i &= mask; counts->slots[i]; i = (i + 1) & mask) {
		if ((counts->slots[i] & ~mask) == hash << counts->bits)
			break;
	}
	return i;
}

/* The entry of @key, or NULL */
static u64 *find(const struct htm_counts *counts, const u64 *key, u32 hash)
{
	for (u32 i = first_slot(counts, hash); ; i++) {
		u64 *found;

		i = probe(counts, hash, i);
		if (!counts->slots[i])
			return NULL;
		found = entry(counts, counts->slots[i] & slot_mask(counts));
		if (htm_counts__equal(found, key, counts->words))
			return found;
	}
}

static void insert(struct htm_counts *counts, u32 number)
{
	u32 hash = hash_key(counts, entry(counts, number)), i = first_slot(counts, hash);

	if (counts->single)
		return;
	while (counts->slots[i])
		i = (i + 1) & slot_mask(counts);
	counts->slots[i] = hash << counts->bits | number;
}

/* With small pages, nearly each use of a large table misses the TLB as well. */
static void prefer_huge_pages(void *table, size_t size)
{
	size_t skip = -(uintptr_t)table % SZ_2M;

	if (size >= skip + SZ_2M)
		madvise(table + skip, (size - skip) & -SZ_2M, MADV_HUGEPAGE);
}

/* Doubles the table, or remakes it at its last size. There is an entry for every second slot. */
static int grow(struct htm_counts *counts)
{
	unsigned int bits = counts->slots ? counts->bits + 1 : counts->bits ?: MIN_BITS;
	size_t nr = nr_entries(counts);
	u64 *entries = NULL;
	u32 *slots;

	if (bits > MAX_BITS)
		return -ENOMEM;

	slots = calloc(1UL << bits, sizeof(*slots));
	if (slots)
		entries = reallocarray(counts->entries, 1UL << (bits - 1), entry_size(counts));
	if (!entries) {
		free(slots);
		return -ENOMEM;
	}

	free(counts->slots);
	counts->slots = slots;
	counts->bits = bits;
	counts->entries = entries;
	counts->end = entry(counts, nr + 1);
	prefer_huge_pages(slots, sizeof(*slots) << bits);
	prefer_huge_pages(entries, entry_size(counts) << (bits - 1));
	for (size_t number = 1; number <= nr; number++)
		insert(counts, number);
	return 0;
}

static int append(struct htm_counts *counts, const u64 *key)
{
	size_t nr = nr_entries(counts);
	int err = 0;

	if (!counts->unbounded && nr * entry_size(counts) >= MAX_BYTES + counts->room)
		err = htm_counts__flush(counts);
	if (!err && (!counts->slots || nr == 1UL << (counts->bits - 1)))
		err = grow(counts);
	if (err)
		return err;

	counts->next = counts->end;
	for (unsigned int i = 0; i < counts->words; i++)
		*counts->end++ = key[i];
	*counts->end++ = 0;
	insert(counts, nr_entries(counts));
	return 0;
}

/* Points counts->next at the entry of @key, which is added if need be. */
int htm_counts__seek(struct htm_counts *counts, const u64 *key)
{
	u64 *found = counts->slots ? find(counts, key, hash_key(counts, key)) : NULL;

	if (!found)
		return append(counts, key);

	counts->next = found;
	return 0;
}

int htm_counts__drain(struct htm_counts *counts)
{
	unsigned int words = counts->words, nr = counts->queued / words;
	u32 hashes[HTM_COUNTS_QUEUE_WORDS];
	int err = 0;

	counts->queued = 0;
	for (unsigned int i = 0; i < nr; i++) {
		hashes[i] = hash_key(counts, counts->queue + i * words);
		if (counts->slots)
			__builtin_prefetch(&counts->slots[first_slot(counts, hashes[i])]);
	}
	for (unsigned int i = 0; i < nr && counts->slots; i++) {
		u32 slot = counts->slots[probe(counts, hashes[i], first_slot(counts, hashes[i]))];
		const u64 *likely = entry(counts, (slot & slot_mask(counts)) ?: 1);

		__builtin_prefetch(likely);
		__builtin_prefetch(likely + words);
	}
	for (unsigned int i = 0; i < nr && !err; i++) {
		const u64 *key = counts->queue + i * words;
		u64 *found = counts->slots ? find(counts, key, hashes[i]) : NULL;

		if (found)
			found[words]++;
		else
			err = __htm_counts__add(counts, key, words, 1);
	}
	return err;
}

int htm_counts__queue(struct htm_counts *counts, const u64 *key)
{
	for (unsigned int i = 0; i < counts->words; i++)
		counts->queue[counts->queued++] = key[i];
	if (counts->queued + counts->words <= HTM_COUNTS_QUEUE_WORDS)
		return 0;
	return htm_counts__drain(counts);
}

/* Sorts by a word of the keys, or by counts->rank() if @word is negative. */
static int sort_by(struct htm_counts *counts, struct htm_ranked **order, int word)
{
	size_t nr = nr_entries(counts);

	for (struct htm_ranked *r = *order; r < *order + nr; r++)
		r->rank = word < 0 ? counts->rank(counts->ctx, r->item) : r->item[word];
	return htm_sort(order, nr);
}

static int hand_over_sorted(struct htm_counts *counts)
{
	size_t nr = nr_entries(counts);
	struct htm_ranked *order = reallocarray(NULL, nr, sizeof(*order));
	int err;

	if (!order)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		order[i].item = entry(counts, i + 1);

	err = counts->rank ? sort_by(counts, &order, -1) :
			     sort_by(counts, &order, 1) ?: sort_by(counts, &order, 0);
	for (size_t i = 0; i < nr && !err; i++) {
		const u64 *soon = order[min(i + PREFETCH_AHEAD, nr - 1)].item;

		__builtin_prefetch(soon);
		__builtin_prefetch(soon + counts->words);
		err = counts->fn(counts->ctx, order[i].item, order[i].item[counts->words]);
	}
	free(order);
	return err;
}

static int hand_over(struct htm_counts *counts)
{
	int err = 0;

	for (u64 *key = counts->entries; key != counts->end && !err; key += counts->words + 1)
		err = counts->fn(counts->ctx, key, key[counts->words]);
	return err;
}

int htm_counts__flush(struct htm_counts *counts)
{
	int err = counts->queued ? htm_counts__drain(counts) : 0;

	zfree(&counts->slots);
	if (!err && counts->entries)
		err = counts->sorted || counts->rank ? hand_over_sorted(counts) : hand_over(counts);

	htm_counts__reset(counts);
	return err;
}

void htm_counts__reset(struct htm_counts *counts)
{
	zfree(&counts->slots);
	zfree(&counts->entries);
	counts->end = NULL;
	counts->next = NULL;
	counts->queued = 0;
}
