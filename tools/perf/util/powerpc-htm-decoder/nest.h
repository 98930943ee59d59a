/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decoder of POWER9 nest traces: bytes in, in pieces of any size, and records
 * out in the order of the buffer.
 */
#ifndef __PERF_POWERPC_HTM_NEST_DECODER_H
#define __PERF_POWERPC_HTM_NEST_DECODER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "fabric.h"

#define HTM_NEST_RECORD_SIZE	16
#define HTM_NEST_LINE_SIZE	128
#define HTM_NEST_ENGINES	2

enum htm_nest_kind {
	HTM_NEST_COMMAND,
	HTM_NEST_RESPONSE,		/* one whose command was not found */
	HTM_NEST_START,
	HTM_NEST_COMPLETE,
	HTM_NEST_PAUSE,
	HTM_NEST_MARKER,
	HTM_NEST_SYNC,
	HTM_NEST_TIME,
	HTM_NEST_LOST,
	HTM_NEST_DAMAGED,
	HTM_NEST_RAW,			/* its layout is not public */
	HTM_NEST_KIND_MAX,
};

struct htm_nest_record {
	u64			offset;		/* in the trace */
	u64			word[2];	/* the whole record */
	u8			kind;		/* enum htm_nest_kind */
	/* Of a command. A lone response has scope, ticket, response, group and chip. */
	u64			phys;
	struct htm_command	command;
};

enum htm_nest_option {
	/* Find each command's response. */
	HTM_NEST_RESPONSES	= 1 << 0,
	/* Not POWER9: only the stamps are understood, and the rest is HTM_NEST_RAW. */
	HTM_NEST_STAMPS_ONLY	= 1 << 1,
};

struct htm_nest_totals {
	u64	records[HTM_NEST_KIND_MAX];
	u64	used;		/* bytes that are neither unwritten nor after a "complete" stamp */
	bool	started;	/* the buffer begins with a start stamp, so it has not wrapped */
	bool	complete;	/* each engine that wrote has its "complete" stamp */
	bool	full;		/* one without it wrote up to the end of the buffer */
};

/*
 * Takes @nr records. A result other than 0 stops the decoder, which returns it.
 * A decoder that has no such function only keeps the totals.
 */
typedef int (*htm_nest_fn)(void *ctx, const struct htm_nest_record *record, size_t nr);

struct htm_nest_decoder;

struct htm_nest_decoder *htm_nest_decoder__new(unsigned int options, htm_nest_fn fn, void *ctx);
void htm_nest_decoder__delete(struct htm_nest_decoder *d);
int htm_nest_decoder__feed(struct htm_nest_decoder *d, const void *buf, size_t size);
int htm_nest_decoder__finish(struct htm_nest_decoder *d, struct htm_nest_totals *totals);

/* One word, such as "pause" */
const char *htm_nest_kind__name(enum htm_nest_kind kind);

#endif /* __PERF_POWERPC_HTM_NEST_DECODER_H */
