/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_OPTIONS_H
#define __PERF_HTM_OPTIONS_H

#include <stdbool.h>
#include <linux/types.h>
#include <subcmd/parse-options.h>

#include "util/powerpc-htm-stream.h"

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

#define HTM_PARTITION_OPTION(selection)							\
	OPT_CALLBACK(0, "partition", selection, "n|all",				\
		     "whose addresses to show (default: the recording partition's)",	\
		     htm_selection__parse_partition)

int htm_selection__parse_partition(const struct option *opt, const char *arg, int unset);

/* Parses a command line that has only @options and those of a selection, or exits. */
void htm_selection__parse(struct htm_selection *selection, int argc, const char **argv,
			  const struct option *options, const char * const *usage);

/* Reads the recording, and returns what @fn does with at least one stream. */
int htm_selection__run(struct htm_selection *selection, int (*fn)(struct htm_selection *));

/* Prints @problem, then how to choose among the selected streams. */
void htm_selection__refuse(const struct htm_selection *selection, const char *problem);

#endif /* __PERF_HTM_OPTIONS_H */
