// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm stat for a core trace.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "ranking.h"
#include "sheet.h"
#include "space.h"
#include "stat-buffer.h"
#include "stat-core.h"
#include "tally.h"
#include "util/powerpc-htm-core.h"
#include "util/powerpc-htm-decoder/flow.h"
#include "util/powerpc-htm-stream.h"

#define PAGE		4096
#define RECENT_BITS	14

/* Beside the spaces of space.h, for what no partition ran */
#define SPACE_HYPERVISOR	(HTM_SPACE_UNMAPPED + 1)

enum { CODE, DATA, NR_FOOTPRINTS };

/* In physical memory, so that processes at equal addresses stay apart */
struct footprint {
	u64 lines, pages, last_page;
	/* Most lines were seen a moment ago. This spares them the tally. */
	struct {
		u64 page;
		u32 lines;
	} recent[1 << RECENT_BITS];
};

struct core_stat {
	const struct htm_map *map;
	const struct htm_range *range;
	struct htm_counts runs;
	u64 modes[HTM_MODE_MAX];
	struct htm_ranking partitions;
	u64 branches, conditional, taken, calls, returns, syscalls;
	u64 loads, stores;
	struct htm_tally tally;
	struct footprint footprints[NR_FOOTPRINTS];
};

static __always_inline int touch(struct core_stat *stat, int which, u64 phys)
{
	u64 page = phys / PAGE;
	u32 line = 1U << (phys % PAGE / HTM_CORE_LINE_SIZE);
	typeof(&stat->footprints->recent[0]) recent =
		&stat->footprints[which].recent[hash_64(page, RECENT_BITS)];

	if (recent->page != page) {
		recent->page = page;
		recent->lines = 0;
	} else if (recent->lines & line) {
		return 0;
	}
	recent->lines |= line;
	return htm_tally__add(&stat->tally, which, phys & -HTM_CORE_LINE_SIZE);
}

static int add_line(void *ctx, const u64 *key, u64 count __maybe_unused)
{
	struct core_stat *stat = ctx;
	struct footprint *footprint = &stat->footprints[key[0]];

	footprint->pages += !footprint->lines++ || footprint->last_page != key[1] / PAGE;
	footprint->last_page = key[1] / PAGE;
	return 0;
}

/* @nr instructions from @first on ran in one mode, and in one line. */
static int count_run(struct core_stat *stat, const struct htm_core_insn *first, size_t nr)
{
	enum htm_mode mode = htm_core_insn__mode(first);
	const struct htm_range *range = stat->range;
	u64 phys = first->ip.phys;
	u64 key[] = { SPACE_HYPERVISOR };

	if (mode != HTM_MODE_HYPERVISOR) {
		if (!range || phys < range->first || phys > range->last)
			stat->range = htm_map__find(stat->map, phys);
		key[0] = htm_space__of(stat->range);
	}

	stat->modes[mode] += nr;
	return htm_counts__add(&stat->runs, key, nr) ?: touch(stat, CODE, phys);
}

static int name_partition(void *ctx, const u64 *key, u64 count)
{
	struct core_stat *stat = ctx;
	char buf[HTM_SPACE_NAME_SIZE];

	return htm_ranking__add(&stat->partitions,
				*key == SPACE_HYPERVISOR ? "hypervisor" :
				*key == HTM_SPACE_UNMAPPED ? "unknown" : htm_space__name(*key, buf),
				count);
}

static void count_branch(struct core_stat *stat, const struct htm_core_insn *insn)
{
	unsigned int taken = htm_core_insn__outcome(insn) & HTM_TAKEN ? insn->branch : 0;

	stat->branches++;
	stat->conditional += !!(insn->branch & HTM_BRANCH_CONDITIONAL);
	stat->taken += !!taken;
	stat->calls += !!(taken & HTM_BRANCH_CALL);
	stat->returns += !!(taken & HTM_BRANCH_RETURN);
	stat->syscalls += !!(taken & HTM_BRANCH_SYSCALL);
}

static int count_access(struct core_stat *stat, const struct htm_core_insn *insn)
{
	unsigned int access = htm_insn__access(insn->word, insn->prefix);

	stat->loads += !!(access & HTM_ACCESS_LOAD);
	stat->stores += !!(access & HTM_ACCESS_STORE);
	return touch(stat, DATA, insn->data[0].phys) ?:
	       insn->nr_data > 1 ? touch(stat, DATA, insn->data[1].phys) : 0;
}

