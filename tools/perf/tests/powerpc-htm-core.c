// SPDX-License-Identifier: GPL-2.0
/*
 * The decoder of POWER10 core traces: small traces, beside what they must give.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "tests.h"
#include "util/debug.h"
#include "util/powerpc-htm-decoder/core.h"
#include "util/powerpc-htm-decoder/flow.h"

#define USER			0x78c0000000000000ULL
#define KERNEL			0x38c0000000000000ULL

#define WORDS(...)		__VA_ARGS__
#define HEAD(word, flags, i)	((u64)(word) << 32 | 0x2abcdf00 | (flags) | (i) << 2)
#define PREDECODED		0x80000000
#define PREFIXED		0x40000000

/* The physical address of everything here is its effective one plus 0x7000000. */
#define LINE(ea)		WORDS(0x3abcdf00, ea, (0x7000ULL + ((ea) >> 12)) << 24)
#define DATA(ea)		WORDS(ea, (0x7000ULL + ((ea) >> 12)) << 23)
#define INSN(word, i)		WORDS(HEAD(word, 0, i), USER)
#define BRANCH(r, i)		WORDS(HEAD(r, PREDECODED, i), USER)
#define NOP(i)			INSN(0x60000000, i)
#define LD(i, ea)		WORDS(HEAD(0xe8640000, 1, i), USER, DATA(ea))
#define WALK			WORDS(0x1abcdf00, 0x1000000000001000)
#define PAGE(level, phys)	WORDS((0xb0ULL | (level) << 1) << 56 | (phys), 1ULL << 56)
#define GUEST_PAGE(level)	((0xa0ULL | (level) << 1) << 56)

#define START			0xaceff00000000000
#define COMPLETE		0xaceff10000000000
#define PAUSE			0xaceff20000000000
#define TIME			0xaceff80000000064
#define LOST			0xaceff82000000000

#define MAX_WORDS		32
#define TRACE(...)		WORDS({ __VA_ARGS__ }, sizeof((u64[]){ __VA_ARGS__ }) / sizeof(u64))

/* An instruction is "address:word", an access "@effective=physical", a page size "/shift". */
static const struct trace_case {
	const char *name;
	u64 words[MAX_WORDS];
	size_t nr;
	const char *expected;
} trace_cases[] = {
	{ "straight code", TRACE(0, START, LINE(0x1000), NOP(30), NOP(31), LINE(0x1080), NOP(0)),
	  "start 1078:60000000 107c:60000000 1080:60000000" },
	{ "accesses", TRACE(LINE(0x1000), LD(0, 0x2008), HEAD(0xe8640000, 2, 1), USER,
			    DATA(0x2ffe), DATA(0x3000)),
	  "1000:e8640000 @2008=7002008 1004:e8640000 @2ffe=7002ffe @3000=7003000" },
	{ "a zero operand is data", TRACE(LINE(0x1000), HEAD(0xe8640000, 1, 0), USER, 0, 0, NOP(1)),
	  "1000:e8640000 @0=0 1004:60000000" },
	{ "a segment entry is no access", TRACE(LINE(0x1000), HEAD(0x7c000324, 3, 0), USER, 1, 2),
	  "1000:7c000324" },
	{ "a prefix", TRACE(LINE(0x1000), HEAD(0xe4600000, PREFIXED | 1, 0), USER,
			    0x0410000000000000, DATA(0x2000), NOP(2)),
	  "1000:04100000+e4600000 @2000=7002000 1008:60000000" },
	{ "lhau looks like a stamp", TRACE(LINE(0x1000), HEAD(0xaceffff8, 1, 0), USER, DATA(0x20)),
	  "1000:aceffff8 @20=7000020" },

	{ "bl and blr", TRACE(LINE(0x1000), BRANCH(0x40000404, 0), BRANCH(0x2d100020, 4), NOP(1)),
	  "1000:48000011 taken 1010:4e800020 taken 1004:60000000" },
	{ "bge, twice", TRACE(LINE(0x1000), BRANCH(0x01080400, 1), NOP(0), BRANCH(0x01080400, 1),
			      NOP(2)),
	  "1004:4080fffc taken 1000:60000000 1004:4080fffc 1008:60000000" },
	{ "absolute bc", TRACE(LINE(0x1000), BRANCH(0x21280040, 0)), "1000:40900102" },
	{ "isel and sc", TRACE(LINE(0x1000), BRANCH(0x7c64289e, 0), BRANCH(0x44180002, 1), NOP(2)),
	  "1000:7c64289e 1004:44000002 taken 1008:60000000" },
	{ "interrupts", TRACE(LINE(0x1000), NOP(0), BRANCH(0x01080400, 4), BRANCH(0x2d100020, 8),
			      LINE(0x900), HEAD(0x60000000, 0, 0), KERNEL),
	  "1000:60000000 interrupted 1010:4080fff0 interrupted 1020:4e800020 taken interrupted 900:60000000" },

	{ "stamps in a group", TRACE(0x3abcdf00, TIME, 0x1000, 0x7001ULL << 24,
				     HEAD(0xe8640000, 1, 0), USER, 0x8, TIME, 0x7000ULL << 23),
	  "time time 1000:e8640000 @8=7000008" },
	{ "stale data", TRACE(LINE(0x1000), NOP(0), COMPLETE, COMPLETE, NOP(1)),
	  "1000:60000000 complete" },
	{ "a wrapped buffer", TRACE(USER, NOP(3), LINE(0x1080), NOP(0)),
	  "1080:60000000 (1 unplaced)" },
	{ "a loss", TRACE(LINE(0x1000), NOP(0), LOST, NOP(9), NOP(1), LINE(0x2000), NOP(0)),
	  "1000:60000000 lost 2000:60000000 (2 unplaced)" },
	{ "a pause in place", TRACE(LINE(0x1000), NOP(0), PAUSE, NOP(1)),
	  "1000:60000000 pause 1004:60000000" },
	{ "damage", TRACE(LINE(0x1000), NOP(0), LINE(0x2000), 0x1234, 0x5678, NOP(1)),
	  "1000:60000000 damaged 1004:60000000" },
	{ "cut in an operand", TRACE(LINE(0x1000), NOP(0), HEAD(0xe8640000, 1, 1), USER, 0x8),
	  "1000:60000000 truncated" },
	{ "cut before the state", TRACE(LINE(0x1000), HEAD(0x60000000, 0, 0)), "1000:60000000" },

	{ "page sizes", TRACE(WALK, PAGE(2, 0x7000000), LINE(0x1000), LD(0, 0x200000),
			      WALK, GUEST_PAGE(0), PAGE(1, 0x7200000), LD(1, 0x200000)),
	  "fetch fetch 1000:e8640000/21 @200000=7200000 1004:e8640000/21 @200000=7200000/16/12" },
	{ "a page is split", TRACE(WALK, PAGE(0, 0x7001000), WALK, PAGE(2, 0x7000000),
				   WALK, PAGE(0, 0x7002000), LINE(0x1000), LD(0, 0x2000)),
	  "fetch fetch fetch 1000:e8640000 @2000=7002000/12" },
	{ "POWER8", TRACE(START, 0x600000000abcde00, 0x1000, 0x600000000abcde00),
	  "start (refused)" },
};

