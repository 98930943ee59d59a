// SPDX-License-Identifier: GPL-2.0
/*
 * Classes of Power ISA 3.1 instructions.
 */
#include "insn.h"

/* Extended opcodes, bits 21:30, of primary opcode 19 */
#define XL_BCLR		16
#define XL_RFID		18
#define XL_RFSCV	82
#define XL_HRFID	274
#define XL_BCCTR	528
#define XL_BCTAR	560

/* With both of these bits in BO, a branch tests neither CR nor CTR. */
#define BO_ALWAYS	0x14

/* "bcl 20,31,.+4" and "bl .+4" only read the program counter. */
#define BCL_NEXT	0x429f0005
#define BL_NEXT		0x48000005

unsigned int htm_insn__branch(u32 word)
{
	bool link = htm_bits32(word, 31, 31) && word != BCL_NEXT && word != BL_NEXT;
	unsigned int kind = HTM_BRANCH | (link ? HTM_BRANCH_CALL : 0);

	if (htm_insn__opcode(word) == HTM_OP_B)
		return kind | HTM_BRANCH_DIRECT;
	if ((htm_bits32(word, 6, 10) & BO_ALWAYS) != BO_ALWAYS)
		kind |= HTM_BRANCH_CONDITIONAL;
	if (htm_insn__opcode(word) == HTM_OP_BC)
		return kind | HTM_BRANCH_DIRECT;
	if (htm_insn__opcode(word) == HTM_OP_SC)
		return HTM_BRANCH | HTM_BRANCH_SYSCALL;
	if (htm_insn__opcode(word) != HTM_OP_XL)
		return 0;

	switch (htm_bits32(word, 21, 30)) {
	case XL_BCLR:
		return link ? kind : kind | HTM_BRANCH_RETURN;
	case XL_BCCTR:
	case XL_BCTAR:
		return kind;
	case XL_RFID:
	case XL_HRFID:
	case XL_RFSCV:
		return HTM_BRANCH | HTM_BRANCH_RFI;
	default:
		return 0;
	}
}

#define LD(size)	(HTM_ACCESS_LOAD | (size))
#define ST(size)	(HTM_ACCESS_STORE | (size))
#define LDA(size)	(HTM_ACCESS_ATOMIC | LD(size))
#define STA(size)	(HTM_ACCESS_ATOMIC | ST(size))

/* By primary opcode. These also take a prefix of type 2. */
static const u16 d_form[64] = {
	[32 ... 33] = LD(4),	/* lwz */
	[34 ... 35] = LD(1),	/* lbz */
	[36 ... 37] = ST(4),	/* stw */
	[38 ... 39] = ST(1),	/* stb */
	[40 ... 43] = LD(2),	/* lhz, lha */
	[44 ... 45] = ST(2),	/* sth */
	[46]	    = LD(0),	/* lmw */
	[47]	    = ST(0),	/* stmw */
	[48 ... 49] = LD(4),	/* lfs */
	[50 ... 51] = LD(8),	/* lfd */
	[52 ... 53] = ST(4),	/* stfs */
	[54 ... 55] = ST(8),	/* stfd */
	[56]	    = LD(16),	/* lq */
};

/* By primary opcode and bits 29:31 */
#define DS(a, b, c, d)	{ a, b, c, d, a, b, c, d }
static const u16 ds_form[64][8] = {
	[6]  = { LD(32), ST(32) },			/* lxvp, stxvp */
	[57] = DS(LD(16), 0, LD(8), LD(4)),		/* lfdp, lxsd, lxssp */
	[58] = DS(LD(8), LD(8), LD(4), 0),		/* ld, ldu, lwa */
	[61] = { ST(16), LD(16), ST(8), ST(4),		/* stfdp, lxv, stxsd, stxssp */
		 ST(16), ST(16), ST(8), ST(4) },	/* stxv in place of lxv */
	[62] = DS(ST(8), ST(8), ST(16), 0),		/* std, stdu, stq */
};

/* By the primary opcode that follows a prefix of type 0 */
static const u16 prefixed_form[64] = {
	[41]	    = LD(4),	/* plwa */
	[42]	    = LD(8),	/* plxsd */
	[43]	    = LD(4),	/* plxssp */
	[46]	    = ST(8),	/* pstxsd */
	[47]	    = ST(4),	/* pstxssp */
	[50 ... 51] = LD(16),	/* plxv */
	[54 ... 55] = ST(16),	/* pstxv */
	[56]	    = LD(16),	/* plq */
	[57]	    = LD(8),	/* pld */
	[58]	    = LD(32),	/* plxvp */
	[60]	    = ST(16),	/* pstq */
	[61]	    = ST(8),	/* pstd */
	[62]	    = ST(32),	/* pstxvp */
};

