// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm stat for a core trace.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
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
#define NR_RECENT	4096
#define MAX_BATCH	128

/* Beside the spaces of space.h, for what no partition ran */
#define SPACE_HYPERVISOR	(HTM_SPACE_UNMAPPED + 1)

/* A physical page, with a bit for each of its lines that was used */
struct page_use {
	u64 page;
	u32 lines;
};

/* In physical memory, so that processes at equal addresses stay apart */
struct footprint {
	u64 lines, pages;
	struct page_use last;
	/* A page goes to the tally when it is pushed out of this cache. */
	struct page_use recent[NR_RECENT];
	struct htm_tally tally;
};

struct core_stat {
	const struct htm_map *map;
	const struct htm_range *range;
	u64 space, in_space;		/* the latest, and its instructions not yet counted */
	struct htm_counts spaces;
	u64 modes[HTM_MODE_MAX];
	struct htm_ranking partitions;
	u64 branches[2][256];		/* by whether taken, and by enum htm_branch */
	u64 loads, stores;
	struct footprint code, data;
};

static int evict(struct footprint *footprint, struct page_use *use)
{
	u32 lines = use->lines;

	use->lines = 0;
	return lines ? htm_tally__add(&footprint->tally, use->page, lines) : 0;
}

static __always_inline int touch(struct footprint *footprint, u64 phys)
{
	u64 page = phys / PAGE;
	struct page_use *use = &footprint->recent[(page + page / NR_RECENT * 97) % NR_RECENT];
	int err = unlikely(use->page != page) ? evict(footprint, use) : 0;

	use->page = page;
	use->lines |= 1U << (phys % PAGE / HTM_CORE_LINE_SIZE);
	return err;
}

static int add_page_use(void *ctx, const u64 *key, u64 count __maybe_unused)
{
	struct footprint *footprint = ctx;
	struct page_use *last = &footprint->last;

	if (!last->lines || last->page != key[0]) {
		*last = (struct page_use){ .page = key[0] };
		footprint->pages++;
	}
	footprint->lines += hweight32(key[1] & ~last->lines);
	last->lines |= key[1];
	return 0;
}

static int add_up(struct footprint *footprint)
{
	int err = 0;

	for (int i = 0; !err && i < NR_RECENT; i++)
		err = evict(footprint, &footprint->recent[i]);
	return err ?: htm_tally__walk(&footprint->tally, add_page_use, footprint);
}

static int count_space(struct core_stat *stat)
{
	u64 key[] = { stat->space }, count = stat->in_space;

	stat->in_space = 0;
	return count ? htm_counts__add(&stat->spaces, key, count) : 0;
}

/* @nr instructions from @first on ran in one mode, and in one line. */
static int count_run(struct core_stat *stat, const struct htm_core_insn *first, size_t nr)
{
	enum htm_mode mode = htm_core_insn__mode(first);
	const struct htm_range *range = stat->range;
	u64 phys = first->ip.phys, space = SPACE_HYPERVISOR;
	int err = 0;

	if (mode != HTM_MODE_HYPERVISOR) {
		if (!range || phys < range->first || phys > range->last)
			stat->range = htm_map__find(stat->map, phys);
		space = htm_space__of(stat->range);
	}
	if (space != stat->space) {
		err = count_space(stat);
		stat->space = space;
	}

	stat->in_space += nr;
	stat->modes[mode] += nr;
	return err ?: touch(&stat->code, phys);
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

static int count_access(struct core_stat *stat, const struct htm_core_insn *insn)
{
	unsigned int access = htm_insn__access(insn->word, insn->prefix);

	stat->loads += !!(access & HTM_ACCESS_LOAD);
	stat->stores += !!(access & HTM_ACCESS_STORE);
	return touch(&stat->data, insn->data[0].phys) ?:
	       insn->nr_data > 1 ? touch(&stat->data, insn->data[1].phys) : 0;
}

/*
 * Asking each instruction what it is would mispredict all the time. So they
 * are first sorted into lists, without a branch.
 */
static int count_batch(struct core_stat *stat, const struct htm_core_insn *insn, size_t nr)
{
	const struct htm_core_insn *runs[MAX_BATCH + 1], *branches[MAX_BATCH], *accesses[MAX_BATCH];
	size_t nr_runs = 0, nr_branches = 0, nr_accesses = 0;
	u64 previous = ~0ULL;
	int err = 0;

	for (const struct htm_core_insn *end = insn + nr; insn < end; insn++) {
		u64 run = insn->ip.phys / HTM_CORE_LINE_SIZE << 16 | insn->msr;

		runs[nr_runs] = insn;
		nr_runs += run != previous;
		previous = run;
		branches[nr_branches] = insn;
		nr_branches += !!insn->branch;
		accesses[nr_accesses] = insn;
		nr_accesses += !!insn->nr_data;
	}
	runs[nr_runs] = insn;

	for (size_t i = 0; i < nr_branches; i++)
		stat->branches[htm_core_insn__outcome(branches[i]) & HTM_TAKEN][branches[i]->branch]++;
	for (size_t i = 0; !err && i < nr_accesses; i++)
		err = count_access(stat, accesses[i]);
	for (size_t i = 0; !err && i < nr_runs; i++)
		err = count_run(stat, runs[i], runs[i + 1] - runs[i]);
	return err;
}

static int count_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	int err = 0;

	for (size_t i = 0; !err && i < nr; i += MAX_BATCH)
		err = count_batch(ctx, insn + i, min_t(size_t, nr - i, MAX_BATCH));
	return err;
}

