/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A decoded trace as text, in its two forms. That is gigabytes, for which
 * printf() would take ten times as long as the decoding.
 */
#ifndef __PERF_POWERPC_HTM_TEXT_H
#define __PERF_POWERPC_HTM_TEXT_H

#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "powerpc-htm-stream.h"

/* Both take their text in pieces of any size. */
struct htm_text_sink {
	htm_bytes_fn	physical;	/* for the .out file; NULL if there is none */
	htm_bytes_fn	logical;	/* for the screen and the .out.l file */
	void		*ctx;
};

#define HTM_TEXT_SIZE		(64 * 1024)
#define HTM_TEXT_ROOM		1024

/* A buffer in front of one function of a sink */
struct htm_text {
	htm_bytes_fn	fn;
	void		*ctx;
	int		err;	/* the first failure of @fn; later text is dropped */
	size_t		used;
	char		buf[HTM_TEXT_SIZE + HTM_TEXT_ROOM];
};

void htm_text__init(struct htm_text *text, htm_bytes_fn fn, void *ctx);
void htm_text__write(struct htm_text *text, const void *buf, size_t size);
/* Returns text->err. */
int htm_text__flush(struct htm_text *text);

/* Where to put up to HTM_TEXT_ROOM bytes, whose end then goes to htm_text__end(). */
static inline char *htm_text__begin(struct htm_text *text)
{
	return text->buf + text->used;
}

static inline void htm_text__end(struct htm_text *text, const char *end)
{
	text->used = end - text->buf;
	if (text->used >= HTM_TEXT_SIZE)
		htm_text__flush(text);
}

/*
 * The htm_put__*() functions write at @p and return the end of what they wrote.
 * They add no NUL, and may scribble on the next 8 bytes.
 */
static __always_inline char *htm_put__string(char *p, const char *str)
{
	size_t len = strlen(str);

	memcpy(p, str, len);
	return p + len;
}

/* Eight hex digits at once: each moves to a byte of its own, and becomes ASCII there. */
static __always_inline u64 htm_hex_digits(u32 value)
{
	u64 x = value;

	x = (x | x << 16) & 0x0000ffff0000ffffULL;
	x = (x | x << 8) & 0x00ff00ff00ff00ffULL;
	x = (x | x << 4) & 0x0f0f0f0f0f0f0f0fULL;
	return x + 0x3030303030303030ULL +
	       ((x + 0x0606060606060606ULL) >> 4 & 0x0101010101010101ULL) * ('a' - '9' - 1);
}

/* The low @digits hex digits of @value, from 1 to 16 */
static __always_inline char *htm_put__digits(char *p, u64 value, unsigned int digits)
{
	value <<= 64 - 4 * digits;
	put_unaligned_be64(htm_hex_digits(value >> 32), p);
	if (digits > 8)
		put_unaligned_be64(htm_hex_digits(value), p + 8);
	return p + digits;
}

static __always_inline unsigned int htm_hex_width(u64 value)
{
	return 16 - __builtin_clzll(value | 1) / 4;
}

/* As "%0*llx", for a @width of up to 16 */
static __always_inline char *htm_put__hex(char *p, u64 value, unsigned int width)
{
	if (width < 16 && value >> 4 * width)
		return htm_put__digits(p, value, htm_hex_width(value));
	return htm_put__digits(p, value, width);
}

/* How each record line begins, as "%8llx : " */
static __always_inline char *htm_put__position(char *p, u64 position)
{
	unsigned int digits = htm_hex_width(position);

	memset(p, ' ', 8);
	p = htm_put__digits(p + (digits < 8 ? 8 - digits : 0), position, digits);
	return htm_put__string(p, " : ");
}

char *htm_put__decimal(char *p, u64 value);

/* An address for the physical form, with at least @width digits */
static __always_inline char *htm_put__physical(char *p, u64 phys, unsigned int width)
{
	return htm_put__hex(htm_put__string(p, "addr:0x"), phys, width);
}

/*
 * The same address for the logical form, where a physical one must not pass for
 * a logical one. @range is from htm_map__find(), and may be NULL.
 */
static __always_inline char *htm_put__logical(char *p, const struct htm_recording *rec,
					      const struct htm_range *range, u64 phys,
					      unsigned int width)
{
	if (!range || !htm_recording__shows(rec, range))
		return htm_put__hex(htm_put__string(p, "phys:0x"), phys, width);

	p = htm_put__hex(htm_put__string(p, "addr:0x"), htm_range__logical(range, phys), width);
	if (rec->shown == HTM_NO_PARTITION)
		p = htm_put__decimal(htm_put__string(p, "@lpar-"), range->partition);
	return p;
}

#endif /* __PERF_POWERPC_HTM_TEXT_H */
