/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The htm.* settings of perf-config(1).
 */
#ifndef __PERF_POWERPC_HTM_SETTINGS_H
#define __PERF_POWERPC_HTM_SETTINGS_H

struct htm_recording;

/* Needs the partition and the processor that the recording names. Says why it fails. */
int htm_recording__apply_settings(struct htm_recording *rec);

#endif /* __PERF_POWERPC_HTM_SETTINGS_H */
