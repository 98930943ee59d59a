// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm stat for a core trace.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "footprint.h"
#include "parts.h"
#include "ranking.h"
#include "sheet.h"
#include "space.h"
#include "stat-buffer.h"
#include "stat-core.h"
#include "util/powerpc-htm-core.h"
#include "util/powerpc-htm-decoder/flow.h"
#include "util/powerpc-htm-stream.h"

#define MAX_BATCH	128

/* Beside the spaces of space.h, for what no partition ran */
#define SPACE_HYPERVISOR	(HTM_SPACE_UNMAPPED + 1)

struct sums {
	u64 modes[HTM_MODE_MAX];
	u64 branches[2][256];		/* by whether taken, and by enum htm_branch */
	u64 loads, stores;
};

/* What one thread counts */
struct part_stat {
	const struct htm_map *map;
	const struct htm_range *range;
	u64 space, in_space;		/* the latest, and its instructions not yet counted */
	struct htm_counts spaces;
	struct sums sums;
	struct htm_touches code, data;
};

struct core_stat {
	struct htm_core_totals totals;
	struct sums sums;
	struct htm_ranking partitions;
	/* In physical memory, so that processes at equal addresses stay apart */
	struct htm_footprint code, data;
	struct part_stat parts[HTM_MAX_PARTS];
};

static int count_space(struct part_stat *stat)
{
	u64 key[] = { stat->space }, count = stat->in_space;

	stat->in_space = 0;
	return count ? htm_counts__add(&stat->spaces, key, count) : 0;
}

/* @nr instructions from @first on ran in one mode, and in one line. */
static int count_run(struct part_stat *stat, const struct htm_core_insn *first, size_t nr)
{
	enum htm_mode mode = htm_core_insn__mode(first);
	u64 phys = first->ip.phys, space = SPACE_HYPERVISOR;
	int err = 0;

	if (mode != HTM_MODE_HYPERVISOR)
		space = htm_space__of(htm_map__find_near(stat->map, &stat->range, phys));
	if (space != stat->space) {
		err = count_space(stat);
		stat->space = space;
	}

	stat->in_space += nr;
	stat->sums.modes[mode] += nr;
	return err ?: htm_touches__add(&stat->code, phys);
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

static int count_access(struct part_stat *stat, const struct htm_core_insn *insn)
{
	unsigned int access = htm_insn__access(insn->word, insn->prefix);

	stat->sums.loads += !!(access & HTM_ACCESS_LOAD);
	stat->sums.stores += !!(access & HTM_ACCESS_STORE);
	return htm_touches__add(&stat->data, insn->data[0].phys) ?:
	       insn->nr_data > 1 ? htm_touches__add(&stat->data, insn->data[1].phys) : 0;
}

/*
 * Asking each instruction what it is would mispredict all the time. So they
 * are first sorted into lists, without a branch.
 */
static int count_batch(struct part_stat *stat, const struct htm_core_insn *insn, size_t nr)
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

	for (size_t i = 0; i < nr_branches; i++) {
		bool taken = htm_core_insn__outcome(branches[i]) & HTM_TAKEN;

		stat->sums.branches[taken][branches[i]->branch]++;
	}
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
	const struct sums *sums = &stat->sums;
	u64 sum = 0;

	for (unsigned int bits = 0; bits < ARRAY_SIZE(sums->branches[0]); bits++) {
		if (bits & kind)
			sum += sums->branches[1][bits] + (taken_only ? 0 : sums->branches[0][bits]);
	}
	return sum;
}

static void print_footprint(struct htm_sheet *sheet, const char *key,
			    const struct htm_footprint *footprint)
{
	htm_sheet__begin_section(sheet, key, 0);
	htm_sheet__count(sheet, "bytes", footprint->lines * HTM_FOOTPRINT_LINE);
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
	htm_sheet__count(sheet, "loads", stat->sums.loads);
	htm_sheet__count(sheet, "stores", stat->sums.stores);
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
		if (mode != HTM_MODE_UNKNOWN || stat->sums.modes[mode] || sheet->json)
			htm_sheet__count(sheet, modes[mode], stat->sums.modes[mode]);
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

static int add_part(struct core_stat *stat, struct part_stat *part)
{
	const u64 *from = (const u64 *)&part->sums;
	u64 *to = (u64 *)&stat->sums;

	for (size_t i = 0; i < sizeof(stat->sums) / sizeof(*to); i++)
		to[i] += from[i];
	return count_space(part) ?: htm_counts__flush(&part->spaces) ?:
	       htm_touches__flush(&part->code) ?: htm_touches__flush(&part->data);
}

static int count_stream(struct core_stat *stat, const struct htm_stream *stream, bool in_parts)
{
	struct htm_core_sink sink = { .insns = count_insns, .ctx = stat->parts };
	void *parts[HTM_MAX_PARTS];
	int err;

	for (int i = 0; i < HTM_MAX_PARTS; i++) {
		struct part_stat *part = &stat->parts[i];

		part->map = stream->rec->map;
		part->spaces = (struct htm_counts){ .fn = name_partition, .ctx = stat, .words = 1 };
		part->code.footprint = &stat->code;
		part->data.footprint = &stat->data;
		parts[i] = part;
	}

	err = in_parts ? htm_core__decode_parts(stream, count_insns, parts, &stat->totals) :
			 htm_core__decode(stream, &sink, &stat->totals);
	for (int i = 0; i < HTM_MAX_PARTS; i++) {
		err = err ?: add_part(stat, &stat->parts[i]);
		htm_counts__reset(&stat->parts[i].spaces);
	}
	return err ?: htm_footprint__add_up(&stat->code) ?: htm_footprint__add_up(&stat->data);
}

static int count_and_print(struct htm_sheet *sheet, const struct htm_stream *stream, bool in_parts)
{
	struct core_stat *stat = zalloc(sizeof(*stat));
	int err;

	if (!stat)
		return -ENOMEM;
	htm_ranking__init(&stat->partitions);
	htm_footprint__init(&stat->code);
	htm_footprint__init(&stat->data);

	err = count_stream(stat, stream, in_parts);
	if (!err) {
		print_buffer(sheet, stream, &stat->totals);
		print_instructions(sheet, stat, stat->totals.insns);
		htm_sheet__end_target(sheet);
	}

	htm_ranking__exit(&stat->partitions);
	htm_footprint__exit(&stat->code);
	htm_footprint__exit(&stat->data);
	free(stat);
	return err;
}

int htm_stat__core(struct htm_sheet *sheet, const struct htm_stream *stream)
{
	int err = count_and_print(sheet, stream, true);

	return err == -EAGAIN ? count_and_print(sheet, stream, false) : err;
}
