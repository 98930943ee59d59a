// SPDX-License-Identifier: GPL-2.0
/*
 * Core traces as the events "instructions", "branches" and "memory".
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "event.h"
#include "evlist.h"
#include "machine.h"
#include "powerpc-htm-core.h"
#include "powerpc-htm-core-count.h"
#include "powerpc-htm-core-flow.h"
#include "powerpc-htm-core-samples.h"
#include "sample.h"
#include "session.h"
#include "thread.h"
#include "thread-stack.h"

/* Of each stream. The rest are only counted. */
#define MAX_ERROR_EVENTS	20

/* The raw data of a "memory" sample */
struct raw_access {
	u32	padding;
	u8	size;		/* in bytes; 0 where the instruction does not say */
	u8	reserved[3];
};

struct htm_core_samples {
	struct htm_synth		*synth;
	const struct itrace_synth_opts	*opts;
	struct htm_placer		*placer;
	struct htm_flow			*flow;
	struct htm_core_counter		*counter;

	/* One that was not asked for has no evsel. */
	struct perf_sample		instruction, branch, memory;
	struct raw_access		access;
	u32				branch_filter;
	u64				until_sample;	/* instructions */
	u64				to_skip;	/* samples */
	const struct htm_range		*data_range;	/* the last one found */

	const struct htm_stream		*stream;
	unsigned int			nr_errors;
	u64				last_ip;
	pid_t				last_tid;
	u64				trace_nr;	/* for perf's thread-stack */
};

static void set_insn(struct perf_sample *sample, const struct htm_core_insn *insn)
{
	u32 words[] = { insn->prefix ?: insn->word, insn->word };

	sample->insn_len = htm_core_insn__size(insn);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (insn->msr & (HTM_MSR_LE | HTM_MSR_UNKNOWN))
			put_unaligned_le32(words[i], sample->insn + 4 * i);
		else
			put_unaligned_be32(words[i], sample->insn + 4 * i);
	}
}

static int deliver(struct htm_core_samples *s, struct perf_sample *sample,
		   const struct htm_core_insn *insn)
{
	if (s->to_skip) {
		s->to_skip--;
		return 0;
	}

	if (sample != &s->branch && s->opts->callchain)
		sample->callchain = htm_flow__callchain(s->flow, sample->ip);
	if (s->counter)
		return htm_core_counter__add(s->counter, sample, s->flow->chain_version);
	if (sample != &s->branch && s->opts->last_branch)
		sample->branch_stack = htm_flow__branch_stack(s->flow);

	sample->insn_len = 0;
	if (insn)
		set_insn(sample, insn);
	return htm_synth__deliver(s->synth, sample);
}

static void locate(struct perf_sample *sample, const struct htm_place *place, u64 ip)
{
	sample->ip = ip;
	sample->tid = place->tid;
	sample->cpumode = place->cpumode;
}

/* Perf script indents calls by the depth of perf's own stack of the thread. */
static int feed_thread_stack(struct htm_core_samples *s, pid_t tid, const struct htm_jump *jump,
			     u32 flags)
{
	struct thread *thread = machine__findnew_thread(s->synth->machine, tid, tid);
	int err;

	if (thread && thread_stack__depth(thread, -1) > HTM_STACK_MAX_DEPTH)
		s->trace_nr++;
	err = thread_stack__event(thread, -1, flags, jump->from, jump->to, jump->insn ? 4 : 0,
				  s->trace_nr, /*callstack=*/true, 0, false);
	thread__put(thread);
	return err;
}

