// SPDX-License-Identifier: GPL-2.0
/*
 * The options that the commands of perf htm share.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "options.h"
#include "util/debug.h"
#include "util/header.h"
#include "util/powerpc-htm-recording.h"
#include "util/powerpc-htm-settings.h"

int htm_selection__parse_partition(const struct option *opt, const char *arg,
				   int unset __maybe_unused)
{
	struct htm_selection *selection = opt->value;

	selection->partition_set = true;
	if (!htm_partition__parse(arg ?: "", &selection->partition))
		return 0;
	pr_err("htm: --partition takes a number, or all.\n");
	return -1;
}

void htm_selection__parse(struct htm_selection *selection, int argc, const char **argv,
			  const struct option *options, const char * const *usage)
{
	const struct option all[] = {
		OPT_STRING('i', "input", &selection->input, "file",
			   "input file name (default perf.data)"),
		OPT_STRING('t', "target", &selection->target, "name",
			   "only this trace, such as n0.p2.c0"),
		OPT_BOOLEAN('f', "force", &selection->force,
			    "don't complain about who owns the input"),
		OPT_PARENT(options)
	};
	struct stat st;

	if (parse_options(argc, argv, all, usage, 0))
		usage_with_options_msg(usage, all, "Unexpected '%s'. Name the input with -i.",
				       argv[0]);

	/* As perf report does */
	if (!selection->input && !fstat(STDIN_FILENO, &st) && S_ISFIFO(st.st_mode))
		selection->input = "-";
	selection->input = selection->input ?: "perf.data";
}

void htm_selection__refuse(const struct htm_selection *selection, const char *problem)
{
	pr_err("htm: %s. Choose with --target:\n", problem);
	for (size_t i = 0; i < selection->nr_streams; i++) {
		const struct htm_stream *stream = selection->streams[i];

		pr_err("  %s (%s)\n", stream->name, htm_type__name(stream->type));
	}
}

/* A whole name wins, as "n0.p2.c0" also begins the name of its second period. */
static void select_streams(struct htm_selection *selection, struct htm_recording *rec,
			   const char *target)
{
	htm_recording__for_each_stream(rec, stream) {
		if (target && !strcmp(stream->name, target)) {
			selection->streams[0] = stream;
			selection->nr_streams = 1;
			return;
		}
		if (!target ||
		    (strstarts(stream->name, target) && stream->name[strlen(target)] == '.'))
			selection->streams[selection->nr_streams++] = stream;
	}
}

static int recording_start(void *ctx, struct htm_recording *rec)
{
	struct htm_selection *selection = ctx;

	if (selection->partition_set)
		rec->shown = selection->partition;
	return 0;
}

static int recording_ready(void *ctx, struct htm_recording *rec)
{
	struct htm_selection *selection = ctx;
	int err = -ENOENT;

	if (!rec->nr_streams) {
		pr_err("htm: the recording holds no trace data.\n");
		return -ENODATA;
	}

	selection->streams = calloc(rec->nr_streams, sizeof(*selection->streams));
	if (!selection->streams)
		return -ENOMEM;

	select_streams(selection, rec, selection->target);
	if (selection->nr_streams) {
		err = selection->fn(selection);
	} else {
		select_streams(selection, rec, NULL);
		htm_selection__refuse(selection, "the recording has no such trace");
	}
	zfree(&selection->streams);
	return err;
}

/* Of a raw dump, perf would only say that its format is incompatible. */
static bool is_other_file(const char *path)
{
	struct stat st;
	bool other;
	FILE *file;
	u64 magic;

	if (!strcmp(path, "-") || stat(path, &st) || !S_ISREG(st.st_mode))
		return false;
	file = fopen(path, "r");
	if (!file)
		return false;
	other = fread(&magic, sizeof(magic), 1, file) == 1 && !is_perf_magic(magic);
	fclose(file);
	return other;
}

int htm_selection__run(struct htm_selection *selection, int (*fn)(struct htm_selection *))
{
	static const struct htm_recording_ops ops = {
		.start = recording_start,
		.ready = recording_ready,
	};

	if (is_other_file(selection->input)) {
		pr_err("htm: %s is not a recording. If it is a raw dump, 'perf htm import' makes one of it.\n",
		       selection->input);
		return -EINVAL;
	}

	selection->fn = fn;
	return htm_recording__process(selection->input, selection->force, &ops, selection);
}
