// SPDX-License-Identifier: GPL-2.0
/*
 * All that perf knows about the htmdump module: Documentation/arch/powerpc/htm.rst.
 *
 * Each read or write is one hypervisor call, for the target that four global
 * selectors name. The module takes any answer that it doesn't know for success,
 * "no such call" included, and a read then gives what the one before it gave.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "debugfs.h"
#include "util/debug.h"
#include "util/powerpc-htm-target.h"
#include "util/session.h"

#define HTMDUMP_DIR	"powerpc/htmdump"
#define NO_WRAP		1

/* Buffers are far smaller than this, so a read from here must find the end. */
#define PAST_ANY_END_SHIFT	40

#define BUSY_PAUSE_MS	10
#define BUSY_TRIES	300

static const struct {
	const char *name;
	u64 mask;
} selectors[HTM_NR_SELECTORS] = {
	{ "htmtype", HTM_CONFIG_TYPE },
	{ "nodeindex", HTM_CONFIG_NODE },
	{ "nodalchipindex", HTM_CONFIG_CHIP },
	{ "coreindexonchip", HTM_CONFIG_CORE },
};

/* One read or write, repeated while the hypervisor is busy. */
static ssize_t transfer(struct htm_debugfs *fs, const char *name, int mode, void *buf,
			size_t size, u64 offset)
{
	int fd = openat(fs->dir, name, mode | O_CLOEXEC);
	ssize_t n = -errno;

	if (fd < 0)
		return n;

	for (int tries = 0; tries < BUSY_TRIES; tries++) {
		if (mode == O_WRONLY)
			n = write(fd, buf, size);
		else
			n = offset ? pread(fd, buf, size, offset) : read(fd, buf, size);
		if (n < 0)
			n = -errno;
		/* An impatient user stops a dump, but not the clean-up. */
		if (n != -EBUSY || (mode == O_RDONLY && session_done()))
			break;
		usleep(BUSY_PAUSE_MS * USEC_PER_MSEC);
	}
	close(fd);
	return n;
}

static int get(struct htm_debugfs *fs, const char *name, unsigned int *value)
{
	char text[24] = "";
	ssize_t n = transfer(fs, name, O_RDONLY, text, sizeof(text) - 1, 0);

	/* htmflags reads back as the hypervisor's flag, in the upper half. */
	*value = min_t(u64, strtoull(text, NULL, 10), UINT_MAX);
	return n < 0 ? n : 0;
}

static int set(struct htm_debugfs *fs, const char *name, unsigned int value)
{
	char text[24];
	ssize_t n = transfer(fs, name, O_WRONLY, text, sprintf(text, "%u", value), 0);

	return n < 0 ? n : 0;
}

static unsigned int selector_value(u64 config, int i)
{
	return (config & selectors[i].mask) >> __builtin_ctzll(selectors[i].mask);
}

static int select_target(struct htm_debugfs *fs, u64 config)
{
	int err = 0;

	for (int i = 0; !err && i < HTM_NR_SELECTORS; i++)
		err = set(fs, selectors[i].name, selector_value(config, i));
	return err;
}

/* Could the reads since select_target() have given anything but this target's data? */
static int check_reads(struct htm_debugfs *fs, u64 config)
{
	char byte;

	for (int i = 0; i < HTM_NR_SELECTORS; i++) {
		unsigned int value;
		int err = get(fs, selectors[i].name, &value);

		if (err || value != selector_value(config, i))
			return err ?: -ESTALE;
	}
	return transfer(fs, "trace", O_RDONLY, &byte, 1, 1ULL << PAST_ANY_END_SHIFT) > 0 ?
	       -EPROTO : 0;
}

static int open_directory(void)
{
	const char *debugfs = debugfs__mountpoint();
	char path[PATH_MAX];
	int dir;

	if (!debugfs) {
		pr_err("htm: debugfs is not mounted. Run 'mount -t debugfs none /sys/kernel/debug'.\n");
		return -ENOENT;
	}

	scnprintf(path, sizeof(path), "%s/" HTMDUMP_DIR, debugfs);
	dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir >= 0)
		return dir;

	dir = -errno;
	pr_err("htm: Cannot open %s: %s. %s\n", path, strerror(-dir),
	       dir == -ENOENT ? "Recording needs a PowerVM partition, and 'modprobe htmdump'." :
				"Recording needs root, and a kernel that is not locked down.");
	return dir;
}

int htm_debugfs__open(struct htm_debugfs *fs)
{
	unsigned int configured = 0, started = 0;
	int err;

	fs->dir = open_directory();
	if (fs->dir < 0)
		return fs->dir;

	if (flock(fs->dir, LOCK_EX | LOCK_NB)) {
		pr_err("htm: Another perf htm record is running. Wait for it to end.\n");
		err = -EBUSY;
		goto out_close;
	}

	err = get(fs, "htmflags", &fs->old_flags) ?: get(fs, "htmconfigure", &configured) ?:
	      get(fs, "htmstart", &started);
	for (int i = 0; !err && i < HTM_NR_SELECTORS; i++)
		err = get(fs, selectors[i].name, &fs->old_selectors[i]);
	if (err) {
		pr_err("htm: Cannot read the files in debugfs' %s: %s. Recording needs root, and a kernel that is not locked down.\n",
		       HTMDUMP_DIR, strerror(-err));
		goto out_close;
	}
	if (!configured && !started)
		return 0;

	pr_err("htm: A trace is already %s through debugfs, and is left alone. If nobody needs it, write 0 to %shtmconfigure in %s/%s.\n",
	       started ? "running" : "configured", started ? "htmstart and then to " : "",
	       debugfs__mountpoint(), HTMDUMP_DIR);
	err = -EBUSY;
out_close:
	close(fs->dir);
	return err;
}

