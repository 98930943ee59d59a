// SPDX-License-Identifier: GPL-2.0
/*
 * A radix sort. qsort() takes several times as long for a million addresses,
 * and need not keep the order of equals.
 */
#include <errno.h>
#include <stdlib.h>
#include <tools/libc_compat.h>

#include "powerpc-htm-sort.h"

#define DIGITS	2048

static void sort_by_digit(struct htm_ranked *to, const struct htm_ranked *from, u32 nr, int shift)
{
	u32 places[DIGITS] = {}, end = nr;

	for (u32 i = 0; i < nr; i++)
		places[(from[i].rank >> shift) % DIGITS]++;
	for (int digit = DIGITS; digit--; ) {
		end -= places[digit];
		places[digit] = end;
	}
	for (u32 i = 0; i < nr; i++)
		to[places[(from[i].rank >> shift) % DIGITS]++] = from[i];
}

int htm_sort(struct htm_ranked **array, u32 nr)
{
	struct htm_ranked *spare;
	u64 varying = 0;

	for (u32 i = 1; i < nr; i++)
		varying |= (*array)[i].rank ^ (*array)[0].rank;
	if (!varying)
		return 0;

	spare = reallocarray(NULL, nr, sizeof(*spare));
	if (!spare)
		return -ENOMEM;

	while (varying) {
		int shift = __builtin_ctzll(varying);
		struct htm_ranked *sorted = spare;

		sort_by_digit(sorted, *array, nr, shift);
		spare = *array;
		*array = sorted;
		varying &= ~((DIGITS - 1ULL) << shift);
	}
	free(spare);
	return 0;
}
