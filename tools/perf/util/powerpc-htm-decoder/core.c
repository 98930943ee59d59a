// SPDX-License-Identifier: GPL-2.0
/*
 * Decoder of POWER10 and POWER11 core traces.
 *
 * A trace is a sequence of big-endian 64-bit words. Each instruction gives a
 * group of packets:
 *
 *	{ page-table walk | new cache line }  instruction
 *
 * Only the head word of a packet has a signature. Stamps may stand between any
 * two words, and zero words between groups.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "core.h"
#include "predecode.h"
#include "word.h"

#define WORD_SIZE		8
#define BATCH			128
/* Words after which the lack of any POWER10 head is telling */
#define POWER8_PROBE		256

/* A head word */
#define HEAD_PREDECODED(w)	htm_bits64(w, 32, 32)
#define HEAD_PREFIXED(w)	htm_bits64(w, 33, 33)
#define HEAD_KIND(w)		htm_bits64(w, 34, 35)
#define HEAD_SIGNATURE(w)	htm_bits64(w, 36, 55)
#define HEAD_INDEX(w)		htm_bits64(w, 56, 61)
#define HEAD_OPERANDS(w)	htm_bits64(w, 62, 63)
#define SIGNATURE_POWER8	0xabcde
#define SIGNATURE_POWER10	0xabcdf
enum { KIND_NONE, KIND_WALK, KIND_INSN, KIND_LINE };
enum { OPERANDS_NONE, OPERANDS_ONE, OPERANDS_TWO, OPERANDS_SEGMENT };

/* Page numbers are in units of 4 KiB, whatever the size of the page. */
#define LINE_PAGE(w)		(htm_bits64(w, 0, 39) << 12)
#define DATA_PAGE(w)		(htm_bits64(w, 0, 40) << 12)
#define PAGE_OFFSET(ea)		((ea) & 0xfff)
#define STATE_MSR(w)		(htm_bits64(w, 0, 9) << 6)

/* A walk: its head, and its steps */
#define WALK_DATA(w)		htm_bits64(w, 0, 0)
#define WALK_LPID(w)		htm_bits64(w, 1, 12)
#define WALK_PID(w)		htm_bits64(w, 13, 32)
#define STEP_RESULT(w)		htm_bits64(w, 0, 0)
#define STEP_HOST(w)		htm_bits64(w, 3, 3)
#define STEP_LEVEL(w)		htm_bits64(w, 4, 6)
#define STEP_CLOSES(w)		htm_bits64(w, 7, 7)
#define STEP_ADDRESS(w)		(htm_bits64(w, 8, 60) << 3)
#define WALK_MAX_WORDS		39

/* Bits 16:18 of bclr, bcctr and bctar are reserved, and hold junk in a trace. */
#define XL_IS_BRANCH(word)	(htm_bits32(word, 26, 30) == 16)
#define XL_RESERVED		0xe000

struct htm_core_decoder {
	struct htm_core_sink sink;
	struct htm_core_totals totals;
	struct htm_pages *pages;
	int err;
	bool complete;
	u64 offset;			/* of the next word */

	u8 partial[WORD_SIZE];		/* a word that spans two pieces */
	size_t nr_partial;

	u64 packet[WALK_MAX_WORDS];	/* the unfinished packet, less its stamps */
	unsigned int nr_packet;
	u64 packet_offset;
	enum { BETWEEN_GROUPS, IN_GROUP, IN_GROUP_WITH_LINE } state;

	struct htm_core_addr line;
	struct htm_core_addr old_line;	/* before the unfinished group */
	bool line_known;
	u64 due[2];			/* where the instruction before a gap led */

	bool damaged;			/* said so, and no instruction has come since */
	bool power10;
	u64 power8_heads;

	size_t nr;
	struct htm_core_insn batch[BATCH];
};

