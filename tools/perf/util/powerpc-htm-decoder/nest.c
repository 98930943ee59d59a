// SPDX-License-Identifier: GPL-2.0
/*
 * Decoder of POWER9 nest traces.
 *
 * A record is two big-endian 64-bit words. Two engines write alternate lines of
 * the buffer, each at its own pace and up to its own "complete" stamp. The
 * response to a command comes in a later record, so records wait in a window.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "nest.h"
#include "word.h"

#define BATCH			256
/* In records. A response that comes later than this stands alone. */
#define WINDOW			4096
#define HASH_BITS		12
/* Unanswered commands that a response is tried against; bounds the time for any input */
#define MAX_TRIES		16

#define ENGINE(offset)		((offset) / HTM_NEST_LINE_SIZE % HTM_NEST_ENGINES)

#define IS_COMMAND(w0)		htm_bits64(w0, 0, 0)
#define IS_RESPONSES(w0)	(htm_bits64(w0, 0, 1) == 1)
#define HAS_STAMP_HEAD(w0)	(htm_bits64(w0, 0, 15) == 0x3ffe)

/* A command. The top 16 and the low 2 bits of its address are not traced. */
#define CMD_TAG_HIGH(w0)	(htm_bits64(w0, 1, 18) << 4)
#define CMD_TAG_LOW(w0)		htm_bits64(w0, 23, 26)
#define CMD_ADDRESS_HIGH(w0)	(htm_bits64(w0, 27, 63) << 11)
#define CMD_ADDRESS_MIDDLE(w1)	(htm_bits64(w1, 0, 4) << 6)
#define CMD_ADDRESS_LOW(w0)	(htm_bits64(w0, 19, 22) << 2)
#define CMD_SCOPE(w1)		htm_bits64(w1, 5, 7)
#define CMD_TICKET(w1)		htm_bits64(w1, 8, 14)
#define CMD_TYPE(w1)		htm_bits64(w1, 15, 21)
#define CMD_SECONDARY(w1)	htm_bits64(w1, 22, 29)
#define ADDRESS_PORT(phys)	htm_bits64(phys, 55, 56)

/* The 30-bit slot for a response that begins at bit @first of a word, and its fields */
#define SLOT(w, first)		((w) << (first))
#define SLOT_IN_USE(s)		htm_bits64(s, 0, 0)
#define SLOT_CODE(s)		htm_bits64(s, 1, 5)
#define SLOT_CHIP(s)		htm_bits64(s, 6, 12)
#define SLOT_TICKET(s)		htm_bits64(s, 13, 19)
#define SLOT_PORT(s)		htm_bits64(s, 20, 20)
#define SLOT_SCOPE(s)		htm_bits64(s, 21, 23)

struct htm_nest_decoder {
	htm_nest_fn		fn;
	void			*ctx;
	unsigned int		options;
	int			err;
	struct htm_nest_totals	totals;

	u64			offset;		/* of the next record */
	u8			partial[HTM_NEST_RECORD_SIZE];
	size_t			partial_size;
	struct {
		u64		end;		/* of its last record; 0 if it wrote none */
		bool		complete;
	}			engines[HTM_NEST_ENGINES];

	/* Records @first to @next - 1 wait in a ring of @mask + 1. */
	u64			first, next, mask;
	struct htm_nest_record	ring[WINDOW];
	/* Chains of unanswered commands, latest first. A link is a record's number plus 1. */
	u64			latest[1 << HASH_BITS];
	u64			older[WINDOW];
};

const char *htm_nest_kind__name(enum htm_nest_kind kind)
{
	static const char *const names[HTM_NEST_KIND_MAX] = {
		[HTM_NEST_COMMAND]	= "command",
		[HTM_NEST_RESPONSE]	= "response",
		[HTM_NEST_START]	= "start",
		[HTM_NEST_COMPLETE]	= "complete",
		[HTM_NEST_PAUSE]	= "pause",
		[HTM_NEST_MARKER]	= "marker",
		[HTM_NEST_SYNC]		= "sync",
		[HTM_NEST_TIME]		= "time",
		[HTM_NEST_LOST]		= "lost",
		[HTM_NEST_DAMAGED]	= "damaged",
		[HTM_NEST_RAW]		= "raw",
	};

	return names[kind];
}

