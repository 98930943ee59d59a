// SPDX-License-Identifier: GPL-2.0
/*
 * The mode tells the hypervisor from the rest, and the real address tells the
 * partition. A run of user code that nothing interrupts is all one process's,
 * so its pages narrow down the suspects together. The kernel works for that
 * process until it switches tasks.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "machine.h"
#include "map.h"
#include "powerpc-htm-core-code.h"
#include "powerpc-htm-core-place.h"
#include "powerpc-htm-decoder/flow.h"
#include "symbol.h"

/* A run often starts in a library that tells little, so this much of it is judged as one. */
#define MAX_HELD	4096
#define MODE_BITS	(HTM_MSR_HV | HTM_MSR_PR | HTM_MSR_UNKNOWN)

struct htm_placer {
	struct htm_synth	*synth;
	struct htm_code		*code;
	htm_place_fn		fn;
	void			*ctx;

	const struct htm_range	*range;		/* the last one found */
	pid_t			range_thread, hypervisor_thread, unknown_thread;

	struct htm_suspects	*process;	/* the one on the core; NULL if unknown */
	struct htm_suspects	*returning;	/* the same, before the held instructions */
	u64			left_user;	/* the last address in user mode */
	u64			left_kernel;	/* and the last outside the hypervisor */
	bool			in_hypervisor;
	bool			looked_for_switch;
	u64			switch_start, switch_size;

	enum { NO_RUN, HOLDING, RUNNING } state;
	size_t			nr_held;
	struct htm_core_insn	held[MAX_HELD + 1];
};

static bool ends_run(const struct htm_core_insn *insn)
{
	return insn->last || (insn->branch & HTM_BRANCH_SYSCALL) ||
	       (htm_core_insn__outcome(insn) & HTM_INTERRUPTED) ||
	       ((insn->msr ^ insn[1].msr) & MODE_BITS);
}

/* How many instructions share the page and the run of the first */
static size_t page_span(const struct htm_core_insn *insn, size_t nr)
{
	size_t n;

	for (n = 1; n < nr; n++) {
		const struct htm_core_insn *before = &insn[n - 1];
		u64 moved = (insn[n].ip.ea ^ insn->ip.ea) | (insn[n].ip.phys ^ insn->ip.phys);

		if (moved >> HTM_CODE_PAGE_SHIFT || insn[n].msr != insn->msr)
			break;
		if (insn[n].ip.ea != before->ip.ea + 4 && ends_run(before))
			break;
	}
	return n;
}

/* How many share the mode of the first, and lie in @range unless that is NULL */
static size_t range_span(const struct htm_core_insn *insn, size_t nr, const struct htm_range *range)
{
	u64 first = range ? range->first : 0, last = range ? range->last : ~0ULL;
	size_t n = 1;

	while (n < nr && !((insn[n].msr ^ insn->msr) & MODE_BITS) &&
	       insn[n].ip.phys - first <= last - first)
		n++;
	return n;
}

static pid_t cached_thread(struct htm_placer *placer, pid_t *tid, const char *name)
{
	if (*tid <= 0)
		*tid = htm_synth__thread(placer->synth, name);
	return *tid;
}

static pid_t suspects_thread(struct htm_placer *placer, struct htm_suspects *set, bool maps)
{
	pid_t *tid = &set->threads[maps];

	if (*tid > 0)
		return *tid;

	if (maps && set->nr == 1)
		*tid = htm_synth__task_thread(placer->synth, set->tasks[0]);
	else
		*tid = htm_synth__new_thread(placer->synth, set->tasks, set->nr, maps);
	return *tid;
}

/* Places an instruction as far as its mode and real address go. Returns whether it is ours. */
static bool find_partition(struct htm_placer *placer, const struct htm_core_insn *insn,
			   struct htm_place *place)
{
	enum htm_mode mode = htm_core_insn__mode(insn);
	const struct htm_range *range = placer->range;
	bool ours = false;

	if (insn->msr & (HTM_MSR_HV | HTM_MSR_UNKNOWN)) {
		range = NULL;
	} else if (htm_map__find_near(placer->synth->rec->map, &range, insn->ip.phys)) {
		if (!placer->range || range->partition != placer->range->partition)
			placer->range_thread = htm_synth__partition_thread(placer->synth,
									   range->partition);
		placer->range = range;
	}

