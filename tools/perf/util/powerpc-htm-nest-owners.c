// SPDX-License-Identifier: GPL-2.0
/*
 * The owners of pages. A nest trace has no time in common with the samples, so
 * a page that changed hands can't be given to any of them.
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>
#include <tools/libc_compat.h>

#include "evsel.h"
#include "powerpc-htm-count.h"
#include "powerpc-htm-nest-owners.h"
#include "sample.h"

#define NEEDED_FIELDS	(PERF_SAMPLE_TID | PERF_SAMPLE_ADDR | PERF_SAMPLE_PHYS_ADDR)
#define USER_END	BIT_ULL(52)

/* What one sample says about a page. The size is 0 without --data-page-size. */
enum { CLAIM_LOGICAL, CLAIM_SIZE, CLAIM_SHIFT, CLAIM_TASK, CLAIM_MAPPING, CLAIM_WORDS };

struct htm_owners {
	const struct htm_tasks	*tasks;
	struct htm_counts	claims;
	u64			alignment;	/* has each bit that a page boundary has had */
	struct htm_owner	*pages;
	size_t			nr, max;
};

int htm_owners__sample(struct htm_owners *owners, const struct perf_sample *sample)
{
	u64 claim[CLAIM_WORDS] = {
		[CLAIM_LOGICAL]	= sample->phys_addr & -SZ_4K,
		[CLAIM_SHIFT]	= sample->addr - sample->phys_addr,
	};
	u64 size = sample->data_page_size;
	struct htm_task *task;

	if ((sample->evsel->core.attr.sample_type & NEEDED_FIELDS) != NEEDED_FIELDS ||
	    !sample->phys_addr || (claim[CLAIM_SHIFT] % SZ_4K) ||
	    sample->cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    sample->cpumode == PERF_RECORD_MISC_GUEST_USER)
		return 0;

	/* The kernel has every page in its linear map, which says nothing of the owner. */
	if (sample->addr >= USER_END)
		return 0;

	if (size >= SZ_4K && !(size & (size - 1)))
		claim[CLAIM_SIZE] = size;
	owners->alignment |= claim[CLAIM_SHIFT] | claim[CLAIM_SIZE];

	task = htm_tasks__find(owners->tasks, sample->pid);
	if (task) {
		struct htm_mapping *mapping = htm_task__mapping(task, sample->addr);

		claim[CLAIM_TASK] = (uintptr_t)task;
		claim[CLAIM_MAPPING] = (uintptr_t)mapping;
	}
	return htm_counts__add(&owners->claims, claim, 1);
}

/* Perf will name @addr by the task's last mapping there, which may be of something else. */
static bool keeps_its_name(const struct htm_task *task, const struct htm_mapping *then, u64 addr)
{
	const struct htm_mapping *last = htm_task__mapping(task, addr);
	bool had_file = then && htm_mapping__has_file(then);

	if (!last || !htm_mapping__has_file(last))
		return !had_file;
	return had_file && htm_mapping__same(then, last);
}

static int add_page(void *ctx, const u64 *claim, u64 count __maybe_unused)
{
	struct htm_task *task = (void *)(uintptr_t)claim[CLAIM_TASK];
	struct htm_owners *owners = ctx;
	/* A kernel's pages are 4K or 64K, and the former would have shown by now. */
	u64 size = claim[CLAIM_SIZE] ?: owners->alignment % SZ_64K ? SZ_4K : SZ_64K;

	if (owners->nr == owners->max) {
		size_t max = 2 * owners->max + 1024;
		struct htm_owner *pages = reallocarray(owners->pages, max, sizeof(*pages));

		if (!pages)
			return -ENOMEM;
		owners->pages = pages;
		owners->max = max;
	}

	if (task && !keeps_its_name(task, (void *)(uintptr_t)claim[CLAIM_MAPPING],
				    claim[CLAIM_LOGICAL] + claim[CLAIM_SHIFT]))
		task = NULL;
	owners->pages[owners->nr++] = (struct htm_owner){
		.first	= claim[CLAIM_LOGICAL] & -size,
		.last	= claim[CLAIM_LOGICAL] | (size - 1),
		.shift	= claim[CLAIM_SHIFT],
		.task	= task,
	};
	return 0;
}

static int compare_pages(const void *left, const void *right)
{
	const struct htm_owner *a = left, *b = right;

	return (a->first > b->first) - (a->first < b->first);
}

int htm_owners__build(struct htm_owners *owners)
{
	struct htm_owner *last;
	int err;

	for (const struct htm_task *task = owners->tasks->all; task; task = task->next) {
		for (struct htm_mapping *m = task->mappings; m != task->inherited; m = m->older)
			owners->alignment |= m->event->start;
	}
	err = htm_counts__flush(&owners->claims);
	if (err || !owners->nr)
		return err;

	/* Join the pages that overlap. Where they disagree, none has an owner. */
	qsort(owners->pages, owners->nr, sizeof(*owners->pages), compare_pages);
	last = owners->pages;
	for (struct htm_owner *page = last + 1; page < owners->pages + owners->nr; page++) {
		if (page->first > last->last) {
			*++last = *page;
			continue;
		}
		if (page->task != last->task || page->shift != last->shift)
			last->task = NULL;
		last->last = max(last->last, page->last);
	}
	owners->nr = last + 1 - owners->pages;
	return 0;
}

static int compare_address(const void *key, const void *element)
{
	const struct htm_owner *page = element;
	u64 logical = *(const u64 *)key;

	return (logical > page->last) - (logical < page->first);
}

const struct htm_owner *htm_owners__find(const struct htm_owners *owners, u64 logical)
{
	const struct htm_owner *page = NULL;

	if (owners->nr)
		page = bsearch(&logical, owners->pages, owners->nr, sizeof(*page), compare_address);
	return page && page->task ? page : NULL;
}

struct htm_owners *htm_owners__new(const struct htm_tasks *tasks)
{
	struct htm_owners *owners = zalloc(sizeof(*owners));

	if (owners) {
		owners->tasks = tasks;
		owners->claims = (struct htm_counts){
			.fn = add_page, .ctx = owners, .words = CLAIM_WORDS, .unbounded = true,
		};
	}
	return owners;
}

void htm_owners__delete(struct htm_owners *owners)
{
	if (!owners)
		return;
	htm_counts__reset(&owners->claims);
	free(owners->pages);
	free(owners);
}
