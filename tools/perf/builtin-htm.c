// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm: work with traces of the POWER Hardware Trace Macro.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <subcmd/parse-options.h>

#include "builtin.h"
#include "htm/htm.h"
#include "util/debug.h"

static const struct {
	const char *name;
	int (*fn)(int argc, const char **argv);
	const char *summary;
} commands[] = {
	{ "record", htm_cmd_record, "Record through debugfs, on a kernel without the htm PMU" },
	{ "import", htm_cmd_import, "Turn a raw dump into a recording" },
	{ "stat", htm_cmd_stat, "Sum up each trace on one screen" },
	{ "heatmap", htm_cmd_heatmap, "Draw address against position in the trace" },
	{ "export", htm_cmd_export, "Write a trace raw, or as qtrace" },
};

static void print_commands(void)
{
	fputs(" The commands are:\n", stderr);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(stderr, "   %-10s%s\n", commands[i].name, commands[i].summary);
	fputs("\n See 'perf htm COMMAND -h' for its options, and 'perf help htm' for more.\n",
	      stderr);
}

int cmd_htm(int argc, const char **argv)
{
	const char *names[ARRAY_SIZE(commands) + 1] = { NULL };
	const char *usage[2] = {};
	const struct option options[] = {
		OPT_INCR('v', "verbose", &verbose, "be more verbose"),
		OPT_END()
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		names[i] = commands[i].name;

	argc = parse_options_subcommand(argc, argv, options, names, usage,
					PARSE_OPT_STOP_AT_NON_OPTION);
	free((void *)usage[0]);

	for (size_t i = 0; argc && i < ARRAY_SIZE(commands); i++) {
		int ret;

		if (strcmp(argv[0], commands[i].name))
			continue;
		ret = commands[i].fn(argc, argv);
		if (ret == -ENOMEM)
			pr_err("htm: out of memory.\n");
		return ret < 0 ? EXIT_FAILURE : ret;
	}

	if (argc)
		pr_err("htm: '%s' is not a command of perf htm.\n", argv[0]);
	fputs("\n Usage: perf htm <command> [<options>]\n\n", stderr);
	print_commands();
	return EXIT_FAILURE;
}