	*place = (struct htm_place){ .partition = HTM_NO_PARTITION };
	if (range) {
		ours = range->partition == placer->synth->partition;
		place->partition = range->partition;
		place->tid = placer->range_thread;
	} else if (mode == HTM_MODE_HYPERVISOR) {
		place->tid = cached_thread(placer, &placer->hypervisor_thread, "hypervisor");
	} else {
		place->tid = cached_thread(placer, &placer->unknown_thread, "unknown");
	}
	place->context = place->tid;

	/* Kernel mode would give another kernel our symbols, and perf hides the guest modes. */
	if (mode == HTM_MODE_USER)
		place->cpumode = PERF_RECORD_MISC_USER;
	else if (mode == HTM_MODE_HYPERVISOR)
		place->cpumode = PERF_RECORD_MISC_HYPERVISOR;
	else
		place->cpumode = ours ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	return ours;
}

static int pass_on(struct htm_placer *placer, const struct htm_place *place,
		   const struct htm_core_insn *insn, size_t nr)
{
	if (place->tid < 0 || place->context < 0)
		return min(place->tid, place->context);
	return placer->fn(placer->ctx, place, insn, nr);
}

/* Whether @insn is the one at @left again, or the one after it */
static bool goes_on(const struct htm_core_insn *insn, u64 left)
{
	return insn->ip.ea - left <= 8;
}

/* Narrows down placer->process by a verdict. Returns 1 if they have no task in common. */
static int narrow(struct htm_placer *placer, const struct htm_verdict *verdict)
{
	struct htm_suspects *both = verdict->suspects;

	if (!both || both == placer->process)
		return 0;
	if (placer->process && htm_code__intersect(placer->code, placer->process, both, &both))
		return -ENOMEM;
	if (!both)
		return 1;
	placer->process = both;
	return 0;
}

static int pass_user(struct htm_placer *placer, struct htm_place place,
		     const struct htm_verdict *verdict, const struct htm_core_insn *insn, size_t nr)
{
	if (placer->process) {
		place.context = suspects_thread(placer, placer->process, /*maps=*/true);
		place.tid = suspects_thread(placer, placer->process, verdict->suspects);
		place.refuted = verdict->refuted && !verdict->suspects;
	}
	return pass_on(placer, &place, insn, nr);
}

/* Goes over what is held: first to find the process, then to pass it on. */
static int review_held(struct htm_placer *placer, bool pass)
{
	const struct htm_core_insn *insn = placer->held, *end = insn + placer->nr_held;
	int err = 0;

	while (insn < end && !err) {
		size_t nr = page_span(insn, end - insn);
		struct htm_verdict verdict;
		struct htm_place place;

		err = htm_code__examine(placer->code, insn, nr, &verdict);
		if (!err && pass) {
			find_partition(placer, insn, &place);
			err = pass_user(placer, place, &verdict, insn, nr);
		} else if (!err) {
			err = narrow(placer, &verdict);
		}
		insn += nr;
	}
	return err;
}

static int release(struct htm_placer *placer)
{
	int err;

	if (placer->state != HOLDING)
		return 0;

	/* A page that agreed at first may have been refuted since. */
	placer->process = placer->returning;
	err = review_held(placer, /*pass=*/false);
	if (err > 0) {
		placer->process = NULL;
		err = 0;
	}
	err = err ?: review_held(placer, /*pass=*/true);

	placer->nr_held = 0;
	placer->state = RUNNING;
	return err;
}

static int end_run(struct htm_placer *placer)
{
	int err = release(placer);

	placer->state = NO_RUN;
	return err;
}

static void begin_run(struct htm_placer *placer, struct htm_suspects *returning)
{
	placer->returning = returning;
	placer->process = returning;
	placer->state = HOLDING;
}

