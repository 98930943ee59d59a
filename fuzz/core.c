// SPDX-License-Identifier: GPL-2.0
/* The decoder of core traces */
#include "fuzz.h"
#include "powerpc-htm-decoder/flow.h"

/* Events may overtake instructions, so each has its own digest. */
struct seen {
	u64 insns, events, nr_insns;
	u64 brief;		/* of what HTM_CORE_BRIEF leaves */
};

static int take_brief(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct seen *seen = ctx;

	for (; nr--; insn++) {
		mix(&seen->brief, insn->ip.ea);
		mix(&seen->brief, insn->ip.phys);
		mix(&seen->brief, insn->msr << 1 | insn->last);
		if (insn->msr & HTM_MSR_PR)
			mix(&seen->brief, (u64)insn->word << 8 | htm_core_insn__outcome(insn));
	}
	return 0;
}

static int take_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct seen *seen = ctx;

	assert(nr);
	take_brief(seen, insn, nr);
	seen->nr_insns += nr;
	for (; nr--; insn++) {
		assert(insn->nr_data <= ARRAY_SIZE(insn->data));
		mix(&seen->insns, insn->offset);
		mix(&seen->insns, (u64)insn->prefix << 32 | insn->word);
		mix(&seen->insns, htm_core_insn__mode(insn));
		mix(&seen->insns, htm_core_insn__outcome(insn));
		mix(&seen->insns, htm_insn__access(insn->word, insn->prefix));
		for (int i = 0; i < insn->nr_data; i++) {
			mix(&seen->insns, insn->data[i].ea);
			mix(&seen->insns, insn->data[i].phys);
		}
	}
	return 0;
}

static int take_event(void *ctx, const struct htm_core_event *event)
{
	struct seen *seen = ctx;

	assert(*htm_core_event__name(event->type) && *htm_core_event__message(event->type));
	mix(&seen->events, event->type);
	mix(&seen->events, event->offset);
	return 0;
}

static int feed(void *decoder, const void *buf, size_t size)
{
	return htm_core_decoder__feed(decoder, buf, size);
}

static u64 decode_briefly(const struct stream *in)
{
	struct seen seen = {};
	struct htm_core_sink sink = {
		.insns = take_brief, .ctx = &seen,
		.options = (in->options & HTM_CORE_IN_ORDER) | HTM_CORE_BRIEF,
	};
	struct htm_core_decoder *d = htm_core_decoder__new(&sink);

	if (!feed_pieces(in, feed, d))
		htm_core_decoder__finish(d);
	htm_core_decoder__delete(d);
	return seen.brief;
}

static u64 decode(const struct stream *in)
{
	struct seen seen = {};
	struct htm_core_sink sink = {
		.insns = take_insns, .event = take_event, .ctx = &seen,
		.options = in->options & (HTM_CORE_PAGE_SIZES | HTM_CORE_IN_ORDER),
	};
	struct htm_core_decoder *d = htm_core_decoder__new(&sink);
	const struct htm_core_totals *totals;
	int err = feed_pieces(in, feed, d) ?: htm_core_decoder__finish(d);

	totals = htm_core_decoder__totals(d);
	assert(err == -EPROTONOSUPPORT ||
	       (!err && totals->insns == seen.nr_insns && totals->used <= in->size));
	assert(decode_briefly(in) == seen.brief);
	mix(&seen.insns, seen.brief);
	mix(&seen.insns, seen.events);
	mix(&seen.insns, totals->used);
	mix(&seen.insns, totals->unplaced);
	mix(&seen.insns, totals->stray);
	htm_core_decoder__delete(d);
	return err ?: seen.insns;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	return fuzz_stream(data, size, decode);
}
