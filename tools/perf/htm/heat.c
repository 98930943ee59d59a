// SPDX-License-Identifier: GPL-2.0
/*
 * The numbers behind a heat map.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/log2.h>
#include <linux/zalloc.h>

#include "heat.h"
#include "number.h"
#include "space.h"

void htm_heat__init(struct htm_heat *heat, unsigned int max_rows, u64 min_row_size)
{
	*heat = (struct htm_heat){ .max_rows = max_rows, .row_size = min_row_size };
}

void htm_heat__exit(struct htm_heat *heat)
{
	while (heat->nr_rows)
		zfree(&heat->rows[--heat->nr_rows]);
}

static bool row_holds(const struct htm_heat *heat, const struct htm_heat_row *row, u64 space,
		      u64 address)
{
	return row->space == space && address - row->start < heat->row_size;
}

/* Make each run of @n cells one cell. */
static void join_cells(struct htm_heat *heat, unsigned int n)
{
	for (unsigned int r = 0; r < heat->nr_rows; r++) {
		u64 *cells = heat->rows[r]->cells;

		for (unsigned int c = 1; c < HTM_HEAT_SLICES; c++) {
			u64 count = cells[c];

			cells[c] = 0;
			cells[c / n] += count;
		}
	}
}

static void reach_position(struct htm_heat *heat, u64 position)
{
	while (position >> heat->slice_shift >= HTM_HEAT_SLICES) {
		join_cells(heat, 2);
		heat->slice_shift++;
	}
}

static void double_row_size(struct htm_heat *heat)
{
	unsigned int kept = 0;

	heat->row_size *= 2;
	for (unsigned int r = 0; r < heat->nr_rows; r++) {
		struct htm_heat_row *row = heat->rows[r];
		struct htm_heat_row *last = kept ? heat->rows[kept - 1] : NULL;

		row->start &= -heat->row_size;
		if (last && row_holds(heat, last, row->space, row->start)) {
			for (unsigned int c = 0; c < HTM_HEAT_SLICES; c++)
				last->cells[c] += row->cells[c];
			free(row);
		} else {
			heat->rows[kept++] = row;
		}
	}
	heat->nr_rows = kept;
	memset(heat->recent, 0, sizeof(heat->recent));
}

/* The index of the row that holds @address, or where it belongs. */
static unsigned int search(const struct htm_heat *heat, u64 space, u64 address)
{
	unsigned int low = 0, high = heat->nr_rows;
	u64 start = address & -heat->row_size;

	while (low < high) {
		unsigned int mid = (low + high) / 2;
		const struct htm_heat_row *row = heat->rows[mid];

		if (row->space != space ? row->space < space : row->start < start)
			low = mid + 1;
		else
			high = mid;
	}
	return low;
}

static int find_row(struct htm_heat *heat, u64 space, u64 address, struct htm_heat_row **row)
{
	unsigned int at;

	for (;; double_row_size(heat)) {
		unsigned int nr_spaces = 1;

		at = search(heat, space, address);
		if (at < heat->nr_rows && row_holds(heat, heat->rows[at], space, address)) {
			*row = heat->rows[at];
			return 0;
		}

		for (unsigned int r = 0; r < heat->nr_rows; r++) {
			nr_spaces += heat->rows[r]->space != space &&
				     (!r || heat->rows[r]->space != heat->rows[r - 1]->space);
		}
		if (nr_spaces > HTM_HEAT_MAX_SPACES)
			return -E2BIG;

		/* The largest rows there can be are two to a space. */
		if (heat->nr_rows < max(heat->max_rows, 2 * nr_spaces))
			break;
	}

	*row = zalloc(sizeof(**row));
	if (!*row)
		return -ENOMEM;
	(*row)->space = space;
	(*row)->start = address & -heat->row_size;

	memmove(&heat->rows[at + 1], &heat->rows[at], (heat->nr_rows++ - at) * sizeof(*row));
	heat->rows[at] = *row;
	return 0;
}

int htm_heat__add(struct htm_heat *heat, u64 position, u64 space, u64 address)
{
	u32 slot = hash_64((address & -heat->row_size) + space, ilog2(ARRAY_SIZE(heat->recent)));
	struct htm_heat_row *row = heat->recent[slot];

	if (!row || !row_holds(heat, row, space, address)) {
		int err = find_row(heat, space, address, &row);

		if (err)
			return err;
		heat->recent[slot] = row;
	}

	reach_position(heat, position);
	row->cells[position >> heat->slice_shift]++;
	return 0;
}

