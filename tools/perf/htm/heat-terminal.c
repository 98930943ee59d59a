// SPDX-License-Identifier: GPL-2.0
/*
 * Draw a heat map in ASCII, with or without colour.
 */
#include <stdio.h>
#include <string.h>
#include <linux/kernel.h>

#include "heat.h"
#include "heat-terminal.h"
#include "number.h"
#include "util/color.h"

#define MIN_COLUMNS	10
#define MARK_SPACING	8

static const char glyphs[HTM_HEAT_LEVELS + 1] = ".:-=+*#@";

/* Of the 256 colours of xterm: from dark blue through red to yellow. */
static const u8 colors[HTM_HEAT_LEVELS] = { 18, 55, 91, 126, 161, 202, 214, 227 };

static int label_width(const struct htm_heat *heat)
{
	char label[HTM_HEAT_TEXT_SIZE];
	int width = 0;

	for (unsigned int row = 0; row < heat->nr_rows; row++)
		width = max(width, htm_heat__row_label(heat, row, label));
	return width;
}

unsigned int htm_heat__terminal_columns(const struct htm_heat *heat, unsigned int width)
{
	return max((int)width - label_width(heat) - 2, MIN_COLUMNS);
}

/* In colour the glyph is still there, so that a copy of the text keeps the picture. */
static void print_cell(const struct htm_heat *heat, unsigned int level, bool color)
{
	unsigned int shade = htm_heat__shade(heat, level);

	if (color)
		printf("\033[38;5;%1$d;48;5;%1$dm%2$c" PERF_COLOR_RESET, colors[shade],
		       glyphs[shade]);
	else
		putchar(glyphs[shade]);
}

static void print_rows(const struct htm_heat *heat, int margin, bool color)
{
	char label[HTM_HEAT_TEXT_SIZE];

	for (unsigned int row = 0; row < heat->nr_rows; row++) {
		const u64 *cells = heat->rows[row]->cells;
		unsigned int end = heat->nr_columns;

		while (!cells[end - 1])
			end--;

		htm_heat__row_label(heat, row, label);
		printf("%*s %c", margin, label, htm_heat__gap_before(heat, row) ? '~' : '|');
		for (unsigned int column = 0; column < end; column++) {
			if (cells[column])
				print_cell(heat, htm_heat__level(heat, cells[column]), color);
			else
				putchar(' ');
		}
		putchar('\n');
	}
}

static void print_axis(const struct htm_heat *heat, int margin)
{
	u64 distance = htm_heat__mark_distance(heat, heat->nr_columns / MARK_SPACING ?: 1);
	int used = 0;

	printf("%*s +", margin, "");
	for (u64 column = 0, mark = 0; column < heat->nr_columns; column++) {
		bool marked = mark / heat->column_size == column;

		putchar(marked ? '+' : '-');
		mark += marked ? distance : 0;
	}

	printf("\n%*s  ", margin, "");
	for (u64 mark = 0; mark < heat->length; mark += distance) {
		struct htm_number text = htm_number__round_count(mark);
		int column = mark / heat->column_size;

		if (!mark || column + strlen(text.str) <= heat->nr_columns)
			used += printf("%*s%s", column - used, "", text.str);
	}
	printf("\n%*s  position in the trace, in %s\n", margin, "", heat->position);
}

static void print_legend(const struct htm_heat *heat, int width, bool color)
{
	char label[HTM_HEAT_TEXT_SIZE];
	int used = printf("%s in a cell:", heat->counted);

	for (unsigned int level = 0; level < heat->nr_levels; level++) {
		int len = htm_heat__level_label(heat, level, label) + 4;

		if (used + len > width) {
			putchar('\n');
			used = 0;
		}
		fputs("  ", stdout);
		print_cell(heat, level, color);
		printf(" %s", label);
		used += len;
	}
	putchar('\n');
	if (htm_heat__nr_gaps(heat))
		puts("~ unused addresses before this row are left out");
}

void htm_heat__print(const struct htm_heat *heat, unsigned int width, bool color)
{
	char scale[HTM_HEAT_TEXT_SIZE];
	int margin = label_width(heat);

	htm_heat__scale_label(heat, scale);
	printf("%s\n%s\n\n%*s\n", heat->title, scale, margin, heat->address);
	print_rows(heat, margin, color);
	print_axis(heat, margin);
	putchar('\n');
	print_legend(heat, width, color);
}
