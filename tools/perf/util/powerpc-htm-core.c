// SPDX-License-Identifier: GPL-2.0
/*
 * Runs the core decoder over a stream, and tells the user what it lacks.
 */
#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>

#include "powerpc-htm-core.h"

static int refuse(const struct htm_stream *stream, enum htm_processor processor)
{
	htm_notice("%s is a core trace of %s, and only those of POWER10 and POWER11 can be decoded. 'perf htm export --format raw' extracts it.",
		   stream->name, htm_processor__name(processor));
	return HTM_NO_DECODER;
}

void htm_core__explain(const struct htm_stream *stream, const struct htm_core_totals *totals)
{
	bool ended = totals->events[HTM_CORE_COMPLETE] || totals->used < stream->size;
	char text[256];
	u64 gaps = 0;
	int n = 0;

	if (!totals->insns) {
		htm_notice("%s holds no instructions. Check the core number, and that the core ran in single-thread mode.",
			   stream->name);
		return;
	}

	/* An imported trace may have been trimmed on purpose. */
	if (!stream->imported && !totals->events[HTM_CORE_START])
		n += scnprintf(text + n, sizeof(text) - n, "; its start, as the buffer wrapped");
	if (!stream->imported && !stream->partial && !ended)
		n += scnprintf(text + n, sizeof(text) - n, "; its end, as the buffer was full");
	else if (!stream->partial && totals->events[HTM_CORE_TRUNCATED])
		n += scnprintf(text + n, sizeof(text) - n, "; the end of its last record");

	for (int type = 0; type < HTM_CORE_EVENT_MAX; type++) {
		if (htm_core_event__is_gap(type) && type != HTM_CORE_TRUNCATED)
			gaps += totals->events[type];
	}
	if (gaps)
		n += scnprintf(text + n, sizeof(text) - n, "; what ran in %" PRIu64 " gap%s",
			       gaps, gaps == 1 ? "" : "s");
	if (totals->unplaced)
		n += scnprintf(text + n, sizeof(text) - n,
			       "; %" PRIu64 " instruction%s whose address was lost",
			       totals->unplaced, totals->unplaced == 1 ? "" : "s");
	if (n)
		htm_notice("%s lacks%s.", stream->name, text + 1);
}

static int feed(void *decoder, const void *buf, size_t size)
{
	return htm_core_decoder__feed(decoder, buf, size);
}

int htm_core__decode(const struct htm_stream *stream, const struct htm_core_sink *sink,
		     struct htm_core_totals *totals)
{
	enum htm_processor processor = stream->rec->processor;
	struct htm_core_decoder *decoder;
	int err;

	if (processor == HTM_PROCESSOR_POWER8 || processor == HTM_PROCESSOR_POWER9)
		return refuse(stream, processor);

	decoder = htm_core_decoder__new(sink);
	if (!decoder) {
		htm_notice("%s: out of memory.", stream->name);
		return -ENOMEM;
	}

	err = htm_stream__read(stream, "Decoding", feed, decoder) ?:
	      htm_core_decoder__finish(decoder);
	if (err == -EPROTONOSUPPORT)
		refuse(stream, HTM_PROCESSOR_POWER8);
	if (!err)
		htm_core__explain(stream, htm_core_decoder__totals(decoder));
	if (totals)
		*totals = *htm_core_decoder__totals(decoder);

	htm_core_decoder__delete(decoder);
	return err;
}
