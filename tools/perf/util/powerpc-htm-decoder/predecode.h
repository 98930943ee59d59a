/* SPDX-License-Identifier: GPL-2.0 */
/*
 * POWER10 traces a branch as its instruction cache holds it: with the fields
 * moved, and the low bits of the target in place of the displacement.
 */
#ifndef __PERF_POWERPC_HTM_PREDECODE_H
#define __PERF_POWERPC_HTM_PREDECODE_H

#include <linux/types.h>

/* The instruction at @ip that the cache holds as @r; 0 if that is not understood. */
u32 htm_predecode__undo(u32 r, u64 ip);

#endif /* __PERF_POWERPC_HTM_PREDECODE_H */
