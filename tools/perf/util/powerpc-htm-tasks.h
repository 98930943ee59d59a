/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every program that ran during a recording, and what it had mapped.
 */
#ifndef __PERF_POWERPC_HTM_TASKS_H
#define __PERF_POWERPC_HTM_TASKS_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>
#include <perf/event.h>

struct dso;
struct hashmap;
struct machine;

#define HTM_COMM_SIZE	sizeof(((struct perf_record_comm *)NULL)->comm)

struct htm_mapping {
	struct htm_mapping		*older;		/* a child's list ends in its parent's */
	struct perf_record_mmap2	*event;		/* has no sample id */
};

/* A process, from its fork or exec to its next exec or its end */
struct htm_task {
	struct htm_task		*next;
	struct htm_mapping	*mappings;	/* the newest */
	struct htm_mapping	*inherited;	/* the newest that is its parent's */
	u32			number;		/* in order of appearance */
	pid_t			pid;
	pid_t			thread;		/* for htm_synth__task_thread() */
	char			comm[HTM_COMM_SIZE];
};

/* Starts out zeroed. */
struct htm_tasks {
	struct htm_task		*all;		/* the newest first */
	struct hashmap		*by_pid;
};

#define htm_task__for_each_mapping(task, mapping) \
	for (struct htm_mapping *mapping = (task)->mappings; mapping; mapping = mapping->older)

/* Takes any record. Returns 0 or -ENOMEM. */
int htm_tasks__event(struct htm_tasks *tasks, const union perf_event *event);
void htm_tasks__exit(struct htm_tasks *tasks);

/* The task that has @pid as of the last record so far, or NULL */
struct htm_task *htm_tasks__find(const struct htm_tasks *tasks, pid_t pid);

/*
 * The newest mapping at @addr so far, or NULL. A task's pseudo-thread names an
 * address by the one that is the newest after the last record.
 */
struct htm_mapping *htm_task__mapping(const struct htm_task *task, u64 addr);

/* Whether both show the same bytes of the same file wherever they overlap */
bool htm_mapping__same(const struct htm_mapping *a, const struct htm_mapping *b);
bool htm_mapping__has_file(const struct htm_mapping *mapping);
/* The file from which perf names its addresses, for dso__put(); NULL without memory */
struct dso *htm_mapping__dso(const struct htm_mapping *mapping, struct machine *machine);

#endif /* __PERF_POWERPC_HTM_TASKS_H */
