/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Parser of the text that IBM's htmdecode prints: bytes in, in pieces of any
 * size, and the addresses in them out. A record line looks like
 *
 *	    1a2b : RCMD label ... addr:0x01960000F800 ...
 *
 * and has any number of addresses. Other lines mean nothing.
 */
#ifndef __PERF_POWERPC_HTM_LINES_H
#define __PERF_POWERPC_HTM_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

/* In bytes, with the newline */
#define HTM_LINE_MAX		(1 << 20)
#define HTM_ADDRESS_PREFIX_LEN	(sizeof("addr:0x") - 1)

struct htm_line_address {
	u64		phys;
	const char	*digits;	/* these follow the prefix */
	const char	*label;
	u32		nr_digits;
	u32		label_len;
	bool		too_large;	/* for 64 bits, so @phys means nothing */
};

/*
 * Takes the next @size bytes of text and the @nr addresses among them, all
 * valid during the call. A result other than 0 stops the parser, which returns it.
 */
typedef int (*htm_lines_fn)(void *ctx, const char *text, size_t size,
			    const struct htm_line_address *address, size_t nr);

struct htm_lines;

struct htm_lines *htm_lines__new(htm_lines_fn fn, void *ctx);
void htm_lines__delete(struct htm_lines *lines);
/* Fails with -EMSGSIZE at a line past the limit. */
int htm_lines__feed(struct htm_lines *lines, const void *buf, size_t size);
/* Takes a last line that has no newline. */
int htm_lines__finish(struct htm_lines *lines);

#endif /* __PERF_POWERPC_HTM_LINES_H */
