// SPDX-License-Identifier: GPL-2.0
/*
 * Decode a core trace on several threads.
 *
 * A decoder that starts anywhere soon finds its way, as in a wrapped buffer. One
 * of its first instructions is taken as a seam. If the decoder of the part before
 * arrives at that very instruction, both are in the same state from there on, so
 * the parts together are exactly what one decoder would have given.
 */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "parts.h"
#include "util/powerpc-htm-progress.h"
#include "util/session.h"

#define MIN_PART_SIZE	SZ_4M
/* What must be flawless at a seam: more than the decoder before it runs over */
#define SEAM_INSNS	1024
/* Stops a decoder, and is no error */
#define ENOUGH		1

struct part {
	struct parts		*all;
	pthread_t		thread;
	size_t			extent;		/* where its decoder starts */
	u64			start;		/* the same, in bytes of the trace */
	struct htm_core_insn	seam;		/* its first instruction */
	u64			first;		/* the same, in bytes of the trace */
	u64			unplaced;	/* instructions before the seam */
	const struct part	*next;
	void			*ctx;
	struct htm_core_totals	totals;
	int			err;
};

struct parts {
	const struct htm_stream	*stream;
	int			(*fn)(void *ctx, const struct htm_core_insn *insn, size_t nr);
	struct part		part[HTM_MAX_PARTS];
	unsigned int		nr;
	atomic_bool		failed;
	struct htm_progress	progress;
};

struct pass {
	struct part		*part;
	struct htm_core_decoder	*decoder;
	u64			fed, limit;
};

static int feed(void *ctx, const void *buf, size_t size)
{
	struct pass *pass = ctx;
	struct parts *all = pass->part->all;

	if (all->failed || pass->fed > pass->limit)
		return -EAGAIN;

	pass->fed += size;
	/* The first part runs on the main thread, and stands for all. */
	if (!pass->part->start)
		htm_progress__update(&all->progress, size * all->nr);
	return htm_core_decoder__feed(pass->decoder, buf, size);
}

/* Returns what stopped the decoder, or 0 at the end of the stream. */
static int decode(struct part *part, const struct htm_core_sink *sink, u64 limit)
{
	struct pass pass = { .part = part, .decoder = htm_core_decoder__new(sink), .limit = limit };
	int err;

	if (!pass.decoder)
		return -ENOMEM;

	err = htm_stream__read_from(part->all->stream, part->extent, feed, &pass) ?:
	      htm_core_decoder__finish(pass.decoder);
	part->totals.unplaced = htm_core_decoder__totals(pass.decoder)->unplaced;
	part->totals.used = part->start + htm_core_decoder__totals(pass.decoder)->used;
	htm_core_decoder__delete(pass.decoder);
	return err;
}

/* The seam is the second instruction, as a start stamp before the first is no gap. */
static int probe_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct part *part = ctx;

	if (!part->totals.insns)
		part->seam = insn[1];
	part->totals.insns += nr;
	if (insn[nr - 1].last)
		return -EAGAIN;
	return part->totals.insns > SEAM_INSNS ? ENOUGH : 0;
}

static bool find_seam(struct part *part)
{
	struct htm_core_sink sink = { .insns = probe_insns, .ctx = part };

	if (decode(part, &sink, MIN_PART_SIZE / 4) != ENOUGH)
		return false;
	part->first = part->start + part->seam.offset;
	part->unplaced = part->totals.unplaced;
	memset(&part->totals, 0, sizeof(part->totals));
	return true;
}

static bool is_past(const struct part *part, u64 offset)
{
	return part->next && part->start + offset >= part->next->first;
}

