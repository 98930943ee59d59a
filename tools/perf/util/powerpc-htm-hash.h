/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two plain kinds of key for a hashmap: a number or pointer, and a name.
 */
#ifndef __PERF_POWERPC_HTM_HASH_H
#define __PERF_POWERPC_HTM_HASH_H

#include <string.h>
#include <linux/compiler.h>

#include "hashmap.h"

static inline size_t htm_hash__value(long key, void *ctx __maybe_unused)
{
	return key;
}

static inline bool htm_equal__values(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

static inline size_t htm_hash__name(long key, void *ctx __maybe_unused)
{
	return str_hash((const char *)key);
}

static inline bool htm_equal__names(long a, long b, void *ctx __maybe_unused)
{
	return !strcmp((const char *)a, (const char *)b);
}

#endif /* __PERF_POWERPC_HTM_HASH_H */
