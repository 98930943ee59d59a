/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The htm.* settings of perf-config(1).
 */
#ifndef __PERF_POWERPC_HTM_SETTINGS_H
#define __PERF_POWERPC_HTM_SETTINGS_H

#include <linux/types.h>

struct htm_recording;

/* Takes a number, or "all" for HTM_NO_PARTITION. Returns 0 or -EINVAL. */
int htm_partition__parse(const char *text, u64 *partition);

/* Needs the partition and the processor that the recording names. Says why it fails. */
int htm_recording__apply_settings(struct htm_recording *rec);

#endif /* __PERF_POWERPC_HTM_SETTINGS_H */
