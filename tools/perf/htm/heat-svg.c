// SPDX-License-Identifier: GPL-2.0
/*
 * Draw heat maps as SVG. All text in the picture is made of numbers and our
 * own words, so none needs escaping.
 */
#include <inttypes.h>
#include <linux/kernel.h>

#include "heat.h"
#include "heat-svg.h"
#include "number.h"

/* In pixels. */
#define PLOT_LEFT	180
#define PLOT_WIDTH	840
#define PLOT_HEIGHT	480	/* to aim for */
#define LEGEND_LEFT	(PLOT_LEFT + PLOT_WIDTH + 20)
#define WIDTH		(LEGEND_LEFT + 170)
#define HEAD_HEIGHT	72
#define FOOT_HEIGHT	56
#define LINE_HEIGHT	12
#define KEY_HEIGHT	18
#define LEGEND_HEIGHT	((HTM_HEAT_LEVELS + 4) * KEY_HEIGHT)
#define GAP_HEIGHT	3

#define BACKGROUND	"#eef0f4"

/* Darker is hotter, also in grey and for readers who confuse red and green. */
static const char * const colors[HTM_HEAT_LEVELS] = {
	"#fde9a6", "#fdcb6e", "#fba24c", "#f3733a", "#dc4437", "#b0234a", "#78145a", "#3a0f52",
};

static int row_height(const struct htm_heat *heat)
{
	return clamp(PLOT_HEIGHT / (int)heat->nr_rows, 6, 16);
}

static int plot_height(const struct htm_heat *heat)
{
	return heat->nr_rows * row_height(heat) + htm_heat__nr_gaps(heat) * GAP_HEIGHT;
}

static int panel_height(const struct htm_heat *heat)
{
	return HEAD_HEIGHT + max(plot_height(heat) + FOOT_HEIGHT, LEGEND_HEIGHT);
}

/* A row's group is scaled so that a cell is one unit square. */
static void write_row(const struct htm_heat *heat, unsigned int row, int y, FILE *out)
{
	const struct htm_heat_row *r = heat->rows[row];
	char label[HTM_HEAT_TEXT_SIZE];

	htm_heat__row_label(heat, row, label);
	fprintf(out, "<g transform=\"translate(0 %d)scale(%.4f %d)\"><path d=\"M0 0h%uv1H0\"/>\n",
		y, (double)PLOT_WIDTH / heat->nr_columns, row_height(heat), heat->nr_columns);

	for (unsigned int column = 0; column < heat->nr_columns; column++) {
		u64 count = r->cells[column], first = column * heat->column_size;

		if (!count)
			continue;
		fprintf(out, "<rect x=\"%u\" width=\"1\" height=\"1\" class=\"s%u\"><title>",
			column, htm_heat__shade(heat, htm_heat__level(heat, count)));
		fprintf(out, "%" PRIu64 " %s\n%s-0x%" PRIx64 "\nposition %" PRIu64 "-%" PRIu64,
			count, heat->counted, label, r->start + heat->row_size - 1,
			first, min(first + heat->column_size, heat->length) - 1);
		fputs("</title></rect>\n", out);
	}
	fputs("</g>\n", out);
}

static void write_rows(const struct htm_heat *heat, FILE *out)
{
	int height = row_height(heat), y = 0, labelled = -2 * LINE_HEIGHT;
	char label[HTM_HEAT_TEXT_SIZE];

	for (unsigned int row = 0; row < heat->nr_rows; row++, y += height) {
		bool gap = htm_heat__gap_before(heat, row);
		bool gap_follows = row + 1 < heat->nr_rows && htm_heat__gap_before(heat, row + 1);

		if (gap) {
			fprintf(out, "<path class=\"gap\" d=\"M0 %d.5h%d\"/>\n",
				y + GAP_HEIGHT / 2, PLOT_WIDTH);
			y += GAP_HEIGHT;
		}
		write_row(heat, row, y, out);

		/* Where not all labels fit, the first row of a range has the better claim. */
		if (y - labelled < (gap || height >= LINE_HEIGHT ? 1 : 2) * LINE_HEIGHT ||
		    (row && !gap && gap_follows && height < LINE_HEIGHT))
			continue;
		htm_heat__row_label(heat, row, label);
		fprintf(out, "<path class=\"axis\" d=\"M-4 %dh4\"/>", y + height / 2);
		fprintf(out, "<text class=\"addr\" x=\"-7\" y=\"%d\">%s</text>\n",
			y + height / 2 + 4, label);
		labelled = y;
	}
}

