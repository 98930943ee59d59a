// SPDX-License-Identifier: GPL-2.0
/*
 * Counts by name, for the tables of perf htm stat.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "ranking.h"
#include "sheet.h"
#include "util/powerpc-htm-hash.h"
#include "util/util.h"

struct htm_rank {
	u64 count;
	char name[];
};

void htm_ranking__init(struct htm_ranking *ranking)
{
	*ranking = (struct htm_ranking){};
	hashmap__init(&ranking->index, htm_hash__name, htm_equal__names, NULL);
}

void htm_ranking__exit(struct htm_ranking *ranking)
{
	hashmap__clear(&ranking->index);
	while (ranking->nr)
		free(ranking->ranks[--ranking->nr]);
	zfree(&ranking->ranks);
}

int htm_ranking__add(struct htm_ranking *ranking, const char *name, u64 count)
{
	static const char other[] = "(other)";
	struct htm_rank *rank;

	if (hashmap__find(&ranking->index, name, &rank)) {
		rank->count += count;
		return 0;
	}
	if (ranking->nr >= HTM_RANKING_MAX_NAMES && name != other)
		return htm_ranking__add(ranking, other, count);

	if (realloc_array_as_needed(ranking->ranks, ranking->room, ranking->nr, NULL))
		return -ENOMEM;
	rank = malloc(sizeof(*rank) + strlen(name) + 1);
	if (!rank)
		return -ENOMEM;
	rank->count = count;
	memcpy(rank->name, name, strlen(name) + 1);
	ranking->ranks[ranking->nr++] = rank;
	return hashmap__add(&ranking->index, (const char *)rank->name, rank);
}

static int compare_ranks(const void *left, const void *right)
{
	const struct htm_rank *a = *(struct htm_rank * const *)left;
	const struct htm_rank *b = *(struct htm_rank * const *)right;

	return (a->count < b->count) - (a->count > b->count) ?: strcmp(a->name, b->name);
}

void htm_ranking__print(struct htm_ranking *ranking, struct htm_sheet *sheet, const char *key)
{
	bool whole = sheet->json || ranking->nr <= HTM_SHEET_TOP + 1;
	size_t shown = whole ? ranking->nr : HTM_SHEET_TOP;
	char label[HTM_SHEET_LABEL_SIZE];
	u64 total = 0;

	if (ranking->nr)
		qsort(ranking->ranks, ranking->nr, sizeof(*ranking->ranks), compare_ranks);
	for (size_t i = 0; i < ranking->nr; i++)
		total += ranking->ranks[i]->count;

	htm_sheet__begin_section(sheet, key, total);
	for (size_t i = 0; i < shown; i++) {
		htm_sheet__named_count(sheet, ranking->ranks[i]->name, ranking->ranks[i]->count);
		total -= ranking->ranks[i]->count;
	}
	if (shown < ranking->nr) {
		scnprintf(label, sizeof(label), "(%zu more)", ranking->nr - shown);
		htm_sheet__named_count(sheet, label, total);
	}
	htm_sheet__end_section(sheet);
}
