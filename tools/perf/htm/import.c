// SPDX-License-Identifier: GPL-2.0
/*
 * perf htm import: turn a raw dump into a recording.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/unaligned.h>
#include <subcmd/parse-options.h>

#include "htm.h"
#include "input.h"
#include "number.h"
#include "output.h"
#include "writer.h"
#include "util/debug.h"
#include "util/header.h"
#include "util/powerpc-htm-decoder/core.h"
#include "util/powerpc-htm-decoder/map.h"
#include "util/powerpc-htm-progress.h"
#include "util/powerpc-htm-target.h"

#define PIECE_SIZE	SZ_1M
#define MAX_MAP_SIZE	((HTM_MAP_MAX_ENTRIES + HTM_MAP_MAX_BLOCKS) * HTM_MAP_ENTRY_SIZE)

struct import {
	enum htm_type type;
	enum htm_processor processor;
	u64 partition;
	u64 config;
	struct htm_input trace;
	struct htm_output out;
	u8 *map;
	size_t map_size;
	u8 piece[PIECE_SIZE];
	ssize_t piece_size;
	u64 trace_size;
	int odd_bytes;
};

static int parse_type(const struct option *opt, const char *arg, int unset __maybe_unused)
{
	for (enum htm_type type = HTM_TYPE_NEST; arg && type <= HTM_TYPE_LLAT; type++) {
		if (!strcasecmp(arg, htm_type__name(type))) {
			*(enum htm_type *)opt->value = type;
			return 0;
		}
	}
	pr_err("htm: --type takes nest, core or llat.\n");
	return -1;
}

static int parse_processor(const struct option *opt, const char *arg, int unset __maybe_unused)
{
	enum htm_processor *processor = opt->value;

	*processor = htm_processor__from_name(arg ?: "");
	if (*processor >= HTM_PROCESSOR_POWER9)
		return 0;
	pr_err("htm: --processor takes power9, power10 or power11. Traces of other processors are not supported.\n");
	return -1;
}

/* Returns what follows a name such as "n0.p2.c0", or NULL if @name begins with none. */
static const char *parse_target(const char *name, u64 *config)
{
	unsigned int node, chip, core;
	int len;

	if (sscanf(name, "n%3u.p%3u.c%3u%n", &node, &chip, &core, &len) != 3 ||
	    (node | chip | core) > UINT8_MAX)
		return NULL;

	*config = FIELD_PREP(HTM_CONFIG_NODE, node) | FIELD_PREP(HTM_CONFIG_CHIP, chip) |
		  FIELD_PREP(HTM_CONFIG_CORE, core);
	return name + len;
}

static int choose_target(struct import *im, const char *target, const char *path)
{
	const char *side_file = strstr(strrchr(path, '/') ?: path, "htm.bin.");
	const char *rest;

	if (!target) {
		if (side_file)
			parse_target(side_file + strlen("htm.bin."), &im->config);
		return 0;
	}

	rest = parse_target(target, &im->config);
	if (rest && !*rest)
		return 0;
	pr_err("htm: --target takes a name such as n0.p2.c0, with numbers up to 255.\n");
	return -EINVAL;
}

static int check_map(const struct import *im, const char *name)
{
	struct htm_map *map = htm_map__new();
	int ret = map ? 0 : -ENOMEM;
	size_t pos = 0;

	while (ret >= 0 && pos < im->map_size) {
		ret = htm_map__add_block(map, im->map + pos, im->map_size - pos);
		if (ret >= 0)
			pos += htm_map_block__size(im->map + pos, im->map_size - pos);
	}

	if (ret == -E2BIG || (pos && im->map_size > MAX_MAP_SIZE)) {
		pr_err("htm: %s is too large for a memory map, which may have %d entries in %d blocks.\n",
		       name, HTM_MAP_MAX_ENTRIES, HTM_MAP_MAX_BLOCKS);
		ret = -E2BIG;
	} else if (ret == -EINVAL && !pos) {
		pr_err("htm: %s is not a memory map: it does not begin with a whole block of entries. Give a translation.* file, or a copy of htmsystem_mem.\n",
		       name);
	} else if (ret == -EINVAL) {
		pr_err("htm: the memory map %s is damaged or cut short: the block at byte %zu lacks entries that its header counts. Read htmsystem_mem in whole pages.\n",
		       name, pos);
	} else if (ret >= 0 && !htm_map__nr_entries(map)) {
		pr_err("htm: %s is not a memory map: it has no entries. Without --map, addresses stay physical.\n",
		       name);
		ret = -EINVAL;
	}

	htm_map__delete(map);
	return min(ret, 0);
}

