/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What core and nest traces share: how bits are numbered, and the stamp word.
 */
#ifndef __PERF_POWERPC_HTM_WORD_H
#define __PERF_POWERPC_HTM_WORD_H

#include <linux/types.h>

/* Bits @first to @last, numbered the IBM way: bit 0 is the most significant. */
static inline u32 htm_bits32(u32 word, int first, int last)
{
	return word << first >> (31 - last + first);
}

static inline u64 htm_bits64(u64 word, int first, int last)
{
	return word << first >> (63 - last + first);
}

#define IS_STAMP(w)		(htm_bits64(w, 0, 19) == 0xaceff)
#define STAMP_FIRST_BYTE	0xac
#define STAMP_TYPE(w)		htm_bits64(w, 20, 23)
#define STAMP_LOSSES(w)		htm_bits64(w, 24, 35)

#endif /* __PERF_POWERPC_HTM_WORD_H */