static const struct {
	const char *name, *message;
} event_texts[HTM_CORE_EVENT_MAX] = {
	[HTM_CORE_START]      = { "start", "Tracing started" },
	[HTM_CORE_COMPLETE]   = { "complete", "Tracing stopped" },
	[HTM_CORE_MARKER]     = { "marker", "Marker" },
	[HTM_CORE_SYNC]	      = { "sync", "Synchronisation stamp" },
	[HTM_CORE_TIME]	      = { "time", "Time stamp" },
	[HTM_CORE_FETCH_WALK] = { "fetch", "Page-table walk for an instruction" },
	[HTM_CORE_DATA_WALK]  = { "data", "Page-table walk for data" },
	[HTM_CORE_PAUSE]      = { "pause", "Tracing was paused" },
	[HTM_CORE_RESTART]    = { "restart", "Tracing started again" },
	[HTM_CORE_LOST]	      = { "lost", "The hardware lost records" },
	[HTM_CORE_DAMAGED]    = { "damaged", "Damaged record" },
	[HTM_CORE_TRUNCATED]  = { "truncated", "The trace ends inside a record" },
};

const char *htm_core_event__name(enum htm_core_event_type type)
{
	return event_texts[type].name;
}

const char *htm_core_event__message(enum htm_core_event_type type)
{
	return event_texts[type].message;
}

static void deliver(struct htm_core_decoder *d, size_t nr)
{
	d->totals.insns += nr;
	if (!d->err)
		d->err = d->sink.insns(d->sink.ctx, d->batch, nr);
}

/* Delivers a full batch but for its newest instruction, which has no successor yet. */
static void deliver_batch(struct htm_core_decoder *d)
{
	deliver(d, BATCH - 1);
	d->batch[0] = d->batch[BATCH - 1];
	d->nr = 1;
}

static void deliver_all(struct htm_core_decoder *d)
{
	struct htm_core_insn *last;

	if (!d->nr)
		return;
	last = &d->batch[d->nr - 1];
	last->last = true;
	d->due[0] = last->ip.ea + htm_core_insn__size(last);
	d->due[1] = last->branch & HTM_BRANCH_DIRECT ?
		    htm_insn__target(last->word, last->ip.ea) : 0;
	deliver(d, d->nr);
	d->nr = 0;
}

static void report(struct htm_core_decoder *d, const struct htm_core_event *event)
{
	bool gap = htm_core_event__is_gap(event->type);

	if (gap || (d->sink.options & HTM_CORE_IN_ORDER))
		deliver_all(d);
	/* A line packet may be among what is missing. */
	if (gap && d->state != IN_GROUP_WITH_LINE)
		d->line_known = false;

	d->totals.events[event->type]++;
	if (d->sink.event && !d->err)
		d->err = d->sink.event(d->sink.ctx, event);
}

static void report_word(struct htm_core_decoder *d, enum htm_core_event_type type, u64 w)
{
	report(d, &(struct htm_core_event){ .type = type, .offset = d->offset, .word = w });
}

/* Abandons the group. Damage is reported once, however far it goes. */
static void fault(struct htm_core_decoder *d, u64 w)
{
	if (d->state == IN_GROUP_WITH_LINE)
		d->line = d->old_line;
	d->state = BETWEEN_GROUPS;
	d->nr_packet = 0;
	d->line_known = false;
	if (!d->damaged)
		report_word(d, HTM_CORE_DAMAGED, w);
	d->damaged = true;
}

