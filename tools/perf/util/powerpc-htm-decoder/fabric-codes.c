// SPDX-License-Identifier: GPL-2.0
/*
 * IBM's mnemonics for the commands and combined responses on POWER9's fabric.
 */
#include "fabric-codes.h"

/* What a response's code means depends on the class of the command. */
static const char *const ack_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x04] = "addr_ack_done", [0x17] = "rty_lpc_only",
	[0x18] = "rty", [0x19] = "rty_inc", [0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const castout_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x04] = "addr_ack_done", [0x18] = "rty", [0x19] = "rty_inc",
	[0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const claim_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x01] = "go_M", [0x02] = "go_M:lpc", [0x05] = "go_M_bk",
	[0x06] = "go_M_bk:lpc", [0x09] = "go_M_bk_inc", [0x14] = "abort_trm",
	[0x17] = "rty_lpc_only", [0x18] = "rty", [0x19] = "rty_inc", [0x1a] = "rty_lost_claim",
	[0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const coproc_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x02] = "addr_ack_hpc", [0x18] = "rty", [0x19] = "rty_inc",
	[0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const inject_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x04] = "addr_ack_done", [0x06] = "addr_hpc_ack_done",
	[0x08] = "addr_ack_bk", [0x0a] = "addr_hpc_ack_bk", [0x17] = "rty_lpc_only",
	[0x18] = "rty", [0x19] = "rty_inc", [0x1a] = "rty_dma_w", [0x1b] = "rty_hpc_inc",
	[0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const kill_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x04] = "addr_ack_done", [0x08] = "addr_ack_bk",
	[0x14] = "abort_trm", [0x17] = "rty_lpc_only", [0x18] = "rty", [0x19] = "rty_inc",
	[0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const lateral_class[HTM_NR_RESPONSES] = {
	[0x01] = "target:no_data", [0x02] = "Sl:no_data", [0x04] = "target:data",
	[0x09] = "hpc:no_data", [0x18] = "rty", [0x1a] = "target:rty_short",
	[0x1b] = "target:rty_long",
};

static const char *const own_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x01] = "go_M:ed", [0x02] = "go_M:lpc", [0x03] = "go_M:T",
	[0x05] = "go_M_bk:ed", [0x06] = "go_M_bk:lpc", [0x07] = "go_M_bk:T",
	[0x09] = "go_M_bk_inc:ed", [0x0b] = "go_M_bk_inc:T", [0x0d] = "go_M_bk_cond:ed",
	[0x0e] = "go_M_bk_inc_cond:T", [0x0f] = "go_M_bk_cond:T", [0x14] = "abort_trm",
	[0x15] = "abort_trm_ed", [0x17] = "rty_lpc_only", [0x18] = "rty", [0x19] = "rty_inc",
	[0x1a] = "rty_ed", [0x1b] = "rty_ed_inc", [0x1c] = "rty_drp", [0x1d] = "rty_ed_drp",
	[0x1e] = "ack_ed_dead", [0x1f] = "ack_dead",
};

static const char *const poll_class[HTM_NR_RESPONSES] = {
	[0x00] = "poll_error", [0x04] = "ack_done", [0x05] = "ack_none", [0x07] = "assign_7",
	[0x08] = "assign_8", [0x09] = "assign_9", [0x0a] = "assign_a", [0x0b] = "assign_b",
	[0x0c] = "assign_c", [0x0d] = "assign_d", [0x0e] = "assign_e", [0x0f] = "assign_f",
	[0x10] = "assign_0", [0x11] = "assign_1", [0x12] = "assign_2", [0x13] = "assign_3",
	[0x14] = "assign_4", [0x15] = "assign_5", [0x16] = "assign_6", [0x18] = "rty",
	[0x1c] = "rty_drp",
};

static const char *const probe_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x04] = "addr_ack_done", [0x18] = "rty",
	[0x1a] = "addr_ack_rty", [0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const read_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x01] = "go_Me:ed", [0x02] = "go_Me:lpc", [0x03] = "go_Mu:ed",
	[0x04] = "go_Sl:T", [0x05] = "go_Sl:ed", [0x06] = "go_Sl:lpc", [0x07] = "go_S:T",
	[0x09] = "go_Me_cond:ed", [0x0c] = "go_Mu_cond:ed", [0x0d] = "go_Sl_cond:T",
	[0x0f] = "go_Sl_cond:ed", [0x13] = "go_S_cond:T", [0x14] = "abort_trm",
	[0x17] = "rty_lpc_only", [0x18] = "rty", [0x19] = "rty_inc", [0x1c] = "rty_drp",
	[0x1e] = "ack_ed_dead", [0x1f] = "ack_dead",
};