static void print_size(FILE *out, struct htm_page_size size)
{
	if (size.host)
		fprintf(out, "/%d", size.host);
	if (size.guest)
		fprintf(out, "/%d", size.guest);
}

static int print_insns(void *out, const struct htm_core_insn *insn, size_t nr)
{
	for (; nr--; insn++) {
		unsigned int outcome = htm_core_insn__outcome(insn);

		fprintf(out, " %" PRIx64 ":", insn->ip.ea);
		if (insn->prefix)
			fprintf(out, "%08x+", insn->prefix);
		fprintf(out, "%08x", insn->word);
		print_size(out, insn->ip_page);
		for (int i = 0; i < insn->nr_data; i++) {
			fprintf(out, " @%" PRIx64 "=%" PRIx64,
				insn->data[i].ea, insn->data[i].phys);
			print_size(out, insn->data_page[i]);
		}
		fprintf(out, "%s%s", outcome & HTM_TAKEN ? " taken" : "",
			outcome & HTM_INTERRUPTED ? " interrupted" : "");
	}
	return 0;
}

static int print_event(void *out, const struct htm_core_event *event)
{
	fprintf(out, " %s", htm_core_event__name(event->type));
	return 0;
}

/* What a trace gives in pieces of @piece bytes, after a blank. To be freed. */
static char *decode(const u8 *trace, size_t size, size_t piece)
{
	char *text = NULL;
	size_t length;
	struct htm_core_sink sink = {
		.insns = print_insns,
		.event = print_event,
		.ctx = open_memstream(&text, &length),
		.options = HTM_CORE_PAGE_SIZES,
	};
	struct htm_core_decoder *d = htm_core_decoder__new(&sink);

	if (!d || !sink.ctx)
		abort();
	for (size_t pos = 0; pos < size; pos += piece)
		htm_core_decoder__feed(d, trace + pos, min(piece, size - pos));
	if (htm_core_decoder__finish(d) == -EPROTONOSUPPORT)
		fprintf(sink.ctx, " (refused)");
	if (htm_core_decoder__totals(d)->unplaced)
		fprintf(sink.ctx, " (%" PRIu64 " unplaced)", htm_core_decoder__totals(d)->unplaced);
	htm_core_decoder__delete(d);
	fclose(sink.ctx);
	return text;
}

static bool gives(const char *name, const u8 *trace, size_t size, size_t piece, const char *want)
{
	char *text = decode(trace, size, piece);
	bool equal = !strcmp(text + !!*text, want);

	if (!equal)
		pr_debug("%s, in pieces of %zu:\n got %s\n want %s\n", name, piece, text, want);
	free(text);
	return equal;
}

static size_t store(u8 *trace, const u64 *words, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		put_unaligned_be64(words[i], trace + i * sizeof(u64));
	return nr * sizeof(u64);
}

