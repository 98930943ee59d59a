// SPDX-License-Identifier: GPL-2.0
/*
 * Programs are often linked at one address, and the file that is here today
 * need not be the one that ran. So each traced word is compared with each file
 * that is mapped at its address. One that differs is out for that real page.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/bits.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>
#include <linux/zalloc.h>

#include "dso.h"
#include "powerpc-htm-core-code.h"
#include "powerpc-htm-hash.h"

#define CODE_PAGE_SIZE	BIT_ULL(HTM_CODE_PAGE_SHIFT)
#define CACHE_BITS	15
#define MEMO_BITS	8

/* Of bclr, bcctr and bctar, a trace keeps neither the last hint bit nor bits 16:18. */
#define XL_UNTRACED	0x0020e000

struct file {
	void	*bytes;		/* NULL if it can't be read */
	size_t	size;
};

/* An executable mapping of a task */
struct area {
	u64			start, end;
	u64			reach;		/* the highest end so far, in order of start */
	struct htm_task		*task;
	struct htm_mapping	*mapping;
	struct file		*file;		/* NULL until needed */
};

struct page {
	u64			ea, phys;	/* page numbers */
	bool			valid;
	struct htm_verdict	verdict;
	size_t			nr_texts;
	const u8		**texts;	/* its bytes in each file that agrees */
};

struct htm_code {
	struct machine		*machine;
	struct area		*areas;
	size_t			nr_areas;
	struct hashmap		files;		/* by dso */
	struct hashmap		sets;
	struct htm_suspects	*new_set;	/* has room for all tasks */
	const u8		**new_texts;	/* and this for all areas */

	struct memo {
		struct htm_suspects *a, *b, *both;
	} memos[1 << MEMO_BITS];
	struct page		pages[1 << CACHE_BITS];
};

static size_t hash_set(long key, void *ctx __maybe_unused)
{
	const struct htm_suspects *set = (const struct htm_suspects *)key;
	size_t hash = 0;

	for (size_t i = 0; i < set->nr; i++)
		hash = hash * 31 + set->tasks[i]->number;
	return hash;
}

static bool equal_sets(long left, long right, void *ctx __maybe_unused)
{
	const struct htm_suspects *a = (const struct htm_suspects *)left;
	const struct htm_suspects *b = (const struct htm_suspects *)right;

	return a->nr == b->nr && !memcmp(a->tasks, b->tasks, a->nr * sizeof(a->tasks[0]));
}

/* Finds or makes the set that equals code->new_set. */
static int intern_set(struct htm_code *code, struct htm_suspects **set)
{
	struct htm_suspects *wanted = code->new_set;

	*set = NULL;
	if (!wanted->nr || hashmap__find(&code->sets, wanted, set))
		return 0;

	*set = memdup(wanted, sizeof(*wanted) + wanted->nr * sizeof(wanted->tasks[0]));
	if (*set && !hashmap__add(&code->sets, *set, *set))
		return 0;
	zfree(set);
	return -ENOMEM;
}

int htm_code__intersect(struct htm_code *code, struct htm_suspects *a, struct htm_suspects *b,
			struct htm_suspects **both)
{
	struct memo *memo = &code->memos[hash_64((uintptr_t)a * 3 + (uintptr_t)b, MEMO_BITS)];
	struct htm_suspects *set = code->new_set;

	if (memo->a != a || memo->b != b) {
		set->nr = 0;
		for (size_t i = 0, k = 0; i < a->nr && k < b->nr; ) {
			u32 x = a->tasks[i]->number, y = b->tasks[k]->number;

			if (x == y)
				set->tasks[set->nr++] = a->tasks[i];
			i += x <= y;
			k += y <= x;
		}
		if (intern_set(code, &set))
			return -ENOMEM;
		*memo = (struct memo){ a, b, set };
	}
	*both = memo->both;
	return 0;
}

static struct file *open_file(struct htm_code *code, const struct htm_mapping *mapping)
{
	struct dso *dso = htm_mapping__dso(mapping, code->machine);
	struct file *file = NULL;
	off_t size;
	int fd;

