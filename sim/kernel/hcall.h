/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_HCALL_H
#define SIM_HCALL_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/unaligned.h>

#define MAP_ENTRY_SIZE	32
#define MAP_LAST_CURSOR	U64_MAX

static inline u64 map_block_cursor(const void *block)
{
	return get_unaligned_be64(block + 0x08);
}

static inline u64 map_block_entries(const void *block)
{
	return get_unaligned_be64(block + 0x10);
}

/* The header is as large as an entry. */
static inline u64 map_block_size(const void *block)
{
	return (map_block_entries(block) + 1) * MAP_ENTRY_SIZE;
}

/* Not a hypervisor operation: a driver asks whether to lose a map sample. */
#define OP_SAMPLE	0x0c
#define OP_ALL		0

#define MAX_PERIODS	8

struct blob {
	void *data;
	size_t size;
};

struct target_id {
	unsigned int type, node, chip, core;
};

enum target_state { IDLE, CONFIGURED, RUNNING };

/* One trace macro. It exists once it has been given a trace. */
struct target {
	struct list_head list;
	struct target_id id;
	enum target_state state;
	unsigned int starts;
	struct blob traces[MAX_PERIODS];
	u64 buffer_size;		/* 0: the power of two that holds the trace */
	bool endless;
};

struct fault {
	struct list_head list;
	struct target_id id;		/* type 0: any target */
	unsigned int op;
	long answer;
	u64 after, times;
};

struct call {
	struct target_id id;
	unsigned int op;
	long answer;
};

struct hypervisor {
	raw_spinlock_t lock;		/* everything below */
	struct list_head targets, faults;
	struct blob map;
	unsigned int dump_delay_ms;
	struct call log[256];
	unsigned int logged;
};

extern struct hypervisor hv;

struct target *find_target(const struct target_id *id);

#endif
