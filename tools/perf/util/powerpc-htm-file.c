// SPDX-License-Identifier: GPL-2.0
/*
 * Output files that appear only when they are complete.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <subcmd/sigchain.h>

#include "powerpc-htm-file.h"

#define CHUNK_SIZE	(64 * 1024)

static LIST_HEAD(incomplete);

static void remove_incomplete(void)
{
	struct htm_file *file;

	list_for_each_entry(file, &incomplete, node)
		unlink(file->temp);
}

static void remove_and_raise(int sig)
{
	remove_incomplete();
	sigchain_pop(sig);
	raise(sig);
}

int htm_file__create(struct htm_file *file, const char *path)
{
	static bool watching;
	char *temp;

	*file = (struct htm_file){ .fd = -1, .path = strdup(path) };
	if (!file->path || asprintf(&temp, "%s.XXXXXX", path) < 0)
		return -ENOMEM;

	if (!watching) {
		watching = true;
		atexit(remove_incomplete);
		sigchain_push_common(remove_and_raise);
	}

	file->fd = mkostemp(temp, O_CLOEXEC);
	if (file->fd < 0) {
		int err = -errno;

		free(temp);
		return err;
	}
	file->temp = temp;
	list_add(&file->node, &incomplete);
	return 0;
}

static void forget_temp(struct htm_file *file)
{
	list_del(&file->node);
	zfree(&file->temp);
}

/* A FIFO must not block, and a link must not be followed. */
static int open_older(const char *path)
{
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static bool is_regular(int fd, u64 size)
{
	struct stat st;

	return !fstat(fd, &st) && S_ISREG(st.st_mode) && (u64)st.st_size == size;
}

static bool same_content(int fd, int older)
{
	off_t size = lseek(fd, 0, SEEK_END);
	char buf[CHUNK_SIZE];
	ssize_t n;

	if (!is_regular(older, size))
		return false;
	for (off_t pos = 0; pos < size; pos += n) {
		n = pread(fd, buf, sizeof(buf), pos);
		if (n <= 0 || htm_file__compare(&older, buf, n))
			return false;
	}
	return true;
}

static int keep_older(struct htm_file *file)
{
	char old_name[PATH_MAX];
	struct stat st;
	int older, err = 0;

	if (lstat(file->path, &st))
		return 0;
	if (S_ISDIR(st.st_mode))
		return -EISDIR;

	scnprintf(old_name, sizeof(old_name), "%s.old", file->path);
	older = open_older(file->path);
	if (older >= 0 && same_content(file->fd, older))
		goto out;
	if (older >= 0 && flock(older, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		err = -EBUSY;
	else if (rename(file->path, old_name) && errno != ENOENT)
		err = -errno;
out:
	if (older >= 0)
		close(older);
	return err;
}

int htm_file__commit(struct htm_file *file)
{
	int err = keep_older(file);

	if (err)
		return err;
	if (rename(file->temp, file->path))
		return -errno;
	forget_temp(file);
	return 0;
}

void htm_file__close(struct htm_file *file)
{
	if (file->temp) {
		unlink(file->temp);
		forget_temp(file);
	}
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
	zfree(&file->path);
}

int htm_file__hold(const char *path, u64 size)
{
	int fd = open_older(path);

	if (fd < 0)
		return fd;
	if (is_regular(fd, size) && (!flock(fd, LOCK_SH | LOCK_NB) || errno != EWOULDBLOCK))
		return fd;
	close(fd);
	return -ESTALE;
}

int htm_file__unnamed(void)
{
	char path[PATH_MAX];
	int fd;

	/* /tmp is often in memory, which a trace may not fit. */
	scnprintf(path, sizeof(path), "%s/perf-htm-XXXXXX", getenv("TMPDIR") ?: "/var/tmp");
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	unlink(path);
	return fd;
}

int htm_file__write(void *fd, const void *buf, size_t size)
{
	return writen(*(int *)fd, buf, size) < 0 ? -errno : 0;
}

int htm_file__compare(void *fd, const void *buf, size_t size)
{
	char theirs[CHUNK_SIZE];

	for (size_t n; size; size -= n, buf += n) {
		n = min(size, sizeof(theirs));
		if (readn(*(int *)fd, theirs, n) != (ssize_t)n || memcmp(buf, theirs, n))
			return -ESTALE;
	}
	return 0;
}