static int read_map(struct import *im, const char *path)
{
	size_t room = MAX_MAP_SIZE + HTM_MAP_BLOCK_SIZE;
	struct htm_input input;
	ssize_t ret = htm_input__open(&input, path);

	if (ret)
		return ret;
	im->map = malloc(room);
	ret = im->map ? htm_input__read(&input, im->map, room) : -ENOMEM;
	htm_input__close(&input);
	if (ret < 0)
		return ret;

	im->map_size = ret;
	return check_map(im, input.name);
}

static int ignore_insns(void *ctx __maybe_unused, const struct htm_core_insn *insn __maybe_unused,
			size_t nr __maybe_unused)
{
	return 0;
}

/* Returns 1 if the first piece is of a core trace, 0 if not, or the decoder's error. */
static int has_core_signature(const struct import *im)
{
	struct htm_core_sink sink = { .insns = ignore_insns };
	struct htm_core_decoder *d = htm_core_decoder__new(&sink);
	const struct htm_core_totals *totals;
	int ret;

	if (!d)
		return -ENOMEM;
	ret = htm_core_decoder__feed(d, im->piece, im->piece_size) ?: htm_core_decoder__finish(d);

	/* In other data the signature is a rare accident among stray words. */
	totals = htm_core_decoder__totals(d);
	ret = ret ?: (totals->insns + totals->unplaced) * 64 > totals->stray;
	htm_core_decoder__delete(d);
	return ret;
}

static int refuse(const struct import *im, const char *cause, const char *advice)
{
	pr_err("htm: %s %s. %s.\n", im->trace.name, cause, advice);
	return -EINVAL;
}

/* Settles the type and the processor, or says why they can't be. */
static int identify(struct import *im)
{
	int core;

	if (!im->piece_size)
		return refuse(im, "is empty", "Check how it was saved");
	if (is_perf_magic(get_unaligned((u64 *)im->piece)))
		return refuse(im, "is a recording already", "Give it to 'perf report -i'");

	core = has_core_signature(im);
	if (core == -EPROTONOSUPPORT)
		return refuse(im, "is a core trace of POWER8", "That format is not supported");
	if (core < 0)
		return core;

	if (!im->type && !core)
		return refuse(im, "lacks the signature of a core trace",
			      "If it is another kind, say so with --type nest or --type llat");
	im->type = im->type ?: HTM_TYPE_CORE;

	if (im->type == HTM_TYPE_NEST && core)
		return refuse(im, "has the signature of a core trace", "Use --type core");
	if (im->type == HTM_TYPE_NEST && !im->processor)
		return refuse(im, "needs --processor power9, power10 or power11",
			      "A nest trace does not tell, and a guess would give wrong addresses");
	if (im->type != HTM_TYPE_CORE)
		return 0;

	if (im->processor == HTM_PROCESSOR_POWER9)
		return refuse(im, "cannot be a core trace of POWER9, which makes none",
			      "Check --type and --processor");
	if (!im->processor && !core)
		return refuse(im, "lacks the signature of a core trace",
			      "Check --type, or add --processor to import it all the same");

	/* POWER11 has the same signature, and is decoded alike. */
	im->processor = im->processor ?: HTM_PROCESSOR_POWER10;
	return 0;
}

/* A trace is made of 64-bit words. Filling one up would invent data. */
static ssize_t read_piece(struct import *im)
{
	ssize_t size = htm_input__read(&im->trace, im->piece, PIECE_SIZE);

	if (size > 0)
		im->odd_bytes = size % sizeof(u64);
	im->piece_size = size > 0 ? size - im->odd_bytes : size;
	return im->piece_size;
}

