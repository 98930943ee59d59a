// SPDX-License-Identifier: GPL-2.0
/*
 * The pseudo-threads of synthesized samples. Each is announced by COMM and
 * MMAP2 records when it is first needed.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "dso.h"
#include "event.h"
#include "hashmap.h"
#include "machine.h"
#include "map.h"
#include "maps.h"
#include "powerpc-htm-synth.h"
#include "symbol.h"
#include "thread.h"

/* No pid reaches 2^22. Tids from TASK_STEP on end in the pid of a task. */
#define FIRST_THREAD	5000000
#define TASK_STEP	10000000
#define KERNEL_BASE	0xc000000000000000ULL

static pid_t next_tid(struct htm_synth *synth)
{
	return FIRST_THREAD + ++synth->nr_threads;
}

static int announce_name(struct htm_synth *synth, pid_t tid, const char *name)
{
	struct perf_record_comm comm = {
		.header = { .type = PERF_RECORD_COMM, .size = sizeof(comm) },
		.pid = tid,
		.tid = tid,
	};

	strlcpy(comm.comm, name, sizeof(comm.comm));
	return htm_synth__deliver_record(synth, &comm);
}

/* Maps the addresses from @start to @end as @like does, or would if it were larger. */
static int announce_map(struct htm_synth *synth, pid_t tid, const struct perf_record_mmap2 *like,
			u64 start, u64 end)
{
	struct perf_record_mmap2 *event = &synth->event->mmap2;

	memcpy(event, like, like->header.size);
	event->pid = tid;
	event->tid = tid;
	event->pgoff += start - like->start;
	event->start = start;
	event->len = end - start;
	return htm_synth__deliver_record(synth, event);
}

/*
 * Perf tries our kernel's symbols on an address that the thread has not mapped,
 * whatever the mode of the sample. Another partition's kernel lies there too.
 */
static int hide_kernel(struct htm_synth *synth, pid_t tid)
{
	static const struct perf_record_mmap2 anonymous = {
		.header = {
			.type = PERF_RECORD_MMAP2,
			.misc = PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA,
			.size = offsetof(struct perf_record_mmap2, filename) + 8,
		},
		.start = KERNEL_BASE,
		.filename = "//anon",
	};

	return announce_map(synth, tid, &anonymous, KERNEL_BASE, ~0ULL);
}

static pid_t named_thread(struct htm_synth *synth, const char *name, bool ours)
{
	char *key;
	long tid;

	if (hashmap__find(synth->threads, name, &tid))
		return tid;

	tid = next_tid(synth);
	key = strdup(name);
	if (!key || hashmap__add(synth->threads, key, tid)) {
		free(key);
		return -ENOMEM;
	}
	return announce_name(synth, tid, name) ?: (ours ? 0 : hide_kernel(synth, tid)) ?: tid;
}

pid_t htm_synth__thread(struct htm_synth *synth, const char *name)
{
	return named_thread(synth, name, false);
}

static char *partition_name(u32 partition, char name[HTM_COMM_SIZE])
{
	snprintf(name, HTM_COMM_SIZE, "lpar-%u", partition);
	return name;
}

pid_t htm_synth__partition_thread(struct htm_synth *synth, u32 partition)
{
	char name[HTM_COMM_SIZE];

	return named_thread(synth, partition_name(partition, name), partition == synth->partition);
}

/* Where the last symbol ends of the file that @tid has at @addr, or 0 */
static u64 end_of_symbols(struct htm_synth *synth, pid_t tid, u64 addr)
{
	struct thread *thread = machine__find_thread(synth->machine, tid, tid);
	struct map *map = thread ? maps__find(thread__maps(thread), addr) : NULL;
	struct symbol *last = map && !map__load(map) ? dso__last_symbol(map__dso(map)) : NULL;
	u64 end = last ? map__unmap_ip(map, last->end) : 0;

	map__put(map);
	thread__put(thread);
	return end;
}

/* What of a .bss does not fit in the last page of the file's data is anonymous memory. */
static int announce_bss(struct htm_synth *synth, pid_t tid, const struct htm_task *task,
			const struct htm_mapping *mapping)
{
	u64 start = mapping->event->start, end = start + mapping->event->len;
	const struct htm_mapping *data;

	if (!synth->opts.mem || htm_mapping__has_file(mapping) ||
	    htm_task__mapping(task, start) != mapping)
		return 0;

	data = htm_task__mapping(task, start - 1);
	if (!data || !htm_mapping__has_file(data) || !(data->event->prot & PROT_WRITE))
		return 0;

	end = min(end, end_of_symbols(synth, tid, start - 1));
	return end > start ? announce_map(synth, tid, data->event, start, end) : 0;
}

static bool all_have(struct htm_task *const *tasks, size_t nr, const struct htm_mapping *mapping)
{
	u64 last = mapping->event->start + mapping->event->len - 1;
	const struct htm_mapping *first = htm_task__mapping(tasks[0], last);

	for (size_t i = 1; i < nr; i++) {
		const struct htm_mapping *other = htm_task__mapping(tasks[i], last);

		if (!first || !other || !htm_mapping__same(first, other))
			return false;
	}
	return true;
}

static int announce_maps(struct htm_synth *synth, pid_t tid, struct htm_task *const *tasks,
			 size_t nr)
{
	const struct htm_mapping **shared;
	size_t count = 0, i;
	int err = 0;

	htm_task__for_each_mapping(tasks[0], mapping)
		count++;
	shared = calloc(count + 1, sizeof(*shared));
	if (!shared)
		return -ENOMEM;

	count = 0;
	htm_task__for_each_mapping(tasks[0], mapping) {
		if (nr == 1 || all_have(tasks, nr, mapping))
			shared[count++] = mapping;
	}

	/* The oldest first, since each covers those before it. */
	for (i = count; i-- && !err; ) {
		const struct perf_record_mmap2 *event = shared[i]->event;

		err = announce_map(synth, tid, event, event->start, event->start + event->len);
	}
	for (i = count; i-- && !err; )
		err = announce_bss(synth, tid, tasks[0], shared[i]);

	free(shared);
	return err;
}

static pid_t choose_tid(struct htm_synth *synth, struct htm_task *const *tasks, size_t nr)
{
	pid_t tid = tasks[0]->pid;

	if (nr > 1 || tid < 0 || tid >= FIRST_THREAD)
		return next_tid(synth);

	while (tid < INT_MAX - TASK_STEP) {
		struct thread *taken;

		tid += TASK_STEP;
		taken = machine__find_thread(synth->machine, tid, tid);
		if (!taken)
			return tid;
		thread__put(taken);
	}
	return next_tid(synth);
}

pid_t htm_synth__new_thread(struct htm_synth *synth, struct htm_task *const *tasks, size_t nr,
			    bool maps)
{
	pid_t tid = choose_tid(synth, tasks, nr);
	const char *name = tasks[0]->comm;
	char buf[HTM_COMM_SIZE];

	for (size_t i = 0; i < nr; i++) {
		if (!*name || strcmp(tasks[i]->comm, name)) {
			name = partition_name(synth->partition, buf);
			break;
		}
	}
	return announce_name(synth, tid, name) ?:
	       (maps ? announce_maps(synth, tid, tasks, nr) : 0) ?: tid;
}

pid_t htm_synth__task_thread(struct htm_synth *synth, struct htm_task *task)
{
	if (task->thread <= 0)
		task->thread = htm_synth__new_thread(synth, &task, 1, /*maps=*/true);
	return task->thread;
}
