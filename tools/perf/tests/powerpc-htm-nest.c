// SPDX-License-Identifier: GPL-2.0
/*
 * What reads a nest trace: the POWER9 decoder, the parser of htmdecode's text
 * and the memory map. Small inputs, beside what they must give.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/unaligned.h>

#include "tests.h"
#include "util/debug.h"
#include "util/powerpc-htm-decoder/lines.h"
#include "util/powerpc-htm-decoder/map.h"
#include "util/powerpc-htm-decoder/nest.h"
#include "util/strbuf.h"

/* A command of group 0, chip 0; the response in its own slot is @slot. */
#define COMMAND(codes, phys, ticket, slot)						\
	{ 1ULL << 63 | ((phys) >> 2 & 15ULL) << 41 | (phys) >> 11,			\
	  ((phys) >> 6 & 31ULL) << 59 | (u64)(ticket) << 49 | (u64)(codes) << 34 | (slot) }
#define SLOT(code, ticket, port)	(1ULL << 29 | (code) << 24 | (ticket) << 10 | (port) << 9)
#define RESPONSES(a, b, c, d)	{ 1ULL << 62 | (u64)(a) << 32 | (b) << 2, (u64)(c) << 34 | (d) }
#define STAMP(type)		{ 0x3ffeULL << 48, 0xaceffULL << 44 | (u64)(type) << 36 }

#define READ(phys, ticket)	COMMAND(0x0040, phys, ticket, 0)
#define START			STAMP(0x00)
#define COMPLETE		STAMP(0x10)
#define SECOND_ENGINE		(HTM_NEST_LINE_SIZE / HTM_NEST_RECORD_SIZE)

/* A command is "name@address", and then "=response". */
static const struct trace_case {
	const char *name;
	unsigned int options;
	u64 records[3 * SECOND_ENGINE][2];
	const char *expected;
} trace_cases[] = {
	{ "every bit of an address", 0,
	  { START, READ(0xfffffffffffc, 0), READ(0x123456789a3c, 0), READ(0, 0), COMPLETE },
	  "start rd_go_s@fffffffffffc rd_go_s@123456789a3c rd_go_s@0 complete" },
	{ "secondary codes", 0,
	  { COMMAND(0x00bf, 4, 0, 0), COMMAND(0x0041, 4, 0, 0), COMMAND(0x3140, 4, 0, 0) },
	  "rd_go_m@4 0x00.0x41@4 pMisc_HTM_extended_marker_NCU@4" },
	{ "stamps", 0,
	  { STAMP(0x20), STAMP(0x30), STAMP(0x40), STAMP(0x50), STAMP(0x80), STAMP(0x88), { 1 } },
	  "pause marker sync damaged time lost damaged" },
	{ "each engine ends by itself", 0,
	  { COMPLETE, READ(0x100, 0), [SECOND_ENGINE] = READ(0x80, 0),
	    [2 * SECOND_ENGINE] = READ(0x200, 0) },
	  "complete rd_go_s@80" },
	{ "all four slots", HTM_NEST_RESPONSES,
	  { READ(0, 1), READ(0, 2), READ(0, 3), READ(0, 4),
	    RESPONSES(SLOT(4, 4, 0), SLOT(3, 3, 0), SLOT(2, 2, 0), SLOT(0x18, 1, 0)) },
	  "rd_go_s@0=rty rd_go_s@0=go_Me:lpc rd_go_s@0=go_Mu:ed rd_go_s@0=go_Sl:T" },
	{ "the latest unanswered command on the port", HTM_NEST_RESPONSES,
	  { READ(0, 1), READ(4, 1), READ(0x100, 1), COMMAND(0x0800, 8, 2, SLOT(2, 1, 0)),
	    RESPONSES(SLOT(3, 1, 0), SLOT(3, 2, 0), 0, 0) },
	  "rd_go_s@0=go_Mu:ed rd_go_s@4=go_Me:lpc rd_go_s@100 rwitm@8=go_M:T" },
	{ "a barrier's address tells no port", HTM_NEST_RESPONSES,
	  { COMMAND(0x3802, 0x180, 1, 0), RESPONSES(SLOT(4, 1, 0), 0, 0, 0) },
	  "sync@180=addr_ack_done" },
	{ "a response alone", HTM_NEST_RESPONSES,
	  { READ(0, 1), RESPONSES(SLOT(2, 9, 0), 0, 0, 0) }, "rd_go_s@0 response" },
	{ "another processor's layout is not guessed", HTM_NEST_STAMPS_ONLY,
	  { START, READ(0, 1), COMPLETE }, "start raw complete" },
};

