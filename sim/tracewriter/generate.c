// SPDX-License-Identifier: GPL-2.0
/*
 * The fast half of seeded.py: writes a nest or core trace of any size, and
 * counts what it put there.
 *
 *	generate nest|core ADDRESSES SIZE SEED TRACE COUNTS TEXT < RANGES
 *
 * ADDRESSES is the number of distinct addresses, or 0 for never the same one
 * twice. COUNTS and TEXT are not written if their names are empty. RANGES has
 * a line "comm physical logical" for each 256 MiB that the trace may touch.
 * Totals go to standard output.
 */
#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned long long u64;

#define MAX_RANGES	16384
#define RANGE_SHIFT	28
#define STAMP_START	0xaceff00000000000ULL
#define STAMP_COMPLETE	0xaceff10000000000ULL

struct range {
	char comm[16];
	u64 physical, logical, hits;
};

static struct range ranges[MAX_RANGES];
static u64 nr_ranges, nr_addresses, words_left, seed;
static u64 *hits, buffer[1 << 15], buffered;
static FILE *trace, *counts, *text;

/* SplitMix64's finalizer */
static u64 hash(u64 x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

static u64 random64(void)
{
	seed += 0x9e3779b97f4a7c15ULL;
	return hash(seed);
}

/* A number below @limit. @hot draws in eight favour the low ones, as 1/x. */
static u64 skewed(u64 limit, u64 hot)
{
	u64 r = random64(), band = 1ULL << (r >> 3 & 0xffff) % 19;

	if ((r & 7) < hot)
		return (band - 1 + (r >> 32) % band) % limit;
	return (r >> 32) * limit >> 32;
}

static void put(u64 word)
{
	buffer[buffered++] = htobe64(word);
	if (!--words_left || buffered == sizeof(buffer) / 8) {
		if (fwrite(buffer, 8, buffered, trace) != buffered)
			err(1, "trace");
		buffered = 0;
	}
}

static void put_count(const char *comm, u64 address, u64 count)
{
	if (counts && count)
		fprintf(counts, "%s 0x%016llx %llu\n", comm, address, count);
}

/* Nest: records of two words, in lines of eight that alternate between two engines. */

#define NEST_STAMP	(0x3ffeULL << 48)
#define NEST_CYCLES	0x40000000

static const struct command {
	const char *name, *response;
	u64 type, secondary, code;
} commands[8] = {
	{ "rd_go_s", "go_Sl:lpc", 0x00, 0x40, 0x06 },
	{ "rd_go_s", "go_Sl:ed", 0x00, 0x40, 0x05 },
	{ "rd_go_m", "go_Me:lpc", 0x00, 0x80, 0x02 },
	{ "rd_go_m", "go_Mu:ed", 0x00, 0x80, 0x03 },
	{ "rwitm", "go_M:lpc", 0x08, 0x00, 0x02 },
	{ "rwitm", "rty", 0x08, 0x00, 0x18 },
	{ "cp_m", "addr_ack_done", 0x14, 0x00, 0x04 },
	{ "dclaim", "go_M", 0x0c, 0x00, 0x01 },
};

struct engine {
	u64 records, commands;
	/* The response slot that the last command waits for, and that command. */
	u64 slot;
	const struct command *last;
};

/* Gives each index an address of its own. Bit 0 of the index is the engine. */
static struct range *nest_address(u64 index, u64 *offset)
{
	u64 nr = index / 2 % nr_ranges, line = index / 2 / nr_ranges;

	*offset = ((line + nr * 0x3779) * 0x9e377 & 0xfffff) << 8 | (index & 1) << 7 |
		  (hash(index) & 0x60);
	return &ranges[nr];
}

static void nest_command(struct engine *engine, u64 side)
{
	u64 r = random64(), ticket = engine->commands % 128, index, offset, address;
	/* The L2 cache of one of twelve core pairs, on chip 0 of group 0 */
	u64 tag = (r >> 8) % 6 << 12 | 1 << 11 | (r >> 3 & 1) << 10 | 8 << 4;
	const struct command *command = &commands[r & 7];
	struct range *range;

	if (nr_addresses)
		index = skewed((nr_addresses + 1 - side) / 2, 2 - side) * 2 + side;
	else
		index = engine->commands * 2 + side;
	range = nest_address(index, &offset);
	range->hits++;
	address = range->physical + offset;
	if (!nr_addresses)
		put_count(range->comm, range->logical + offset, 1);
	else if (counts)
		hits[index]++;

	put(1ULL << 63 | tag >> 4 << 45 | (address >> 2 & 15) << 41 | (tag & 15) << 37 |
	    address >> 11);
	put(address >> 6 << 59 | ticket << 49 | command->type << 42 | command->secondary << 34 |
	    NEST_CYCLES | engine->slot);
	engine->slot = 1 << 29 | command->code << 24 | ticket << 10 | (address >> 8 & 1) << 9;
	engine->last = command;
	engine->commands++;
	if (text)
		fprintf(text, "%8llx : RCMD %-8s ticket:0x%02llx addr:0x%012llX scope:ln\n",
			engine->records, command->name, ticket, address);
}

static void nest_response(struct engine *engine)
{
	put(1ULL << 62 | engine->slot << 32);
	put(NEST_CYCLES);
	if (text)
		fprintf(text, "%8llx : CRESP %s ticket:0x%02llx\n", engine->records,
			engine->last->response, engine->slot >> 10 & 127);
	engine->slot = 0;
}

static void nest(void)
{
	u64 records = words_left / 4, offset;
	struct engine engines[2] = {};

	if (text)
		fputs("stand-in decoder: not the output of IBM's tool\n", text);
	while (words_left) {
		u64 side = (engines[0].records + engines[1].records) / 8 % 2;
		struct engine *engine = &engines[side];
		u64 nr = engine->records;

		/* A single address keeps only one of the engines busy. */
		if (!nr || nr == records - 1 || (side && nr_addresses == 1)) {
			put(NEST_STAMP);
			put(nr ? STAMP_COMPLETE : STAMP_START);
		} else if (engine->slot && nr_addresses != 1 &&
			   engine->commands * 128 >= nr * 65) {
			/* As in the published run, 65 records in 128 are commands. */
			nest_response(engine);
		} else {
			nest_command(engine, side);
		}
		engine->records++;
	}

	for (u64 i = 0; i < nr_addresses; i++) {
		struct range *range = nest_address(i, &offset);

		put_count(range->comm, range->logical + offset, hits[i]);
	}
	for (u64 i = 0; i < nr_ranges; i++)
		printf("%s %llu\n", ranges[i].comm, ranges[i].hits);
}

/*
 * Core: a kernel, in the linear map of the partition that the ranges make up.
 * A loop calls functions of 32 instructions, which call others up to 3 deep.
 */

#define KERNEL_BASE	0xc000000000000000ULL
#define TEXT		(KERNEL_BASE + 0x10040)
#define DATA		(KERNEL_BASE + 0x4000000)
#define FUNCTION_SIZE	128
#define HEAD		0x2abcdf00ULL
#define BRANCH_CLASS	0x80000000
/* Branches as the instruction cache holds them: the direct ones with their target. */
#define BLR		0x2d100020
#define BCTRL		0x6d180120
#define LINK		0x40000000

static u64 instructions, loads, stores;

static u64 b(u64 target)
{
	return (target >> 19 & 0x7f) << 21 | (target >> 2 & 0x1ffff);
}

static u64 beq(u64 target)
{
	return 0x03084000 | (target >> 15 & 1) << 27 | (target >> 2 & 0x1fff);
}

static u64 real_page(u64 address)
{
	address -= KERNEL_BASE;
	return (ranges[address >> RANGE_SHIFT].physical + address % (1 << RANGE_SHIFT)) >> 12;
}

/* Writes an instruction if the buffer has room for it and for a "complete" stamp. */
static bool execute(u64 pc, u64 word, u64 flags, u64 data)
{
	static u64 line;

	if (words_left < 8)
		return false;
	if (line != (pc & ~127ULL)) {
		line = pc & ~127ULL;
		put(0x3abcdf00);
		put(line);
		put(real_page(pc) << 24);
	}
	put(word << 32 | flags | HEAD | (pc >> 2 & 31) << 2 | !!data);
	put(0x38cULL << 52);
	if (data) {
		put(data);
		put(real_page(data) << 23);
	}
	instructions++;
	if (nr_addresses)
		hits[(pc - TEXT) / 4]++;
	else
		put_count(ranges[0].comm, pc, 1);
	return true;
}

/* One instruction that is no branch: a quarter load or store, one of 128K variables. */
static bool execute_plain(u64 pc)
{
	u64 kind = hash(pc) >> 8 & 63, data = kind < 18 ? DATA + skewed(1 << 17, 4) * 64 : 0;

	if (kind < 12)
		loads += execute(pc, 0xe8640000, 0, data);
	else if (kind < 18)
		stores += execute(pc, 0xf8640000, 0, data);
	else
		execute(pc, 0x38630000 | kind, 0, 0);
	return words_left >= 8;
}

static u64 function_address(u64 nr)
{
	return TEXT + nr * FUNCTION_SIZE;
}

static void function(u64 nr, u64 nr_functions)
{
	u64 pc = function_address(nr), last = pc + FUNCTION_SIZE - 4;

	for (; pc < last; pc += 4) {
		u64 kind = hash(pc) & 31, callee = (hash(pc) >> 32) % (nr_functions / 4) * 4;

		if (!kind && nr % 4 < 3) {
			callee += nr % 4 + 1;
			execute(pc, LINK | b(function_address(callee)), BRANCH_CLASS, 0);
			function(callee, nr_functions);
		} else if (kind > 29 && pc + 8 <= last && pc >> 16 == (pc + 8) >> 16) {
			execute(pc, beq(pc + 8), BRANCH_CLASS, 0);
			pc += random64() & 4;
		} else {
			execute_plain(pc);
		}
	}
	execute(last, BLR, BRANCH_CLASS, 0);
}

static void core(void)
{
	u64 nr_functions = nr_addresses * 4 / FUNCTION_SIZE;

	put(0);
	put(STAMP_START);
	if (!nr_addresses) {
		for (u64 pc = TEXT; execute_plain(pc); pc += 4)
			;
	} else {
		/* Function 0 is the loop. */
		while (words_left >= 8) {
			if (nr_functions >= 4) {
				execute(TEXT, BCTRL, BRANCH_CLASS, 0);
				function(1 + skewed(nr_functions - 1, 3), nr_functions);
			}
			execute(TEXT + 4 * (nr_functions >= 4), b(TEXT), BRANCH_CLASS, 0);
		}
	}
	while (words_left)
		put(STAMP_COMPLETE);

	for (u64 i = 0; i < nr_addresses; i++)
		put_count(ranges[0].comm, TEXT + 4 * i, hits[i]);
	printf("instructions %llu\nloads %llu\nstores %llu\n", instructions, loads, stores);
}

static FILE *create(const char *name)
{
	FILE *file = *name ? fopen(name, "w") : NULL;

	if (*name && !file)
		err(1, "%s", name);
	return file;
}

int main(int argc, char **argv)
{
	if (argc != 8)
		errx(2, "use sim/write-trace");
	nr_addresses = strtoull(argv[2], NULL, 0);
	words_left = strtoull(argv[3], NULL, 0) / 8;
	seed = hash(strtoull(argv[4], NULL, 0));
	trace = create(argv[5]);
	counts = create(argv[6]);
	text = create(argv[7]);
	hits = calloc(nr_addresses + 1, sizeof(*hits));
	if (!hits)
		err(1, "counters");
	for (struct range *r = ranges; nr_ranges < MAX_RANGES; r++, nr_ranges++) {
		if (scanf("%15s %llx %llx", r->comm, &r->physical, &r->logical) != 3)
			break;
	}

	if (strcmp(argv[1], "nest"))
		core();
	else
		nest();
	if (fflush(NULL))
		err(1, "write");
	return 0;
}
