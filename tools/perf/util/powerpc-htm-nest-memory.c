// SPDX-License-Identifier: GPL-2.0
/*
 * Nest samples as memory accesses.
 */
#include <stdlib.h>
#include <linux/zalloc.h>

#include "event.h"
#include "powerpc-htm-nest.h"
#include "powerpc-htm-nest-memory.h"
#include "powerpc-htm-nest-owners.h"
#include "powerpc-htm-synth.h"
#include "sample.h"

/* Where a 64-bit PowerPC kernel sees logical address 0, and has its own image */
#define LINEAR_MAP	0xc000000000000000ULL

struct htm_nest_memory {
	struct htm_synth	*synth;
	struct htm_owners	*owners;
};

static u64 data_source(const struct htm_command *cmd, enum htm_intent intent)
{
	static const u8 ops[] = {
		[HTM_INTENT_OTHER]	= PERF_MEM_OP_NA,
		[HTM_INTENT_READ]	= PERF_MEM_OP_LOAD,
		[HTM_INTENT_WRITE]	= PERF_MEM_OP_STORE,
		[HTM_INTENT_PREFETCH]	= PERF_MEM_OP_PFETCH,
		[HTM_INTENT_CONTROL]	= PERF_MEM_OP_NA,
	};
	enum htm_source source = cmd ? htm_command__source(cmd) : HTM_SOURCE_UNKNOWN;
	union perf_mem_data_src src = { .val = PERF_MEM_DATA_SRC_NONE };
	u64 level = 0;

	src.mem_op = ops[intent];
	if (source == HTM_SOURCE_UNKNOWN)
		return src.val;

	if (source == HTM_SOURCE_MEMORY) {
		src.mem_lvl_num = PERF_MEM_LVLNUM_RAM;
		/* A wider scope does not tell which chip answered. */
		if (cmd->scope == HTM_SCOPE_LOCAL)
			level = PERF_MEM_LVL_LOC_RAM;
	} else {
		src.mem_lvl_num = PERF_MEM_LVLNUM_ANY_CACHE;
		src.mem_snoop = source == HTM_SOURCE_MODIFIED ? PERF_MEM_SNOOP_HITM :
								PERF_MEM_SNOOP_HIT;
		/* Perf c2c takes this for any cache beyond a core's own. */
		level = PERF_MEM_LVL_L3;
	}
	/*
	 * The sort key "mem" shows mem_lvl_num, but compares only this. Perf c2c
	 * sorts stores by what the L1 cache did, which is not available here.
	 */
	src.mem_lvl = PERF_MEM_LVL_HIT | PERF_MEM_LVL_NA | level;
	return src.val;
}

int htm_nest_memory__describe(struct htm_nest_memory *memory, const struct htm_nest_access *access,
			      struct perf_sample *sample)
{
	const struct htm_command *cmd = access->command;
	enum htm_intent intent = cmd ? htm_command__intent(cmd) : HTM_INTENT_OTHER;
	const struct htm_owner *owner;
	pid_t tid;

	sample->data_src = data_source(cmd, intent);
	/* What a barrier has in place of an address must not be given a name. */
	if (intent == HTM_INTENT_CONTROL) {
		sample->addr = 0;
		return 0;
	}

	sample->addr = sample->phys_addr;
	if (!access->range || access->range->partition != memory->synth->partition)
		return 0;

	owner = htm_owners__find(memory->owners, sample->phys_addr);
	if (!owner) {
		sample->addr += LINEAR_MAP;
		return 0;
	}

	tid = htm_synth__task_thread(memory->synth, owner->task);
	if (tid < 0)
		return tid;
	sample->tid = tid;
	sample->cpumode = PERF_RECORD_MISC_USER;
	sample->addr += owner->shift;
	return 0;
}

int htm_nest_memory__sample(struct htm_nest_memory *memory, const struct perf_sample *sample)
{
	return htm_owners__sample(memory->owners, sample);
}

int htm_nest_memory__prepare(struct htm_nest_memory *memory)
{
	return htm_owners__build(memory->owners);
}

struct htm_nest_memory *htm_nest_memory__new(struct htm_synth *synth)
{
	struct htm_nest_memory *memory = zalloc(sizeof(*memory));

	if (!memory)
		return NULL;
	memory->synth = synth;
	memory->owners = htm_owners__new(&synth->tasks);
	if (!memory->owners)
		zfree(&memory);
	return memory;
}

void htm_nest_memory__delete(struct htm_nest_memory *memory)
{
	if (memory)
		htm_owners__delete(memory->owners);
	free(memory);
}