static bool matches(const char *name, struct strbuf *seen, const char *expected)
{
	bool ok = !strcmp(seen->len ? seen->buf + 1 : "", expected);

	if (!ok)
		pr_debug("%s:\n  expected %s\n  but got %s\n", name, expected, seen->buf);
	strbuf_release(seen);
	return ok;
}

static int describe_records(void *seen, const struct htm_nest_record *record, size_t nr)
{
	char buf[HTM_FABRIC_NAME_SIZE];

	for (; nr--; record++) {
		const struct htm_command *cmd = &record->command;

		if (record->kind != HTM_NEST_COMMAND) {
			strbuf_addf(seen, " %s", htm_nest_kind__name(record->kind));
			continue;
		}
		strbuf_addf(seen, " %s@%" PRIx64, htm_command__name(cmd, buf), record->phys);
		if (cmd->response != HTM_NO_RESPONSE)
			strbuf_addf(seen, "=%s", htm_command__response(cmd, buf));
	}
	return 0;
}

static bool decodes(const struct trace_case *c, size_t piece)
{
	struct strbuf seen = STRBUF_INIT;
	struct htm_nest_decoder *d = htm_nest_decoder__new(c->options, describe_records, &seen);
	struct htm_nest_totals totals;
	u8 trace[sizeof(c->records)];

	if (!d)
		return false;
	for (size_t i = 0; i < sizeof(trace) / sizeof(u64); i++)
		put_unaligned_be64(c->records[i / 2][i % 2], trace + i * sizeof(u64));
	for (size_t at = 0; at < sizeof(trace); at += piece)
		htm_nest_decoder__feed(d, trace + at, min(piece, sizeof(trace) - at));
	htm_nest_decoder__finish(d, &totals);
	htm_nest_decoder__delete(d);
	return matches(c->name, &seen, c->expected);
}

static int test__traces(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(trace_cases); i++) {
		for (size_t piece = 1; piece <= sizeof(trace_cases[i].records); piece += 11)
			TEST_ASSERT_VAL("decoded", decodes(&trace_cases[i], piece));
	}
	return TEST_OK;
}

#define TAG(group, chip, unit, rest)	((group) << 18 | (chip) << 15 | (unit) << 5 | (rest))

