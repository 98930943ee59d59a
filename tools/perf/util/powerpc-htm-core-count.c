// SPDX-License-Identifier: GPL-2.0
/*
 * A sample is packed into a key of a few words, with a number for its call
 * chain. Keys keep the order in which they first came, at least within a row,
 * so that a report is the same as from single samples.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/bitfield.h>
#include <linux/bitops.h>
#include <linux/bits.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "callchain.h"
#include "event.h"
#include "evsel.h"
#include "hashmap.h"
#include "powerpc-htm-core-count.h"
#include "powerpc-htm-count.h"
#include "sample.h"

#define NR_EVENTS	3
#define LINE_INSNS	(HTM_CORE_LINE_SIZE / 4)
#define LINE_BITS	15
#define MAX_CHAINS	100000
#define MAX_CHAIN_BYTES	(16 << 20)

/* Instructions need only the first two words. */
enum { KEY_IP, KEY_WHO, KEY_ADDR, KEY_PHYS_ADDR, KEY_DATA_SRC, KEY_WORDS };

#define WHO_TID		GENMASK_ULL(31, 0)
#define WHO_CPUMODE	GENMASK_ULL(34, 32)
#define WHO_PAGE_SHIFT	GENMASK_ULL(40, 35)
#define WHO_CHAIN	GENMASK_ULL(63, 41)

/*
 * A cache in front of the table of instructions, since most follow one in the
 * same line. An instruction's first run goes to the table, to take its place
 * in the order.
 */
struct line {
	u64	ea, who;
	u32	runs[LINE_INSNS];
};

struct table {
	struct htm_counts	counts;
	struct htm_core_counter	*counter;
	const struct evsel	*evsel;
	struct perf_sample	sample;
};

struct htm_core_counter {
	struct htm_synth	*synth;
	struct table		tables[NR_EVENTS];
	struct htm_counts	*line_counts;	/* the table behind @lines */
	struct line		lines[1 << LINE_BITS];

	struct hashmap		numbers;	/* of chains, from 1 */
	struct ip_callchain	*chains[MAX_CHAINS + 1];
	size_t			chain_bytes;
	u64			chain_version;
	long			chain;		/* of that version; 0 if there is none */
};

static struct perf_sample *unpack(struct table *table, const u64 *key)
{
	struct perf_sample *sample = &table->sample;
	u64 who = key[KEY_WHO];

	sample->ip = key[KEY_IP];
	sample->tid = FIELD_GET(WHO_TID, who);
	sample->cpumode = FIELD_GET(WHO_CPUMODE, who);
	sample->data_page_size = (1ULL << FIELD_GET(WHO_PAGE_SHIFT, who)) & ~1ULL;
	sample->callchain = table->counter->chains[FIELD_GET(WHO_CHAIN, who)];
	if (sample->callchain)
		sample->callchain->ips[1] = sample->ip;
	if (table->counts.words == KEY_WORDS) {
		sample->addr = key[KEY_ADDR];
		sample->phys_addr = key[KEY_PHYS_ADDR];
		sample->data_src = key[KEY_DATA_SRC];
	}
	return sample;
}

static u64 rank(void *ctx, const u64 *key)
{
	struct table *table = ctx;

	return htm_synth__rank(table->counter->synth, unpack(table, key));
}

static int deliver(void *ctx, const u64 *key, u64 count)
{
	struct table *table = ctx;
	struct perf_sample *sample = unpack(table, key);

	return htm_synth__deliver_counted(table->counter->synth, &table->counts, sample, count);
}

static int evict(struct htm_core_counter *counter, struct line *line)
{
	int err = 0;

	for (int i = 0; i < LINE_INSNS && !err; i++) {
		u64 key[] = { [KEY_IP] = line->ea + 4 * i, [KEY_WHO] = line->who };

		if (line->runs[i] > 1)
			err = htm_counts__add(counter->line_counts, key, line->runs[i] - 1);
	}
	memset(line, 0, sizeof(*line));
	return err;
}

/* Delivers all counts unless @err is set, and forgets them and their chains. */
static int flush(struct htm_core_counter *counter, int err)
{
	for (int i = 0; i < 1 << LINE_BITS && counter->line_counts && !err; i++) {
		if (counter->lines[i].who)
			err = evict(counter, &counter->lines[i]);
	}

	for (int i = 0; i < NR_EVENTS; i++) {
		err = err ?: htm_counts__flush(&counter->tables[i].counts);
		htm_counts__reset(&counter->tables[i].counts);
	}

	for (size_t number = hashmap__size(&counter->numbers); number; number--)
		zfree(&counter->chains[number]);
	hashmap__clear(&counter->numbers);
	counter->chain_bytes = 0;
	counter->chain = 0;
	return err;
}

/* A chain's second entry is the sample's own address, which is in the key. */
static size_t hash_chain(long key, void *ctx __maybe_unused)
{
	const struct ip_callchain *chain = (const struct ip_callchain *)key;
	u64 hash = chain->ips[0];

	for (u64 i = 2; i < chain->nr; i++)
		hash = hash * 31 + chain->ips[i];
	return hash;
}

static bool equal_chains(long left, long right, void *ctx __maybe_unused)
{
	const struct ip_callchain *a = (const struct ip_callchain *)left;
	const struct ip_callchain *b = (const struct ip_callchain *)right;

	return a->nr == b->nr && a->ips[0] == b->ips[0] &&
	       !memcmp(a->ips + 2, b->ips + 2, (a->nr - 2) * sizeof(a->ips[0]));
}