static int add_user(struct htm_placer *placer, const struct htm_place *place,
		    const struct htm_core_insn *insn, size_t nr)
{
	const struct htm_core_insn *last = &insn[nr - 1];
	struct htm_verdict verdict;
	int err = 0;

	if (placer->state == NO_RUN)
		begin_run(placer, goes_on(insn, placer->left_user) ? placer->process : NULL);
	if (placer->nr_held + nr > MAX_HELD)
		err = release(placer);

	err = err ?: htm_code__examine(placer->code, insn, nr, &verdict) ?:
	      narrow(placer, &verdict);
	if (err > 0) {
		err = end_run(placer);
		begin_run(placer, NULL);
		narrow(placer, &verdict);
	}
	if (err)
		return err;

	if (placer->state == HOLDING) {
		memcpy(placer->held + placer->nr_held, insn, (nr + !last->last) * sizeof(*insn));
		placer->nr_held += nr;
	} else {
		err = pass_user(placer, *place, &verdict, insn, nr);
	}

	placer->left_user = last->ip.ea;
	return err ?: ends_run(last) ? end_run(placer) : 0;
}

static void look_for_switch(struct htm_placer *placer)
{
	struct map *map = machine__kernel_map(placer->synth->machine);
	struct symbol *sym = map ? map__find_symbol_by_name(map, "_switch") : NULL;

	if (sym) {
		placer->switch_start = map__unmap_ip(map, sym->start);
		placer->switch_size = symbol__size(sym);
	}
	placer->looked_for_switch = true;
}

static bool in_switch(const struct htm_placer *placer, const struct htm_core_insn *insn)
{
	return insn->ip.ea - placer->switch_start < placer->switch_size;
}

/* Completes the place of our kernel's instructions. Returns how many of them it holds for. */
static size_t place_kernel(struct htm_placer *placer, struct htm_place *place,
			   const struct htm_core_insn *insn, size_t nr)
{
	size_t n = 1;

	if (placer->process && !placer->looked_for_switch)
		look_for_switch(placer);

	/* Without that symbol there is no telling how long the process stays. */
	place->switches = in_switch(placer, insn);
	if (place->switches || !placer->switch_size)
		placer->process = NULL;
	if (!placer->switch_size)
		return nr;

	if (placer->process)
		place->tid = suspects_thread(placer, placer->process, /*maps=*/true);
	while (n < nr && in_switch(placer, &insn[n]) == place->switches)
		n++;
	return n;
}

/* Returns how many instructions it took, or a negative errno. */
static int add_span(struct htm_placer *placer, const struct htm_core_insn *insn, size_t nr)
{
	struct htm_place place;
	bool ours = find_partition(placer, insn, &place);
	bool hypervisor = place.cpumode == PERF_RECORD_MISC_HYPERVISOR;
	int err;

	/* The hypervisor may go on with another of our processors. */
	if (placer->in_hypervisor && !hypervisor && !goes_on(insn, placer->left_kernel))
		placer->process = NULL;
	placer->in_hypervisor = hypervisor;

	if (ours && place.cpumode == PERF_RECORD_MISC_USER) {
		nr = page_span(insn, nr);
		err = add_user(placer, &place, insn, nr);
	} else {
		if (place.partition != HTM_NO_PARTITION)
			nr = range_span(insn, nr, placer->range);
		else
			nr = hypervisor ? range_span(insn, nr, NULL) : page_span(insn, nr);
		err = end_run(placer);
		if (ours)
			nr = place_kernel(placer, &place, insn, nr);
		err = err ?: pass_on(placer, &place, insn, nr);
	}

	if (!hypervisor)
		placer->left_kernel = insn[nr - 1].ip.ea;
	if (insn[nr - 1].last || !(ours || hypervisor))
		placer->process = NULL;
	return err ?: (int)nr;
}

int htm_placer__add(struct htm_placer *placer, const struct htm_core_insn *insn, size_t nr)
{
	while (nr) {
		int taken = add_span(placer, insn, nr);

		if (taken < 0)
			return taken;
		insn += taken;
		nr -= taken;
	}
	return 0;
}

struct htm_placer *htm_placer__new(struct htm_synth *synth, htm_place_fn fn, void *ctx)
{
	struct htm_placer *placer = zalloc(sizeof(*placer));

	if (!placer)
		return NULL;

	placer->synth = synth;
	placer->fn = fn;
	placer->ctx = ctx;
	placer->code = htm_code__new(synth);
	if (!placer->code)
		zfree(&placer);
	return placer;
}

void htm_placer__delete(struct htm_placer *placer)
{
	if (placer)
		htm_code__delete(placer->code);
	free(placer);
}
