/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the codes on POWER9's fabric mean.
 */
#ifndef __PERF_POWERPC_HTM_FABRIC_H
#define __PERF_POWERPC_HTM_FABRIC_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#define HTM_NO_RESPONSE		0xff
#define HTM_SCOPE_LOCAL		0	/* the command went no further than its own chip */
#define HTM_FABRIC_NAME_SIZE	40

struct htm_command {
	u32	tag;		/* names the requester */
	u8	type;		/* IBM's ttype */
	u8	secondary;	/* IBM's tsize */
	u8	scope;
	u8	ticket;
	u8	response;	/* or HTM_NO_RESPONSE */
};

/* What a command does to the memory at its address, as far as its name tells */
enum htm_intent {
	HTM_INTENT_OTHER,
	HTM_INTENT_READ,
	HTM_INTENT_WRITE,	/* or the taking of a line in order to write it */
	HTM_INTENT_PREFETCH,
	HTM_INTENT_CONTROL,	/* nothing: a barrier, an interrupt or the like */
};

/* Who gave the data. This is inferred from the names of the responses. */
enum htm_source {
	HTM_SOURCE_UNKNOWN,
	HTM_SOURCE_MEMORY,
	HTM_SOURCE_CACHE,
	HTM_SOURCE_MODIFIED,	/* a cache in which the line was modified */
};

/* The first 7 bits of the 22-bit tag: the group (4) and the chip in it (3) */
#define HTM_TAG_CHIP_SHIFT	15

/*
 * These return a name, such as "rd_go_s", "g0.c2", "g0.c2.q1.p0.L2", "ln" or "go_Sl:lpc".
 * It may be in @buf, of HTM_FABRIC_NAME_SIZE. An unknown code becomes a number.
 */
const char *htm_command__name(const struct htm_command *cmd, char *buf);
const char *htm_command__chip(const struct htm_command *cmd, char *buf);
const char *htm_command__requester(const struct htm_command *cmd, char *buf);
const char *htm_command__scope(const struct htm_command *cmd, char *buf);
const char *htm_command__response(const struct htm_command *cmd, char *buf);

enum htm_intent htm_command__intent(const struct htm_command *cmd);
enum htm_source htm_command__source(const struct htm_command *cmd);
bool htm_command__is_retried(const struct htm_command *cmd);

#endif /* __PERF_POWERPC_HTM_FABRIC_H */
