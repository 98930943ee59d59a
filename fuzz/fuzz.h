/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the fuzzers share. Each is one LLVMFuzzerTestOneInput(), and aborts
 * where a parser breaks a promise of its header.
 */
#ifndef FUZZ_H
#define FUZZ_H

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/types.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* A decoder of a stream. Its input ends with a byte of options and one of piece size. */
struct stream {
	const u8	*data;
	size_t		size;
	size_t		piece;
	u8		options;
};

static inline void mix(u64 *digest, u64 value)
{
	*digest = (*digest ^ value ^ *digest >> 32) * 0x100000001b3ULL;
}

/* Each piece is an allocation of its own, so that ASan sees a read outside it or after it. */
static inline int feed_pieces(const struct stream *in,
			      int (*feed)(void *decoder, const void *buf, size_t size),
			      void *decoder)
{
	int err = 0;

	for (size_t at = 0; at < in->size && !err; at += in->piece) {
		size_t size = min(in->piece, in->size - at);
		void *piece = memdup(in->data + at, size);

		err = feed(decoder, piece, size);
		free(piece);
	}
	return err;
}

/* @decode returns a digest of its output, which must not depend on how the input is cut. */
static inline int fuzz_stream(const u8 *data, size_t size, u64 (*decode)(const struct stream *))
{
	struct stream in;
	u64 whole;

	if (size < 2)
		return 0;
	in = (struct stream){ data, size - 2, size, data[size - 2] };
	whole = decode(&in);
	in.piece = data[size - 1] + 1;
	assert(decode(&in) == whole);
	return 0;
}

#endif /* FUZZ_H */
