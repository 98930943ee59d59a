/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_OPTIONS_H
#define __PERF_HTM_OPTIONS_H

#include <stdbool.h>
#include <linux/types.h>
#include <subcmd/parse-options.h>

#include "util/powerpc-htm-stream.h"

/* Takes a number or "all" into a u64. */
int htm_parse_partition(const struct option *opt, const char *arg, int unset);

/**
 * struct htm_selection - The traces of a recording that a command is to read.
 * @input: the recording
 * @target: a stream's name or its first parts, or NULL for all
 * @partition: replaces the htm.partition setting if @partition_set
 * @streams: the result
 */
struct htm_selection {
	const char *input;
	const char *target;
	bool force;
	u64 partition;
	bool partition_set;
	const struct htm_stream **streams;
	size_t nr_streams;
	/* private: */
	int (*fn)(struct htm_selection *selection);
};

#define HTM_SELECTION_OPTIONS(s)							\
	OPT_STRING('i', "input", &(s)->input, "file",					\
		   "input file name (default perf.data)"),				\
	OPT_STRING('t', "target", &(s)->target, "name",					\
		   "only this trace, such as n0.p2.c0"),				\
	OPT_BOOLEAN('f', "force", &(s)->force, "don't complain about who owns the input")

#define HTM_PARTITION_OPTION(s)								\
	OPT_CALLBACK_SET(0, "partition", &(s)->partition, &(s)->partition_set, "n|all",	\
			 "whose addresses to show (default: the recording partition's)",\
			 htm_parse_partition)

/* Parses a command line that has only options, or exits. */
void htm_selection__parse(struct htm_selection *selection, int argc, const char **argv,
			  const struct option *options, const char * const *usage);

/* Reads the recording, and returns what @fn does with at least one stream. */
int htm_selection__run(struct htm_selection *selection, int (*fn)(struct htm_selection *));

/* Prints @problem, then how to choose among the selected streams. */
void htm_selection__refuse(const struct htm_selection *selection, const char *problem);

#endif /* __PERF_HTM_OPTIONS_H */
