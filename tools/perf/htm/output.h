/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_OUTPUT_H
#define __PERF_HTM_OUTPUT_H

#include <stdio.h>

#include "util/powerpc-htm-file.h"

/**
 * struct htm_output - A file that the user asked for.
 *
 * It appears when it is complete, and an older one becomes NAME.old. Standard
 * output ("-"), a device or a FIFO is simply written to.
 *
 * @name: what messages call it
 * @stream: takes the content, as does its descriptor
 */
struct htm_output {
	const char *name;
	FILE *stream;
	/* private: */
	struct htm_file file;
};

/* Refuses, with a message, to put @path or its backup in the place of @input. */
int htm_output__spare(const char *path, const char *input);

/* Says what is wrong. */
int htm_output__open(struct htm_output *out, const char *path);

/* Says that writing failed with @err, unless that is 0, and returns @err. */
int htm_output__check(const struct htm_output *out, int err);

/* Keeps the file if @err is 0. Returns @err, or an error of its own that it has printed. */
int htm_output__close(struct htm_output *out, int err);

#endif /* __PERF_HTM_OUTPUT_H */
