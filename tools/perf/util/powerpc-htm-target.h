/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the Hardware Trace Macro (HTM) traces, and on which processor.
 */
#ifndef __PERF_POWERPC_HTM_TARGET_H
#define __PERF_POWERPC_HTM_TARGET_H

#include <linux/bitfield.h>
#include <linux/bits.h>
#include <linux/types.h>

#define HTM_PMU_NAME		"htm"

/* A target is a value of the PMU's attr.config. */
#define HTM_CONFIG_TYPE		GENMASK_ULL(3, 0)
#define HTM_CONFIG_NODE		GENMASK_ULL(11, 4)
#define HTM_CONFIG_CHIP		GENMASK_ULL(19, 12)
#define HTM_CONFIG_CORE		GENMASK_ULL(27, 20)
#define HTM_CONFIG_TARGET	GENMASK_ULL(27, 0)

#define HTM_MAX_TARGETS		1024
#define HTM_TARGET_NAME_SIZE	sizeof("n255.p255.c255")

enum htm_type {
	HTM_TYPE_NEST = 1,
	HTM_TYPE_CORE,
	HTM_TYPE_LLAT,
};

enum htm_processor {
	HTM_PROCESSOR_UNKNOWN,
	HTM_PROCESSOR_POWER8,
	HTM_PROCESSOR_POWER9,
	HTM_PROCESSOR_POWER10,
	HTM_PROCESSOR_POWER11,
};

static inline enum htm_type htm_config__type(u64 config)
{
	return config & HTM_CONFIG_TYPE;
}

/* Writes a name such as "n0.p2.c0", and returns @buf. */
char *htm_config__name(u64 config, char buf[HTM_TARGET_NAME_SIZE]);

/* "nest", "core", "llat" or "unknown" */
const char *htm_type__name(enum htm_type type);

/* @version is the upper half of the processor version register (PVR). */
enum htm_processor htm_processor__from_version(u64 version);
unsigned int htm_processor__version(enum htm_processor processor);
/* Names are such as "POWER10", and are parsed in either case. */
enum htm_processor htm_processor__from_name(const char *name);
const char *htm_processor__name(enum htm_processor processor);

#endif /* __PERF_POWERPC_HTM_TARGET_H */