	if (!dso || hashmap__find(&code->files, dso, &file))
		goto out;

	file = zalloc(sizeof(*file));
	if (!file || hashmap__add(&code->files, dso, file)) {
		zfree(&file);
		goto out;
	}

	size = dso__data_size(dso, code->machine);
	if (size > 0 && dso__data_get_fd(dso, code->machine, &fd)) {
		void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

		if (bytes != MAP_FAILED)
			*file = (struct file){ bytes, size };
		dso__data_put_fd(dso);
	}
	return file;
out:
	dso__put(dso);
	return file;
}

/* The bytes that a task sees in the page at @ea, if they are from @area and can be read */
static const u8 *area_text(const struct area *area, u64 ea)
{
	u64 offset = area->mapping->event->pgoff + (ea - area->start);

	if (offset % CODE_PAGE_SIZE || offset >= area->file->size ||
	    htm_task__mapping(area->task, ea) != area->mapping)
		return NULL;
	return area->file->bytes + offset;
}

/* The area before @area that covers @ea, or NULL */
static struct area *previous_area(struct htm_code *code, struct area *area, u64 ea)
{
	while (area > code->areas && area[-1].reach > ea) {
		if ((--area)->end > ea)
			return area;
	}
	return NULL;
}

static struct area *last_area(struct htm_code *code, u64 ea)
{
	size_t low = 0, high = code->nr_areas;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (code->areas[middle].start <= ea)
			low = middle + 1;
		else
			high = middle;
	}
	return previous_area(code, code->areas + low, ea);
}

static bool has_text(const u8 **texts, size_t nr, const u8 *text)
{
	while (nr--) {
		if (texts[nr] == text)
			return true;
	}
	return false;
}

static int compare_tasks(const void *left, const void *right)
{
	const struct htm_task *const *a = left, *const *b = right;

	return ((*a)->number > (*b)->number) - ((*a)->number < (*b)->number);
}

static int find_suspects(struct htm_code *code, struct page *page)
{
	struct htm_suspects *set = code->new_set;
	u64 ea = page->ea << HTM_CODE_PAGE_SHIFT;

	set->nr = 0;
	for (struct area *area = last_area(code, ea); area; area = previous_area(code, area, ea)) {
		if (has_text(page->texts, page->nr_texts, area_text(area, ea)))
			set->tasks[set->nr++] = area->task;
	}
	qsort(set->tasks, set->nr, sizeof(set->tasks[0]), compare_tasks);
	return intern_set(code, &page->verdict.suspects);
}

static int load_page(struct htm_code *code, struct page *page, const struct htm_core_addr *ip)
{
	u64 ea = round_down(ip->ea, CODE_PAGE_SIZE);
	size_t nr = 0;

	free(page->texts);
	memset(page, 0, sizeof(*page));

	for (struct area *area = last_area(code, ea); area; area = previous_area(code, area, ea)) {
		const u8 *text;

		if (!area->file)
			area->file = open_file(code, area->mapping);
		if (!area->file)
			return -ENOMEM;
		text = area_text(area, ea);
		if (text && !has_text(code->new_texts, nr, text))
			code->new_texts[nr++] = text;
	}

	if (nr) {
		page->texts = memdup(code->new_texts, nr * sizeof(*page->texts));
		if (!page->texts)
			return -ENOMEM;
	}
	page->nr_texts = nr;
	page->ea = ip->ea >> HTM_CODE_PAGE_SHIFT;
	page->phys = ip->phys >> HTM_CODE_PAGE_SHIFT;
	page->valid = true;
	return find_suspects(code, page);
}

static u32 file_word(const u8 *text, unsigned int offset, const struct htm_core_insn *insn)
{
	text += offset % CODE_PAGE_SIZE;
	return insn->msr & HTM_MSR_LE ? get_unaligned_le32(text) : get_unaligned_be32(text);
}

