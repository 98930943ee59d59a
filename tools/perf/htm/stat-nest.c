// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm stat for a nest trace.
 */
#include <errno.h>
#include <string.h>
#include <linux/kernel.h>

#include "ranking.h"
#include "sheet.h"
#include "space.h"
#include "stat-buffer.h"
#include "stat-nest.h"
#include "tally.h"
#include "util/powerpc-htm-nest.h"

#define CACHE_LINE	128
/* A trace tells no page sizes. This is the usual one on POWER. */
#define PAGE		(64 * 1024)
#define MAX_HOTTEST	20
#define MAX_LABEL	128

enum { BY_TYPE, BY_PARTITION, BY_REQUESTER, NR_RANKINGS };

/* Lines or pages: how many there are, and those with the highest counts */
struct places {
	u64 distinct;
	struct htm_tally_entry hottest[MAX_HOTTEST];
};

struct nest_stat {
	const struct htm_recording *rec;
	u64 addresses, shown, answered, retried;
	/* Codes are counted first, so that each is turned into its name only once. */
	struct htm_counts codes[NR_RANKINGS];
	struct htm_ranking rankings[NR_RANKINGS];
	struct htm_tally tally;
	struct places lines, pages;
	struct htm_tally_entry page;
};

static int count_code(struct nest_stat *stat, int ranking, u64 code)
{
	u64 key[] = { code };

	return htm_counts__add(&stat->codes[ranking], key, 1);
}

static int count_command(struct nest_stat *stat, const struct htm_command *cmd)
{
	return count_code(stat, BY_TYPE, cmd->type << 16 | cmd->secondary << 8 | cmd->response) ?:
	       count_code(stat, BY_REQUESTER, cmd->tag);
}

static int name_type(void *ctx, const u64 *key, u64 count)
{
	struct htm_command cmd = { .type = *key >> 16, .secondary = *key >> 8, .response = *key };
	struct nest_stat *stat = ctx;
	char buf[HTM_FABRIC_NAME_SIZE];

	stat->answered += cmd.response != HTM_NO_RESPONSE ? count : 0;
	stat->retried += htm_command__is_retried(&cmd) ? count : 0;
	return htm_ranking__add(&stat->rankings[BY_TYPE], htm_command__name(&cmd, buf), count);
}

static int name_requester(void *ctx, const u64 *key, u64 count)
{
	struct htm_command cmd = { .tag = *key };
	struct nest_stat *stat = ctx;
	char buf[HTM_FABRIC_NAME_SIZE];

	return htm_ranking__add(&stat->rankings[BY_REQUESTER], htm_command__requester(&cmd, buf),
				count);
}

static int name_partition(void *ctx, const u64 *key, u64 count)
{
	struct nest_stat *stat = ctx;
	char buf[HTM_SPACE_NAME_SIZE];

	return htm_ranking__add(&stat->rankings[BY_PARTITION], htm_space__name(*key, buf), count);
}

static int count_label(struct nest_stat *stat, const struct htm_nest_access *access)
{
	size_t len = min_t(size_t, access->label_len, MAX_LABEL);
	char label[MAX_LABEL + 1];

	memcpy(label, access->label, len);
	label[len] = '\0';
	return htm_ranking__add(&stat->rankings[BY_TYPE], label, 1);
}

static int count_accesses(void *ctx, const struct htm_nest_access *access, size_t nr)
{
	struct nest_stat *stat = ctx;
	int err = 0;

	stat->addresses += nr;
	for (; !err && nr--; access++) {
		u64 space = htm_space__of(access->range);
		u64 address = htm_space__address(access->range, access->phys);

		err = count_code(stat, BY_PARTITION, space) ?:
		      access->command ? count_command(stat, access->command) :
					count_label(stat, access);
		if (!err && htm_recording__shows(stat->rec, access->range)) {
			stat->shown++;
			err = htm_tally__add(&stat->tally, space, address & -CACHE_LINE);
		}
	}
	return err;
}

/* Places come in ascending order, so of equal counts the lower address stays ahead. */
static void add_place(struct places *places, const struct htm_tally_entry *place)
{
	int i = MAX_HOTTEST - 1;

	if (!place->count)
		return;
	places->distinct++;
	if (place->count <= places->hottest[i].count)
		return;

	for (; i && place->count > places->hottest[i - 1].count; i--)
		places->hottest[i] = places->hottest[i - 1];
	places->hottest[i] = *place;
}