static void deliver_batch(struct htm_nest_decoder *d)
{
	size_t nr = min_t(u64, (d->next - d->first), BATCH);

	if (d->fn && !d->err)
		d->err = d->fn(d->ctx, &d->ring[d->first & d->mask], nr);
	d->first += nr;
}

static __always_inline struct htm_nest_record *add_record(struct htm_nest_decoder *d,
							  enum htm_nest_kind kind, u64 w0, u64 w1)
{
	struct htm_nest_record *record;

	if (d->next - d->first > d->mask)
		deliver_batch(d);

	record = &d->ring[d->next++ & d->mask];
	*record = (struct htm_nest_record){ .offset = d->offset, .word = { w0, w1 }, .kind = kind };
	d->totals.records[kind]++;
	return record;
}

/* What a response repeats of its command, but for the port */
static u32 command_key(const struct htm_command *cmd)
{
	return (cmd->tag >> HTM_TAG_CHIP_SHIFT) << 16 | cmd->scope << 8 | cmd->ticket;
}

static bool is_on_port(const struct htm_nest_record *record, unsigned int port)
{
	/* A command that is not about a line has a fixed port, which is not public. */
	if (htm_command__intent(&record->command) == HTM_INTENT_CONTROL)
		return ENGINE(record->offset) == port % HTM_NEST_ENGINES;
	return ADDRESS_PORT(record->phys) == port;
}

static void decode_response(struct htm_nest_decoder *d, u64 slot, u64 w0, u64 w1)
{
	unsigned int port = SLOT_PORT(slot) * HTM_NEST_ENGINES + ENGINE(d->offset);
	struct htm_command response = {
		.tag = SLOT_CHIP(slot) << HTM_TAG_CHIP_SHIFT,
		.scope = SLOT_SCOPE(slot),
		.ticket = SLOT_TICKET(slot),
		.response = SLOT_CODE(slot),
	};
	u32 key = command_key(&response);
	u64 *link = &d->latest[hash_32(key, HASH_BITS)];

	for (int i = 0; i < MAX_TRIES && *link > d->first; i++) {
		size_t index = (*link - 1) & d->mask;
		struct htm_nest_record *record = &d->ring[index];

		if (command_key(&record->command) == key && is_on_port(record, port)) {
			record->command.response = response.response;
			*link = d->older[index];
			return;
		}
		link = &d->older[index];
	}
	add_record(d, HTM_NEST_RESPONSE, w0, w1)->command = response;
}

static __always_inline void decode_slot(struct htm_nest_decoder *d, u64 slot, u64 w0, u64 w1)
{
	if ((d->options & HTM_NEST_RESPONSES) && SLOT_IN_USE(slot))
		decode_response(d, slot, w0, w1);
}

static __always_inline void decode_command(struct htm_nest_decoder *d, u64 w0, u64 w1)
{
	struct htm_nest_record *record;

	/* This answers an earlier command. */
	decode_slot(d, SLOT(w1, 34), w0, w1);

	record = add_record(d, HTM_NEST_COMMAND, w0, w1);
	record->phys = CMD_ADDRESS_HIGH(w0) | CMD_ADDRESS_MIDDLE(w1) | CMD_ADDRESS_LOW(w0);
	record->command = (struct htm_command){
		.tag = CMD_TAG_HIGH(w0) | CMD_TAG_LOW(w0),
		.type = CMD_TYPE(w1),
		.secondary = CMD_SECONDARY(w1),
		.scope = CMD_SCOPE(w1),
		.ticket = CMD_TICKET(w1),
		.response = HTM_NO_RESPONSE,
	};

	if (d->options & HTM_NEST_RESPONSES) {
		u64 *link = &d->latest[hash_32(command_key(&record->command), HASH_BITS)];

		d->older[record - d->ring] = *link;
		*link = d->next;
	}
}

