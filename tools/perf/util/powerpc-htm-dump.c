// SPDX-License-Identifier: GPL-2.0
/*
 * What -D prints after the last record, and the .out and .out.l files.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "color.h"
#include "powerpc-htm-core-text.h"
#include "powerpc-htm-dump.h"
#include "powerpc-htm-export.h"
#include "powerpc-htm-file.h"
#include "powerpc-htm-nest-text.h"
#include "powerpc-htm-text.h"
#include "session.h"

#define RAW_LINE_SIZE	16

struct text_file {
	char		path[PATH_MAX];
	struct htm_file	file;
	bool		written;
};

struct dump {
	struct htm_recording	*rec;
	struct text_file	physical, logical;
};

/* Trouble with a side file must not stop the text on the screen. */
static void check(struct dump *dump, struct text_file *text, int err)
{
	if (err)
		htm_export__give_up(dump->rec, text->path, err);
}

static void save(struct dump *dump, struct text_file *text, const void *buf, size_t size)
{
	if (dump->rec->export && !text->written)
		check(dump, text, htm_file__create(&text->file, text->path));
	if (dump->rec->export)
		check(dump, text, htm_file__write(&text->file.fd, buf, size));
	text->written = true;
}

static int print(void *ctx __maybe_unused, const void *buf, size_t size)
{
	return fwrite(buf, 1, size, stdout) == size ? 0 : -errno;
}

static int take_physical(void *ctx, const void *buf, size_t size)
{
	struct dump *dump = ctx;

	save(dump, &dump->physical, buf, size);
	return 0;
}

static int take_logical(void *ctx, const void *buf, size_t size)
{
	struct dump *dump = ctx;

	save(dump, &dump->logical, buf, size);
	return print(NULL, buf, size);
}

static int dump_decoded(const struct htm_stream *stream,
			int (*decode)(const struct htm_stream *, const struct htm_text_sink *))
{
	struct dump dump = { .rec = stream->rec, .physical.file.fd = -1, .logical.file.fd = -1 };
	struct htm_text_sink sink = {
		.physical	= dump.rec->export ? take_physical : NULL,
		.logical	= take_logical,
		.ctx		= &dump,
	};
	int err;

	htm_export__trace_path(stream, ".out", dump.physical.path);
	htm_export__trace_path(stream, ".out.l", dump.logical.path);
	err = decode(stream, &sink);

	/* Raw records come without a physical form, and are not worth a file. */
	if (!err && dump.physical.written && dump.logical.written) {
		if (dump.rec->export)
			check(&dump, &dump.physical, htm_file__commit(&dump.physical.file));
		if (dump.rec->export)
			check(&dump, &dump.logical, htm_file__commit(&dump.logical.file));
	}
	htm_file__close(&dump.physical.file);
	htm_file__close(&dump.logical.file);
	return err;
}

struct raw_dump {
	u64		offset;
	struct htm_text	text;
};

/* Pieces are whole 8-byte words, but for the end of a torn recording. */
static int take_raw(void *ctx, const void *buf, size_t size)
{
	struct raw_dump *raw = ctx;

	for (size_t n; size; size -= n, buf += n) {
		char *p = htm_text__begin(&raw->text);
		u8 word[sizeof(u64)] = {};

		n = min(size, sizeof(word));
		memcpy(word, buf, n);
		if (raw->offset % RAW_LINE_SIZE)
			*p++ = ' ';
		else
			p = htm_put__position(p, raw->offset);
		p = htm_put__digits(p, get_unaligned_be64(word) >> 8 * (sizeof(word) - n), 2 * n);

		raw->offset += n;
		if (!(raw->offset % RAW_LINE_SIZE))
			*p++ = '\n';
		htm_text__end(&raw->text, p);
	}
	return raw->text.err;
}

static int dump_raw(const struct htm_stream *stream)
{
	struct raw_dump raw;
	int err;

	raw.offset = 0;
	htm_text__init(&raw.text, print, NULL);
	err = htm_stream__read(stream, "Dumping", take_raw, &raw);
	if (raw.offset % RAW_LINE_SIZE)
		htm_text__write(&raw.text, "\n", 1);
	return err ?: htm_text__flush(&raw.text);
}

static int dump_stream(const struct htm_stream *stream)
{
	color_fprintf(stdout, PERF_COLOR_BLUE, "\n. ... HTM %s trace of %s: %" PRIu64 " bytes\n",
		      htm_type__name(stream->type), stream->name, stream->size);

	if (stream->type == HTM_TYPE_NEST)
		return dump_decoded(stream, htm_nest__text);
	if (stream->type == HTM_TYPE_CORE) {
		int err = dump_decoded(stream, htm_core__text);

		if (err != HTM_NO_DECODER)
			return err;
	}
	return dump_raw(stream);
}

int htm_dump__all(struct htm_recording *rec)
{
	int failure = 0;

	htm_recording__for_each_stream(rec, stream) {
		int err = dump_stream(stream);

		if (fflush(stdout) || ferror(stdout)) {
			if (errno != EPIPE)
				htm_notice("The decoded trace can't be printed: %m.");
			return -EIO;
		}
		if (session_done())
			return -EINTR;
		failure = failure ?: err;
	}
	return failure;
}
