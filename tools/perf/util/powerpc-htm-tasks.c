// SPDX-License-Identifier: GPL-2.0
/*
 * A trace is decoded after the last record. By then perf's own threads have
 * only their final names and maps, and some that have exited are gone.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "build-id.h"
#include "dso.h"
#include "machine.h"
#include "map.h"
#include "powerpc-htm-hash.h"
#include "powerpc-htm-tasks.h"

struct htm_task *htm_tasks__find(const struct htm_tasks *tasks, pid_t pid)
{
	struct htm_task *task = NULL;

	if (tasks->by_pid)
		hashmap__find(tasks->by_pid, pid, &task);
	return task;
}

static struct htm_task *add_task(struct htm_tasks *tasks, pid_t pid)
{
	struct htm_task *task;

	if (!tasks->by_pid) {
		struct hashmap *by_pid = hashmap__new(htm_hash__value, htm_equal__values, NULL);

		if (IS_ERR(by_pid))
			return NULL;
		tasks->by_pid = by_pid;
	}

	task = zalloc(sizeof(*task));
	if (!task || hashmap__set(tasks->by_pid, pid, task, NULL, NULL)) {
		free(task);
		return NULL;
	}
	task->number = tasks->all ? tasks->all->number + 1 : 0;
	task->pid = pid;
	task->next = tasks->all;
	tasks->all = task;
	return task;
}

static struct htm_task *findnew_task(struct htm_tasks *tasks, pid_t pid)
{
	return htm_tasks__find(tasks, pid) ?: add_task(tasks, pid);
}

/* The length of a string that ends a record. It may lack its NUL in a damaged one. */
static size_t string_length(const union perf_event *event, const char *string, size_t size)
{
	size_t room = (const char *)event + event->header.size - string;

	return strnlen(string, min(size - 1, room));
}

static int process_comm(struct htm_tasks *tasks, const union perf_event *event)
{
	const struct perf_record_comm *comm = &event->comm;
	bool exec = comm->header.misc & PERF_RECORD_MISC_COMM_EXEC;
	struct htm_task *task;

	if (comm->pid != comm->tid && !exec)
		return 0;

	task = exec ? add_task(tasks, comm->pid) : findnew_task(tasks, comm->pid);
	if (!task)
		return -ENOMEM;
	memset(task->comm, 0, sizeof(task->comm));
	memcpy(task->comm, comm->comm, string_length(event, comm->comm, sizeof(task->comm)));
	return 0;
}

static int process_fork(struct htm_tasks *tasks, const struct perf_record_fork *fork)
{
	struct htm_task *task, *parent = htm_tasks__find(tasks, fork->ppid);

	if (fork->pid != fork->tid)
		return 0;

	task = add_task(tasks, fork->pid);
	if (!task)
		return -ENOMEM;

	/* That flag marks a process that was running already. Its own records follow. */
	if (parent && !(fork->header.misc & PERF_RECORD_MISC_FORK_EXEC)) {
		memcpy(task->comm, parent->comm, sizeof(task->comm));
		task->inherited = parent->mappings;
		task->mappings = parent->mappings;
	}
	return 0;
}

static int process_mmap(struct htm_tasks *tasks, const union perf_event *event)
{
	bool old = event->header.type == PERF_RECORD_MMAP;
	const char *name = old ? event->mmap.filename : event->mmap2.filename;
	size_t length = string_length(event, name, PATH_MAX);
	size_t size = offsetof(struct perf_record_mmap2, filename) + round_up(length + 1, 8);
	struct perf_record_mmap2 *copy;
	struct htm_mapping *mapping;
	struct htm_task *task;

	if ((event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return 0;

	task = findnew_task(tasks, event->mmap.pid);
	mapping = task ? zalloc(sizeof(*mapping)) : NULL;
	copy = mapping ? zalloc(size) : NULL;
	if (!copy) {
		free(mapping);
		return -ENOMEM;
	}

	/* The two kinds of record begin alike. */
	memcpy(copy, event, name - (const char *)event);
	memcpy(copy->filename, name, length);
	copy->header.type = PERF_RECORD_MMAP2;
	copy->header.size = size;
	if (old && !(event->header.misc & PERF_RECORD_MISC_MMAP_DATA))
		copy->prot = PROT_EXEC;

	mapping->event = copy;
	mapping->older = task->mappings;
	task->mappings = mapping;
	return 0;
}

int htm_tasks__event(struct htm_tasks *tasks, const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_COMM:
		return process_comm(tasks, event);
	case PERF_RECORD_FORK:
		return process_fork(tasks, &event->fork);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return process_mmap(tasks, event);
	default:
		return 0;
	}
}

void htm_tasks__exit(struct htm_tasks *tasks)
{
	while (tasks->all) {
		struct htm_task *task = tasks->all;

		while (task->mappings != task->inherited) {
			struct htm_mapping *mapping = task->mappings;

			task->mappings = mapping->older;
			free(mapping->event);
			free(mapping);
		}
		tasks->all = task->next;
		free(task);
	}
	hashmap__free(tasks->by_pid);
	tasks->by_pid = NULL;
}

struct htm_mapping *htm_task__mapping(const struct htm_task *task, u64 addr)
{
	htm_task__for_each_mapping(task, mapping) {
		if (addr - mapping->event->start < mapping->event->len)
			return mapping;
	}
	return NULL;
}

bool htm_mapping__same(const struct htm_mapping *a, const struct htm_mapping *b)
{
	const struct perf_record_mmap2 *x = a->event, *y = b->event;

	/* The build id shares its place with the device and inode numbers. */
	return x->start - x->pgoff == y->start - y->pgoff && !strcmp(x->filename, y->filename) &&
	       !memcmp(x->build_id, y->build_id, sizeof(x->build_id));
}

bool htm_mapping__has_file(const struct htm_mapping *mapping)
{
	const struct perf_record_mmap2 *event = mapping->event;

	return !is_anon_memory(event->filename) && !is_no_dso_memory(event->filename) &&
	       !(event->flags & MAP_HUGETLB);
}

struct dso *htm_mapping__dso(const struct htm_mapping *mapping, struct machine *machine)
{
	const struct perf_record_mmap2 *event = mapping->event;
	struct dso_id id = dso_id_empty;

	if (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		build_id__init(&id.build_id, event->build_id,
			       min_t(size_t, event->build_id_size, sizeof(event->build_id)));
	} else {
		id.maj = event->maj;
		id.min = event->min;
		id.ino = event->ino;
		id.ino_generation = event->ino_generation;
		id.mmap2_valid = true;
		id.mmap2_ino_generation_valid = true;
	}
	return machine__findnew_dso_id(machine, event->filename, &id);
}
