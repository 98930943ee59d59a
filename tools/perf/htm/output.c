// SPDX-License-Identifier: GPL-2.0
/*
 * Output files that cost the user no other file.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/kernel.h>

#include "output.h"
#include "util/debug.h"

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_file(const char *path, const char *suffix, const struct stat *file)
{
	char name[PATH_MAX];
	struct stat st;

	scnprintf(name, sizeof(name), "%s%s", path, suffix);
	return !stat(name, &st) && same_file(&st, file);
}

int htm_output__spare(const char *path, const char *input)
{
	struct stat st;

	if (!strcmp(input, "-") ? fstat(STDIN_FILENO, &st) : stat(input, &st))
		return 0;
	if (!S_ISREG(st.st_mode) || access(path, F_OK))
		return 0;
	if (!is_file(path, "", &st) && !is_file(path, ".old", &st))
		return 0;

	pr_err("htm: writing %s would replace the input. Choose another name.\n", path);
	return -EEXIST;
}

int htm_output__check(const struct htm_output *out, int err)
{
	if (err) {
		errno = -err;
		pr_err("htm: cannot write %s: %m\n", out->name);
	}
	return err;
}

static int open_descriptor(struct htm_output *out, const char *path)
{
	struct stat st;

	/* /dev/stdout may lead to a regular file, and is still not ours to replace. */
	if (!strcmp(path, "-") || (!fstat(STDOUT_FILENO, &st) && is_file(path, "", &st))) {
		out->name = "standard output";
		return dup(STDOUT_FILENO);
	}
	if (!stat(path, &st) && !S_ISREG(st.st_mode))
		return open(path, O_WRONLY | O_CLOEXEC);

	errno = -htm_file__create(&out->file, path);
	return errno ? -1 : fcntl(out->file.fd, F_DUPFD_CLOEXEC, 0);
}

int htm_output__open(struct htm_output *out, const char *path)
{
	int fd, err;

	*out = (struct htm_output){ .name = path, .file.fd = -1 };
	fd = open_descriptor(out, path);
	out->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (out->stream)
		return 0;

	err = htm_output__check(out, -errno);
	if (fd >= 0)
		close(fd);
	htm_file__close(&out->file);
	return err;
}

static int commit(struct htm_output *out)
{
	struct stat older;
	bool existed = !stat(out->name, &older);
	int err = htm_output__check(out, htm_file__commit(&out->file));

	if (!err && existed && is_file(out->name, ".old", &older))
		pr_info("htm: the older %s is now %s.old\n", out->name, out->name);
	return err;
}

int htm_output__close(struct htm_output *out, int err)
{
	bool failed = ferror(out->stream);

	if ((fclose(out->stream) || failed) && !err)
		err = htm_output__check(out, -errno ?: -EIO);
	if (!err && out->file.temp)
		err = commit(out);
	htm_file__close(&out->file);
	return err;
}