static int count_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	const struct htm_core_insn *first = insn, *end = insn + nr;
	struct core_stat *stat = ctx;
	int err = 0;

	for (; !err && insn < end; insn++) {
		if ((insn->ip.phys ^ first->ip.phys) >= HTM_CORE_LINE_SIZE ||
		    insn->msr != first->msr) {
			err = count_run(stat, first, insn - first);
			first = insn;
		}
		if (insn->branch)
			count_branch(stat, insn);
		if (insn->nr_data)
			err = err ?: count_access(stat, insn);
	}
	return err ?: count_run(stat, first, end - first);
}

static void print_footprint(struct htm_sheet *sheet, const char *key,
			    const struct footprint *footprint)
{
	htm_sheet__begin_section(sheet, key, 0);
	htm_sheet__count(sheet, "bytes", footprint->lines * HTM_CORE_LINE_SIZE);
	htm_sheet__count(sheet, "lines", footprint->lines);
	htm_sheet__count(sheet, "pages_4k", footprint->pages);
	htm_sheet__end_section(sheet);
}

static void print_instructions(struct htm_sheet *sheet, struct core_stat *stat, u64 total)
{
	static const char * const modes[HTM_MODE_MAX] = {
		[HTM_MODE_USER] = "user",
		[HTM_MODE_KERNEL] = "kernel",
		[HTM_MODE_HYPERVISOR] = "hypervisor",
		[HTM_MODE_UNKNOWN] = "unknown",
	};

	htm_sheet__begin_section(sheet, "instructions", total);
	htm_sheet__count(sheet, "total", total);
	htm_sheet__count(sheet, "loads", stat->loads);
	htm_sheet__count(sheet, "stores", stat->stores);
	htm_sheet__count(sheet, "branches", stat->branches);
	htm_sheet__end_section(sheet);

	htm_sheet__begin_section(sheet, "branches", stat->branches);
	htm_sheet__count(sheet, "conditional", stat->conditional);
	htm_sheet__count(sheet, "taken", stat->taken);
	htm_sheet__count(sheet, "calls", stat->calls);
	htm_sheet__count(sheet, "returns", stat->returns);
	htm_sheet__count(sheet, "system_calls", stat->syscalls);
	htm_sheet__end_section(sheet);

	htm_sheet__begin_section(sheet, "by_mode", total);
	for (int mode = 0; mode < HTM_MODE_MAX; mode++) {
		if (mode != HTM_MODE_UNKNOWN || stat->modes[mode] || sheet->json)
			htm_sheet__count(sheet, modes[mode], stat->modes[mode]);
	}
	htm_sheet__end_section(sheet);

	htm_ranking__print(&stat->partitions, sheet, "by_partition");
	print_footprint(sheet, "code_footprint", &stat->footprints[CODE]);
	print_footprint(sheet, "data_footprint", &stat->footprints[DATA]);
}

static void print_buffer(struct htm_sheet *sheet, const struct htm_stream *stream,
			 const struct htm_core_totals *totals)
{
	struct htm_buffer_stat buffer = {
		.used = totals->used,
		.started = totals->events[HTM_CORE_START],
		.complete = totals->events[HTM_CORE_COMPLETE],
		.reaches_end = totals->used == stream->size,
		.losses = totals->events[HTM_CORE_LOST],
		.pauses = totals->events[HTM_CORE_PAUSE] + totals->events[HTM_CORE_RESTART],
		.damaged = totals->events[HTM_CORE_DAMAGED],
	};

	htm_stat__print_buffer(sheet, stream, &buffer);
}

int htm_stat__core(struct htm_sheet *sheet, const struct htm_stream *stream)
{
	struct core_stat *stat = zalloc(sizeof(*stat));
	struct htm_core_sink sink = { .insns = count_insns, .ctx = stat };
	struct htm_core_totals totals;
	int err;

	if (!stat)
		return -ENOMEM;
	stat->map = stream->rec->map;
	stat->runs = (struct htm_counts){ .fn = name_partition, .ctx = stat, .words = 1 };
	htm_ranking__init(&stat->partitions);
	htm_tally__init(&stat->tally);

	err = htm_core__decode(stream, &sink, &totals) ?: htm_counts__flush(&stat->runs) ?:
	      htm_tally__walk(&stat->tally, add_line, stat);
	if (!err) {
		print_buffer(sheet, stream, &totals);
		print_instructions(sheet, stat, totals.insns);
		htm_sheet__end_target(sheet);
	}

	htm_counts__reset(&stat->runs);
	htm_ranking__exit(&stat->partitions);
	htm_tally__exit(&stat->tally);
	free(stat);
	return err;
}
