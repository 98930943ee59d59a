// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm heatmap: address against position in the trace.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/ioctl.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "heat.h"
#include "heat-svg.h"
#include "heat-terminal.h"
#include "htm.h"
#include "number.h"
#include "options.h"
#include "output.h"
#include "space.h"
#include "ui/ui.h"
#include "util/color.h"
#include "util/debug.h"
#include "util/powerpc-htm-core.h"
#include "util/powerpc-htm-nest.h"
#include "util/term.h"

#define CACHE_LINE		128
#define TERMINAL_ROWS		32
#define SVG_ROWS		80
#define SVG_MIN_ROWS		16
#define SVG_COLUMNS		140
#define SVG_MAX_PANELS		16

/* A core trace gives two panels, and a nest trace the first alone. */
enum { CODE, DATA, MAX_STREAM_PANELS };

struct heatmap {
	struct htm_selection selection;
	const char *svg;
	struct htm_output out;
	unsigned int rows, columns;
	u64 first, last;

	struct htm_heat *panels;
	unsigned int nr_panels;		/* that are finished */
	unsigned int nr_drawn;

	/* Of the stream being read */
	const struct htm_recording *rec;
	u64 position, left_out;
};

static int parse_range(const struct option *opt, const char *arg, int unset __maybe_unused)
{
	struct heatmap *map = opt->value;
	char *end;

	if (arg && isxdigit(*arg)) {
		errno = 0;
		map->first = strtoull(arg, &end, 16);
		if (*end == '-' && isxdigit(end[1])) {
			map->last = strtoull(end + 1, &end, 16);
			if (!errno && !*end && map->first <= map->last)
				return 0;
		}
	}
	pr_err("htm: --range takes a first and a last address in hex, such as 0x200000000-0x20fffffff.\n");
	return -1;
}

static int add(struct heatmap *map, int panel, u64 space, u64 address)
{
	if (address < map->first || address > map->last)
		return 0;
	return htm_heat__add(&map->panels[map->nr_panels + panel], map->position, space, address);
}

static int add_accesses(void *ctx, const struct htm_nest_access *access, size_t nr)
{
	struct heatmap *map = ctx;
	int err = 0;

	for (; !err && nr--; access++, map->position++) {
		if (htm_recording__shows(map->rec, access->range)) {
			err = add(map, 0, htm_space__of(access->range),
				  htm_space__address(access->range, access->phys));
		} else {
			map->left_out++;
		}
	}
	if (err == -E2BIG) {
		htm_notice("a heat map can show %d partitions. Choose one with --partition.",
			   HTM_HEAT_MAX_SPACES);
	}
	return err;
}

static int add_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct heatmap *map = ctx;
	int err = 0;

	for (; !err && nr--; insn++, map->position++) {
		err = add(map, CODE, 0, insn->ip.ea);
		if (!err && insn->nr_data)
			err = add(map, DATA, 0, insn->data[0].ea);
	}
	return err;
}

static int read_nest(struct heatmap *map, const struct htm_stream *stream, struct htm_heat *heat)
{
	bool all = map->rec->shown == HTM_NO_PARTITION;
	bool mapped = htm_map__nr_entries(map->rec->map);
	char buf[HTM_SPACE_NAME_SIZE];
	int err;

	scnprintf(heat->title, sizeof(heat->title), "%s: nest trace%s%s", stream->name,
		  all ? "" : " of ", all ? "" : htm_space__name(map->rec->shown, buf));
	heat->address = mapped ? "logical address" : "physical address";
	heat->position = "commands";
	heat->counted = "commands";
	heat->named_spaces = all && mapped;

	err = htm_nest__decode(stream, 0, add_accesses, map, NULL);
	if (!err && map->left_out) {
		htm_notice("%s: left out %s commands that are not of %s. --partition all shows them.",
			   stream->name, htm_number__count(map->left_out).str, buf);
	}
	return err;
}

static int read_core(struct heatmap *map, const struct htm_stream *stream, struct htm_heat *heats)
{
	struct htm_core_sink sink = { .insns = add_insns, .ctx = map };
	struct htm_core_totals totals;

	for (int i = CODE; i <= DATA; i++) {
		scnprintf(heats[i].title, sizeof(heats[i].title), "%s: core trace, %s",
			  stream->name, i == CODE ? "code" : "data");
		heats[i].address = "effective address";
		heats[i].position = "instructions";
		heats[i].counted = i == CODE ? "instructions" : "accesses";
	}
	return htm_core__decode(stream, &sink, &totals);
}

static unsigned int nr_panels(const struct htm_stream *stream)
{
	return stream->type == HTM_TYPE_CORE ? 2 : stream->type == HTM_TYPE_NEST;
}

