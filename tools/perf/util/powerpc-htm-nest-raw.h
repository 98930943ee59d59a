/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The raw data of a nest sample, which 'perf script -F synth' prints.
 */
#ifndef __PERF_POWERPC_HTM_NEST_RAW_H
#define __PERF_POWERPC_HTM_NEST_RAW_H

#include <stdio.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct htm_nest_access;

enum htm_nest_raw_flag {
	HTM_NEST_RAW_MAPPED	= 1 << 0,	/* @partition is valid */
	HTM_NEST_RAW_COMMAND	= 1 << 1,	/* @tag to @response are, and not @label */
};

/* Perf leaves the bytes of raw data as they are, so the byte order is fixed. */
struct htm_nest_raw {
	__be64	phys;
	__be32	partition;
	__be32	tag;
	u8	type;
	u8	secondary;
	u8	scope;
	u8	ticket;
	u8	response;
	u8	flags;
	char	label[70];	/* ends with a NUL or with the data */
} __packed;

/* Returns how much of @raw is needed. With its 32-bit size, that is whole 64-bit words. */
u32 htm_nest_raw__fill(struct htm_nest_raw *raw, const struct htm_nest_access *access);

/* @data may come from a file, and be anything. Returns the number of bytes printed. */
int htm_nest_raw__fprintf(const void *data, u32 size, FILE *fp);

#endif /* __PERF_POWERPC_HTM_NEST_RAW_H */
