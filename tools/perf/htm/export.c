// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm export: give one trace of a recording to other tools.
 */
#include <errno.h>
#include <inttypes.h>
#include <strings.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "htm.h"
#include "options.h"
#include "output.h"
#include "qtrace.h"
#include "util/debug.h"
#include "util/powerpc-htm-core.h"

struct export {
	struct htm_selection selection;
	const char *path;
	bool qtrace;
	struct htm_output out;
	struct htm_qtrace qt;
};

static int write_bytes(void *ctx, const void *buf, size_t size)
{
	struct export *ex = ctx;
	int fd = fileno(ex->out.stream);

	return htm_output__check(&ex->out, htm_file__write(&fd, buf, size));
}

static int write_insns(void *ctx, const struct htm_core_insn *insn, size_t nr)
{
	struct export *ex = ctx;

	return htm_output__check(&ex->out, htm_qtrace__add(&ex->qt, insn, nr));
}

static int write_qtrace(struct export *ex, const struct htm_stream *stream)
{
	struct htm_core_sink sink = {
		.insns = write_insns,
		.ctx = ex,
		.options = HTM_CORE_PAGE_SIZES,
	};
	static char buffer[256 * 1024];
	struct htm_core_totals totals;
	int err;

	setvbuf(ex->out.stream, buffer, _IOFBF, sizeof(buffer));
	ex->qt.out = ex->out.stream;
	err = htm_core__decode(stream, &sink, &totals);
	if (!err && !totals.insns) {
		pr_err("htm: %s holds no instruction to export.\n", stream->name);
		return -ENODATA;
	}
	return err ?: htm_output__check(&ex->out, htm_qtrace__finish(&ex->qt));
}

static int keep_core_streams(struct htm_selection *selection)
{
	size_t kept = 0;

	for (size_t i = 0; i < selection->nr_streams; i++) {
		if (selection->streams[i]->type == HTM_TYPE_CORE)
			selection->streams[kept++] = selection->streams[i];
	}
	if (!kept) {
		pr_err("htm: qtrace needs a core trace, and %s is a %s trace. Use --format raw.\n",
		       selection->streams[0]->name, htm_type__name(selection->streams[0]->type));
		return -EINVAL;
	}
	selection->nr_streams = kept;
	return 0;
}

static int export_stream(struct htm_selection *selection)
{
	struct export *ex = container_of(selection, struct export, selection);
	int err = ex->qtrace ? keep_core_streams(selection) : 0;

	if (err)
		return err;
	if (selection->nr_streams > 1) {
		htm_selection__refuse(selection, "a file can hold only one trace");
		return -EINVAL;
	}

	if (ex->qtrace)
		return write_qtrace(ex, selection->streams[0]);
	return htm_stream__read(selection->streams[0], "Exporting", write_bytes, ex);
}

int htm_cmd_export(int argc, const char **argv)
{
	static const char * const usage[] = {
		"perf htm export [<options>] --format raw|qtrace -o <file>", NULL
	};
	struct export ex = {};
	const char *format = "";
	const struct option options[] = {
		OPT_STRING(0, "format", &format, "raw|qtrace",
			   "the bytes that the hardware wrote, or a core trace as qtrace"),
		OPT_STRING('o', "output", &ex.path, "file",
			   "output file name, or - for standard output"),
		OPT_END()
	};
	int err;

	htm_selection__parse(&ex.selection, argc, argv, options, usage);
	ex.qtrace = !strcasecmp(format, "qtrace");
	if (!ex.qtrace && strcasecmp(format, "raw"))
		usage_with_options_msg(usage, options, "Give --format raw or --format qtrace.");
	if (!ex.path)
		usage_with_options_msg(usage, options, "Name the output file with -o.");

	err = htm_output__spare(ex.path, ex.selection.input) ?: htm_output__open(&ex.out, ex.path);
	if (err)
		return err;
	if (isatty(fileno(ex.out.stream))) {
		pr_err("htm: a trace is binary, and %s is a terminal. Redirect it.\n", ex.out.name);
		err = -EINVAL;
	}
	return htm_output__close(&ex.out, err ?: htm_selection__run(&ex.selection, export_stream));
}
