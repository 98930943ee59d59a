/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a Power ISA 3.1 instruction does, as far as a trace cares: how it
 * branches, and how it accesses memory.
 */
#ifndef __PERF_POWERPC_HTM_INSN_H
#define __PERF_POWERPC_HTM_INSN_H

#include <linux/types.h>

#include "word.h"

enum htm_branch {
	HTM_BRANCH		= 1 << 0,	/* set along with each of the others */
	HTM_BRANCH_CONDITIONAL	= 1 << 1,
	HTM_BRANCH_DIRECT	= 1 << 2,	/* htm_insn__target() knows where to */
	HTM_BRANCH_CALL		= 1 << 3,
	HTM_BRANCH_RETURN	= 1 << 4,
	HTM_BRANCH_SYSCALL	= 1 << 5,	/* sc, scv */
	HTM_BRANCH_RFI		= 1 << 6,	/* rfid, hrfid, rfscv */
};

enum htm_opcode {
	HTM_OP_BC		= 16,
	HTM_OP_SC		= 17,
	HTM_OP_B		= 18,
	HTM_OP_XL		= 19,
	HTM_OP_X		= 31,
};

static inline u32 htm_insn__opcode(u32 word)
{
	return htm_bits32(word, 0, 5);
}

/* The enum htm_branch bits of an instruction; 0 if it is no branch. */
unsigned int htm_insn__branch(u32 word);

/* Where the direct branch at @ip goes when it is taken. */
static inline u64 htm_insn__target(u32 word, u64 ip)
{
	s32 offset = htm_insn__opcode(word) == HTM_OP_B ? (s32)(word << 6) >> 6 : (s16)word;

	return (htm_bits32(word, 30, 30) ? 0 : ip) + (offset & ~3);
}

enum htm_access {
	HTM_ACCESS_SIZE		= 0xff,		/* bytes; 0 where the opcode does not say */
	HTM_ACCESS_LOAD		= 1 << 8,
	HTM_ACCESS_STORE	= 1 << 9,
	HTM_ACCESS_PREFETCH	= 1 << 10,
	HTM_ACCESS_ATOMIC	= 1 << 11,
};

/*
 * The enum htm_access bits of an instruction; 0 if it neither loads, stores
 * nor prefetches. @prefix is 0 if there is none.
 */
unsigned int htm_insn__access(u32 word, u32 prefix);

#endif /* __PERF_POWERPC_HTM_INSN_H */