static void write_axes(const struct htm_heat *heat, FILE *out)
{
	u64 distance = htm_heat__mark_distance(heat, 10);
	int bottom = plot_height(heat);

	fprintf(out, "<path class=\"axis\" d=\"M0 0V%dH%d\"/>\n", bottom, PLOT_WIDTH);
	fprintf(out, "<text class=\"end\" x=\"-7\" y=\"-8\">%s</text>\n", heat->address);

	for (u64 mark = 0; mark < heat->length; mark += distance) {
		int x = PLOT_WIDTH * mark / (heat->nr_columns * heat->column_size);

		fprintf(out, "<path class=\"axis\" d=\"M%d %dv4\"/>", x, bottom);
		fprintf(out, "<text class=\"mid\" x=\"%d\" y=\"%d\">%s</text>\n",
			x, bottom + 17, htm_number__round_count(mark).str);
	}
	fprintf(out, "<text class=\"mid\" x=\"%d\" y=\"%d\">position in the trace, in %s</text>\n",
		PLOT_WIDTH / 2, bottom + 36, heat->position);
}

static void write_key(const char *color, const char *label, int y, FILE *out)
{
	fprintf(out, "<path d=\"M0 %dh20v%dH0\" fill=\"%s\"/><text x=\"27\" y=\"%d\">%s</text>\n",
		y, KEY_HEIGHT, color, y + 13, label);
}

static void write_legend(const struct htm_heat *heat, FILE *out)
{
	char label[HTM_HEAT_TEXT_SIZE];
	int y = 0;

	fprintf(out, "<g transform=\"translate(%d)\"><text y=\"-8\">%s in a cell</text>\n",
		LEGEND_LEFT - PLOT_LEFT, heat->counted);
	for (unsigned int level = heat->nr_levels; level--; y += KEY_HEIGHT) {
		htm_heat__level_label(heat, level, label);
		write_key(colors[htm_heat__shade(heat, level)], label, y, out);
	}
	write_key(BACKGROUND, "0", y, out);

	if (htm_heat__nr_gaps(heat)) {
		y += 2 * KEY_HEIGHT;
		fprintf(out, "<path class=\"gap\" d=\"M0 %d.5h20\"/>", y - 4);
		fprintf(out, "<text x=\"27\" y=\"%d\">unused addresses,</text>", y);
		fprintf(out, "<text x=\"27\" y=\"%d\">left out</text>", y + KEY_HEIGHT - 4);
	}
	fputs("</g>\n", out);
}

static void write_panel(const struct htm_heat *heat, int top, FILE *out)
{
	char scale[HTM_HEAT_TEXT_SIZE];

	htm_heat__scale_label(heat, scale);
	fprintf(out, "<g transform=\"translate(%d %d)\">\n", PLOT_LEFT, top + HEAD_HEIGHT);
	fprintf(out, "<text class=\"head\" y=\"-44\">%s</text>\n", heat->title);
	fprintf(out, "<text y=\"-26\">%s</text>\n", scale);
	write_rows(heat, out);
	write_axes(heat, out);
	write_legend(heat, out);
	fputs("</g>\n", out);
}

void htm_heat__write_svg(const struct htm_heat *heats, unsigned int nr, FILE *out)
{
	int height = 0, top = 0;

	for (unsigned int i = 0; i < nr; i++)
		height += panel_height(&heats[i]);

	fprintf(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%1$d\" height=\"%2$d\" viewBox=\"0 0 %1$d %2$d\" shape-rendering=\"crispEdges\" fill=\"%3$s\">\n",
		WIDTH, height, BACKGROUND);
	fputs("<style>\n"
	      "text { font-family: sans-serif; font-size: 12px; fill: #333 }\n"
	      ".head { font-size: 16px; font-weight: bold }\n"
	      ".addr { font-family: monospace; font-size: 11px; text-anchor: end }\n"
	      ".end { text-anchor: end }\n"
	      ".mid { text-anchor: middle }\n"
	      ".axis { fill: none; stroke: #555 }\n"
	      ".gap { stroke: #778; stroke-dasharray: 3 3 }\n"
	      "rect:hover { fill: #08f }\n", out);
	for (unsigned int shade = 0; shade < HTM_HEAT_LEVELS; shade++)
		fprintf(out, ".s%u { fill: %s }\n", shade, colors[shade]);
	fprintf(out, "</style>\n<path d=\"M0 0H%dV%dH0\" fill=\"#fff\"/>\n", WIDTH, height);

	for (unsigned int i = 0; i < nr; i++) {
		write_panel(&heats[i], top, out);
		top += panel_height(&heats[i]);
	}
	fputs("</svg>\n", out);
}
