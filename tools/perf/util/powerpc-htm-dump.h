/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What -D prints after the last record, and the .out and .out.l files.
 */
#ifndef __PERF_POWERPC_HTM_DUMP_H
#define __PERF_POWERPC_HTM_DUMP_H

struct htm_recording;

/* A stream that can't be decoded is an error, but does not hold back the others. */
int htm_dump__all(struct htm_recording *rec);

#endif /* __PERF_POWERPC_HTM_DUMP_H */