/* By bits 21:30, for primary opcode 31 */
static const u16 x_form[1024] = {
	/* lbzx, lhzx, lhax, lwzx, lwax, ldx and the stores; then their update forms */
	[87] = LD(1), [279] = LD(2), [343] = LD(2), [23] = LD(4), [341] = LD(4), [21] = LD(8),
	[215] = ST(1), [407] = ST(2), [151] = ST(4), [149] = ST(8),
	[119] = LD(1), [311] = LD(2), [375] = LD(2), [55] = LD(4), [373] = LD(4), [53] = LD(8),
	[247] = ST(1), [439] = ST(2), [183] = ST(4), [181] = ST(8),
	/* byte-reversed */
	[790] = LD(2), [534] = LD(4), [532] = LD(8), [918] = ST(2), [662] = ST(4), [660] = ST(8),
	/* caching-inhibited */
	[853] = LD(1), [821] = LD(2), [789] = LD(4), [885] = LD(8),
	[981] = ST(1), [949] = ST(2), [917] = ST(4), [1013] = ST(8),
	/* load and reserve, store conditional; lwat, ldat, stwat, stdat */
	[52] = LDA(1), [116] = LDA(2), [20] = LDA(4), [84] = LDA(8), [276] = LDA(16),
	[694] = STA(1), [726] = STA(2), [150] = STA(4), [214] = STA(8), [182] = STA(16),
	[582] = LDA(4), [614] = LDA(8), [710] = STA(4), [742] = STA(8),
	/* strings */
	[533] = LD(0), [597] = LD(0), [661] = ST(0), [725] = ST(0),
	/* hashchk, hashchkp, hashst, hashstp */
	[754] = LD(8), [690] = LD(8), [722] = ST(8), [658] = ST(8),
	/* floating point: single, double, integer word, pair */
	[535] = LD(4), [567] = LD(4), [599] = LD(8), [631] = LD(8),
	[855] = LD(4), [887] = LD(4), [791] = LD(16),
	[663] = ST(4), [695] = ST(4), [727] = ST(8), [759] = ST(8), [983] = ST(4), [919] = ST(16),
	/* VMX */
	[7] = LD(1), [39] = LD(2), [71] = LD(4), [103] = LD(16), [359] = LD(16),
	[135] = ST(1), [167] = ST(2), [199] = ST(4), [231] = ST(16), [487] = ST(16),
	/* VSX scalars */
	[781] = LD(1), [813] = LD(2), [12] = LD(4), [76] = LD(4), [524] = LD(4), [588] = LD(8),
	[909] = ST(1), [941] = ST(2), [140] = ST(4), [652] = ST(4), [716] = ST(8),
	/* VSX rightmost element; splat */
	[13] = LD(1), [45] = LD(2), [77] = LD(4), [109] = LD(8),
	[141] = ST(1), [173] = ST(2), [205] = ST(4), [237] = ST(8),
	[364] = LD(4), [332] = LD(8),
	/* VSX vectors; with a length; pairs */
	[268] = LD(16), [780] = LD(16), [812] = LD(16), [844] = LD(16), [876] = LD(16),
	[396] = ST(16), [908] = ST(16), [940] = ST(16), [972] = ST(16), [1004] = ST(16),
	[269] = LD(0), [301] = LD(0), [397] = ST(0), [429] = ST(0),
	[333] = LD(32), [461] = ST(32),
	/* copy, paste, dcbz; dcbt, dcbtst */
	[774] = LD(128), [902] = ST(128), [1014] = ST(128),
	[278] = HTM_ACCESS_PREFETCH, [246] = HTM_ACCESS_PREFETCH,
};

unsigned int htm_insn__access(u32 word, u32 prefix)
{
	u32 opcode = htm_insn__opcode(word);

	if (prefix) {
		u32 type = htm_bits32(prefix, 6, 7);

		return type == 0 ? prefixed_form[opcode] : type == 2 ? d_form[opcode] : 0;
	}

	/* At most one table knows the opcode. Choosing among them would mispredict. */
	return d_form[opcode] | ds_form[opcode][htm_bits32(word, 29, 31)] |
	       (x_form[htm_bits32(word, 21, 30)] & -(opcode == HTM_OP_X));
}
