// SPDX-License-Identifier: GPL-2.0
/* The parser of htmdecode's text */
#include "fuzz.h"
#include "powerpc-htm-decoder/lines.h"

struct seen {
	const struct stream	*in;
	size_t			size;
	u64			digest;
};

/* All text must come out as it went in, and each address must lie in it, after the last. */
static int take(void *ctx, const char *text, size_t size,
		const struct htm_line_address *address, size_t nr)
{
	struct seen *seen = ctx;
	const char *from = text;

	assert(!memcmp(text, seen->in->data + seen->size, size));
	for (; nr--; address++) {
		assert(address->digits >= from + HTM_ADDRESS_PREFIX_LEN);
		from = address->digits + address->nr_digits;
		assert(from <= text + size);
		mix(&seen->digest, seen->size + (address->digits - text));
		mix(&seen->digest, address->too_large ?: address->phys);
		for (u32 i = 0; i < address->label_len; i++)
			mix(&seen->digest, address->label[i]);
	}
	seen->size += size;
	return 0;
}

static int feed(void *lines, const void *buf, size_t size)
{
	return htm_lines__feed(lines, buf, size);
}

static u64 decode(const struct stream *in)
{
	struct seen seen = { .in = in };
	struct htm_lines *lines = htm_lines__new(take, &seen);
	int err = feed_pieces(in, feed, lines) ?: htm_lines__finish(lines);

	assert(err ? err == -EMSGSIZE && in->size >= HTM_LINE_MAX : seen.size == in->size);
	htm_lines__delete(lines);
	return err ?: seen.digest;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	return fuzz_stream(data, size, decode);
}
