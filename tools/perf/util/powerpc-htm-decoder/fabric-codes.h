/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code tables behind fabric.h.
 */
#ifndef __PERF_POWERPC_HTM_FABRIC_CODES_H
#define __PERF_POWERPC_HTM_FABRIC_CODES_H

#include "fabric.h"

#define HTM_NR_TYPES		128
#define HTM_NR_RESPONSES	32

/* A command whose secondary code has @value in the bits of @mask */
struct htm_op {
	const char		*name;
	const char *const	*responses;	/* HTM_NR_RESPONSES names, or NULLs */
	u8			value;
	u8			mask;
	u8			intent;		/* enum htm_intent */
};

/* For each type NULL, or a list that ends with an entry without a name */
extern const struct htm_op *const htm_ops[HTM_NR_TYPES];

#endif /* __PERF_POWERPC_HTM_FABRIC_CODES_H */