static int test__traces(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	u8 trace[MAX_WORDS * sizeof(u64)];
	bool ok = true;

	for (size_t i = 0; i < ARRAY_SIZE(trace_cases); i++) {
		const struct trace_case *c = &trace_cases[i];
		size_t size = store(trace, c->words, c->nr);

		ok &= gives(c->name, trace, size, size, c->expected);
		ok &= gives(c->name, trace, size, 1, c->expected);
	}
	return ok ? TEST_OK : TEST_FAIL;
}

/* The trace is a loop that fills many batches, and then the cases at random, some cut short. */
static int test__cutting(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const u64 loop[] = { LINE(0x1000), LD(0, 0x2000), BRANCH(0x01080400, 1) };
	static u8 trace[1 << 17];
	unsigned int seed = 1;
	size_t size = 0;
	bool ok = true;
	char *whole;

	while (size < sizeof(trace) / 4)
		size += store(trace + size, loop, ARRAY_SIZE(loop));
	while (size + MAX_WORDS * sizeof(u64) < sizeof(trace)) {
		const struct trace_case *c = &trace_cases[rand_r(&seed) % ARRAY_SIZE(trace_cases)];
		size_t nr = rand_r(&seed) % 8 ? c->nr : rand_r(&seed) % c->nr;

		if (!strstr(c->expected, "complete"))
			size += store(trace + size, c->words, nr);
	}

	whole = decode(trace, size, size);
	for (size_t piece = 1; piece < size; piece += piece / 2 + 1)
		ok &= gives("spliced cases", trace, size, piece, whole + 1);
	free(whole);
	return ok ? TEST_OK : TEST_FAIL;
}

#define DIRECT		(HTM_BRANCH | HTM_BRANCH_DIRECT)
#define RETURN		(HTM_BRANCH | HTM_BRANCH_RETURN)

static const struct insn_case {
	const char *name;
	u32 prefix, word;
	unsigned int branch, access;
} insn_cases[] = {
	{ "b",		0, 0x48000010, DIRECT, 0 },
	{ "bl",		0, 0x48000011, DIRECT | HTM_BRANCH_CALL, 0 },
	{ "bcl 20,31",	0, 0x429f0005, DIRECT, 0 },
	{ "bdnz",	0, 0x4200fff8, DIRECT | HTM_BRANCH_CONDITIONAL, 0 },
	{ "blr",	0, 0x4e800020, RETURN, 0 },
	{ "beqlr",	0, 0x4d820020, RETURN | HTM_BRANCH_CONDITIONAL, 0 },
	{ "blrl",	0, 0x4e800021, HTM_BRANCH | HTM_BRANCH_CALL, 0 },
	{ "bctr",	0, 0x4e800420, HTM_BRANCH, 0 },
	{ "scv",	0, 0x44000001, HTM_BRANCH | HTM_BRANCH_SYSCALL, 0 },
	{ "hrfid",	0, 0x4c000224, HTM_BRANCH | HTM_BRANCH_RFI, 0 },
	{ "isync",	0, 0x4c00012c, 0, 0 },
	{ "lbz",	0, 0x88640000, 0, HTM_ACCESS_LOAD | 1 },
	{ "lwa",	0, 0xe8640006, 0, HTM_ACCESS_LOAD | 4 },
	{ "stdu",	0, 0xf821ffe1, 0, HTM_ACCESS_STORE | 8 },
	{ "lxv",	0, 0xf4030009, 0, HTM_ACCESS_LOAD | 16 },
	{ "stxv",	0, 0xf403000d, 0, HTM_ACCESS_STORE | 16 },
	{ "stwcx.",	0, 0x7c60212d, 0, HTM_ACCESS_STORE | HTM_ACCESS_ATOMIC | 4 },
	{ "dcbt",	0, 0x7c001a2c, 0, HTM_ACCESS_PREFETCH },
	{ "addi",	0, 0x3860002e, 0, 0 },
	{ "pstd",	0x04100000, 0xf4600000, 0, HTM_ACCESS_STORE | 8 },
	{ "plhz",	0x06100000, 0xa0600000, 0, HTM_ACCESS_LOAD | 2 },
	{ "xxspltiw",	0x05000000, 0x80060000, 0, 0 },
};

static int test__classes(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(insn_cases); i++) {
		const struct insn_case *c = &insn_cases[i];

		TEST_ASSERT_VAL(c->name, htm_insn__branch(c->word) == c->branch);
		TEST_ASSERT_VAL(c->name, htm_insn__access(c->word, c->prefix) == c->access);
	}
	return TEST_OK;
}

static struct test_case tests__powerpc_htm_core[] = {
	TEST_CASE("Small traces", traces),
	TEST_CASE("Any cutting decodes the same", cutting),
	TEST_CASE("Instruction classes", classes),
	{ .name = NULL }
};

struct test_suite suite__powerpc_htm_core = {
	.desc = "PowerPC htm core trace decoder",
	.test_cases = tests__powerpc_htm_core,
};
