// SPDX-License-Identifier: GPL-2.0
/*
 * What the codes on POWER9's fabric mean. A command may come from an injected
 * sample, so any of its fields can be out of range.
 */
#include <stdio.h>
#include <string.h>
#include <linux/bits.h>
#include <linux/kernel.h>

#include "fabric-codes.h"
#include "word.h"

/* The tag has 22 bits. A cache numbers its machines with the end of the unit, and on. */
#define TAG_BITS(tag, first, last)	htm_bits32((tag) << 10, first, last)
#define TAG_GROUP(tag)			TAG_BITS(tag, 0, 3)
#define TAG_CHIP(tag)			TAG_BITS(tag, 4, 6)
#define TAG_UNIT(tag)			TAG_BITS(tag, 7, 16)
#define TAG_QUAD(tag)			TAG_BITS(tag, 7, 9)
#define TAG_PAIR(tag)			TAG_BITS(tag, 11, 11)
#define TAG_MACHINE(tag)		TAG_BITS(tag, 13, 17)

#define UNIT_IS_CACHE(unit)		(((unit) & 0x050) == 0x040)
#define MACHINES_L2			(BIT(2) | GENMASK(23, 8))
#define MACHINES_L3			(BIT(1) | BIT(3) | BIT(24) | BIT(25))

/* The first that fits counts. */
static const struct {
	u16		mask, value;
	const char	*name;
} units[] = {
	{ 0x178, 0x008, "MC" },
	{ 0x3f8, 0x010, "NMMU" },
	{ 0x3fc, 0x090, "INT" },
	{ 0x3ff, 0x120, "HCA" },
	{ 0x3ff, 0x121, "PBA" },
	{ 0x3ff, 0x122, "ADU" },
	{ 0x3ff, 0x123, "PSI" },
	{ 0x3fc, 0x124, "HTM" },
	{ 0x340, 0x100, "NPU" },
	{ 0x3fe, 0x210, "MCD" },
	{ 0x3f8, 0x290, "VAS" },
	{ 0x3fc, 0x308, "NX" },
	{ 0x37c, 0x300, "CAPP" },
	{ 0x3ff, 0x3bf, "master" },
	{ 0x3f8, 0x3a0, "PCI0" },
	{ 0x3f8, 0x3a8, "PCI1" },
	{ 0x3f8, 0x3b0, "PCI2" },
	{ 0x3f8, 0x3b8, "PCI3" },
};

static const struct htm_op *find_op(const struct htm_command *cmd)
{
	const struct htm_op *op = cmd->type < HTM_NR_TYPES ? htm_ops[cmd->type] : NULL;

	for (; op && op->name; op++) {
		if ((cmd->secondary & op->mask) == op->value)
			return op;
	}
	return NULL;
}

static const char *find_response(const struct htm_command *cmd)
{
	const struct htm_op *op = cmd->response < HTM_NR_RESPONSES ? find_op(cmd) : NULL;

	return op ? op->responses[cmd->response] : NULL;
}

static const char *as_number(u8 code, char *buf)
{
	snprintf(buf, HTM_FABRIC_NAME_SIZE, "0x%02x", code);
	return buf;
}

const char *htm_command__name(const struct htm_command *cmd, char *buf)
{
	const struct htm_op *op = find_op(cmd);

	if (op)
		return op->name;
	snprintf(buf, HTM_FABRIC_NAME_SIZE, "0x%02x.0x%02x", cmd->type, cmd->secondary);
	return buf;
}

static const char *cache_name(u32 tag)
{
	u32 machine = TAG_MACHINE(tag);

	if (BIT(machine) & MACHINES_L2)
		return "L2";
	if ((BIT(machine) & MACHINES_L3) || (machine == 6 && TAG_BITS(tag, 18, 19) == 2))
		return "L3";
	if (machine == 4 || (machine == 28 && !TAG_BITS(tag, 18, 18)))
		return "NCU";
	return "cache";
}

/* As "%c%u." for a number below 20. A dump has one requester on every line. */
static char *put_level(char *p, char letter, u32 number)
{
	*p++ = letter;
	if (number >= 10)
		*p++ = '1';
	*p++ = '0' + number % 10;
	*p++ = '.';
	return p;
}

static char *put_chip(char *p, u32 tag)
{
	return put_level(put_level(p, 'g', TAG_GROUP(tag)), 'c', TAG_CHIP(tag));
}

const char *htm_command__chip(const struct htm_command *cmd, char *buf)
{
	put_chip(buf, cmd->tag)[-1] = '\0';
	return buf;
}

const char *htm_command__requester(const struct htm_command *cmd, char *buf)
{
	u32 tag = cmd->tag, unit = TAG_UNIT(tag);
	char *p = put_chip(buf, tag);
	const char *name = NULL;

	if (UNIT_IS_CACHE(unit)) {
		p = put_level(put_level(p, 'q', TAG_QUAD(tag)), 'p', TAG_PAIR(tag));
		name = cache_name(tag);
	}
	for (size_t i = 0; !name && i < ARRAY_SIZE(units); i++) {
		if ((unit & units[i].mask) == units[i].value)
			name = units[i].name;
	}

	if (name)
		memcpy(p, name, strlen(name) + 1);
	else
		snprintf(p, buf + HTM_FABRIC_NAME_SIZE - p, "0x%03x", unit);
	return buf;
}

const char *htm_command__scope(const struct htm_command *cmd, char *buf)
{
	/* Local node, near node, group, remote node, vectored group */
	static const char *const names[] = { "ln", NULL, "nn", "g", "rn", "vg" };

	if (cmd->scope < ARRAY_SIZE(names) && names[cmd->scope])
		return names[cmd->scope];
	return as_number(cmd->scope, buf);
}

const char *htm_command__response(const struct htm_command *cmd, char *buf)
{
	return find_response(cmd) ?: as_number(cmd->response, buf);
}

enum htm_intent htm_command__intent(const struct htm_command *cmd)
{
	const struct htm_op *op = find_op(cmd);

	return op ? op->intent : HTM_INTENT_OTHER;
}

enum htm_source htm_command__source(const struct htm_command *cmd)
{
	const char *name = find_response(cmd);
	const char *from = name ? strchr(name, ':') : NULL;

	if (!from)
		return HTM_SOURCE_UNKNOWN;
	if (!strcmp(from, ":lpc"))
		return HTM_SOURCE_MEMORY;
	if (!strcmp(from, ":T") || strstr(name, "go_Mu"))
		return HTM_SOURCE_MODIFIED;
	return !strcmp(from, ":ed") ? HTM_SOURCE_CACHE : HTM_SOURCE_UNKNOWN;
}

bool htm_command__is_retried(const struct htm_command *cmd)
{
	const char *name = find_response(cmd);

	return name && strstr(name, "rty");
}