void htm_debugfs__close(struct htm_debugfs *fs)
{
	for (int i = 0; i < HTM_NR_SELECTORS; i++)
		set(fs, selectors[i].name, fs->old_selectors[i]);
	set(fs, "htmflags", !!fs->old_flags);
	close(fs->dir);
}

static const char *advice(int err)
{
	switch (err) {
	case -EINVAL:
		return "Check the node, chip and core numbers, and the trace type.";
	case -EPERM:
		return "Check that this partition may use HTM.";
	case -EBUSY:
		return "The hypervisor is busy; try again.";
	case -ENODATA:
		return "Check that a trace buffer is allocated (htmsetup).";
	default:
		return "Check that nobody else is tracing it, and that it has a buffer (htmsetup).";
	}
}

/* Turns the switch @name of @macro on or off, and notes that in @state. */
static int turn(struct htm_debugfs *fs, const struct htm_macro *macro, const char *name,
		bool *state, bool on, const char *verb)
{
	char target[HTM_TARGET_NAME_SIZE];
	unsigned int accepted = 0;
	int err;

	if (*state == on)
		return 0;

	err = select_target(fs, macro->config) ?: set(fs, "htmflags", NO_WRAP) ?:
	      set(fs, name, on) ?: get(fs, name, &accepted);
	/* "Not available" is no error to the module, but leaves the old value. */
	if (!err && accepted != on)
		err = -ENODATA;

	if (err)
		pr_err("htm: Cannot %s %s: %s. %s\n", verb,
		       htm_config__name(macro->config, target), strerror(-err), advice(err));
	else
		*state = on;
	return err;
}

int htm_debugfs__configure(struct htm_debugfs *fs, struct htm_macro *macro)
{
	char name[HTM_TARGET_NAME_SIZE];
	int err;

	if (macro->configured)
		return 0;

	err = turn(fs, macro, "htmconfigure", &macro->configured, true, "configure");
	if (err || check_reads(fs, macro->config) != -EPROTO)
		return err;

	pr_err("htm: The dump of %s would never end: this firmware seems to have no H_HTM call. Tracing needs firmware with HTM support.\n",
	       htm_config__name(macro->config, name));
	return -EPROTO;
}

int htm_debugfs__start(struct htm_debugfs *fs, struct htm_macro *macro)
{
	return turn(fs, macro, "htmstart", &macro->running, true, "start");
}

int htm_debugfs__stop(struct htm_debugfs *fs, struct htm_macro *macro)
{
	return turn(fs, macro, "htmstart", &macro->running, false, "stop");
}

int htm_debugfs__release(struct htm_debugfs *fs, struct htm_macro *macro)
{
	htm_debugfs__stop(fs, macro);
	return turn(fs, macro, "htmconfigure", &macro->configured, false, "deconfigure");
}

u64 htm_debugfs__buffer_size(struct htm_debugfs *fs, u64 config)
{
	u8 status[2];

	if (select_target(fs, config) ||
	    transfer(fs, "htmstatus", O_RDONLY, status, sizeof(status), 0) != sizeof(status))
		return 0;
	return status[1] && status[1] < PAST_ANY_END_SHIFT ? 1ULL << status[1] : 0;
}

static ssize_t read_page(struct htm_debugfs *fs, void *page, u64 offset)
{
	ssize_t n = transfer(fs, "trace", O_RDONLY, page, page_size, offset);

	/*
	 * The same as before may be a failure in disguise, and so may the first
	 * page. But unwritten pages are all alike, and can be most of the buffer.
	 */
	if (n > 0 && (!offset || (!memcmp(page, fs->last_page, sizeof(fs->last_page)) &&
				  memchr_inv(page, 0, sizeof(fs->last_page)))))
		n = transfer(fs, "trace", O_RDONLY, page, page_size, offset);
	if (n > 0)
		memcpy(fs->last_page, page, sizeof(fs->last_page));
	return n;
}

ssize_t htm_debugfs__read_trace(struct htm_debugfs *fs, u64 config, void *buf, size_t size,
				u64 offset)
{
	ssize_t n = select_target(fs, config);
	size_t done = 0;

	if (n)
		return n;

	for (; done < size && !session_done(); done += n) {
		n = read_page(fs, buf + done, offset + done);
		if (n <= 0)
			break;
	}
	/* What went wrong after some data shows again in the next call. */
	return check_reads(fs, config) ?: done ? (ssize_t)done : n;
}

ssize_t htm_debugfs__read_map_block(struct htm_debugfs *fs, u64 config, void *buf, bool first)
{
	/* The module keeps the cursor, and goes back to the start at offset 0. */
	ssize_t n = select_target(fs, config) ?:
		    transfer(fs, "htmsystem_mem", O_RDONLY, buf, page_size, !first);

	if (n <= 0)
		return n;

	/* No two blocks have the same cursor. */
	if (!first && !memcmp(buf, fs->last_block, sizeof(fs->last_block)))
		return -EIO;
	memcpy(fs->last_block, buf, sizeof(fs->last_block));
	return check_reads(fs, config) ?: n;
}