static bool agrees(const u8 *text, const struct htm_core_insn *insn, size_t nr)
{
	for (; nr; nr--, insn++) {
		u32 word = file_word(text, insn->ip.ea, insn);

		if (likely(word == insn->word && !insn->prefix))
			continue;
		if (insn->prefix) {
			if (word != insn->prefix ||
			    file_word(text, insn->ip.ea + 4, insn) != insn->word)
				return false;
		} else if (!insn->branch || htm_insn__opcode(word) != HTM_OP_XL ||
			   (word ^ insn->word) & ~XL_UNTRACED) {
			return false;
		}
	}
	return true;
}

int htm_code__examine(struct htm_code *code, const struct htm_core_insn *insn, size_t nr,
		      struct htm_verdict *verdict)
{
	u64 ea = insn->ip.ea >> HTM_CODE_PAGE_SHIFT, phys = insn->ip.phys >> HTM_CODE_PAGE_SHIFT;
	struct page *page = &code->pages[hash_64(phys, CACHE_BITS)];
	size_t kept = 0;
	int err = 0;

	if (!page->valid || page->ea != ea || page->phys != phys)
		err = load_page(code, page, &insn->ip);

	for (size_t i = 0; i < page->nr_texts; i++) {
		if (agrees(page->texts[i], insn, nr))
			page->texts[kept++] = page->texts[i];
	}
	if (!err && kept < page->nr_texts) {
		page->nr_texts = kept;
		page->verdict.refuted = true;
		err = find_suspects(code, page);
	}

	*verdict = page->verdict;
	return err;
}

static int compare_areas(const void *left, const void *right)
{
	const struct area *a = left, *b = right;

	return (a->start > b->start) - (a->start < b->start);
}

/* Fills @areas, unless that is NULL, and returns their number. */
static size_t list_areas(const struct htm_tasks *tasks, struct area *areas)
{
	size_t nr = 0;

	for (struct htm_task *task = tasks->all; task; task = task->next) {
		htm_task__for_each_mapping(task, mapping) {
			const struct perf_record_mmap2 *event = mapping->event;

			if (!(event->prot & PROT_EXEC) || !htm_mapping__has_file(mapping))
				continue;
			if (areas) {
				areas[nr].start = event->start;
				areas[nr].end = event->start + event->len;
				areas[nr].task = task;
				areas[nr].mapping = mapping;
			}
			nr++;
		}
	}
	return nr;
}

struct htm_code *htm_code__new(struct htm_synth *synth)
{
	struct htm_code *code = zalloc(sizeof(*code));
	size_t nr = list_areas(&synth->tasks, NULL);
	u64 reach = 0;

	if (!code)
		return NULL;

	code->machine = synth->machine;
	hashmap__init(&code->files, htm_hash__value, htm_equal__values, NULL);
	hashmap__init(&code->sets, hash_set, equal_sets, NULL);
	code->areas = calloc(nr + 1, sizeof(*code->areas));
	code->new_texts = calloc(nr + 1, sizeof(*code->new_texts));
	code->new_set = zalloc(sizeof(*code->new_set) + nr * sizeof(code->new_set->tasks[0]));
	if (!code->areas || !code->new_texts || !code->new_set) {
		htm_code__delete(code);
		return NULL;
	}

	code->nr_areas = list_areas(&synth->tasks, code->areas);
	qsort(code->areas, nr, sizeof(*code->areas), compare_areas);
	for (size_t i = 0; i < nr; i++) {
		reach = max(reach, code->areas[i].end);
		code->areas[i].reach = reach;
	}
	return code;
}

void htm_code__delete(struct htm_code *code)
{
	struct hashmap_entry *entry;
	size_t bucket;

	if (!code)
		return;

	hashmap__for_each_entry(&code->files, entry, bucket) {
		struct file *file = entry->pvalue;

		if (file->bytes)
			munmap(file->bytes, file->size);
		free(file);
		dso__put((struct dso *)entry->pkey);
	}
	hashmap__clear(&code->files);

	hashmap__for_each_entry(&code->sets, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&code->sets);

	for (size_t i = 0; i < ARRAY_SIZE(code->pages); i++)
		free(code->pages[i].texts);
	free(code->new_texts);
	free(code->new_set);
	free(code->areas);
	free(code);
}
