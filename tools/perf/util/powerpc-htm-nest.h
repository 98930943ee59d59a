/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The addresses in a nest trace, from our decoder or from IBM's alike.
 */
#ifndef __PERF_POWERPC_HTM_NEST_H
#define __PERF_POWERPC_HTM_NEST_H

#include "powerpc-htm-decoder/nest.h"
#include "powerpc-htm-stream.h"

/* One address of one command */
struct htm_nest_access {
	u64				phys;
	const struct htm_range		*range;		/* NULL without a logical address */
	/* POWER9 has these two, */
	const struct htm_command	*command;
	u64				offset;		/* in the trace */
	/* and htmdecode gives a label instead, which ends without a NUL. */
	const char			*label;
	size_t				label_len;
};

/* Takes @nr accesses, of any partition. A result other than 0 stops the decoding. */
typedef int (*htm_nest_access_fn)(void *ctx, const struct htm_nest_access *access, size_t nr);

/*
 * Decodes a nest stream. @options may have HTM_NEST_RESPONSES. Says what is
 * missing from the trace, and why it fails, unless @fn made it. Of @totals,
 * which may be NULL, POWER10 and later fill in what their stamps tell.
 */
int htm_nest__decode(const struct htm_stream *stream, unsigned int options,
		     htm_nest_access_fn fn, void *ctx, struct htm_nest_totals *totals);

/*
 * The first half of that: reads the trace's records, which after POWER9 are only
 * stamps and HTM_NEST_RAW. @fn may be NULL.
 */
int htm_nest__read(const struct htm_stream *stream, unsigned int options, htm_nest_fn fn,
		   void *ctx, struct htm_nest_totals *totals);

/* Says what @totals show to be missing from the trace. */
void htm_nest__explain(const struct htm_stream *stream, const struct htm_nest_totals *totals);

#endif /* __PERF_POWERPC_HTM_NEST_H */
