// SPDX-License-Identifier: GPL-2.0
/*
 * Parser of htmdecode's text. Half of its lines have no address, so this
 * searches for addresses, and only then looks at how their lines begin.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "lines.h"

#define BATCH		256
#define BYTES(c)	(0x0101010101010101ULL * (c))
#define LOWER_CASE	0x20
#define UTF8_MARK	"\xef\xbb\xbf"

struct htm_lines {
	htm_lines_fn		fn;
	void			*ctx;
	struct htm_line_address	batch[BATCH];
	size_t			partial_size;
	char			partial[HTM_LINE_MAX];
};

/* A hex digit's value plus 1, or else 0 */
static const u8 hex_digits[256] = {
	['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
	['A'] = 11, 12, 13, 14, 15, 16,
	['a'] = 11, 12, 13, 14, 15, 16,
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *p, const char *end)
{
	while (p < end && is_blank(*p))
		p++;
	return p;
}

static const char *skip_word(const char *p, const char *end)
{
	while (p < end && ((u8)*p > ' ' || !(is_blank(*p) || *p == '\r' || *p == '\n')))
		p++;
	return p;
}

/* Finds the label of the line at @p. Returns its length, or 0 if this is no record line. */
static size_t parse_head(const char *p, const char *end, const char **label)
{
	const char *start;

	if (end - p > 3 && !memcmp(p, UTF8_MARK, 3))
		p += 3;

	start = skip_blanks(p, end);
	for (p = start; p < end && hex_digits[(u8)*p];)
		p++;
	if (p == start || end - p < 3 || memcmp(p, " : ", 3))
		return 0;

	*label = skip_blanks(skip_word(skip_blanks(p + 3, end), end), end);
	return skip_word(*label, end) - *label;
}

/* Whether "addr:0x", in either case, and a digit are at @p. Reads 8 bytes. */
static bool is_address(const char *p)
{
	return (get_unaligned_le32(p) | 0x01010101 * LOWER_CASE) == get_unaligned_le32("addr") &&
	       p[4] == ':' && p[5] == '0' && (p[6] | LOWER_CASE) == 'x' && hex_digits[(u8)p[7]];
}

static const char *find_address(const char *p, const char *end)
{
	while (end - p >= 16) {
		/* Tries eight places at once: a byte is zero where "r:" is three bytes on. */
		u64 x = ((get_unaligned_le64(p + 3) | BYTES(LOWER_CASE)) ^ BYTES('r')) |
			(get_unaligned_le64(p + 4) ^ BYTES(':'));
		u64 zeros = (x - BYTES(1)) & ~x & BYTES(0x80);

		if (!zeros) {
			p += 8;
			continue;
		}
		p += __builtin_ctzll(zeros) / 8;
		if (is_address(p))
			return p;
		p++;
	}

	for (; end - p >= 8; p++) {
		if (is_address(p))
			return p;
	}
	return NULL;
}

static const char *parse_digits(const char *p, const char *end, struct htm_line_address *address)
{
	u64 value = 0, seen = 0;

	address->digits = p;
	for (; p < end && hex_digits[(u8)*p]; p++) {
		seen |= value;
		value = value << 4 | (hex_digits[(u8)*p] - 1);
	}
	address->phys = value;
	address->nr_digits = p - address->digits;
	address->too_large = seen >> 60;
	return p;
}

/* @text is whole lines. */
static int parse(struct htm_lines *lines, const char *text, size_t size)
{
	const char *p = text, *end = text + size, *found, *label = NULL;
	size_t nr = 0, label_len = parse_head(text, end, &label);

	while ((found = find_address(p, end))) {
		struct htm_line_address *address = &lines->batch[nr];
		const char *newline = memrchr(p, '\n', found - p);

		if (newline)
			label_len = parse_head(newline + 1, end, &label);
		p = parse_digits(found + HTM_ADDRESS_PREFIX_LEN, end, address);
		if (!label_len)
			continue;

		address->label = label;
		address->label_len = label_len;
		if (++nr == BATCH) {
			int err = lines->fn(lines->ctx, text, p - text, lines->batch, nr);

			if (err)
				return err;
			text = p;
			nr = 0;
		}
	}
	return text < end ? lines->fn(lines->ctx, text, end - text, lines->batch, nr) : 0;
}

int htm_lines__finish(struct htm_lines *lines)
{
	size_t size = lines->partial_size;

	lines->partial_size = 0;
	return parse(lines, lines->partial, size);
}

static int keep(struct htm_lines *lines, const char *text, size_t size)
{
	if (size > HTM_LINE_MAX - lines->partial_size)
		return -EMSGSIZE;
	memcpy(lines->partial + lines->partial_size, text, size);
	lines->partial_size += size;
	return 0;
}

int htm_lines__feed(struct htm_lines *lines, const void *buf, size_t size)
{
	const char *p = buf, *end = p + size;
	int err = 0;

	while (!err && p < end) {
		/* Looking no further makes the limit the same however the text is cut. */
		size_t len = min_t(size_t, (end - p), HTM_LINE_MAX);
		const char *newline = lines->partial_size ? memchr(p, '\n', len) :
							    memrchr(p, '\n', len);

		if (newline)
			len = newline + 1 - p;
		if (newline && !lines->partial_size)
			err = parse(lines, p, len);
		else
			err = keep(lines, p, len) ?: newline ? htm_lines__finish(lines) : 0;
		p += len;
	}
	return err;
}

struct htm_lines *htm_lines__new(htm_lines_fn fn, void *ctx)
{
	struct htm_lines *lines = zalloc(sizeof(*lines));

	if (lines) {
		lines->fn = fn;
		lines->ctx = ctx;
	}
	return lines;
}

void htm_lines__delete(struct htm_lines *lines)
{
	free(lines);
}