static void decode_stamp(struct htm_nest_decoder *d, u64 w0, u64 w1)
{
	static const u8 kinds[16] = {
		HTM_NEST_START, HTM_NEST_COMPLETE, HTM_NEST_PAUSE, HTM_NEST_MARKER, HTM_NEST_SYNC,
		[5 ... 7] = HTM_NEST_DAMAGED, [8] = HTM_NEST_TIME, [9 ... 15] = HTM_NEST_LOST,
	};
	enum htm_nest_kind kind = kinds[STAMP_TYPE(w1)];

	if (kind == HTM_NEST_TIME && STAMP_LOSSES(w1))
		kind = HTM_NEST_LOST;
	if (kind == HTM_NEST_START && !d->offset)
		d->totals.started = true;
	if (kind == HTM_NEST_COMPLETE)
		d->engines[ENGINE(d->offset)].complete = true;
	add_record(d, kind, w0, w1);
}

static __always_inline void decode_record(struct htm_nest_decoder *d, const u8 *p)
{
	u64 w0 = get_unaligned_be64(p), w1 = get_unaligned_be64(p + sizeof(w0));

	if (!(w0 | w1) || d->engines[ENGINE(d->offset)].complete)
		return;
	d->engines[ENGINE(d->offset)].end = d->offset + HTM_NEST_RECORD_SIZE;
	d->totals.used += HTM_NEST_RECORD_SIZE;

	if (d->options & HTM_NEST_STAMPS_ONLY) {
		if (IS_STAMP(w1))
			decode_stamp(d, w0, w1);
		else if (d->fn)
			add_record(d, HTM_NEST_RAW, w0, w1);
		else
			d->totals.records[HTM_NEST_RAW]++;
	} else if (IS_COMMAND(w0)) {
		decode_command(d, w0, w1);
	} else if (IS_RESPONSES(w0)) {
		decode_slot(d, SLOT(w0, 2), w0, w1);
		decode_slot(d, SLOT(w0, 32), w0, w1);
		decode_slot(d, SLOT(w1, 0), w0, w1);
		decode_slot(d, SLOT(w1, 34), w0, w1);
	} else if (HAS_STAMP_HEAD(w0) && IS_STAMP(w1)) {
		decode_stamp(d, w0, w1);
	} else {
		add_record(d, HTM_NEST_DAMAGED, w0, w1);
	}
}

static void decode_records(struct htm_nest_decoder *d, const u8 *p, size_t nr)
{
	for (; nr && !d->err; nr--, p += HTM_NEST_RECORD_SIZE) {
		decode_record(d, p);
		d->offset += HTM_NEST_RECORD_SIZE;
	}
}

int htm_nest_decoder__feed(struct htm_nest_decoder *d, const void *buf, size_t size)
{
	if (d->partial_size) {
		size_t len = min(size, HTM_NEST_RECORD_SIZE - d->partial_size);

		memcpy(d->partial + d->partial_size, buf, len);
		d->partial_size += len;
		if (d->partial_size < HTM_NEST_RECORD_SIZE)
			return d->err;
		decode_records(d, d->partial, 1);
		buf += len;
		size -= len;
	}

	decode_records(d, buf, size / HTM_NEST_RECORD_SIZE);
	d->partial_size = size % HTM_NEST_RECORD_SIZE;
	memcpy(d->partial, buf + size - d->partial_size, d->partial_size);
	return d->err;
}

int htm_nest_decoder__finish(struct htm_nest_decoder *d, struct htm_nest_totals *totals)
{
	while (d->first < d->next)
		deliver_batch(d);

	*totals = d->totals;
	totals->complete = totals->used;
	for (int i = 0; i < HTM_NEST_ENGINES; i++) {
		u64 end = d->engines[i].end;

		if (end && !d->engines[i].complete) {
			totals->complete = false;
			totals->full |= d->offset - end <= HTM_NEST_LINE_SIZE;
		}
	}
	return d->err;
}

struct htm_nest_decoder *htm_nest_decoder__new(unsigned int options, htm_nest_fn fn, void *ctx)
{
	struct htm_nest_decoder *d = zalloc(sizeof(*d));

	if (d) {
		d->fn = fn;
		d->ctx = ctx;
		d->options = options;
		d->mask = (options & HTM_NEST_RESPONSES ? WINDOW : BATCH) - 1;
	}
	return d;
}

void htm_nest_decoder__delete(struct htm_nest_decoder *d)
{
	free(d);
}
