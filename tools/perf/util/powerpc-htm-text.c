// SPDX-License-Identifier: GPL-2.0
/*
 * Buffered output of a decoded trace.
 */
#include "powerpc-htm-text.h"

void htm_text__init(struct htm_text *text, htm_bytes_fn fn, void *ctx)
{
	text->fn = fn;
	text->ctx = ctx;
	text->err = 0;
	text->used = 0;
}

int htm_text__flush(struct htm_text *text)
{
	if (text->used && !text->err)
		text->err = text->fn(text->ctx, text->buf, text->used);
	text->used = 0;
	return text->err;
}

void htm_text__write(struct htm_text *text, const void *buf, size_t size)
{
	if (size <= HTM_TEXT_ROOM) {
		char *p = htm_text__begin(text);

		memcpy(p, buf, size);
		htm_text__end(text, p + size);
	} else if (!htm_text__flush(text)) {
		text->err = text->fn(text->ctx, buf, size);
	}
}

char *htm_put__decimal(char *p, u64 value)
{
	char *end = p + 1;

	for (u64 rest = value; rest >= 10; rest /= 10)
		end++;
	for (char *digit = end; digit > p; value /= 10)
		*--digit = '0' + value % 10;
	return end;
}
