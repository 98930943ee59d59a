// SPDX-License-Identifier: GPL-2.0
/*
 * Entries lie in an array, in the order of first appearance, with a hash table
 * beside it. Perf's hashmap would cost an allocation for each, and lose the order.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "powerpc-htm-count.h"

#define MIN_BITS	10
#define MAX_BITS	31
/* The slots and qsort() take up to 1.5 times as much again. */
#define MAX_BYTES	(32 << 20)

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

static u32 first_slot(const struct htm_counts *counts, const u64 *key)
{
	u64 hash = 0;

	/* Addresses come in strides, which a multiplication alone leaves in clusters. */
	for (unsigned int i = 0; i < counts->words; i++) {
		hash = (hash ^ key[i]) * GOLDEN_RATIO_64;
		hash ^= hash >> 32;
	}
	return hash_64(hash, counts->bits);
}

/* The slot that holds @key, or else the free one that would */
static u32 *find_slot(const struct htm_counts *counts, const u64 *key)
{
	u32 i = first_slot(counts, key), mask = (1U << counts->bits) - 1;

	while (counts->slots[i] &&
	       !htm_counts__equal(entry(counts, counts->slots[i]), key, counts->words))
		i = (i + 1) & mask;
	return &counts->slots[i];
}

/* Doubles the table. There is an entry for every second slot. */
static int grow(struct htm_counts *counts)
{
	unsigned int bits = counts->slots ? counts->bits + 1 : MIN_BITS;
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
	/* The keys all differ, so none needs comparing. */
	for (size_t number = 1; number <= nr; number++) {
		u32 i = first_slot(counts, entry(counts, number));

		while (slots[i])
			i = (i + 1) & ((1U << bits) - 1);
		slots[i] = number;
	}
	return 0;
}

static int append(struct htm_counts *counts, const u64 *key)
{
	size_t nr = nr_entries(counts);
	int err = 0;

	if (!counts->unbounded && nr * entry_size(counts) >= MAX_BYTES)
		err = htm_counts__flush(counts);
	if (!err && (!counts->slots || nr == 1UL << (counts->bits - 1)))
		err = grow(counts);
	if (err)
		return err;

	counts->next = counts->end;
	for (unsigned int i = 0; i < counts->words; i++)
		*counts->end++ = key[i];
	*counts->end++ = 0;
	*find_slot(counts, key) = nr_entries(counts);
	return 0;
}

/* Points counts->next at the entry of @key, which is added if need be. */
int htm_counts__seek(struct htm_counts *counts, const u64 *key)
{
	u32 number = counts->slots ? *find_slot(counts, key) : 0;

	if (!number)
		return append(counts, key);

	counts->next = entry(counts, number);
	return 0;
}

int htm_counts__drain(struct htm_counts *counts)
{
	unsigned int words = counts->words, nr = counts->queued / words;
	const u32 *slots[HTM_COUNTS_QUEUE_WORDS];
	int err = 0;

	counts->queued = 0;
	if (counts->slots) {
		for (unsigned int i = 0; i < nr; i++) {
			slots[i] = &counts->slots[first_slot(counts, counts->queue + i * words)];
			__builtin_prefetch(slots[i]);
		}
		for (unsigned int i = 0; i < nr; i++) {
			const u64 *found = entry(counts, *slots[i] ?: 1);

			__builtin_prefetch(found);
			__builtin_prefetch(found + words);
		}
	}
	for (unsigned int i = 0; i < nr && !err; i++)
		err = __htm_counts__add(counts, counts->queue + i * words, words, 1);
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

static int compare_keys(const void *left, const void *right)
{
	const u64 *a = left, *b = right;
	int i = a[0] == b[0];

	return (a[i] > b[i]) - (a[i] < b[i]);
}

int htm_counts__flush(struct htm_counts *counts)
{
	int err = counts->queued ? htm_counts__drain(counts) : 0;

	zfree(&counts->slots);
	if (counts->sorted && counts->entries)
		qsort(counts->entries, nr_entries(counts), entry_size(counts), compare_keys);

	for (u64 *key = counts->entries; key != counts->end && !err; key += counts->words + 1)
		err = counts->fn(counts->ctx, key, key[counts->words]);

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
