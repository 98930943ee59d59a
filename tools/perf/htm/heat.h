/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_HEAT_H
#define __PERF_HTM_HEAT_H

#include <stdbool.h>
#include <linux/types.h>

#define HTM_HEAT_LEVELS		8
#define HTM_HEAT_MAX_ROWS	256
#define HTM_HEAT_MAX_SPACES	(HTM_HEAT_MAX_ROWS / 2)
#define HTM_HEAT_SLICES		4096

/**
 * struct htm_heat_row - An aligned range of addresses that was used.
 * @space: the address space, such as a partition
 * @start: the first address
 * @cells: a count for each column
 */
struct htm_heat_row {
	u64 space;
	u64 start;
	u64 cells[HTM_HEAT_SLICES];
};

/**
 * struct htm_heat - Counts by address and by position in a trace.
 *
 * Neither the addresses nor the length of a trace are known in advance. Rows
 * and columns start small and double in size when there are too many, so one
 * pass in fixed memory gives exact counts.
 *
 * @title: what is drawn
 * @address: the kind of address on the vertical axis
 * @position: what the horizontal axis counts, in the plural
 * @counted: what the cells count, in the plural
 * @named_spaces: labels name the address space too
 * @max_rows: the number of rows to aim for
 * @row_size: the bytes in a row
 * @rows: in ascending order of space and address
 * @length: the number of positions
 * @column_size: the positions in a column; the last may have fewer
 * @total: the sum of all cells
 * @floor: the least count that each level stands for, then the greatest plus 1
 */
struct htm_heat {
	char title[96];
	const char *address, *position, *counted;
	bool named_spaces;
	unsigned int max_rows;
	u64 length;

	u64 row_size;
	unsigned int nr_rows;
	struct htm_heat_row *rows[HTM_HEAT_MAX_ROWS];

	/* Set by htm_heat__finish(). */
	u64 column_size, total;
	unsigned int nr_columns, nr_levels;
	u64 floor[HTM_HEAT_LEVELS + 1];

	/* private: */
	unsigned int slice_shift;
	struct htm_heat_row *recent[1024];
};

void htm_heat__init(struct htm_heat *heat, unsigned int max_rows, u64 min_row_size);
void htm_heat__exit(struct htm_heat *heat);

/* Fails with -ENOMEM, or with -E2BIG past HTM_HEAT_MAX_SPACES. */
int htm_heat__add(struct htm_heat *heat, u64 position, u64 space, u64 address);
/* Needs @heat->length and at least one row. */
void htm_heat__finish(struct htm_heat *heat, unsigned int max_columns);

/* The level of a count above zero, and the shade in [0, HTM_HEAT_LEVELS) of a level. */
unsigned int htm_heat__level(const struct htm_heat *heat, u64 count);
unsigned int htm_heat__shade(const struct htm_heat *heat, unsigned int level);

/* Were unused addresses squeezed out between row @row and the one before it? */
bool htm_heat__gap_before(const struct htm_heat *heat, unsigned int row);
unsigned int htm_heat__nr_gaps(const struct htm_heat *heat);

/* Texts that all drawings share. Each returns its length. */
#define HTM_HEAT_TEXT_SIZE	160
int htm_heat__row_label(const struct htm_heat *heat, unsigned int row, char *buf);
int htm_heat__level_label(const struct htm_heat *heat, unsigned int level, char *buf);
int htm_heat__scale_label(const struct htm_heat *heat, char *buf);

/* A round distance between marks on the horizontal axis, for at most @max_marks. */
u64 htm_heat__mark_distance(const struct htm_heat *heat, unsigned int max_marks);

#endif /* __PERF_HTM_HEAT_H */
