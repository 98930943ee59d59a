// SPDX-License-Identifier: GPL-2.0
/*
 * The htm.* settings of perf-config(1).
 */
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <linux/ctype.h>
#include <linux/string.h>

#include "config.h"
#include "powerpc-htm-settings.h"
#include "powerpc-htm-stream.h"

static int refuse(const char *name, const char *value, const char *wanted)
{
	htm_notice("%s is '%s', but must be %s. Change it with 'perf config'.", name, value,
		   wanted);
	return -EINVAL;
}

int htm_partition__parse(const char *text, u64 *partition)
{
	char *end;

	if (!strcasecmp(text, "all")) {
		*partition = HTM_NO_PARTITION;
		return 0;
	}
	*partition = strtoull(text, &end, 10);
	return isdigit(*text) && !*end && *partition <= UINT32_MAX ? 0 : -EINVAL;
}

static int apply(const char *name, const char *value, void *data)
{
	struct htm_recording *rec = data;

	if (!value || !*value)
		return 0;

	if (!strcmp(name, "htm.partition")) {
		if (htm_partition__parse(value, &rec->shown))
			return refuse(name, value, "a number or 'all'");
	} else if (!strcmp(name, "htm.processor")) {
		enum htm_processor processor = htm_processor__from_name(value);

		if (!processor)
			return refuse(name, value, "power9, power10 or power11");
		/* A forgotten setting must not make us misread a recording that knows better. */
		if (!rec->processor_version)
			rec->processor = processor;
	} else if (!strcmp(name, "htm.export")) {
		rec->export = perf_config_bool(name, value);
	} else if (!strcmp(name, "htm.decoder")) {
		rec->decoder = value;
	} else if (!strcmp(name, "auxtrace.dumpdir")) {
		rec->dumpdir = value;
	}
	return 0;
}

int htm_recording__apply_settings(struct htm_recording *rec)
{
	rec->shown = rec->partition;
	rec->export = true;
	rec->decoder = "htmdecode";
	return perf_config(apply, rec) < 0 ? -EINVAL : 0;
}