/* The branches that have the bit @kind of enum htm_branch */
static u64 nr_branches(const struct core_stat *stat, unsigned int kind, bool taken_only)
{
	u64 sum = 0;

	for (unsigned int bits = 0; bits < ARRAY_SIZE(stat->branches[0]); bits++) {
		if (bits & kind)
			sum += stat->branches[1][bits] + (taken_only ? 0 : stat->branches[0][bits]);
	}
	return sum;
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
	u64 branches = nr_branches(stat, HTM_BRANCH, false);

	htm_sheet__begin_section(sheet, "instructions", total);
	htm_sheet__count(sheet, "total", total);
	htm_sheet__count(sheet, "loads", stat->loads);
	htm_sheet__count(sheet, "stores", stat->stores);
	htm_sheet__count(sheet, "branches", branches);
	htm_sheet__end_section(sheet);

	htm_sheet__begin_section(sheet, "branches", branches);
	htm_sheet__count(sheet, "conditional", nr_branches(stat, HTM_BRANCH_CONDITIONAL, false));
	htm_sheet__count(sheet, "taken", nr_branches(stat, HTM_BRANCH, true));
	htm_sheet__count(sheet, "calls", nr_branches(stat, HTM_BRANCH_CALL, true));
	htm_sheet__count(sheet, "returns", nr_branches(stat, HTM_BRANCH_RETURN, true));
	htm_sheet__count(sheet, "system_calls", nr_branches(stat, HTM_BRANCH_SYSCALL, true));
	htm_sheet__end_section(sheet);

	htm_sheet__begin_section(sheet, "by_mode", total);
	for (int mode = 0; mode < HTM_MODE_MAX; mode++) {
		if (mode != HTM_MODE_UNKNOWN || stat->modes[mode] || sheet->json)
			htm_sheet__count(sheet, modes[mode], stat->modes[mode]);
	}
	htm_sheet__end_section(sheet);

	htm_ranking__print(&stat->partitions, sheet, "by_partition");
	print_footprint(sheet, "code_footprint", &stat->code);
	print_footprint(sheet, "data_footprint", &stat->data);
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
	stat->spaces = (struct htm_counts){ .fn = name_partition, .ctx = stat, .words = 1 };
	htm_ranking__init(&stat->partitions);
	htm_tally__init(&stat->code.tally);
	htm_tally__init(&stat->data.tally);

	err = htm_core__decode(stream, &sink, &totals) ?: count_space(stat) ?:
	      htm_counts__flush(&stat->spaces) ?: add_up(&stat->code) ?: add_up(&stat->data);
	if (!err) {
		print_buffer(sheet, stream, &totals);
		print_instructions(sheet, stat, totals.insns);
		htm_sheet__end_target(sheet);
	}

	htm_counts__reset(&stat->spaces);
	htm_ranking__exit(&stat->partitions);
	htm_tally__exit(&stat->code.tally);
	htm_tally__exit(&stat->data.tally);
	free(stat);
	return err;
}