/* Adds the stream's panels, but for empty ones. */
static int read_stream(struct heatmap *map, const struct htm_stream *stream)
{
	struct htm_heat *heats = &map->panels[map->nr_panels];
	unsigned int nr = nr_panels(stream);
	int err;

	if (!nr) {
		htm_notice("%s: a trace of type %s can't be drawn, since its format is not public.",
			   stream->name, htm_type__name(stream->type));
		return 0;
	}

	map->rec = stream->rec;
	map->position = 0;
	map->left_out = 0;
	for (unsigned int i = 0; i < nr; i++)
		htm_heat__init(&heats[i], map->rows, CACHE_LINE);

	err = (stream->type == HTM_TYPE_CORE ? read_core : read_nest)(map, stream, heats);

	for (unsigned int i = 0; i < nr; i++) {
		heats[i].length = map->position;
		if (!err && heats[i].nr_rows)
			map->panels[map->nr_panels++] = heats[i];
		else
			htm_heat__exit(&heats[i]);
	}
	if (!err && &map->panels[map->nr_panels] == heats) {
		htm_notice("%s has no address to draw%s.", stream->name,
			   map->first || ~map->last ? " in that range" : "");
	}
	return err;
}

static void drop_panels(struct heatmap *map)
{
	map->nr_drawn += map->nr_panels;
	while (map->nr_panels)
		htm_heat__exit(&map->panels[--map->nr_panels]);
}

static int draw_text(struct heatmap *map)
{
	struct winsize size = { .ws_col = 80 };
	int err = 0;

	if (isatty(STDOUT_FILENO))
		get_term_dimensions(&size);

	for (size_t i = 0; i < map->selection.nr_streams && err != -EINTR; i++) {
		const struct htm_stream *stream = map->selection.streams[i];

		err = read_stream(map, stream) ?: err;
		for (unsigned int p = 0; p < map->nr_panels; p++) {
			struct htm_heat *heat = &map->panels[p];

			htm_heat__finish(heat, map->columns ?:
					 htm_heat__terminal_columns(heat, size.ws_col));
			if (map->nr_drawn + p)
				putchar('\n');
			htm_heat__print(heat, size.ws_col, perf_use_color_default > 0);
		}
		fflush(stdout);
		drop_panels(map);
	}
	return err;
}

static int draw_svg(struct heatmap *map)
{
	unsigned int rows = 0, columns;
	int err = 0;

	for (size_t i = 0; !err && i < map->selection.nr_streams; i++)
		err = read_stream(map, map->selection.streams[i]);

	if (!err && map->nr_panels) {
		for (unsigned int p = 0; p < map->nr_panels; p++)
			rows += map->panels[p].nr_rows;
		columns = min(map->columns ?: SVG_COLUMNS, HTM_HEAT_SVG_CELLS / rows);
		for (unsigned int p = 0; p < map->nr_panels; p++)
			htm_heat__finish(&map->panels[p], columns);
		htm_heat__write_svg(map->panels, map->nr_panels, map->out.stream);
	}
	drop_panels(map);
	return err;
}

static int draw(struct htm_selection *selection)
{
	struct heatmap *map = container_of(selection, struct heatmap, selection);
	unsigned int panels = 0;
	int err;

	for (size_t i = 0; i < selection->nr_streams; i++)
		panels += nr_panels(selection->streams[i]);
	if (map->svg && panels > SVG_MAX_PANELS) {
		htm_selection__refuse(selection, "there are too many traces for one picture");
		return -E2BIG;
	}

	if (!map->rows && map->svg)
		map->rows = max(SVG_ROWS / (panels ?: 1), (unsigned int)SVG_MIN_ROWS);
	map->rows = map->rows ?: TERMINAL_ROWS;

	map->panels = calloc(SVG_MAX_PANELS, sizeof(*map->panels));
	if (!map->panels)
		return -ENOMEM;
	err = map->svg ? draw_svg(map) : draw_text(map);
	free(map->panels);
	return err ?: map->nr_drawn ? 0 : -ENODATA;
}

int htm_cmd_heatmap(int argc, const char **argv)
{
	static const char * const usage[] = { "perf htm heatmap [<options>]", NULL };
	struct heatmap map = { .last = UINT64_MAX };
	const struct option options[] = {
		HTM_PARTITION_OPTION(&map.selection),
		OPT_STRING(0, "svg", &map.svg, "file", "write a picture, and print none"),
		OPT_CALLBACK(0, "range", &map, "first-last", "only these addresses, in hex",
			     parse_range),
		OPT_UINTEGER(0, "rows", &map.rows, "at most this many rows"),
		OPT_UINTEGER(0, "columns", &map.columns, "at most this many columns"),
		OPT_CALLBACK_DEFAULT(0, "stdio-color", NULL, "mode",
				     "'always', 'never' or 'auto' (default)", stdio__config_color,
				     "always"),
		OPT_END()
	};

	stdio__config_color(NULL, getenv("NO_COLOR") ? "never" : "auto", 0);
	htm_selection__parse(&map.selection, argc, argv, options, usage);
	if (map.rows > HTM_HEAT_MAX_ROWS)
		usage_with_options_msg(usage, options, "There can be %d rows.", HTM_HEAT_MAX_ROWS);
	map.columns = min_t(unsigned int, map.columns, HTM_HEAT_SLICES);
	if (!map.svg)
		return htm_selection__run(&map.selection, draw);

	return htm_output__spare(map.svg, map.selection.input) ?:
	       htm_output__open(&map.out, map.svg) ?:
	       htm_output__close(&map.out, htm_selection__run(&map.selection, draw));
}
