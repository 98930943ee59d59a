// SPDX-License-Identifier: GPL-2.0
/*
 * qtrace is the input of IBM's POWER simulators and of the qtrace tools: a
 * header, then a record for each instruction word, big-endian and unaligned.
 * A record gives its own data address, and the address of the next word.
 */
#include <endian.h>
#include <errno.h>
#include <string.h>

#include "qtrace.h"

#define HEADER_MAGIC		0x0000000000010002ULL
#define HEADER_VERSION		0x07010000
#define HEADER_FLAGS		0x6000	/* the version and the first address follow */
#define HEADER_PAGE		0x0840

/* A record has two 16-bit words of flags, which are one number here. */
#define HAS_SECOND_FLAGS	0x00010000
#define HAS_REASON		0x60000000
#define HAS_DATA		0x08000000
#define HAS_DATA_PAGE		0x02000100
#define HAS_NEXT		0x80400000
#define HAS_NEXT_PAGE		0x00100200

#define REASON_CONDITIONAL	0x80
#define REASON_EXCEPTION	0x10
#define REASON_BRANCH		0x08

/* A header, a prefix and a suffix with every field fit in this. */
#define MAX_INSN_SIZE		128

/* May store up to 8 bytes, whatever @size is. */
static u8 *put(u8 *p, u64 value, size_t size)
{
	value = htobe64(value << (64 - 8 * size));
	memcpy(p, &value, sizeof(value));
	return p + size;
}

static u8 *put_page(u8 *p, const struct htm_core_addr *addr, struct htm_page_size size)
{
	return put(p, addr->phys >> size.host, 4);
}

static u8 *put_header(u8 *p, const struct htm_core_insn *first)
{
	p = put(p, HEADER_MAGIC, 8);
	p = put(p, HEADER_FLAGS | (first->ip_page.host ? HEADER_PAGE : 0), 2);
	p = put(p, HEADER_VERSION, 4);
	p = put(p, first->ip.ea, 8);
	if (first->ip_page.host) {
		p = put_page(p, &first->ip, first->ip_page);
		p = put(p, first->ip_page.host, 1);
	}
	return p;
}

/*
 * @access is the instruction if this word carries its data address, and @jump
 * is the next instruction if it does not follow in memory. The format has room
 * for one access only.
 */
static u8 *put_record(u8 *p, u32 word, u8 reason, const struct htm_core_insn *access,
		      const struct htm_core_insn *jump)
{
	u8 data_shift = access ? access->data_page[0].host : 0;
	u8 next_shift = jump ? jump->ip_page.host : 0;

	p = put(p, word, 4);
	p = put(p, HAS_SECOND_FLAGS | (reason ? HAS_REASON : 0) |
		(access ? HAS_DATA : 0) | (data_shift ? HAS_DATA_PAGE : 0) |
		(jump ? HAS_NEXT : 0) | (next_shift ? HAS_NEXT_PAGE : 0), 4);
	if (reason)
		p = put(p, reason, 3);
	if (access)
		p = put(p, access->data[0].ea, 8);
	if (data_shift)
		p = put_page(p, &access->data[0], access->data_page[0]);
	if (jump)
		p = put(p, jump->ip.ea, 8);
	if (next_shift) {
		p = put_page(p, &jump->ip, jump->ip_page);
		p = put(p, next_shift, 1);
	}
	if (data_shift)
		p = put(p, data_shift, 1);
	return p;
}

static u8 *put_insn(u8 *p, const struct htm_core_insn *insn, const struct htm_core_insn *next)
{
	const struct htm_core_insn *access = insn->nr_data ? insn : NULL;
	bool jumps = next && next->ip.ea != insn->ip.ea + htm_core_insn__size(insn);
	u8 reason = jumps ? REASON_EXCEPTION : 0;

	if (insn->branch)
		reason = insn->branch & HTM_BRANCH_CONDITIONAL ? REASON_CONDITIONAL : REASON_BRANCH;

	if (insn->prefix) {
		p = put_record(p, insn->prefix, 0, access, NULL);
		access = NULL;
	}
	return put_record(p, insn->word, reason, access, jumps ? next : NULL);
}

static int flush(struct htm_qtrace *qt, const u8 *start, const u8 *end)
{
	return fwrite(start, 1, end - start, qt->out) == (size_t)(end - start) ? 0 : -errno;
}

int htm_qtrace__add(struct htm_qtrace *qt, const struct htm_core_insn *insn, size_t nr)
{
	u8 buf[256 * MAX_INSN_SIZE], *p = buf;

	p = qt->started ? put_insn(p, &qt->held, insn) : put_header(p, insn);
	for (size_t i = 0; i + 1 < nr; i++) {
		if (p > buf + sizeof(buf) - MAX_INSN_SIZE) {
			int err = flush(qt, buf, p);

			if (err)
				return err;
			p = buf;
		}
		p = put_insn(p, &insn[i], &insn[i + 1]);
	}

	qt->started = true;
	qt->held = insn[nr - 1];
	return flush(qt, buf, p);
}

int htm_qtrace__finish(struct htm_qtrace *qt)
{
	u8 buf[MAX_INSN_SIZE];

	return qt->started ? flush(qt, buf, put_insn(buf, &qt->held, NULL)) : 0;
}