static void decode_walk(struct htm_core_decoder *d)
{
	static const u8 level_shifts[8] = { 12, 16, 21, 24, 30, 0, 40, 0 };
	u64 head = d->packet[0], result = d->packet[d->nr_packet - 2];
	struct htm_core_event event = {
		.type = WALK_DATA(head) ? HTM_CORE_DATA_WALK : HTM_CORE_FETCH_WALK,
		.offset = d->packet_offset,
		.word = head,
		.walk = { .lpid = WALK_LPID(head), .pid = WALK_PID(head) },
	};

	for (unsigned int i = 1; i < d->nr_packet - 1; i++) {
		if (STEP_RESULT(d->packet[i]) && !STEP_HOST(d->packet[i]))
			event.walk.size.guest = level_shifts[STEP_LEVEL(d->packet[i])];
	}
	if (d->nr_packet > 2 && STEP_RESULT(result) && STEP_HOST(result)) {
		event.walk.size.host = level_shifts[STEP_LEVEL(result)];
		event.walk.page = STEP_ADDRESS(result) & (~0ULL << event.walk.size.host);
	}
	if (d->pages && event.walk.size.host)
		htm_pages__add(d->pages, event.walk.page, event.walk.size);
	report(d, &event);
}

static struct htm_core_addr line_address(u64 ea, u64 page)
{
	ea = round_down(ea, HTM_CORE_LINE_SIZE);
	return (struct htm_core_addr){ .ea = ea, .phys = LINE_PAGE(page) + PAGE_OFFSET(ea) };
}

static void decode_line(struct htm_core_decoder *d)
{
	if (d->state != IN_GROUP_WITH_LINE)
		d->old_line = d->line;
	d->line = line_address(d->packet[1], d->packet[2]);
	d->line_known = true;
	d->state = IN_GROUP_WITH_LINE;
}

static void decode_access(struct htm_core_addr *data, u64 ea, u64 page)
{
	data->ea = ea;
	data->phys = DATA_PAGE(page) + PAGE_OFFSET(ea);
}

/* Branches have the primary opcodes 16 to 19. */
static bool may_branch(u64 head)
{
	return HEAD_PREDECODED(head) | (htm_bits64(head, 0, 3) == HTM_OP_BC >> 2);
}

static __always_inline void decode_branch(struct htm_core_insn *insn, u64 head)
{
	u32 word = insn->word;

	if (HEAD_PREDECODED(head))
		word = htm_predecode__undo(word, insn->ip.ea);
	if (htm_insn__opcode(word) == HTM_OP_XL && XL_IS_BRANCH(word))
		word &= ~XL_RESERVED;
	insn->word = word;
	insn->branch = htm_insn__branch(word);
}

/* Fills a record, but for its accesses and as if it were no branch. */
static __always_inline void fill_insn(struct htm_core_insn *insn, struct htm_core_addr line,
				      u64 head, u16 msr, u64 offset)
{
	insn->ip.ea = line.ea + 4 * HEAD_INDEX(head);
	insn->ip.phys = line.phys + 4 * HEAD_INDEX(head);
	insn->offset = offset;
	insn->word = htm_bits64(head, 0, 31);
	insn->prefix = 0;
	insn->msr = msr;
	insn->branch = 0;
	insn->last = false;
}

/* Accepts the next @nr records of the batch. */
static void add_insns(struct htm_core_decoder *d, size_t nr)
{
	for (size_t i = 0; d->pages && i < nr; i++) {
		struct htm_core_insn *insn = &d->batch[d->nr + i];

		insn->ip_page = htm_pages__find(d->pages, insn->ip.phys);
		for (unsigned int k = 0; k < insn->nr_data; k++)
			insn->data_page[k] = htm_pages__find(d->pages, insn->data[k].phys);
	}
	d->state = BETWEEN_GROUPS;
	d->damaged = false;
	d->nr += nr;
	if (d->nr == BATCH)
		deliver_batch(d);
}

static unsigned int insn_words(u64 head)
{
	static const u8 operand_words[] = {
		[OPERANDS_ONE] = 2, [OPERANDS_TWO] = 4, [OPERANDS_SEGMENT] = 2,
	};

	return 2 + HEAD_PREFIXED(head) + operand_words[HEAD_OPERANDS(head)];
}