/* Each level spans the same ratio of counts. */
static void choose_levels(struct htm_heat *heat, u64 least, u64 most)
{
	double ratio = (most + 1.0) / least;
	u64 next = least;

	heat->nr_levels = 0;
	while (next <= most && heat->nr_levels < HTM_HEAT_LEVELS) {
		heat->floor[heat->nr_levels++] = next;
		next = fmax(next + 1, round(least * pow(ratio, 1.0 * heat->nr_levels /
								 HTM_HEAT_LEVELS)));
	}
	heat->floor[heat->nr_levels] = most + 1;
}

void htm_heat__finish(struct htm_heat *heat, unsigned int max_columns)
{
	u64 least = UINT64_MAX, most = 0;
	unsigned int nr_slices, n;

	reach_position(heat, heat->length - 1);
	nr_slices = ((heat->length - 1) >> heat->slice_shift) + 1;
	n = DIV_ROUND_UP(nr_slices, max_columns);
	join_cells(heat, n);
	heat->nr_columns = DIV_ROUND_UP(nr_slices, n);
	heat->column_size = (u64)n << heat->slice_shift;

	for (unsigned int r = 0; r < heat->nr_rows; r++) {
		for (unsigned int c = 0; c < heat->nr_columns; c++) {
			u64 count = heat->rows[r]->cells[c];

			heat->total += count;
			most = max(most, count);
			if (count)
				least = min(least, count);
		}
	}
	choose_levels(heat, least, most);
}

unsigned int htm_heat__level(const struct htm_heat *heat, u64 count)
{
	unsigned int level = 0;

	while (count >= heat->floor[level + 1])
		level++;
	return level;
}

unsigned int htm_heat__shade(const struct htm_heat *heat, unsigned int level)
{
	if (heat->nr_levels == 1)
		return HTM_HEAT_LEVELS / 2;
	return level * (HTM_HEAT_LEVELS - 1) / (heat->nr_levels - 1);
}

bool htm_heat__gap_before(const struct htm_heat *heat, unsigned int row)
{
	return row && !row_holds(heat, heat->rows[row - 1], heat->rows[row]->space,
				 heat->rows[row]->start - 1);
}

unsigned int htm_heat__nr_gaps(const struct htm_heat *heat)
{
	unsigned int nr = 0;

	for (unsigned int row = 0; row < heat->nr_rows; row++)
		nr += htm_heat__gap_before(heat, row);
	return nr;
}

int htm_heat__row_label(const struct htm_heat *heat, unsigned int row, char *buf)
{
	const struct htm_heat_row *r = heat->rows[row];
	char name[HTM_SPACE_NAME_SIZE];

	if (!heat->named_spaces)
		return scnprintf(buf, HTM_HEAT_TEXT_SIZE, "0x%" PRIx64, r->start);
	return scnprintf(buf, HTM_HEAT_TEXT_SIZE, "%s 0x%" PRIx64, htm_space__name(r->space, name),
			 r->start);
}

int htm_heat__level_label(const struct htm_heat *heat, unsigned int level, char *buf)
{
	u64 low = heat->floor[level], high = heat->floor[level + 1] - 1;

	if (low == high)
		return scnprintf(buf, HTM_HEAT_TEXT_SIZE, "%" PRIu64, low);
	return scnprintf(buf, HTM_HEAT_TEXT_SIZE, "%" PRIu64 "-%" PRIu64, low, high);
}

int htm_heat__scale_label(const struct htm_heat *heat, char *buf)
{
	return scnprintf(buf, HTM_HEAT_TEXT_SIZE, "%s %s; a cell is %s by %s %.*s",
			 htm_number__count(heat->total).str, heat->counted,
			 htm_number__size(heat->row_size).str,
			 htm_number__count(heat->column_size).str,
			 (int)strlen(heat->position) - (heat->column_size == 1), heat->position);
}

u64 htm_heat__mark_distance(const struct htm_heat *heat, unsigned int max_marks)
{
	static const int multiples[] = { 1, 2, 5 };

	for (u64 power = 1; ; power *= 10) {
		for (size_t i = 0; i < ARRAY_SIZE(multiples); i++) {
			if (power * multiples[i] * max_marks >= heat->length)
				return power * multiples[i];
		}
	}
}
