// SPDX-License-Identifier: GPL-2.0
/*
 * A trace can hold more distinct addresses than memory can. Whenever the table
 * is full it becomes a sorted run in a temporary file, and in the end the runs
 * are merged.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "tally.h"
#include "util/debug.h"
#include "util/powerpc-htm-file.h"
#include "util/powerpc-htm-progress.h"
#include "util/util.h"

/* Shared by the runs while they are merged */
#define BUFFER_ENTRIES	SZ_256K

struct htm_tally_run {
	u64 start, end;		/* the entries not yet read from the file */
	struct htm_tally_entry *buffer, *next, *limit;
};

static int spill_error(int err)
{
	errno = err;
	pr_err("htm: cannot keep counts in a temporary file: %m. Set TMPDIR to a directory with room.\n");
	return -err;
}

static bool precedes(const struct htm_tally_entry *a, const struct htm_tally_entry *b)
{
	return a->space != b->space ? a->space < b->space : a->address < b->address;
}

static int spill(void *ctx, const u64 *key, u64 count)
{
	struct htm_tally_entry entry = { key[0], key[1], count };
	struct htm_tally *tally = ctx;

	if (!tally->spill) {
		int fd = htm_file__unnamed();

		tally->spill = fd < 0 ? NULL : fdopen(fd, "w");
		if (!tally->spill)
			return spill_error(fd < 0 ? -fd : errno);
	}

	if (!tally->nr_runs || !precedes(&tally->last, &entry)) {
		if (realloc_array_as_needed(tally->runs, tally->max_runs, tally->nr_runs, NULL))
			return -ENOMEM;
		tally->runs[tally->nr_runs++].start = tally->nr_spilled;
	}
	tally->runs[tally->nr_runs - 1].end = ++tally->nr_spilled;
	tally->last = entry;

	return fwrite(&entry, sizeof(entry), 1, tally->spill) == 1 ? 0 : spill_error(errno);
}

void htm_tally__init(struct htm_tally *tally)
{
	*tally = (struct htm_tally){
		.counts = { .fn = spill, .ctx = tally, .words = 2, .sorted = true },
	};
}

void htm_tally__exit(struct htm_tally *tally)
{
	htm_counts__reset(&tally->counts);
	if (tally->spill)
		fclose(tally->spill);
	zfree(&tally->runs);
}

static int refill(struct htm_tally *tally, struct htm_tally_run *run, size_t room,
		  struct htm_progress *progress)
{
	size_t nr = min_t(u64, room, run->end - run->start), size = nr * sizeof(*run->buffer);

	if (preadn(fileno(tally->spill), run->buffer, size, run->start * sizeof(*run->buffer)) !=
	    (ssize_t)size)
		return spill_error(errno ?: EIO);

	run->start += nr;
	run->next = run->buffer;
	run->limit = run->buffer + nr;
	htm_progress__update(progress, size);
	return 0;
}

/* The runs form a heap, with the least next entry in the first. */
static void sift_down(struct htm_tally *tally, size_t i)
{
	struct htm_tally_run *runs = tally->runs, run = runs[i];

	for (size_t child; (child = 2 * i + 1) < tally->nr_runs; i = child) {
		if (child + 1 < tally->nr_runs && precedes(runs[child + 1].next, runs[child].next))
			child++;
		if (!precedes(runs[child].next, run.next))
			break;
		runs[i] = runs[child];
	}
	runs[i] = run;
}

static int merge(struct htm_tally *tally, htm_count_fn fn, void *ctx)
{
	size_t room = DIV_ROUND_UP(BUFFER_ENTRIES, tally->nr_runs);
	struct htm_tally_entry *buffers = calloc(room * tally->nr_runs, sizeof(*buffers));
	struct htm_tally_run *first = tally->runs;
	struct htm_progress progress;
	int err = buffers ? 0 : -ENOMEM;
	u64 count = 0;

	htm_progress__start(&progress, "Adding up", tally->nr_spilled * sizeof(*buffers));
	for (size_t i = tally->nr_runs; !err && i--; ) {
		tally->runs[i].buffer = buffers + i * room;
		err = refill(tally, &tally->runs[i], room, &progress);
		if (!err)
			sift_down(tally, i);
	}

	while (!err && tally->nr_runs) {
		struct htm_tally_entry entry = *first->next++;

		if (first->next == first->limit && first->start == first->end)
			*first = tally->runs[--tally->nr_runs];
		else if (first->next == first->limit)
			err = refill(tally, first, room, &progress);
		if (err)
			break;
		sift_down(tally, 0);

		count += entry.count;
		if (!tally->nr_runs || precedes(&entry, first->next)) {
			err = fn(ctx, (u64[]){ entry.space, entry.address }, count);
			count = 0;
		}
	}

	htm_progress__finish(&progress);
	free(buffers);
	return err;
}

int htm_tally__walk(struct htm_tally *tally, htm_count_fn fn, void *ctx)
{
	/* What is queued may yet fill the table. */
	int err = htm_counts__drain(&tally->counts);

	if (!tally->spill) {
		tally->counts.fn = fn;
		tally->counts.ctx = ctx;
	}
	err = err ?: htm_counts__flush(&tally->counts);
	if (err || !tally->spill)
		return err;

	return fflush(tally->spill) ? spill_error(errno) : merge(tally, fn, ctx);
}