static int deliver_jump(void *ctx, const struct htm_jump *jump)
{
	const struct htm_place *place = jump->place, *to_place = jump->to_place;
	struct htm_core_samples *s = ctx;
	struct perf_sample *sample = &s->branch;
	int err = 0;

	locate(sample, place, jump->from);
	sample->addr = jump->to;
	sample->flags = jump->flags;
	/* Perf names the target from the same maps, which must then be none. */
	if (to_place->refuted)
		sample->tid = to_place->tid;

	if (s->opts->thread_stack) {
		s->trace_nr += !!(jump->flags & PERF_IP_FLAG_TRACE_BEGIN);
		err = feed_thread_stack(s, place->tid, jump, jump->flags);
		/* What went to sleep in a system call is woken by another thread. */
		if (!err && to_place->tid != place->tid)
			err = feed_thread_stack(s, to_place->tid, jump, PERF_IP_FLAG_TRACE_BEGIN);
	}
	return err ?: jump->flags & s->branch_filter ? deliver(s, sample, jump->insn) : 0;
}

static u64 data_source(unsigned int access)
{
	union perf_mem_data_src src = { .val = PERF_MEM_DATA_SRC_NONE };
	unsigned int op = (access & HTM_ACCESS_LOAD ? PERF_MEM_OP_LOAD : 0) |
			  (access & HTM_ACCESS_STORE ? PERF_MEM_OP_STORE : 0) |
			  (access & HTM_ACCESS_PREFETCH ? PERF_MEM_OP_PFETCH : 0);

	src.mem_op = op ?: PERF_MEM_OP_NA;
	if (access & HTM_ACCESS_ATOMIC)
		src.mem_lock = PERF_MEM_LOCK_LOCKED;
	return src.val;
}

int htm_core_access__fprintf(struct perf_sample *sample, FILE *fp)
{
	const struct raw_access *access = perf_sample__synth_ptr(sample);
	union perf_mem_data_src src = { .val = sample->data_src };

	if (perf_sample__bad_synth_size(sample, *access))
		return 0;

	return fprintf(fp, " %-8s size:%-3u ea:0x%016" PRIx64 " ",
		       src.mem_op & PERF_MEM_OP_PFETCH ? "prefetch" :
		       src.mem_op & PERF_MEM_OP_STORE ? "store" :
		       src.mem_op & PERF_MEM_OP_LOAD ? "load" : "access",
		       access->size, sample->addr);
}

/* 0 for memory that is not the partition's, since no other address must pass for one that is */
static u64 logical_address(struct htm_core_samples *s, const struct htm_place *place, u64 phys)
{
	const struct htm_range *range;

	range = htm_map__find_near(s->synth->rec->map, &s->data_range, phys);
	return range && range->partition == place->partition ? htm_range__logical(range, phys) : 0;
}

static int deliver_accesses(struct htm_core_samples *s, const struct htm_place *place,
			    const struct htm_core_insn *insn)
{
	unsigned int access = htm_insn__access(insn->word, insn->prefix);
	u32 sizes[2] = { access & HTM_ACCESS_SIZE };
	struct perf_sample *sample = &s->memory;
	int err = 0;

	if (insn->nr_data == 2 && insn->data[1].ea - insn->data[0].ea < sizes[0]) {
		sizes[0] = insn->data[1].ea - insn->data[0].ea;
		sizes[1] = (access & HTM_ACCESS_SIZE) - sizes[0];
	}

	locate(sample, place, insn->ip.ea);
	sample->data_src = data_source(access);
	for (unsigned int i = 0; i < insn->nr_data && !err; i++) {
		unsigned int shift = insn->data_page[i].guest ?: insn->data_page[i].host;

		sample->addr = insn->data[i].ea;
		sample->phys_addr = logical_address(s, place, insn->data[i].phys);
		sample->data_page_size = shift ? 1ULL << shift : 0;
		s->access.size = sizes[i];
		err = deliver(s, sample, insn);
	}
	return err;
}

static int deliver_insn(struct htm_core_samples *s, const struct htm_place *place,
			const struct htm_core_insn *insn)
{
	int err = 0;

	if (s->instruction.evsel && !--s->until_sample) {
		s->until_sample = s->instruction.period;
		locate(&s->instruction, place, insn->ip.ea);
		s->instruction.flags = htm_flow__flags(s->flow, insn);
		err = deliver(s, &s->instruction, insn);
	}
	if (s->memory.evsel && insn->nr_data && !err)
		err = deliver_accesses(s, place, insn);
	return err;
}