static int number_chain(struct htm_core_counter *counter, const struct ip_callchain *chain)
{
	size_t size = sizeof(*chain) + chain->nr * sizeof(chain->ips[0]);
	struct ip_callchain *copy;
	int err;

	if (hashmap__find(&counter->numbers, chain, &counter->chain))
		return 0;

	if (hashmap__size(&counter->numbers) == MAX_CHAINS ||
	    counter->chain_bytes > MAX_CHAIN_BYTES) {
		err = flush(counter, 0);
		if (err)
			return err;
	}

	counter->chain = hashmap__size(&counter->numbers) + 1;
	copy = memdup(chain, size);
	if (!copy || hashmap__add(&counter->numbers, copy, counter->chain)) {
		free(copy);
		return -ENOMEM;
	}
	counter->chains[counter->chain] = copy;
	counter->chain_bytes += size;
	return 0;
}

static struct htm_counts *find_table(struct htm_core_counter *counter,
				     const struct perf_sample *sample)
{
	struct table *table = counter->tables;

	while (table->evsel && table->evsel != sample->evsel)
		table++;

	if (!table->evsel) {
		const struct itrace_synth_opts *opts = &counter->synth->opts;
		bool has_data = sample->evsel->core.attr.sample_type & PERF_SAMPLE_ADDR;

		table->counter = counter;
		table->evsel = sample->evsel;
		table->sample = *sample;
		table->counts.fn = deliver;
		table->counts.ctx = table;
		table->counts.words = has_data ? KEY_WORDS : KEY_ADDR;
		table->counts.rank = has_data && opts->rank_sample ? rank : NULL;
		table->counts.single = !opts->count_samples;
	}
	return &table->counts;
}

static int pack_who(struct htm_core_counter *counter, const struct perf_sample *sample,
		    u64 chain_version, u64 *who)
{
	int err = 0;

	*who = FIELD_PREP(WHO_TID, sample->tid) | FIELD_PREP(WHO_CPUMODE, sample->cpumode);
	if (sample->data_page_size)
		*who |= FIELD_PREP(WHO_PAGE_SHIFT, fls64(sample->data_page_size) - 1);
	if (!sample->callchain)
		return 0;

	if (!counter->chain || counter->chain_version != chain_version)
		err = number_chain(counter, sample->callchain);
	counter->chain_version = chain_version;
	*who |= FIELD_PREP(WHO_CHAIN, counter->chain);
	return err;
}

int htm_core_counter__add(struct htm_core_counter *counter, const struct perf_sample *sample,
			  u64 chain_version)
{
	struct htm_counts *counts = find_table(counter, sample);
	u64 key[KEY_WORDS] = {
		[KEY_IP] = sample->ip,
		[KEY_ADDR] = sample->addr,
		[KEY_PHYS_ADDR] = sample->phys_addr,
		[KEY_DATA_SRC] = sample->data_src,
	};

	return pack_who(counter, sample, chain_version, &key[KEY_WHO]) ?:
	       counts->words == KEY_WORDS ? htm_counts__add(counts, key, 1) :
					    __htm_counts__add(counts, key, KEY_ADDR, 1);
}

/* The first run of an instruction in a line, or one too many for the cache */
static noinline int add_slowly(struct htm_core_counter *counter, struct line *line, u64 ip, u64 who)
{
	u64 key[] = { [KEY_IP] = ip, [KEY_WHO] = who };
	u32 *runs = &line->runs[ip / 4 % LINE_INSNS];
	u64 ea = round_down(ip, HTM_CORE_LINE_SIZE);
	int err = 0;

	if (line->who && (*runs || line->who != who || line->ea != ea))
		err = evict(counter, line);
	line->ea = ea;
	line->who = who;
	*runs = 1;
	return err ?: htm_counts__add(counter->line_counts, key, 1);
}

int htm_core_counter__add_insns(struct htm_core_counter *counter, const struct perf_sample *sample,
				u64 chain_version, const struct htm_core_insn *insn, size_t nr)
{
	struct line *lines = counter->lines;
	u64 who, salt;
	int err = pack_who(counter, sample, chain_version, &who);

	counter->line_counts = find_table(counter, sample);
	salt = hash_64(who, LINE_BITS);

	/* Asking whether the line is still the same would cost more than finding it again. */
	for (; nr && !err; nr--, insn++) {
		u64 ip = insn->ip.ea;
		struct line *line = &lines[(ip / HTM_CORE_LINE_SIZE + salt) % (1 << LINE_BITS)];
		u32 *runs = &line->runs[ip / 4 % LINE_INSNS];

		if (likely((line->ea ^ ip) < HTM_CORE_LINE_SIZE && line->who == who &&
			   (s32)*runs > 0))
			++*runs;
		else
			err = add_slowly(counter, line, ip, who);
	}
	return err;
}

struct htm_core_counter *htm_core_counter__new(struct htm_synth *synth)
{
	const struct itrace_synth_opts *opts = &synth->opts;
	struct htm_core_counter *counter;

	if (!(opts->count_samples || opts->rank_sample) || opts->last_branch)
		return NULL;

	counter = zalloc(sizeof(*counter));
	if (counter) {
		counter->synth = synth;
		hashmap__init(&counter->numbers, hash_chain, equal_chains, NULL);
	}
	return counter;
}

int htm_core_counter__finish(struct htm_core_counter *counter, int err)
{
	if (counter)
		err = flush(counter, err);
	free(counter);
	return err;
}