static void decode_insn(struct htm_core_decoder *d, u16 msr)
{
	u64 head = d->packet[0];
	const u64 *operand = &d->packet[2 + HEAD_PREFIXED(head)];
	struct htm_core_insn *insn = &d->batch[d->nr];

	fill_insn(insn, d->line, head, msr, d->packet_offset);
	if (may_branch(head))
		decode_branch(insn, head);

	/* After a gap, the old line holds only if execution goes on where it left off. */
	if (!d->line_known && d->line.ea)
		d->line_known = insn->ip.ea == d->due[0] || insn->ip.ea == d->due[1];
	if (!d->line_known) {
		d->line.ea = 0;
		d->totals.unplaced++;
		d->state = BETWEEN_GROUPS;
		return;
	}

	if (HEAD_PREFIXED(head)) {
		insn->prefix = htm_bits64(d->packet[2], 0, 31);
		insn->branch = 0;
	}
	insn->nr_data = HEAD_OPERANDS(head) == OPERANDS_SEGMENT ? 0 : HEAD_OPERANDS(head);
	for (unsigned int i = 0; i < insn->nr_data; i++)
		decode_access(&insn->data[i], operand[2 * i], operand[2 * i + 1]);
	add_insns(d, 1);
}

/* Adds a word to the unfinished packet, and decodes that once it is whole. */
static void gather(struct htm_core_decoder *d, u64 w)
{
	u64 head;

	if (!d->nr_packet)
		d->packet_offset = d->offset;
	if (d->state == BETWEEN_GROUPS)
		d->state = IN_GROUP;
	d->packet[d->nr_packet++] = w;
	head = d->packet[0];

	if (HEAD_KIND(head) == KIND_INSN && d->nr_packet == insn_words(head))
		decode_insn(d, STATE_MSR(d->packet[1]));
	else if (HEAD_KIND(head) == KIND_LINE && d->nr_packet == 3)
		decode_line(d);
	else if (HEAD_KIND(head) == KIND_WALK && d->nr_packet > 1 && STEP_CLOSES(w))
		decode_walk(d);
	else if (d->nr_packet == WALK_MAX_WORDS)
		fault(d, head);
	else
		return;
	d->nr_packet = 0;
}

/* POWER8 has a head every few words. In other data the signature is a rare accident. */
static void refuse_power8(struct htm_core_decoder *d)
{
	if (!d->power10 && d->power8_heads * 16 > d->totals.stray)
		d->err = -EPROTONOSUPPORT;
}

static void end_trace(struct htm_core_decoder *d)
{
	if (d->nr_packet == 1 && HEAD_KIND(d->packet[0]) == KIND_INSN &&
	    insn_words(d->packet[0]) == 2)
		decode_insn(d, HTM_MSR_UNKNOWN);
	if (d->state != BETWEEN_GROUPS)
		report_word(d, HTM_CORE_TRUNCATED, 0);
	deliver_all(d);
	refuse_power8(d);
	d->complete = true;
}

static void decode_stamp(struct htm_core_decoder *d, u64 w)
{
	static const enum htm_core_event_type types[16] = {
		HTM_CORE_START, HTM_CORE_COMPLETE, HTM_CORE_PAUSE, HTM_CORE_MARKER, HTM_CORE_SYNC,
		[5 ... 7] = HTM_CORE_DAMAGED, [8] = HTM_CORE_TIME, [9 ... 15] = HTM_CORE_LOST,
	};
	enum htm_core_event_type type = types[STAMP_TYPE(w)];

	if (type == HTM_CORE_TIME && STAMP_LOSSES(w))
		type = HTM_CORE_LOST;
	if (type == HTM_CORE_START && (d->totals.insns || d->nr))
		type = HTM_CORE_RESTART;
	if (type == HTM_CORE_COMPLETE)
		end_trace(d);

	if (type == HTM_CORE_DAMAGED)
		fault(d, w);
	else
		report_word(d, type, w);
}