static int add_line(void *ctx, const u64 *key, u64 count)
{
	struct htm_tally_entry line = { key[0], key[1], count };
	struct nest_stat *stat = ctx;

	add_place(&stat->lines, &line);
	if (line.space != stat->page.space || line.address - stat->page.address >= PAGE) {
		add_place(&stat->pages, &stat->page);
		stat->page = (struct htm_tally_entry){ line.space, line.address & -PAGE, 0 };
	}
	stat->page.count += count;
	return 0;
}

static void print_hottest(struct htm_sheet *sheet, const char *key, const struct places *places,
			  u64 total)
{
	char buf[HTM_SPACE_NAME_SIZE];

	htm_sheet__begin_places(sheet, key, total);
	for (int i = 0; i < (sheet->json ? MAX_HOTTEST : HTM_SHEET_TOP); i++) {
		const struct htm_tally_entry *place = &places->hottest[i];

		if (place->count) {
			htm_sheet__place(sheet, htm_space__name(place->space, buf), place->address,
					 place->count);
		}
	}
	htm_sheet__end_section(sheet);
}

static void print_commands(struct htm_sheet *sheet, struct nest_stat *stat)
{
	/* Nothing public tells how htmdecode shows requesters and responses. */
	bool power9 = stat->rec->processor == HTM_PROCESSOR_POWER9;

	htm_sheet__begin_section(sheet, "commands", stat->addresses);
	htm_sheet__count(sheet, "total", stat->addresses);
	if (power9) {
		htm_sheet__count(sheet, "with_response", stat->answered);
		htm_sheet__count(sheet, "retried", stat->retried);
	}
	htm_sheet__count(sheet, "shown", stat->shown);
	htm_sheet__end_section(sheet);

	htm_ranking__print(&stat->rankings[BY_PARTITION], sheet, "by_partition");
	htm_ranking__print(&stat->rankings[BY_TYPE], sheet, "by_type");
	if (power9)
		htm_ranking__print(&stat->rankings[BY_REQUESTER], sheet, "by_requester");
}

static void print_places(struct htm_sheet *sheet, const struct nest_stat *stat)
{
	print_hottest(sheet, "hottest_lines", &stat->lines, stat->shown);
	print_hottest(sheet, "hottest_pages", &stat->pages, stat->shown);

	htm_sheet__begin_section(sheet, "footprint", 0);
	htm_sheet__count(sheet, "lines", stat->lines.distinct);
	htm_sheet__count(sheet, "pages_64k", stat->pages.distinct);
	htm_sheet__end_section(sheet);
}

static void print_buffer(struct htm_sheet *sheet, const struct htm_stream *stream,
			 const struct htm_nest_totals *totals)
{
	struct htm_buffer_stat buffer = {
		.used = totals->used,
		.started = totals->started,
		.complete = totals->complete,
		.reaches_end = totals->full,
		.losses = totals->records[HTM_NEST_LOST],
		.pauses = totals->records[HTM_NEST_PAUSE],
		.damaged = totals->records[HTM_NEST_DAMAGED],
	};

	htm_stat__print_buffer(sheet, stream, &buffer);
}

int htm_stat__nest(struct htm_sheet *sheet, const struct htm_stream *stream)
{
	static const htm_count_fn namers[NR_RANKINGS] = {
		[BY_TYPE] = name_type,
		[BY_PARTITION] = name_partition,
		[BY_REQUESTER] = name_requester,
	};
	struct nest_stat stat = { .rec = stream->rec };
	struct htm_nest_totals totals = {};
	int err;

	htm_tally__init(&stat.tally);
	for (int i = 0; i < NR_RANKINGS; i++) {
		stat.codes[i] = (struct htm_counts){ .fn = namers[i], .ctx = &stat, .words = 1 };
		htm_ranking__init(&stat.rankings[i]);
	}

	err = htm_nest__decode(stream, HTM_NEST_RESPONSES, count_accesses, &stat, &totals);
	for (int i = 0; i < NR_RANKINGS; i++)
		err = err ?: htm_counts__flush(&stat.codes[i]);
	err = err ?: htm_tally__walk(&stat.tally, add_line, &stat);
	add_place(&stat.pages, &stat.page);

	/* The stamps can be read without htmdecode. */
	if (!err || totals.used) {
		print_buffer(sheet, stream, &totals);
		if (!err) {
			print_commands(sheet, &stat);
			print_places(sheet, &stat);
		}
		htm_sheet__end_target(sheet);
	}

	for (int i = 0; i < NR_RANKINGS; i++) {
		htm_counts__reset(&stat.codes[i]);
		htm_ranking__exit(&stat.rankings[i]);
	}
	htm_tally__exit(&stat.tally);
	return err;
}