static bool counts_every_insn(const struct htm_core_samples *s)
{
	return s->counter && s->instruction.evsel && s->instruction.period == 1 && !s->to_skip &&
	       !s->memory.evsel;
}

/* A report has no use for the flags, which is all that the flow would add. */
static bool skips_flow(const struct htm_core_samples *s)
{
	return s->counter && !s->branch.evsel && !s->opts->callchain;
}

/* Delivers @nr instructions, which have the same callers. */
static int deliver_insns(struct htm_core_samples *s, const struct htm_place *place,
			 const struct htm_core_insn *insn, size_t nr)
{
	int err = 0;

	if (counts_every_insn(s)) {
		locate(&s->instruction, place, 0);
		if (s->opts->callchain)
			s->instruction.callchain = htm_flow__callchain(s->flow, 0);
		return htm_core_counter__add_insns(s->counter, &s->instruction,
						   s->flow->chain_version, insn, nr);
	}

	for (; nr && !err; nr--)
		err = deliver_insn(s, place, insn++);
	return err;
}

static int deliver_place(void *ctx, const struct htm_place *place,
			 const struct htm_core_insn *insn, size_t nr)
{
	const struct htm_core_insn *last = &insn[nr - 1];
	struct htm_core_samples *s = ctx;
	int err;

	s->last_ip = last->ip.ea;
	s->last_tid = place->tid;
	if (skips_flow(s))
		return deliver_insns(s, place, insn, nr);

	err = htm_flow__enter(s->flow, place, insn);
	while (insn <= last && !err) {
		const struct htm_core_insn *end = insn;

		while (end < last && !end->branch && end[1].ip.ea == end->ip.ea + 4)
			end++;
		err = deliver_insns(s, place, insn, end + 1 - insn) ?:
		      end < last ? htm_flow__step(s->flow, end) : htm_flow__leave(s->flow, end);
		insn = end + 1;
	}
	return err;
}

static int take_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct htm_core_samples *s = ctx;

	return session_done() ? -EINTR : htm_placer__add(s->placer, insn, nr);
}

static int take_event(void *ctx, const struct htm_core_event *event)
{
	struct htm_core_samples *s = ctx;
	struct perf_record_auxtrace_error error;
	char message[MAX_AUXTRACE_ERROR_MSG];

	if (!htm_core_event__is_gap(event->type) || !s->opts->errors ||
	    (event->type == HTM_CORE_LOST &&
	     (s->opts->error_minus_flags & AUXTRACE_ERR_FLG_DATA_LOST)))
		return 0;

	if (s->nr_errors == MAX_ERROR_EVENTS) {
		struct events_stats *stats = evlist__stats(s->synth->rec->session->evlist);

		stats->nr_auxtrace_errors[PERF_AUXTRACE_ERROR_ITRACE]++;
		return 0;
	}
	s->nr_errors++;

	scnprintf(message, sizeof(message), "%s+%#" PRIx64 ": %s", s->stream->name, event->offset,
		  htm_core_event__message(event->type));
	auxtrace_synth_error(&error, PERF_AUXTRACE_ERROR_ITRACE, event->type, -1, s->last_tid,
			     s->last_tid, s->last_ip, message, 0);
	return htm_synth__deliver_record(s->synth, &error);
}

static int deliver_stream(struct htm_core_samples *s, const struct htm_stream *stream)
{
	struct htm_core_sink sink = {
		.insns = take_insns,
		.event = take_event,
		.ctx = s,
		.options = s->memory.evsel ? HTM_CORE_PAGE_SIZES : 0,
	};

	if (skips_flow(s) && !s->memory.evsel)
		sink.options |= HTM_CORE_BRIEF;
	s->stream = stream;
	s->nr_errors = 0;
	s->last_ip = 0;
	s->last_tid = -1;
	return htm_core__decode(stream, &sink, NULL);
}