static int copy_trace(struct import *im, struct htm_writer *w)
{
	struct htm_progress progress;
	int err = 0;

	htm_progress__start(&progress, "Importing", im->trace.size);
	while (!err && im->piece_size > 0) {
		err = htm_writer__trace(w, im->piece, im->piece_size);
		im->trace_size += im->piece_size;
		htm_progress__update(&progress, im->trace.size ?
				     htm_input__position(&im->trace) - progress.bar.curr :
				     (u64)im->piece_size);
		read_piece(im);
	}
	htm_progress__finish(&progress);

	return htm_output__check(&im->out, err) ?: im->piece_size;
}

static int copy_map(const struct import *im, struct htm_writer *w)
{
	int size, err = 0;

	for (size_t pos = 0; !err && pos < im->map_size; pos += size) {
		size = htm_map_block__size(im->map + pos, im->map_size - pos);
		err = htm_writer__map_block(w, im->map + pos, size);
	}
	return err;
}

static int write_recording(struct import *im)
{
	struct htm_writer w = {
		.fd = fileno(im->out.stream),
		.config = im->config | im->type,
		.tail.partition = im->partition,
		.tail.processor = htm_processor__version(im->processor),
	};
	int err = htm_output__check(&im->out, htm_writer__start(&w)) ?: copy_trace(im, &w) ?:
		  htm_output__check(&im->out, copy_map(im, &w) ?: htm_writer__finish(&w));

	htm_writer__exit(&w);
	return err;
}

static int import_trace(struct import *im, const char *output)
{
	char name[HTM_TARGET_NAME_SIZE];
	int err;

	if (read_piece(im) < 0)
		return im->piece_size;

	err = identify(im) ?: htm_output__open(&im->out, output);
	if (err)
		return err;
	if (lseek(fileno(im->out.stream), 0, SEEK_CUR)) {
		pr_err("htm: cannot write a recording to %s. Give -o the name of a file.\n",
		       im->out.name);
		err = -ESPIPE;
	}
	err = htm_output__close(&im->out, err ?: write_recording(im));
	if (err)
		return err;

	if (im->odd_bytes) {
		pr_warning("htm: %s is cut short inside a word. Its last %d bytes are left out.\n",
			   im->trace.name, im->odd_bytes);
	}
	pr_info("htm: wrote %s: %s of %s trace as %s%s\n", im->out.name,
		htm_number__size(im->trace_size).str, htm_type__name(im->type),
		htm_config__name(im->config, name),
		im->map || im->type != HTM_TYPE_NEST ? "." :
		". Without --map, its addresses stay physical.");
	return 0;
}

int htm_cmd_import(int argc, const char **argv)
{
	static const char * const usage[] = { "perf htm import [<options>] <trace>", NULL };
	static struct import im;
	const char *output = "perf.data", *map = NULL, *target = NULL;
	const struct option options[] = {
		OPT_CALLBACK(0, "type", &im.type, "nest|core|llat",
			     "the kind of trace; a core trace is recognised without it",
			     parse_type),
		OPT_CALLBACK(0, "processor", &im.processor, "power9|power10|power11",
			     "the traced processor; needed for a nest trace", parse_processor),
		OPT_STRING(0, "map", &map, "file",
			   "the memory map; without it, addresses stay physical"),
		OPT_U64(0, "partition", &im.partition, "the partition that took the trace"),
		OPT_STRING(0, "target", &target, "nN.pN.cN", "the traced node, chip and core"),
		OPT_STRING('o', "output", &output, "file", "output file name (default perf.data)"),
		OPT_END()
	};
	int err;

	im.partition = HTM_NO_PARTITION;
	argc = parse_options(argc, argv, options, usage, 0);
	if (argc != 1)
		usage_with_options_msg(usage, options, "Name one trace, or - for standard input.");
	if (im.partition > UINT32_MAX && im.partition != HTM_NO_PARTITION)
		usage_with_options_msg(usage, options, "No partition has so high a number.");
	if (map && !strcmp(map, "-") && !strcmp(argv[0], "-"))
		usage_with_options_msg(usage, options, "Standard input can give only one file.");

	err = choose_target(&im, target, argv[0]) ?: htm_output__spare(output, argv[0]);
	if (!err && map)
		err = htm_output__spare(output, map) ?: read_map(&im, map);

	err = err ?: htm_input__open(&im.trace, argv[0]);
	if (!err) {
		err = import_trace(&im, output);
		htm_input__close(&im.trace);
	}
	free(im.map);
	return err;
}
