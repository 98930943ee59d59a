// SPDX-License-Identifier: GPL-2.0
/*
 * From the POWER10 instruction cache's form of a branch to the architected one.
 */
#include "insn.h"
#include "predecode.h"

#define R(first, last)	htm_bits32(r, first, last)

#define INSN_B		0x48000000
#define INSN_BC		0x40000000
#define INSN_BCLR	0x4c000020
#define INSN_BCCTR	0x4c000420
#define INSN_BCTAR	0x4c000460
#define INSN_ABSOLUTE	2

/* In bits 26:30 */
#define XO_ISEL		15
#define XO_RFI		18

/* Bits 11:12 give the form. */
enum { FORM_B, FORM_BC, FORM_BCLR, FORM_OTHER };
/* Bits 11:14 are all that was changed in an instruction of FORM_OTHER that is no branch. */
#define FORM_MARK	0x001e0000

/* Bits 2:3 say where the target is. The other values are for relative branches. */
#define REGION_ABSOLUTE	2

/* The displacement and AA fields, from the low bits of the target */
static u32 displacement(u32 r, u32 target, u32 mask, u64 ip)
{
	return R(2, 3) == REGION_ABSOLUTE ? target | INSN_ABSOLUTE : (target - ip) & mask;
}

/* The BO, BI and LK fields */
static u32 condition(u32 r, u32 last_bo_bit)
{
	return (R(5, 8) << 1 | last_bo_bit) << 21 | (R(10, 10) << 4 | R(15, 18)) << 16 | R(1, 1);
}

/* The BO, BI, BH and LK fields of a branch to a register */
static u32 indirect(u32 r)
{
	return condition(r, R(13, 13) & R(8, 8)) | R(21, 22) << 11;
}

u32 htm_predecode__undo(u32 r, u64 ip)
{
	u32 opcode = htm_insn__opcode(r);

	if (opcode == HTM_OP_X && R(26, 30) == XO_ISEL)
		return r;

	switch (R(11, 12)) {
	case FORM_B:
		return INSN_B | R(1, 1) |
		       displacement(r, R(4, 10) << 19 | R(15, 31) << 2, 0x3ffffff, ip);
	case FORM_BC:
		return INSN_BC | condition(r, R(13, 13)) |
		       displacement(r, R(4, 4) << 15 | R(19, 31) << 2, 0xffff, ip);
	case FORM_BCLR:
		return INSN_BCLR | indirect(r);
	default:
		if (opcode == HTM_OP_XL)
			return R(26, 30) == XO_RFI ? r & ~FORM_MARK : 0;
		if (opcode == HTM_OP_SC || opcode == HTM_OP_X)
			return r & ~FORM_MARK;
		return (R(20, 20) ? INSN_BCTAR : INSN_BCCTR) | indirect(r);
	}
}
