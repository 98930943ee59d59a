/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_WRITER_H
#define __PERF_HTM_WRITER_H

#include <stddef.h>
#include <linux/types.h>

#include "util/powerpc-htm-format.h"

struct feat_writer;
struct perf_session;
union perf_event;

/**
 * struct htm_writer - Writes raw traces and a map as 'perf record' would have.
 * @session: gives the header features, and the evlist, which gains an event
 *           for each target. Events already there need PERF_SAMPLE_IDENTIFIER.
 * @fd: a file that can seek
 * @configs: the targets
 * @nr_targets: their number
 * @tail: the partition and the processor
 * @reference: HTM_REFERENCE_* bits for each piece of trace
 *
 * The functions return 0 or a negative errno, and print nothing. Call them in
 * the order below; a target's trace comes before the map.
 */
struct htm_writer {
	struct perf_session *session;
	int fd;
	const u64 *configs;
	unsigned int nr_targets;
	struct htm_info_tail tail;
	u64 reference;
	/* private: */
	u64 first_id;
	u64 offset;
};

int htm_writer__start(struct htm_writer *w);

/* Any record, as it is. */
int htm_writer__event(struct htm_writer *w, const union perf_event *event);

/* The next piece of a target's trace. @size is a multiple of 8. */
int htm_writer__trace(struct htm_writer *w, unsigned int target, const void *buf, size_t size);

/* The next block of a target's copy of the map. */
int htm_writer__map_block(struct htm_writer *w, unsigned int target, const void *block,
			  size_t size);

/*
 * Writes the header. A feature describes this machine, unless @describe, which
 * may be NULL, writes it and returns 1.
 */
int htm_writer__finish(struct htm_writer *w,
		       int (*describe)(const struct htm_writer *w, int feat,
				       struct feat_writer *fw));

/* A string as header features hold it. */
int feat_writer__string(struct feat_writer *fw, const char *str);

#endif /* __PERF_HTM_WRITER_H */