static void skip_stray(struct htm_core_decoder *d, u64 w)
{
	d->power8_heads += HEAD_SIGNATURE(w) == SIGNATURE_POWER8;
	if (++d->totals.stray == POWER8_PROBE)
		refuse_power8(d);
	/* A buffer that has wrapped begins in the middle of a group, which is no damage. */
	if (d->power10)
		fault(d, w);
}

static void decode_word(struct htm_core_decoder *d, u64 w)
{
	/* "lhau r7,-8(r15)" begins like a stamp, so the signature counts first. */
	bool head = !d->nr_packet && HEAD_SIGNATURE(w) == SIGNATURE_POWER10 &&
		    HEAD_KIND(w) != KIND_NONE;
	bool unwritten = !w && d->state == BETWEEN_GROUPS;

	d->power10 |= head;
	if (!head && IS_STAMP(w))
		decode_stamp(d, w);
	else if (head || d->nr_packet)
		gather(d, w);
	else if (!unwritten)
		skip_stray(d, w);

	d->offset += WORD_SIZE;
	if (!unwritten)
		d->totals.used = d->offset;
}

/* Bits 33:55 and 62 of a head tell an instruction without prefix and with one access or none. */
#define PLAIN_MASK		0x7fffff02
#define PLAIN_INSN		((u32)KIND_INSN << 28 | SIGNATURE_POWER10 << 8)
#define PLAIN_LINE		((u32)KIND_LINE << 28 | SIGNATURE_POWER10 << 8)
#define PLAIN_ACCESSES(w)	((w) & 1)
#define LINE_PACKET_SIZE	(3 * WORD_SIZE)
#define PLAIN_MAX_SIZE		(LINE_PACKET_SIZE + 4 * WORD_SIZE)

static u64 word_at(const u8 *p, int index)
{
	return get_unaligned_be64(p + index * WORD_SIZE);
}

/* Whether the three words after a head are surely no stamps */
static bool no_stamp_follows(const u8 *p)
{
	return p[WORD_SIZE] != STAMP_FIRST_BYTE && p[2 * WORD_SIZE] != STAMP_FIRST_BYTE &&
	       p[3 * WORD_SIZE] != STAMP_FIRST_BYTE;
}

/* Line packets and plain instructions with no stamp inside, as nearly all of a trace is */
struct run {
	const u8 *p;
	u64 origin;			/* added to @p, gives the offset in the trace */
	struct htm_core_addr line;
	struct htm_core_insn *insn, *end;
	/* Lists what may be branches, as testing for them here would be mispredicted. */
	struct htm_core_insn **branch;
};

static __always_inline void read_run(struct run *run, bool brief)
{
	struct run r = *run;

	for (; r.insn < r.end && no_stamp_follows(r.p); r.insn++) {
		u64 head = word_at(r.p, 0);

		if (unlikely((head & PLAIN_MASK) != PLAIN_INSN)) {
			/* The line's instruction must follow, so that we stop between groups. */
			if ((head & PLAIN_MASK) != PLAIN_LINE ||
			    (word_at(r.p, 3) & PLAIN_MASK) != PLAIN_INSN ||
			    !no_stamp_follows(r.p + LINE_PACKET_SIZE))
				break;
			r.line = line_address(word_at(r.p, 1), word_at(r.p, 2));
			r.p += LINE_PACKET_SIZE;
			head = word_at(r.p, 0);
		}

		/* Filling in an access that isn't there is cheaper than asking. */
		if (!brief)
			decode_access(&r.insn->data[0], word_at(r.p, 2), word_at(r.p, 3));
		fill_insn(r.insn, r.line, head, STATE_MSR(word_at(r.p, 1)),
			  r.origin + (uintptr_t)r.p);
		r.insn->nr_data = PLAIN_ACCESSES(head);
		if (!brief || (r.insn->msr & HTM_MSR_PR)) {
			*r.branch = r.insn;
			r.branch += may_branch(head);
		}
		r.p += 2 * WORD_SIZE + PLAIN_ACCESSES(head) * 2 * WORD_SIZE;
	}
	*run = r;
}

