/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An HTM recording as its users see it: one stream of bytes for each enabled
 * period of each target, and what is known of the traced machine.
 */
#ifndef __PERF_POWERPC_HTM_STREAM_H
#define __PERF_POWERPC_HTM_STREAM_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

#include "powerpc-htm-decoder/map.h"
#include "powerpc-htm-format.h"
#include "powerpc-htm-target.h"

/* The error where nothing here can decode a trace, so that it has given no record */
#define HTM_NO_DECODER		(-EPROTONOSUPPORT)

#define HTM_STREAM_NAME_SIZE	(HTM_TARGET_NAME_SIZE + sizeof(".t15.r4294967295"))

/* The payload of one PERF_RECORD_AUXTRACE */
struct htm_extent {
	u64	offset;			/* in the recording's descriptor */
	u64	size;
	u64	position;		/* of its record in the input */
	u64	reference;
	bool	before_map;		/* a map sample comes before the next extent */
	bool	before_unthrottle;	/* so does a PERF_RECORD_UNTHROTTLE */
	bool	before_loss;		/* the recorder noted that the rest is lost */
};

struct htm_target {
	u64			config;
	int			cpu;		/* names it in perf.data, and means no more */
	char			name[HTM_STREAM_NAME_SIZE];
	struct htm_extent	*extents;
	size_t			nr_extents, max_extents;
	s64			nr_trace_extents;	/* where the map follows them; else -1 */
	u16			blocks[HTM_MAP_MAX_BLOCKS];	/* of its copy of the map */
	int			nr_blocks, nr_bad_blocks;
	bool			has_last_block;
};

struct htm_stream {
	struct htm_recording	*rec;
	struct htm_target	*target;
	enum htm_type		type;
	char			name[HTM_STREAM_NAME_SIZE];	/* "n0.p2.c0", "n0.p2.c0.t1.r2" */
	unsigned int		period;		/* from 1 */
	u64			size;
	bool			imported;
	bool			partial;	/* known to be cut short, and said so */
	const struct htm_extent	*extents;
	size_t			nr_extents;
};

struct htm_recording {
	struct perf_session	*session;
	int			fd;		/* perf.data, or the spool of a pipe */
	enum htm_processor	processor;
	u64			processor_version;	/* from the PVR; 0 if not recorded */
	u64			partition;	/* the recording one, or HTM_NO_PARTITION */
	struct htm_map		*map;		/* of all targets; may be empty */
	struct htm_target	*targets;
	size_t			nr_targets;
	struct htm_stream	*streams;	/* none is empty */
	size_t			nr_streams, max_streams;

	/* From the htm.* settings */
	u64			shown;		/* a partition, or HTM_NO_PARTITION for all */
	bool			export;
	int			export_err;	/* why that was given up */
	const char		*decoder;
	const char		*dumpdir;	/* NULL for the current directory */
};

#define htm_recording__for_each_stream(rec, stream)				\
	for (struct htm_stream *stream = (rec)->streams;			\
	     stream != (rec)->streams + (rec)->nr_streams; stream++)

/* @range is from htm_map__find(), and may be NULL. */
static inline bool htm_recording__shows(const struct htm_recording *rec,
					const struct htm_range *range)
{
	return rec->shown == HTM_NO_PARTITION || (range && range->partition == rec->shown);
}

/* Takes the next bytes. A result other than 0 stops the reader, which returns it. */
typedef int (*htm_bytes_fn)(void *ctx, const void *buf, size_t size);

/*
 * Gives @fn the whole trace, and shows progress under a title that begins with
 * @verb. Returns -EINTR after Ctrl-C. Says why if the recording can't be read.
 */
int htm_stream__read(const struct htm_stream *stream, const char *verb, htm_bytes_fn fn,
		     void *ctx);

/* The same from the extent @first on, without progress. Several threads may do this at once. */
int htm_stream__read_from(const struct htm_stream *stream, size_t first, htm_bytes_fn fn,
			  void *ctx);

/* Reads from the recording's descriptor, or says why it can't. */
int htm_recording__pread(const struct htm_recording *rec, void *buf, size_t size, u64 offset);

/* Gives @fn the blocks of a target's copy of the map. */
int htm_target__read_map(const struct htm_target *target, const struct htm_map *map,
			 htm_bytes_fn fn, void *ctx);

/* Prints "htm: ", the message and a newline to standard error; after the TUI, if it is up. */
void htm_notice(const char *fmt, ...) __printf(1, 2);

#endif /* __PERF_POWERPC_HTM_STREAM_H */