static int take_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct part *part = ctx;
	const struct part *next = part->next;
	size_t own;
	int err;

	for (; nr && part->start + insn->offset < part->first; nr--)
		insn++;
	for (own = nr; own && is_past(part, insn[own - 1].offset); own--)
		;

	part->totals.insns += own;
	err = own ? part->all->fn(part->ctx, insn, own) : 0;
	if (err || own == nr)
		return err;

	insn += own;
	return part->start + insn->offset == next->first && insn->ip.ea == next->seam.ip.ea &&
	       insn->ip.phys == next->seam.ip.phys ? ENOUGH : -EAGAIN;
}

static int take_event(void *ctx, const struct htm_core_event *event)
{
	struct part *part = ctx;

	if (part->start + event->offset >= part->first && !is_past(part, event->offset))
		part->totals.events[event->type]++;
	/* The later parts are stale data. */
	return event->type == HTM_CORE_COMPLETE && part->next ? -EAGAIN : 0;
}

static void *run_part(void *ctx)
{
	struct htm_core_sink sink = { .insns = take_insns, .event = take_event, .ctx = ctx };
	struct part *part = ctx;

	part->err = decode(part, &sink, UINT64_MAX);
	if (part->next && part->err >= 0)
		part->err = part->err == ENOUGH ? 0 : -EAGAIN;
	if (part->err == -EPROTONOSUPPORT)
		part->err = -EAGAIN;
	if (part->err)
		part->all->failed = true;
	return NULL;
}

/* Parts begin where extents do. A place that has no good seam is passed over. */
static void split(struct parts *all, void *ctx[HTM_MAX_PARTS])
{
	const struct htm_stream *stream = all->stream;
	u64 wanted = clamp(sysconf(_SC_NPROCESSORS_ONLN), 1L, (long)HTM_MAX_PARTS);
	u64 share = max_t(u64, stream->size / wanted, MIN_PART_SIZE), start = 0, due = 0;

	for (size_t i = 0; i < stream->nr_extents && all->nr < wanted;
	     start += stream->extents[i++].size) {
		struct part *part = &all->part[all->nr];

		if (start < due)
			continue;
		due = start + share;
		*part = (struct part){ .all = all, .extent = i, .start = start };
		part->ctx = ctx[all->nr];
		if (all->nr && !find_seam(part))
			continue;
		if (all->nr++)
			part[-1].next = part;
	}
}

static int run_parts(struct parts *all)
{
	unsigned int started = 1;
	pthread_attr_t attr;
	int err = 0;

	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, SZ_1M);
	while (started < all->nr &&
	       !pthread_create(&all->part[started].thread, &attr, run_part, &all->part[started]))
		started++;
	pthread_attr_destroy(&attr);

	if (started < all->nr)
		all->failed = true;
	run_part(&all->part[0]);

	for (unsigned int i = 0; i < started; i++) {
		if (i)
			pthread_join(all->part[i].thread, NULL);
		if (all->part[i].err && (!err || err == -EAGAIN))
			err = all->part[i].err;
	}
	return err;
}

int htm_core__decode_parts(const struct htm_stream *stream,
			   int (*fn)(void *ctx, const struct htm_core_insn *insn, size_t nr),
			   void *ctx[HTM_MAX_PARTS], struct htm_core_totals *totals)
{
	struct parts all = { .stream = stream, .fn = fn };
	int err;

	if (stream->rec->processor >= HTM_PROCESSOR_POWER10)
		split(&all, ctx);
	if (all.nr < 2)
		return -EAGAIN;

	htm_progress__start(&all.progress, "Decoding", stream->size);
	err = run_parts(&all);
	htm_progress__finish(&all.progress);
	if (err)
		return err;

	*totals = (struct htm_core_totals){ .used = all.part[all.nr - 1].totals.used };
	for (const struct part *part = all.part; part; part = part->next) {
		totals->insns += part->totals.insns;
		totals->unplaced += part->totals.unplaced - part->unplaced;
		for (int type = 0; type < HTM_CORE_EVENT_MAX; type++)
			totals->events[type] += part->totals.events[type];
	}
	htm_core__explain(stream, totals);
	return 0;
}