static int test__requesters(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static const struct {
		u32 tag;
		const char *name;
	} cases[] = {
		{ TAG(0, 0, 0x044, 0), "g0.c0.q0.p0.L2" },
		{ TAG(15, 7, 0x2ec, 0x10), "g15.c7.q5.p1.L3" },
		{ TAG(1, 2, 0x043, 0x08), "g1.c2.q0.p0.L3" },
		{ TAG(1, 2, 0x043, 0x04), "g1.c2.q0.p0.cache" },
		{ TAG(1, 2, 0x04e, 0x00), "g1.c2.q0.p0.NCU" },
		{ TAG(1, 2, 0x288, 0), "g1.c2.MC" },
		{ TAG(1, 2, 0x122, 0), "g1.c2.ADU" },
		{ TAG(1, 2, 0x3b1, 0), "g1.c2.PCI2" },
		{ TAG(1, 2, 0x3bf, 0), "g1.c2.master" },
		{ TAG(1, 2, 0x000, 0), "g1.c2.0x000" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct htm_command cmd = { .tag = cases[i].tag };
		char buf[HTM_FABRIC_NAME_SIZE];

		TEST_ASSERT_VAL(cases[i].name,
				!strcmp(htm_command__requester(&cmd, buf), cases[i].name));
	}
	return TEST_OK;
}

/* An address is "label@address". */
static const struct text_case {
	const char *text, *expected;
} text_cases[] = {
	{ "  1a : RCMD read addr:0x01960000F800 scope:ln\n", "read@1960000f800" },
	{ "1 : A first addr:0x1,ADDR:0XaB\r\n2 : B none\r\n3 : C\tlast addr:0x3",
	  "first@1 first@ab last@3" },
	{ "filter addr:0x1\nxyz : A b addr:0x2\n3: A b addr:0x3\n4 : addr:0x4\nb c\n", "" },
	{ "1 : A b addr: addr:0x addr:0xg r:r:addr:0x0\n", "b@0" },
	{ "1 : A b addr:0x0ffffffffffffffff addr:0x10000000000000000\n",
	  "b@ffffffffffffffff b@large" },
};

struct parsed {
	struct strbuf text, addresses;
};

static int describe_text(void *ctx, const char *text, size_t size,
			 const struct htm_line_address *address, size_t nr)
{
	struct parsed *parsed = ctx;

	for (; nr--; address++) {
		strbuf_addf(&parsed->addresses, " %.*s@", (int)address->label_len, address->label);
		if (address->too_large)
			strbuf_addstr(&parsed->addresses, "large");
		else
			strbuf_addf(&parsed->addresses, "%" PRIx64, address->phys);
	}
	return strbuf_add(&parsed->text, text, size);
}

/* Returns the parser's error, or 1 if it gave the wrong thing. */
static int parse(const char *text, size_t piece, const char *expected)
{
	struct parsed parsed = { STRBUF_INIT, STRBUF_INIT };
	struct htm_lines *lines = htm_lines__new(describe_text, &parsed);
	int err = lines ? strbuf_addch(&parsed.text, ' ') : -ENOMEM;
	size_t size = strlen(text);
	bool ok;

	for (size_t at = 0; !err && at < size; at += piece)
		err = htm_lines__feed(lines, text + at, min(piece, size - at));
	err = err ?: htm_lines__finish(lines);
	htm_lines__delete(lines);

	ok = matches("addresses", &parsed.addresses, expected);
	ok &= matches("text", &parsed.text, err ? "" : text);
	return err ?: !ok;
}

static int test__text(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	for (const struct text_case *c = text_cases; c < text_cases + ARRAY_SIZE(text_cases); c++) {
		for (size_t piece = 1; piece <= strlen(c->text); piece++)
			TEST_ASSERT_EQUAL(c->text, parse(c->text, piece, c->expected), 0);
	}
	return TEST_OK;
}

static int test__line_limit(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	static char line[HTM_LINE_MAX + 2];

	memset(line, 'x', HTM_LINE_MAX);
	line[HTM_LINE_MAX] = '\n';
	for (size_t piece = 1000; piece < 10 * HTM_LINE_MAX; piece *= 10) {
		TEST_ASSERT_EQUAL("at the limit", parse(line + 1, piece, ""), 0);
		TEST_ASSERT_EQUAL("past the limit", parse(line, piece, ""), -EMSGSIZE);
	}
	return TEST_OK;
}

#define NONE	(~0ULL)

static int test__map(struct test_suite *test __maybe_unused, int subtest __maybe_unused)
{
	/* A header, and entries of physical start, logical start, partition and size */
	static const u64 words[][4] = {
		{ 0, NONE, 4, 0 },
		{ 0x4000, 0x50000, 11ULL << 32, 0x4000 },
		{ 1ULL << 63 | 0x1000, 0, 7ULL << 32, 0x1000 },
		{ 0x5000, 0x9000, 7ULL << 32, 0x1000 },
		{ 0x2000, NONE, 7ULL << 32, 0x1000 },
	};
	static const u64 addresses[] = { 0xfff, 0x1000, 0x1fff, 0x2000, 0x4fff, 0x5000, 0x6000, NONE };
	struct htm_map *map = htm_map__new();
	struct strbuf seen = STRBUF_INIT;
	u8 block[sizeof(words)];
	bool ok;

	for (size_t i = 0; i < sizeof(block) / sizeof(u64); i++)
		put_unaligned_be64(words[i / 4][i % 4], block + i * sizeof(u64));
	ok = map && htm_map__add_block(map, block, sizeof(block) - 1) == -EINVAL &&
	     !htm_map__add_block(map, block, sizeof(block)) && !htm_map__build(map, 7);

	for (size_t i = 0; ok && i < ARRAY_SIZE(addresses); i++) {
		const struct htm_range *range = htm_map__find(map, addresses[i]);

		if (range)
			strbuf_addf(&seen, " %u:%" PRIx64, range->partition,
				    htm_range__logical(range, addresses[i]));
		else
			strbuf_addstr(&seen, " -");
	}
	htm_map__delete(map);
	return matches("map", &seen, "- 7:0 7:fff - 11:50fff 7:9000 11:52000 -") ? TEST_OK : TEST_FAIL;
}

static struct test_case tests__powerpc_htm_nest[] = {
	TEST_CASE("Small traces, cut anywhere", traces),
	TEST_CASE("Requesters", requesters),
	TEST_CASE("The text of htmdecode, cut anywhere", text),
	TEST_CASE("The limit of a line", line_limit),
	TEST_CASE("The memory map", map),
	{ .name = NULL }
};

struct test_suite suite__powerpc_htm_nest = {
	.desc = "PowerPC htm nest trace decoder",
	.test_cases = tests__powerpc_htm_nest,
};