int htm_core_samples__deliver(struct htm_core_samples *s)
{
	const struct itrace_synth_opts *opts = s->opts;
	struct htm_recording *rec = s->synth->rec;
	int err = 0;

	s->placer = htm_placer__new(s->synth, deliver_place, s);
	s->flow = htm_flow__new(s->branch.evsel ? deliver_jump : NULL, s,
				opts->callchain ? opts->callchain_sz : 0,
				opts->last_branch ? opts->last_branch_sz : 0);
	if (!s->placer || !s->flow)
		return -ENOMEM;
	s->counter = htm_core_counter__new(s->synth);

	if (s->synth->partition == HTM_NO_PARTITION && htm_map__nr_entries(rec->map))
		htm_notice("The recording does not say which partition made it, so no code gets symbols. 'perf config htm.partition=N' supplies that.");

	htm_recording__for_each_stream(rec, stream) {
		if (stream->type == HTM_TYPE_CORE && !err)
			err = deliver_stream(s, stream);
	}
	return htm_core_counter__finish(s->counter, err);
}

/* In instructions; 0 if the options give it in time */
static u64 instruction_period(const struct itrace_synth_opts *opts)
{
	struct itrace_synth_opts usual = {};

	if (!opts->period || opts->period_type == PERF_ITRACE_PERIOD_INSTRUCTIONS)
		return opts->period ?: 1;

	itrace_synth_opts__set_default(&usual, /*no_sample=*/false);
	return opts->period == usual.period && opts->period_type == usual.period_type;
}

static bool add_event(struct htm_core_samples *s, struct perf_sample *sample, const char *name,
		      struct perf_event_attr attr)
{
	struct evsel *evsel;

	if (sample != &s->branch && s->opts->callchain)
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (sample != &s->branch && s->opts->last_branch) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX;
	}

	evsel = htm_synth__add_event(s->synth, name, attr);
	if (evsel)
		htm_synth__init_sample(evsel, sample);
	return evsel;
}

static bool add_events(struct htm_core_samples *s)
{
	const struct itrace_synth_opts *opts = s->opts;
	struct perf_event_attr instructions = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_INSTRUCTIONS,
		.sample_period = instruction_period(opts),
	};
	struct perf_event_attr branches = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_ADDR,
	};
	struct perf_event_attr memory = {
		.type = PERF_TYPE_SYNTH,
		.config = PERF_SYNTH_POWERPC_HTM_ACCESS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_SRC |
			       PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_RAW,
	};

	if (opts->instructions && !instructions.sample_period) {
		htm_notice("A core trace has no clock. Give the period in instructions, as in --itrace=i1000i.");
		return false;
	}

	if (opts->instructions && !add_event(s, &s->instruction, "instructions", instructions))
		return false;
	if (opts->branches && !add_event(s, &s->branch, "branches", branches))
		return false;
	return !opts->mem || add_event(s, &s->memory, "memory", memory);
}

struct htm_core_samples *htm_core_samples__new(struct htm_synth *synth)
{
	struct htm_core_samples *s = zalloc(sizeof(*s));

	if (!s)
		return NULL;

	s->synth = synth;
	s->opts = &synth->opts;
	if (!add_events(s)) {
		free(s);
		return NULL;
	}

	s->memory.raw_data = perf_synth__raw_data(&s->access);
	s->memory.raw_size = perf_synth__raw_size(s->access);
	s->until_sample = s->instruction.period;
	s->to_skip = s->opts->initial_skip;
	if (s->opts->calls)
		s->branch_filter |= PERF_IP_FLAG_CALL | PERF_IP_FLAG_ASYNC | PERF_IP_FLAG_TRACE_END;
	if (s->opts->returns)
		s->branch_filter |= PERF_IP_FLAG_RETURN | PERF_IP_FLAG_TRACE_BEGIN;
	if (!s->branch_filter)
		s->branch_filter = PERF_IP_FLAG_BRANCH;
	return s;
}

void htm_core_samples__delete(struct htm_core_samples *s)
{
	if (!s)
		return;

	htm_flow__delete(s->flow);
	htm_placer__delete(s->placer);
	free(s);
}
