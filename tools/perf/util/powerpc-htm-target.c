// SPDX-License-Identifier: GPL-2.0
/*
 * Names of HTM targets and of the processors that have them.
 */
#include <stdio.h>
#include <strings.h>
#include <linux/kernel.h>

#include "powerpc-htm-target.h"

static const struct {
	enum htm_processor	processor;
	unsigned int		version;
	const char		*name;
} processors[] = {
	{ HTM_PROCESSOR_UNKNOWN, 0x00, "unknown" },
	{ HTM_PROCESSOR_POWER8,  0x4d, "POWER8" },
	{ HTM_PROCESSOR_POWER9,  0x4e, "POWER9" },
	{ HTM_PROCESSOR_POWER10, 0x80, "POWER10" },
	{ HTM_PROCESSOR_POWER11, 0x82, "POWER11" },
	/* Above, the index is the enum's value. */
	{ HTM_PROCESSOR_POWER8,  0x4b, "POWER8E" },
	{ HTM_PROCESSOR_POWER8,  0x4c, "POWER8NVL" },
};

char *htm_config__name(u64 config, char buf[HTM_TARGET_NAME_SIZE])
{
	snprintf(buf, HTM_TARGET_NAME_SIZE, "n%u.p%u.c%u",
		 (u8)FIELD_GET(HTM_CONFIG_NODE, config),
		 (u8)FIELD_GET(HTM_CONFIG_CHIP, config),
		 (u8)FIELD_GET(HTM_CONFIG_CORE, config));
	return buf;
}

const char *htm_type__name(enum htm_type type)
{
	switch (type) {
	case HTM_TYPE_NEST:
		return "nest";
	case HTM_TYPE_CORE:
		return "core";
	case HTM_TYPE_LLAT:
		return "llat";
	default:
		return "unknown";
	}
}

enum htm_processor htm_processor__from_version(u64 version)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		if (processors[i].version == version)
			return processors[i].processor;
	}
	return HTM_PROCESSOR_UNKNOWN;
}

unsigned int htm_processor__version(enum htm_processor processor)
{
	return processors[processor].version;
}

enum htm_processor htm_processor__from_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		if (!strcasecmp(processors[i].name, name))
			return processors[i].processor;
	}
	return HTM_PROCESSOR_UNKNOWN;
}

const char *htm_processor__name(enum htm_processor processor)
{
	return processors[processor].name;
}
