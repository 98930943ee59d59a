// SPDX-License-Identifier: GPL-2.0
/*
 * Progress through a trace. ui_progress draws only in the TUI, so on a plain
 * terminal this adds one line that is rewritten in place.
 */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <linux/time64.h>

#include "debug.h"
#include "powerpc-htm-progress.h"
#include "time-utils.h"
#include "ui/ui.h"

#define FIRST_UPDATE_NS	(500 * NSEC_PER_MSEC)
#define NEXT_UPDATE_NS	(200 * NSEC_PER_MSEC)
#define CLEAR_LINE	"\r\033[K"

void htm_progress__start(struct htm_progress *progress, const char *title, u64 total)
{
	bool plain_terminal = use_browser <= 0 && !quiet && isatty(STDERR_FILENO);

	ui_progress__init_size(&progress->bar, total, title);
	progress->due = plain_terminal ? rdclock() + FIRST_UPDATE_NS : 0;
	progress->shown = false;
}

void htm_progress__update(struct htm_progress *progress, u64 bytes)
{
	struct ui_progress *bar = &progress->bar;

	ui_progress__update(bar, bytes);
	if (!progress->due || rdclock() < progress->due)
		return;

	fprintf(stderr, CLEAR_LINE "htm: %s: %" PRIu64, bar->title, bar->curr >> 20);
	if (bar->total)
		fprintf(stderr, " of %" PRIu64, bar->total >> 20);
	fputs(" MiB", stderr);
	progress->due = rdclock() + NEXT_UPDATE_NS;
	progress->shown = true;
}

void htm_progress__finish(struct htm_progress *progress)
{
	ui_progress__finish();
	if (progress->shown)
		fputs(CLEAR_LINE, stderr);
	progress->shown = false;
}
