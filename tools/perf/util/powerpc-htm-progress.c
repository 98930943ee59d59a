// SPDX-License-Identifier: GPL-2.0
/*
 * Progress through a trace. ui_progress draws only in the TUI, so on a plain
 * terminal this adds one line that is rewritten in place.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <termios.h>
#include <unistd.h>
#include <linux/time64.h>
#include <subcmd/pager.h>

#include "debug.h"
#include "powerpc-htm-progress.h"
#include "time-utils.h"
#include "ui/ui.h"

#define FIRST_UPDATE_NS	(500 * NSEC_PER_MSEC)
#define NEXT_UPDATE_NS	(200 * NSEC_PER_MSEC)
#define CLEAR_LINE	"\r\033[K"

/*
 * A pager gets standard error too, but leaves the terminal alone until the first
 * output, when it turns line editing off.
 */
static int terminal(void)
{
	static int tty = -1;
	struct termios mode;

	if (isatty(STDERR_FILENO))
		return STDERR_FILENO;
	if (pager_in_use() && tty < 0)
		tty = open("/dev/tty", O_WRONLY | O_CLOEXEC);
	return !tcgetattr(tty, &mode) && mode.c_lflag & ICANON ? tty : -1;
}

void htm_progress__start(struct htm_progress *progress, const char *title, u64 total)
{
	ui_progress__init_size(&progress->bar, total, title);
	progress->due = use_browser <= 0 && !quiet ? rdclock() + FIRST_UPDATE_NS : 0;
	progress->shown = false;
}

void htm_progress__update(struct htm_progress *progress, u64 bytes)
{
	struct ui_progress *bar = &progress->bar;
	int fd;

	ui_progress__update(bar, bytes);
	if (!progress->due || rdclock() < progress->due)
		return;

	progress->due = rdclock() + NEXT_UPDATE_NS;
	fd = terminal();
	if (fd < 0)
		return;

	dprintf(fd, CLEAR_LINE "htm: %s: %" PRIu64, bar->title, bar->curr >> 20);
	if (bar->total)
		dprintf(fd, " of %" PRIu64, bar->total >> 20);
	dprintf(fd, " MiB");
	progress->shown = true;
}

void htm_progress__finish(struct htm_progress *progress)
{
	int fd = progress->shown ? terminal() : -1;

	ui_progress__finish();
	if (fd >= 0)
		dprintf(fd, CLEAR_LINE);
	progress->shown = false;
}
