/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_POWERPC_HTM_PROGRESS_H
#define __PERF_POWERPC_HTM_PROGRESS_H

#include <stdbool.h>
#include <linux/types.h>
#include "ui/progress.h"

struct htm_progress {
	struct ui_progress	bar;
	u64			due;	/* when to print next; 0 for never */
	bool			shown;
};

/* @total is in bytes, or 0 if unknown. @title must outlive @progress. */
void htm_progress__start(struct htm_progress *progress, const char *title, u64 total);
/* Reads the clock, so call it for a buffer and not for each record. */
void htm_progress__update(struct htm_progress *progress, u64 bytes);
/* Clears the line. Call it before a message too; later updates still show. */
void htm_progress__finish(struct htm_progress *progress);

#endif /* __PERF_POWERPC_HTM_PROGRESS_H */
