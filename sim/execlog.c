// SPDX-License-Identifier: GPL-2.0
/*
 * A QEMU plugin that logs what a machine with one CPU executes between the two
 * markers of programs/marker.h. Its argument is "log=FILE".
 *
 * A record is three native 64-bit words. An instruction is its address, its
 * address in QEMU's own memory, and its one or two words. An access, which
 * follows its instruction, is the effective address, the physical one, and 0.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "programs/marker.h"

/* Distributions don't ship qemu-plugin.h. This is version 1 of that interface. */
int qemu_plugin_version = 1;
#define NO_REGISTERS		0
#define LOADS_AND_STORES	3
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*cb)(uint64_t, void *));
void qemu_plugin_register_vcpu_insn_exec_cb(void *insn, void (*cb)(unsigned int, void *),
					    int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(void *insn,
				      void (*cb)(unsigned int, uint32_t, uint64_t, void *),
				      int flags, int rw, void *data);
size_t qemu_plugin_tb_n_insns(void *tb);
void *qemu_plugin_tb_get_insn(void *tb, size_t index);
const void *qemu_plugin_insn_data(void *insn);
size_t qemu_plugin_insn_size(void *insn);
uint64_t qemu_plugin_insn_vaddr(void *insn);
void *qemu_plugin_insn_haddr(void *insn);
void *qemu_plugin_get_hwaddr(uint32_t info, uint64_t address);
uint64_t qemu_plugin_hwaddr_phys_addr(void *hwaddr);

struct record {
	uint64_t address, where, words;
};

static char *path;
static FILE *log_file;

static void on_insn(unsigned int cpu, void *data)
{
	const struct record *record = data;

	if (record->words == MARKER_START && !log_file)
		log_file = fopen(path, "w");
	if (!log_file)
		return;
	fwrite(record, sizeof(*record), 1, log_file);
	if (record->words == MARKER_STOP) {
		fclose(log_file);
		log_file = NULL;
	}
}

static void on_access(unsigned int cpu, uint32_t info, uint64_t address, void *data)
{
	struct record record = { .address = address };

	if (!log_file)
		return;
	record.where = qemu_plugin_hwaddr_phys_addr(qemu_plugin_get_hwaddr(info, address));
	fwrite(&record, sizeof(record), 1, log_file);
}

static void on_translation(uint64_t id, void *tb)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
		void *insn = qemu_plugin_tb_get_insn(tb, i);
		struct record *record = calloc(1, sizeof(*record));

		record->address = qemu_plugin_insn_vaddr(insn);
		record->where = (uintptr_t)qemu_plugin_insn_haddr(insn);
		memcpy(&record->words, qemu_plugin_insn_data(insn), qemu_plugin_insn_size(insn));
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_insn, NO_REGISTERS, record);
		qemu_plugin_register_vcpu_mem_cb(insn, on_access, NO_REGISTERS, LOADS_AND_STORES,
						 NULL);
	}
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	if (argc != 1 || strncmp(argv[0], "log=", 4))
		return -1;
	path = strdup(argv[0] + 4);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
