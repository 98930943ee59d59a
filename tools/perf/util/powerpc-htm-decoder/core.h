/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decoder of POWER10 and POWER11 core traces: bytes in, in pieces of any size,
 * and batches of instructions out.
 */
#ifndef __PERF_POWERPC_HTM_CORE_DECODER_H
#define __PERF_POWERPC_HTM_CORE_DECODER_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

#include "insn.h"
#include "pages.h"

#define HTM_CORE_LINE_SIZE	128

/* The bits of the machine state register that a trace holds */
enum htm_msr {
	HTM_MSR_HV	= 1 << 15,
	HTM_MSR_PR	= 1 << 14,
	HTM_MSR_IR	= 1 << 13,
	HTM_MSR_DR	= 1 << 12,
	HTM_MSR_EE	= 1 << 11,
	HTM_MSR_LE	= 1 << 7,
	HTM_MSR_SF	= 1 << 6,
	HTM_MSR_UNKNOWN	= 1 << 0,	/* the trace ends before the state word */
};

enum htm_mode {
	HTM_MODE_USER,
	HTM_MODE_KERNEL,
	HTM_MODE_HYPERVISOR,
	HTM_MODE_UNKNOWN,
	HTM_MODE_MAX,
};

struct htm_core_addr {
	u64 ea;			/* effective address */
	u64 phys;		/* the machine's address, not a partition's */
};

struct htm_core_insn {
	struct htm_core_addr ip;
	struct htm_core_addr data[2];		/* two if the operand crosses a boundary */
	u64 offset;				/* in the trace */
	u32 word;				/* of a prefixed instruction, the suffix */
	u32 prefix;				/* 0 if there is none */
	u16 msr;				/* enum htm_msr */
	u8 branch;				/* enum htm_branch */
	u8 nr_data;
	bool last;				/* a gap or the end follows */
	struct htm_page_size ip_page;		/* these two need HTM_CORE_PAGE_SIZES */
	struct htm_page_size data_page[2];
};

enum htm_core_event_type {
	HTM_CORE_START,
	HTM_CORE_COMPLETE,
	HTM_CORE_MARKER,
	HTM_CORE_SYNC,
	HTM_CORE_TIME,
	HTM_CORE_FETCH_WALK,
	HTM_CORE_DATA_WALK,
	/* The rest are gaps: instructions may be missing there. */
	HTM_CORE_PAUSE,
	HTM_CORE_RESTART,
	HTM_CORE_LOST,
	HTM_CORE_DAMAGED,
	HTM_CORE_TRUNCATED,
	HTM_CORE_EVENT_MAX,
};

/* Whatever a trace holds besides instructions */
struct htm_core_event {
	enum htm_core_event_type type;
	u64 offset;			/* in the trace */
	u64 word;			/* the stamp, the head of the walk, or the bad word */
	struct {
		u32 lpid;
		u32 pid;		/* the PID register, which is no Linux pid */
		u64 page;		/* physical; valid if size.host is */
		struct htm_page_size size;
	} walk;
};

static inline bool htm_core_event__is_gap(enum htm_core_event_type type)
{
	return type >= HTM_CORE_PAUSE;
}

/* One word, such as "lost", and a sentence without its full stop */
const char *htm_core_event__name(enum htm_core_event_type type);
const char *htm_core_event__message(enum htm_core_event_type type);

enum htm_core_option {
	HTM_CORE_PAGE_SIZES	= 1 << 0,
	/*
	 * An instruction is held back until the next is known, so events
	 * other than gaps overtake it. With this they don't, and the
	 * instruction before any event counts as a last one.
	 */
	HTM_CORE_IN_ORDER	= 1 << 1,
	/* The sink has no use for @data, nor for @word and @branch outside user mode. */
	HTM_CORE_BRIEF		= 1 << 2,
};

/* A callback that returns other than 0 stops the decoder, which returns that value. */
struct htm_core_sink {
	/*
	 * Takes @nr instructions, at least one. Each that is not marked as
	 * last has its successor at the next index, even at index @nr.
	 */
	int (*insns)(void *ctx, const struct htm_core_insn *insn, size_t nr);
	/* Optional */
	int (*event)(void *ctx, const struct htm_core_event *event);
	void *ctx;
	unsigned int options;		/* enum htm_core_option */
};

struct htm_core_totals {
	u64 insns;
	u64 events[HTM_CORE_EVENT_MAX];
	u64 unplaced;		/* instructions dropped, for want of an address */
	u64 stray;		/* words that belong to no record */
	u64 used;		/* bytes, up to the "complete" stamp or the unwritten rest */
};

struct htm_core_decoder;

struct htm_core_decoder *htm_core_decoder__new(const struct htm_core_sink *sink);
void htm_core_decoder__delete(struct htm_core_decoder *d);

/*
 * Both return 0, a callback's value, or -EPROTONOSUPPORT for a trace of
 * POWER8. What follows the "complete" stamp is stale, and is ignored.
 */
int htm_core_decoder__feed(struct htm_core_decoder *d, const void *buf, size_t size);
int htm_core_decoder__finish(struct htm_core_decoder *d);

const struct htm_core_totals *htm_core_decoder__totals(const struct htm_core_decoder *d);

static inline unsigned int htm_core_insn__size(const struct htm_core_insn *insn)
{
	return insn->prefix ? 8 : 4;
}

static inline enum htm_mode htm_core_insn__mode(const struct htm_core_insn *insn)
{
	if (insn->msr & HTM_MSR_UNKNOWN)
		return HTM_MODE_UNKNOWN;
	if (insn->msr & HTM_MSR_PR)
		return HTM_MODE_USER;
	return insn->msr & HTM_MSR_HV ? HTM_MODE_HYPERVISOR : HTM_MODE_KERNEL;
}

#endif /* __PERF_POWERPC_HTM_CORE_DECODER_H */