/* Inlined in a function that makes calls, the loop would have its pointers on the stack. */
static noinline void read_brief_run(struct run *run)
{
	read_run(run, true);
}

static noinline void read_full_run(struct run *run)
{
	read_run(run, false);
}

static u64 head_of(const struct run *run, const struct htm_core_insn *insn)
{
	return word_at((const u8 *)(uintptr_t)(insn->offset - run->origin), 0);
}

/* A quick test, for the sake of long stretches of other words, such as unwritten ones */
static bool may_begin_run(const struct htm_core_decoder *d, const u8 *buf, size_t size)
{
	return !d->nr_partial && !d->nr_packet && d->line_known && size >= PLAIN_MAX_SIZE &&
	       HEAD_SIGNATURE(word_at(buf, 0)) == SIGNATURE_POWER10;
}

/* Decodes a run where it lies, if one begins at @buf, and returns its size. */
static size_t decode_run(struct htm_core_decoder *d, const u8 *buf, size_t size)
{
	struct htm_core_insn *first = &d->batch[d->nr], *branches[BATCH];
	bool brief = d->sink.options & HTM_CORE_BRIEF;
	struct run run = {
		.p = buf,
		.origin = d->offset - (uintptr_t)buf,
		.line = d->line,
		.insn = first,
		.end = first + min(BATCH - d->nr, size / PLAIN_MAX_SIZE),
		.branch = branches,
	};

	if (brief)
		read_brief_run(&run);
	else
		read_full_run(&run);
	if (run.insn == first)
		return 0;

	/* A gap may follow, after which it matters where the last one led. */
	if (brief && !(run.insn[-1].msr & HTM_MSR_PR) && may_branch(head_of(&run, run.insn - 1)))
		*run.branch++ = run.insn - 1;
	for (struct htm_core_insn **branch = branches; branch < run.branch; branch++)
		decode_branch(*branch, head_of(&run, *branch));

	d->line = run.line;
	d->offset += run.p - buf;
	d->totals.used = d->offset;
	add_insns(d, run.insn - first);
	return run.p - buf;
}

int htm_core_decoder__feed(struct htm_core_decoder *d, const void *buf, size_t size)
{
	while (size && !d->complete && !d->err) {
		size_t n = may_begin_run(d, buf, size) ? decode_run(d, buf, size) : 0;

		if (!n && !d->nr_partial && size >= WORD_SIZE) {
			decode_word(d, get_unaligned_be64(buf));
			n = WORD_SIZE;
		} else if (!n) {
			n = min(size, WORD_SIZE - d->nr_partial);
			memcpy(d->partial + d->nr_partial, buf, n);
			d->nr_partial = (d->nr_partial + n) % WORD_SIZE;
			if (!d->nr_partial)
				decode_word(d, get_unaligned_be64(d->partial));
		}
		buf += n;
		size -= n;
	}
	return d->err;
}

int htm_core_decoder__finish(struct htm_core_decoder *d)
{
	if (!d->complete && !d->err)
		end_trace(d);
	return d->err;
}

const struct htm_core_totals *htm_core_decoder__totals(const struct htm_core_decoder *d)
{
	return &d->totals;
}

struct htm_core_decoder *htm_core_decoder__new(const struct htm_core_sink *sink)
{
	struct htm_core_decoder *d = zalloc(sizeof(*d));

	if (!d)
		return NULL;
	d->sink = *sink;
	if (sink->options & HTM_CORE_PAGE_SIZES) {
		d->pages = htm_pages__new();
		if (!d->pages)
			zfree(&d);
	}
	return d;
}

void htm_core_decoder__delete(struct htm_core_decoder *d)
{
	if (d)
		free(d->pages);
	free(d);
}
