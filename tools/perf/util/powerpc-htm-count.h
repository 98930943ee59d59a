/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts equal keys, at a few nanoseconds each and in bounded memory.
 */
#ifndef __PERF_POWERPC_HTM_COUNT_H
#define __PERF_POWERPC_HTM_COUNT_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

/* A result other than 0 stops the flush, and is passed on. */
typedef int (*htm_count_fn)(void *ctx, const u64 *key, u64 count);

#define HTM_COUNTS_QUEUE_WORDS	128

/* Fill in the first part, and leave the rest zero. */
struct htm_counts {
	/*
	 * Takes each key at a flush, in the order of first appearance. A full
	 * table flushes itself, so a key can come again with a further count.
	 */
	htm_count_fn	fn;
	void		*ctx;
	unsigned int	words;		/* in a key */
	/* Optional. Keys then come in ascending order of this, and only equals as above. */
	u64		(*rank)(void *ctx, const u64 *key);
	bool		sorted;		/* the same, by the first two words */
	bool		single;		/* equal keys stay apart */
	bool		unbounded;	/* never full, so each key comes once */
	size_t		room;		/* more bytes for entries than usual; may change */

	u64		*entries;	/* each is a key and its count */
	u64		*end;
	u64		*next;		/* the entry after the last one counted */
	u32		*slots;		/* a hash table of entry numbers, from 1 */
	unsigned int	bits;		/* of a slot's number */
	unsigned int	queued;		/* words */
	u64		queue[HTM_COUNTS_QUEUE_WORDS];
};

static __always_inline bool htm_counts__equal(const u64 *a, const u64 *b, unsigned int words)
{
	u64 difference = 0;

	for (unsigned int i = 0; i < words; i++)
		difference |= a[i] ^ b[i];
	return !difference;
}

int htm_counts__seek(struct htm_counts *counts, const u64 *key);

static __always_inline int __htm_counts__add(struct htm_counts *counts, const u64 *key,
					     unsigned int words, u64 count)
{
	/* Code mostly runs in the order in which it first ran. */
	if (counts->next == counts->end || !htm_counts__equal(counts->next, key, words)) {
		int err = htm_counts__seek(counts, key);

		if (err)
			return err;
	}
	counts->next[words] += count;
	counts->next += words + 1;
	return 0;
}

/* @key is an array of counts->words. Returns 0, -ENOMEM or the result of a flush. */
#define htm_counts__add(counts, key, count) \
	__htm_counts__add(counts, key, sizeof(key) / sizeof((key)[0]), count)

/*
 * Adds 1, but later and along with other keys, so that their cache misses
 * overlap. That pays where keys come in no order. Don't mix it with the above.
 */
int htm_counts__queue(struct htm_counts *counts, const u64 *key);
/* Adds what is queued. A flush does that too. */
int htm_counts__drain(struct htm_counts *counts);

/* Hands over all keys, and then forgets them like htm_counts__reset(). */
int htm_counts__flush(struct htm_counts *counts);
/* Frees the memory. The table can be used again. */
void htm_counts__reset(struct htm_counts *counts);

#endif /* __PERF_POWERPC_HTM_COUNT_H */
