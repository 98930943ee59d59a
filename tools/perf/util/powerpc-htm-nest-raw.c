// SPDX-License-Identifier: GPL-2.0
/*
 * The raw data of a nest sample.
 */
#include <string.h>
#include <linux/ctype.h>
#include <linux/kernel.h>

#include "powerpc-htm-nest.h"
#include "powerpc-htm-nest-raw.h"
#include "powerpc-htm-nest-text.h"

#define HEAD_SIZE	offsetof(struct htm_nest_raw, label)
#define LABEL_WIDTH	10

u32 htm_nest_raw__fill(struct htm_nest_raw *raw, const struct htm_nest_access *access)
{
	size_t len = min(access->label_len, sizeof(raw->label));
	const struct htm_command *cmd = access->command;
	u32 size = PERF_ALIGN(sizeof(u32) + HEAD_SIZE + len, sizeof(u64)) - sizeof(u32);

	memset(raw, 0, HEAD_SIZE);
	memset((void *)raw + size - sizeof(u64), 0, sizeof(u64));
	raw->phys = cpu_to_be64(access->phys);
	if (access->range) {
		raw->flags |= HTM_NEST_RAW_MAPPED;
		raw->partition = cpu_to_be32(access->range->partition);
	}
	if (cmd) {
		raw->flags |= HTM_NEST_RAW_COMMAND;
		raw->tag = cpu_to_be32(cmd->tag);
		raw->type = cmd->type;
		raw->secondary = cmd->secondary;
		raw->scope = cmd->scope;
		raw->ticket = cmd->ticket;
		raw->response = cmd->response;
	} else {
		memcpy(raw->label, access->label, len);
	}
	return size;
}

static char *put_label(char *p, const struct htm_nest_raw *raw)
{
	for (size_t i = 0; i < sizeof(raw->label) && raw->label[i]; i++)
		*p++ = isascii(raw->label[i]) && isgraph(raw->label[i]) ? raw->label[i] : '?';
	return p;
}

int htm_nest_raw__fprintf(const void *data, u32 size, FILE *fp)
{
	char line[HTM_TEXT_ROOM], buf[HTM_FABRIC_NAME_SIZE], *p;
	struct htm_nest_raw raw = {};
	struct htm_command cmd;

	if (size < HEAD_SIZE)
		return 0;
	memcpy(&raw, data, min_t(size_t, size, sizeof(raw)));
	cmd = (struct htm_command){
		.tag = be32_to_cpu(raw.tag),
		.type = raw.type,
		.secondary = raw.secondary,
		.scope = raw.scope,
		.ticket = raw.ticket,
		.response = raw.response,
	};

	if (raw.flags & HTM_NEST_RAW_COMMAND)
		p = stpcpy(line, htm_command__name(&cmd, buf));
	else
		p = put_label(line, &raw);
	while (p < line + LABEL_WIDTH)
		*p++ = ' ';

	p = htm_put__hex(htm_put__string(p, " phys:0x"), be64_to_cpu(raw.phys),
			 HTM_NEST_ADDRESS_DIGITS);
	if (raw.flags & HTM_NEST_RAW_MAPPED)
		p = htm_put__decimal(htm_put__string(p, " lpar:"), be32_to_cpu(raw.partition));
	if (raw.flags & HTM_NEST_RAW_COMMAND)
		p = htm_put__command_details(p, &cmd);
	*p++ = ' ';
	return fwrite(line, 1, p - line, fp);
}
