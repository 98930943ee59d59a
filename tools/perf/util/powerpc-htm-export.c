// SPDX-License-Identifier: GPL-2.0
/*
 * The side files of a recording: htm.bin.* and translation.*.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <linux/kernel.h>

#include "powerpc-htm-export.h"
#include "powerpc-htm-file.h"

/* A trace, or else a target's copy of the map */
struct side_file {
	struct htm_recording	*rec;
	const struct htm_stream	*stream;
	const struct htm_target	*target;
	u64			size;
	char			path[PATH_MAX];
	int			fd;
	int			write_err;	/* as opposed to a failure to read */
};

static void make_path(const struct htm_recording *rec, const char *prefix, const char *name,
		      const char *suffix, char path[PATH_MAX])
{
	const char *dir = rec->dumpdir ?: "";

	/* The path is also an argument of htmdecode, where it must not look like an option. */
	scnprintf(path, PATH_MAX, "%s%s%s%s.%s%s", *dir == '-' ? "./" : "", dir, *dir ? "/" : "",
		  prefix, name, suffix);
}

void htm_export__trace_path(const struct htm_stream *stream, const char *suffix,
			    char path[PATH_MAX])
{
	make_path(stream->rec, "htm.bin", stream->name, suffix, path);
}

void htm_export__give_up(struct htm_recording *rec, const char *path, int err)
{
	htm_notice("%s can't be written: %s. Going on without side files; auxtrace.dumpdir chooses their directory.",
		   path, err == -EBUSY ? "another perf is using an older one" : strerror(-err));
	rec->export = false;
	rec->export_err = err;
}

static void describe_trace(struct side_file *side, const struct htm_stream *stream)
{
	*side = (struct side_file){ .rec = stream->rec, .stream = stream, .size = stream->size };
	htm_export__trace_path(stream, "", side->path);
}

static int add_size(void *size, const void *buf __maybe_unused, size_t n)
{
	*(u64 *)size += n;
	return 0;
}

static void describe_map(struct side_file *side, struct htm_recording *rec,
			 const struct htm_target *target)
{
	*side = (struct side_file){ .rec = rec, .target = target };
	htm_target__read_map(target, rec->map, add_size, &side->size);
	make_path(rec, "translation", target->name, "", side->path);
}

static int read_content(struct side_file *side, const char *verb, htm_bytes_fn fn, void *ctx)
{
	if (side->stream)
		return htm_stream__read(side->stream, verb, fn, ctx);
	return htm_target__read_map(side->target, side->rec->map, fn, ctx);
}

static int write_content(void *ctx, const void *buf, size_t size)
{
	struct side_file *side = ctx;

	side->write_err = htm_file__write(&side->fd, buf, size);
	return side->write_err;
}

/* Returns a descriptor that holds the file if it is there and right, and else -ESTALE. */
static int hold_if_right(struct side_file *side)
{
	int err, fd = htm_file__hold(side->path, side->size);

	if (fd < 0)
		return -ESTALE;
	err = read_content(side, "Comparing", htm_file__compare, &fd);
	if (!err)
		return fd;
	close(fd);
	return err;
}

static int export(struct side_file *side)
{
	int err = hold_if_right(side);
	struct htm_file file;

	if (err >= 0)
		return close(err);
	if (err != -ESTALE)
		return err;

	side->write_err = htm_file__create(&file, side->path);
	side->fd = file.fd;
	err = side->write_err ?: read_content(side, "Extracting", write_content, side);
	if (!err)
		side->write_err = htm_file__commit(&file);
	htm_file__close(&file);

	if (!side->write_err)
		return err;
	htm_export__give_up(side->rec, side->path, side->write_err);
	return 0;
}

int htm_export__all(struct htm_recording *rec)
{
	struct side_file side;
	int err = 0;

	for (size_t i = 0; i < rec->nr_targets && rec->export && !err; i++) {
		describe_map(&side, rec, &rec->targets[i]);
		if (side.size)
			err = export(&side);
	}
	for (size_t i = 0; i < rec->nr_streams && rec->export && !err; i++) {
		describe_trace(&side, &rec->streams[i]);
		err = export(&side);
	}
	return err;
}

int htm_export__lend(const struct htm_stream *stream, char path[PATH_MAX])
{
	struct side_file side;
	int err;

	/* Another perf may have replaced the file since we wrote it. */
	describe_trace(&side, stream);
	err = stream->rec->export ? hold_if_right(&side) : -ESTALE;
	if (err != -ESTALE) {
		strcpy(path, side.path);
		return err;
	}

	side.fd = htm_file__unnamed();
	side.write_err = min(side.fd, 0);
	err = side.write_err ?: read_content(&side, "Extracting", write_content, &side);
	if (!err) {
		scnprintf(path, PATH_MAX, "/dev/fd/%d", side.fd);
		return side.fd;
	}

	if (side.write_err)
		htm_notice("%s: the trace can't be copied for the decoder: %s. Set TMPDIR to a directory with room for it.",
			   stream->name, strerror(-err));
	if (side.fd >= 0)
		close(side.fd);
	return err;
}
