// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the streams of a recording.
 */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>

#include "powerpc-htm-progress.h"
#include "powerpc-htm-stream.h"
#include "session.h"
#include "strbuf.h"
#include "ui/ui.h"

/* Small enough to be still in the cache when it is decoded */
#define READ_SIZE	SZ_128K

static struct strbuf held_notices;

static void print_held_notices(void)
{
	fputs(held_notices.buf, stderr);
	strbuf_release(&held_notices);
}

void htm_notice(const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	if (len < 0)
		return;

	if (use_browser > 0) {
		/* The TUI would draw over it, and a dialog would stand before the rows. */
		bool first = !held_notices.len;

		if (!strbuf_addf(&held_notices, "htm: %s\n", text) && first)
			atexit(print_held_notices);
	} else {
		fflush(stdout);
		fprintf(stderr, "htm: %s\n", text);
	}
	free(text);
}

int htm_recording__pread(const struct htm_recording *rec, void *buf, size_t size, u64 offset)
{
	ssize_t n = preadn(rec->fd, buf, size, offset);

	if (n == (ssize_t)size)
		return 0;
	htm_notice("The recording can't be read: %s.",
		   n < 0 ? strerror(errno) : "it has become shorter");
	return -EIO;
}

int htm_stream__read_from(const struct htm_stream *stream, size_t first, htm_bytes_fn fn,
			  void *ctx)
{
	void *buf = malloc(READ_SIZE);
	int err = buf ? 0 : -ENOMEM;

	for (size_t i = first; i < stream->nr_extents && !err; i++) {
		const struct htm_extent *extent = &stream->extents[i];

		for (u64 done = 0; done < extent->size && !err; done += READ_SIZE) {
			size_t size = min_t(u64, extent->size - done, READ_SIZE);

			err = session_done() ? -EINTR :
			      htm_recording__pread(stream->rec, buf, size, extent->offset + done) ?:
			      fn(ctx, buf, size);
		}
	}
	free(buf);
	return err;
}

struct watched_read {
	htm_bytes_fn		fn;
	void			*ctx;
	struct htm_progress	progress;
};

static int take_watched(void *ctx, const void *buf, size_t size)
{
	struct watched_read *watched = ctx;
	int err = watched->fn(watched->ctx, buf, size);

	htm_progress__update(&watched->progress, size);
	return err;
}

int htm_stream__read(const struct htm_stream *stream, const char *verb, htm_bytes_fn fn,
		     void *ctx)
{
	struct watched_read watched = { .fn = fn, .ctx = ctx };
	char title[80];
	int err;

	scnprintf(title, sizeof(title), "%s %s", verb, stream->name);
	htm_progress__start(&watched.progress, title, stream->size);
	err = htm_stream__read_from(stream, 0, take_watched, &watched);
	htm_progress__finish(&watched.progress);
	return err;
}

int htm_target__read_map(const struct htm_target *target, const struct htm_map *map,
			 htm_bytes_fn fn, void *ctx)
{
	int err = 0;

	for (int i = 0; i < target->nr_blocks && !err; i++) {
		size_t size;
		const void *block = htm_map__block(map, target->blocks[i], &size);

		err = fn(ctx, block, size);
	}
	return err;
}
