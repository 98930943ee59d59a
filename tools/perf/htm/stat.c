// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm stat: one screen for each trace.
 */
#include <errno.h>
#include <stdio.h>
#include <linux/kernel.h>

#include "htm.h"
#include "options.h"
#include "sheet.h"
#include "stat-buffer.h"
#include "stat-core.h"
#include "stat-nest.h"

struct stat_command {
	struct htm_selection selection;
	struct htm_sheet sheet;
};

static int print_stream(struct htm_sheet *sheet, const struct htm_stream *stream)
{
	if (stream->type == HTM_TYPE_NEST)
		return htm_stat__nest(sheet, stream);
	if (stream->type == HTM_TYPE_CORE)
		return htm_stat__core(sheet, stream);

	htm_notice("%s: the format of a trace of type %s is not public, so only its size is known.",
		   stream->name, htm_type__name(stream->type));
	htm_stat__print_buffer(sheet, stream, NULL);
	htm_sheet__end_target(sheet);
	return 0;
}

/* A trace that can't be decoded does not hide the others. */
static int print_streams(struct htm_selection *selection)
{
	struct htm_sheet *sheet = &container_of(selection, struct stat_command, selection)->sheet;
	int err = 0;

	htm_sheet__begin(sheet);
	for (size_t i = 0; i < selection->nr_streams && err != -EINTR; i++) {
		err = print_stream(sheet, selection->streams[i]) ?: err;
		if (!sheet->json)
			fflush(stdout);
	}
	htm_sheet__end(sheet);
	return err;
}

int htm_cmd_stat(int argc, const char **argv)
{
	static const char * const usage[] = { "perf htm stat [<options>]", NULL };
	struct stat_command cmd = {};
	const struct option options[] = {
		HTM_PARTITION_OPTION(&cmd.selection),
		OPT_BOOLEAN('j', "json", &cmd.sheet.json, "print JSON, with tables in full"),
		OPT_END()
	};

	htm_selection__parse(&cmd.selection, argc, argv, options, usage);
	return htm_selection__run(&cmd.selection, print_streams);
}
