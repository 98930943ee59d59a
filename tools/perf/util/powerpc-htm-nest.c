// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the decoder of a nest stream, and looks its addresses up in the map.
 */
#include <errno.h>
#include <inttypes.h>

#include "powerpc-htm-htmdecode.h"
#include "powerpc-htm-nest.h"

#define BATCH	256

struct accesses {
	const struct htm_map	*map;
	htm_nest_access_fn	fn;
	void			*ctx;
	size_t			nr;
	struct htm_nest_access	batch[BATCH];
};

static int feed(void *decoder, const void *buf, size_t size)
{
	return htm_nest_decoder__feed(decoder, buf, size);
}

int htm_nest__read(const struct htm_stream *stream, unsigned int options, htm_nest_fn fn,
		   void *ctx, struct htm_nest_totals *totals)
{
	struct htm_nest_decoder *decoder;
	int err;

	if (stream->rec->processor == HTM_PROCESSOR_POWER8) {
		htm_notice("%s: this is a POWER8 nest trace, which perf can't decode. 'perf htm export' gives its bytes to other tools.",
			   stream->name);
		return HTM_NO_DECODER;
	}
	/* POWER9's layout would give plausible, wrong addresses for any other processor. */
	if (stream->rec->processor != HTM_PROCESSOR_POWER9)
		options = HTM_NEST_STAMPS_ONLY;

	decoder = htm_nest_decoder__new(options, fn, ctx);
	if (!decoder)
		return -ENOMEM;
	err = htm_stream__read(stream, fn ? "Decoding" : "Checking", feed, decoder) ?:
	      htm_nest_decoder__finish(decoder, totals);
	htm_nest_decoder__delete(decoder);
	return err;
}

void htm_nest__explain(const struct htm_stream *stream, const struct htm_nest_totals *totals)
{
	const char *name = stream->name;

	if (!totals->used) {
		htm_notice("%s: the trace is empty: its buffer was never written. Check the node and chip numbers.",
			   name);
		return;
	}

	if (stream->rec->processor == HTM_PROCESSOR_UNKNOWN && stream->rec->processor_version) {
		htm_notice("%s: perf does not know processor version %" PRIu64 ", so the trace goes to htmdecode.",
			   name, stream->rec->processor_version);
	} else if (stream->rec->processor == HTM_PROCESSOR_UNKNOWN) {
		htm_notice("%s: the recording names no processor, so the trace goes to htmdecode. If it is POWER9's, say so with 'perf config htm.processor=power9'.",
			   name);
	}

	if (!totals->started) {
		htm_notice("%s: the trace has no start stamp: the buffer wrapped, and the earlier commands are missing. Record for a shorter time.",
			   name);
	} else if (stream->partial) {
		/* The user knows why its end is missing. */
	} else if (totals->full && !stream->imported) {
		htm_notice("%s: the buffer is full, and the later commands are missing. Record for a shorter time.",
			   name);
	} else if (!totals->complete) {
		htm_notice("%s: the trace has no \"complete\" stamp, so its end may be missing.",
			   name);
	}

	if (totals->records[HTM_NEST_LOST]) {
		htm_notice("%s: the hardware lost records in %" PRIu64 " places, so counts may be too low.",
			   name, totals->records[HTM_NEST_LOST]);
	}
	if (totals->records[HTM_NEST_DAMAGED]) {
		htm_notice("%s: skipped %" PRIu64 " damaged records. If they are many, check that this is a nest trace of %s.",
			   name, totals->records[HTM_NEST_DAMAGED],
			   htm_processor__name(stream->rec->processor));
	}
}

static int deliver(struct accesses *a)
{
	size_t nr = a->nr;

	a->nr = 0;
	for (size_t i = 0; i < nr; i++) {
		const struct htm_range *range = htm_map__find(a->map, a->batch[i].phys);

		/* Here the cache misses of a batch overlap. */
		__builtin_prefetch(range);
		a->batch[i].range = range;
	}
	return nr ? a->fn(a->ctx, a->batch, nr) : 0;
}

static int take_records(void *ctx, const struct htm_nest_record *record, size_t nr)
{
	struct accesses *a = ctx;
	int err = 0;

	for (; !err && nr--; record++) {
		if (record->kind != HTM_NEST_COMMAND)
			continue;
		a->batch[a->nr++] = (struct htm_nest_access){
			.phys = record->phys, .command = &record->command, .offset = record->offset,
		};
		if (a->nr == BATCH)
			err = deliver(a);
	}
	return err ?: deliver(a);
}

static int take_text(void *ctx, const char *text __maybe_unused, size_t size __maybe_unused,
		     const struct htm_line_address *address, size_t nr)
{
	struct accesses *a = ctx;
	int err = 0;

	for (; !err && nr--; address++) {
		if (address->too_large)
			continue;
		a->batch[a->nr++] = (struct htm_nest_access){
			.phys = address->phys, .label = address->label,
			.label_len = address->label_len,
		};
		if (a->nr == BATCH)
			err = deliver(a);
	}
	return err ?: deliver(a);
}

int htm_nest__decode(const struct htm_stream *stream, unsigned int options,
		     htm_nest_access_fn fn, void *ctx, struct htm_nest_totals *totals)
{
	struct accesses a = { .map = stream->rec->map, .fn = fn, .ctx = ctx };
	bool power9 = stream->rec->processor == HTM_PROCESSOR_POWER9;
	struct htm_nest_totals unwanted;
	int err;

	totals = totals ?: &unwanted;
	err = htm_nest__read(stream, options, power9 ? take_records : NULL, &a, totals);
	if (err)
		return err;
	htm_nest__explain(stream, totals);
	return totals->records[HTM_NEST_RAW] ? htm_htmdecode__run(stream, take_text, &a) : 0;
}