static const char *const rma_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x04] = "ack_initiated", [0x05] = "ack_query",
	[0x06] = "ack_query_abort", [0x14] = "ack_busy", [0x15] = "ack_reject", [0x18] = "rty",
	[0x19] = "rty_inc", [0x1a] = "ack_rty", [0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const token_class[HTM_NR_RESPONSES] = {
	[0x00] = "no_tk_mgr", [0x04] = "ack_done", [0x18] = "rty", [0x19] = "rty_op",
	[0x1c] = "rty_drp", [0x1f] = "ack_dead",
};

static const char *const write_class[HTM_NR_RESPONSES] = {
	[0x00] = "addr_error", [0x04] = "addr_ack_done", [0x06] = "addr_hpc_ack_done",
	[0x07] = "addr_hpc_ack_resend", [0x08] = "addr_ack_bk", [0x0a] = "addr_hpc_ack_bk",
	[0x17] = "rty_lpc_only", [0x18] = "rty", [0x19] = "rty_inc",
	[0x1a] = "rty_hpc_lpc_only", [0x1b] = "rty_hpc_inc", [0x1c] = "rty_drp",
	[0x1f] = "ack_dead",
};

#define OP(bits, care, mnemonic, class, what) \
	{ mnemonic, class##_class, bits, care, HTM_INTENT_##what }
#define OPS(...)	((const struct htm_op[]){ __VA_ARGS__, {} })

/* Where patterns overlap, the one that fixes more bits comes first. */
const struct htm_op *const htm_ops[HTM_NR_TYPES] = {
	[0x00] = OPS(OP(0x40, 0xc1, "rd_go_s", read, READ),
		     OP(0x80, 0xc0, "rd_go_m", read, READ)),
	[0x01] = OPS(OP(0x00, 0x41, "rd_larx", read, READ)),
	[0x02] = OPS(OP(0x01, 0xd9, "rd_me_64", read, READ)),
	[0x03] = OPS(OP(0x00, 0xe1, "cl_dma_rd", read, READ)),
	[0x04] = OPS(OP(0x00, 0x01, "pref_go_s", read, PREFETCH)),
	[0x05] = OPS(OP(0x00, 0x00, "pref_go_m", read, PREFETCH)),
	[0x06] = OPS(OP(0x00, 0x61, "cl_rd_nc", read, READ)),
	[0x07] = OPS(OP(0x00, 0x00, "cl_probe", probe, OTHER)),
	[0x08] = OPS(OP(0x00, 0xc0, "rwitm", own, WRITE)),
	[0x09] = OPS(OP(0x00, 0xc1, "rwitm_stwx", own, WRITE)),
	[0x0c] = OPS(OP(0x00, 0xe7, "dclaim", claim, WRITE),
		     OP(0x40, 0xe7, "dclaim_stwx", claim, WRITE)),
	[0x0d] = OPS(OP(0x00, 0xe7, "dcbz", claim, WRITE)),
	[0x0f] = OPS(OP(0x00, 0xfc, "intrp_poll", poll, CONTROL),
		     OP(0x04, 0xfc, "intrp_bcast", poll, CONTROL),
		     OP(0x08, 0xfc, "intrp_assign", poll, CONTROL)),
	[0x10] = OPS(OP(0x00, 0xff, "tlbi_t", token, CONTROL),
		     OP(0x40, 0xc0, "tlbi_op1", token, CONTROL),
		     OP(0x81, 0xc1, "tlbi_op2", token, CONTROL),
		     OP(0xc0, 0xc1, "tlbi_set", token, CONTROL)),
	[0x11] = OPS(OP(0x00, 0xff, "slbi_t", token, CONTROL),
		     OP(0x40, 0xc0, "slbi_op1", token, CONTROL),
		     OP(0x81, 0xc1, "slbi_op2", token, CONTROL),
		     OP(0xc0, 0xc1, "slbi_set", token, CONTROL)),
	[0x14] = OPS(OP(0x00, 0xfe, "cp_m", castout, OTHER),
		     OP(0x02, 0xfe, "cp_t", castout, OTHER),
		     OP(0x06, 0xfe, "cp_tn", castout, OTHER),
		     OP(0x20, 0xff, "hca.hpc_act_updt", castout, OTHER),
		     OP(0x40, 0xff, "hca.hpc_ref_updt", castout, OTHER),
		     OP(0x60, 0xff, "hca.hpc_dcy_updt", castout, OTHER),
		     OP(0x80, 0xff, "htm_cl_w", castout, WRITE)),
	[0x15] = OPS(OP(0x00, 0xff, "cp_ig", castout, OTHER),
		     OP(0x80, 0xff, "cp_me", castout, OTHER)),
	[0x18] = OPS(OP(0x40, 0xc1, "lco_ig", lateral, OTHER)),
	[0x19] = OPS(OP(0x40, 0xc1, "lco_sl", lateral, OTHER)),
	[0x1a] = OPS(OP(0x00, 0xc1, "lco_t", lateral, OTHER),
		     OP(0x40, 0xc1, "lco_te", lateral, OTHER),
		     OP(0x80, 0xc1, "lco_tn", lateral, OTHER),
		     OP(0xc0, 0xc1, "lco_ten", lateral, OTHER)),
	[0x1b] = OPS(OP(0x00, 0xc0, "lco_m", lateral, OTHER),
		     OP(0x40, 0xc0, "lco_me", lateral, OTHER),
		     OP(0x80, 0xc0, "lco_mu", lateral, OTHER)),
	[0x1c] = OPS(OP(0x00, 0xc0, "cl_dma_w", write, WRITE),
		     OP(0x80, 0xc0, "cl_dma_w_hp", write, WRITE)),
	[0x1e] = OPS(OP(0x00, 0xc0, "cl_dma_inj", inject, WRITE)),
	[0x1f] = OPS(OP(0x00, 0x01, "pr_dma_inj", inject, WRITE)),
	[0x20] = OPS(OP(0x02, 0xff, "dcbfl", kill, OTHER),
		     OP(0x04, 0xff, "dcbf", kill, OTHER),
		     OP(0x06, 0xff, "dcbfc", kill, OTHER),
		     OP(0x14, 0xff, "dcbfk", kill, OTHER)),
	[0x21] = OPS(OP(0x00, 0xfc, "armw_add", kill, WRITE),
		     OP(0x18, 0xff, "hca.act_updt", kill, OTHER),
		     OP(0x1c, 0xfc, "pte_updt2", kill, WRITE),
		     OP(0x20, 0xfc, "armw_and", kill, WRITE),
		     OP(0x38, 0xff, "hca.ref_updt", kill, OTHER),
		     OP(0x3c, 0xfd, "pte_updt", kill, WRITE),
		     OP(0x40, 0xfc, "armw_or", kill, WRITE),
		     OP(0x58, 0xff, "hca.dcy_updt", kill, OTHER),
		     OP(0x60, 0xfc, "armw_xor", kill, WRITE),
		     OP(0x80, 0xfc, "armw_cas_t", kill, WRITE),
		     OP(0x88, 0xfc, "armw_cas_imax_u", kill, WRITE),
		     OP(0x8c, 0xfc, "armw_cas_imax_s", kill, WRITE),
		     OP(0x90, 0xfc, "armw_cas_imin_u", kill, WRITE),
		     OP(0x94, 0xfc, "armw_cas_imin_s", kill, WRITE)),
	[0x22] = OPS(OP(0x00, 0xe7, "bkill", kill, OTHER),
		     OP(0x02, 0xe7, "bkill_stwx", kill, OTHER),
		     OP(0x40, 0xe7, "bkill_inc", kill, OTHER),
		     OP(0x42, 0xe7, "bkill_stwx_inc", kill, OTHER),
		     OP(0x80, 0xff, "bkill_flush", kill, OTHER),
		     OP(0x81, 0xff, "bkill_wrto", kill, OTHER)),
	[0x24] = OPS(OP(0x00, 0xfc, "armwf_inc_b", kill, WRITE),
		     OP(0x20, 0xfc, "armwf_inc_e", kill, WRITE),
		     OP(0x40, 0xfc, "armwf_dec_b", kill, WRITE),
		     OP(0x88, 0xfc, "armwf_cas_imax_u", kill, WRITE),
		     OP(0x8c, 0xfc, "armwf_cas_imax_s", kill, WRITE),
		     OP(0x90, 0xfc, "armwf_cas_imin_u", kill, WRITE),
		     OP(0x94, 0xfc, "armwf_cas_imin_s", kill, WRITE)),
	[0x25] = OPS(OP(0x00, 0xfc, "armwf_add", kill, WRITE),
		     OP(0x20, 0xfc, "armwf_and", kill, WRITE),
		     OP(0x40, 0xfc, "armwf_or", kill, WRITE),
		     OP(0x60, 0xfc, "armwf_xor", kill, WRITE),
		     OP(0x88, 0xfc, "armwf_cas_e", kill, WRITE),
		     OP(0x90, 0xfc, "armwf_cas_ne", kill, WRITE),
		     OP(0x98, 0xfc, "armwf_cas_u", kill, WRITE)),
	[0x26] = OPS(OP(0x00, 0x01, "dma_pr_w", kill, WRITE)),
	[0x27] = OPS(OP(0x00, 0xff, "cl_rma_rd", rma, READ),
		     OP(0x80, 0xfe, "cl_rma_w", rma, WRITE)),
	[0x28] = OPS(OP(0x00, 0x01, "cop_req", coproc, OTHER)),
	[0x2d] = OPS(OP(0x00, 0xff, "intrp_histogram", ack, CONTROL),
		     OP(0x04, 0xff, "intrp_blk_updt", ack, CONTROL)),
	[0x2e] = OPS(OP(0x00, 0xff, "cps_status_req", ack, CONTROL),
		     OP(0x01, 0xff, "cps_status_rtn", ack, CONTROL),
		     OP(0x02, 0xff, "cps_abort_req", ack, CONTROL)),
	[0x2f] = OPS(OP(0x00, 0x7f, "hpc_read", ack, OTHER)),
	[0x30] = OPS(OP(0x00, 0xff, "hca_req.ref_updt", ack, OTHER)),
	[0x31] = OPS(OP(0x00, 0xff, "pMisc_RESERVED", ack, CONTROL),
		     OP(0x01, 0xff, "pMisc_Global_PMU_command", ack, CONTROL),
		     OP(0x40, 0xff, "pMisc_HTM_extended_marker_NCU", ack, CONTROL),
		     OP(0x80, 0xff, "pMisc_PBAx_messaging", ack, CONTROL),
		     OP(0x10, 0xf1, "pMisc_TOD_Packet", ack, CONTROL),
		     OP(0x20, 0xf1, "pMisc_AxScom", ack, CONTROL),
		     OP(0x40, 0xf1, "pMisc_HTM", ack, CONTROL),
		     OP(0x04, 0x85, "pMisc_Malfunction_Alert_command", ack, CONTROL),
		     OP(0x08, 0x89, "pMisc_Global_Trace_command", ack, CONTROL),
		     OP(0x02, 0x02, "pMisc_Switch_AB_command", ack, CONTROL)),
	[0x32] = OPS(OP(0x00, 0xff, "link_chk.data_chk", ack, CONTROL),
		     OP(0x80, 0xff, "link_chk.abort_op", ack, CONTROL)),
	[0x33] = OPS(OP(0x00, 0x00, "asb_notify", ack, CONTROL)),
	[0x34] = OPS(OP(0x00, 0x81, "ci_pr_rd", ack, READ)),
	[0x35] = OPS(OP(0x08, 0x8f, "read_rng", ack, OTHER)),
	[0x36] = OPS(OP(0x00, 0x01, "ci_pr_ooo_w", ack, WRITE)),
	[0x37] = OPS(OP(0x00, 0x01, "ci_pr_w", ack, WRITE)),
	[0x38] = OPS(OP(0x00, 0xff, "tlbi_chk", ack, CONTROL),
		     OP(0x02, 0xff, "sync", ack, CONTROL),
		     OP(0x03, 0xff, "pf_promote", ack, OTHER),
		     OP(0x04, 0xff, "eieio", ack, CONTROL)),
	[0x39] = OPS(OP(0x00, 0x00, "ptesync", ack, CONTROL)),
	[0x3a] = OPS(OP(0x00, 0x00, "msgsnd", ack, CONTROL)),
	[0x3d] = OPS(OP(0x02, 0xff, "chgrate.hang", ack, CONTROL),
		     OP(0x04, 0x7f, "chgrate.req", ack, CONTROL),
		     OP(0x08, 0x7f, "chgrate.grant", ack, CONTROL),
		     OP(0x82, 0xff, "chgrate.alert", ack, CONTROL)),
	[0x3e] = OPS(OP(0x00, 0xff, "rpt_hang.check", ack, CONTROL),
		     OP(0x02, 0xff, "rpt_hang.poll", ack, CONTROL),
		     OP(0x04, 0xff, "rpt_hang.data", ack, CONTROL)),
	[0x3f] = OPS(OP(0x00, 0xf7, "pbop.disable_all", ack, CONTROL),
		     OP(0x01, 0xf7, "pbop.enable_rCmd_only", ack, CONTROL),
		     OP(0x02, 0xf7, "pbop.enable_data_only", ack, CONTROL),
		     OP(0x03, 0xf7, "pbop.enable_all", ack, CONTROL),
		     OP(0xff, 0xff, "nop", ack, CONTROL)),
};
