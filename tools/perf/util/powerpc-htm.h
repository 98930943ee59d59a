/* SPDX-License-Identifier: GPL-2.0 */
/*
 * IBM POWER's Hardware Trace Macro (HTM), as the rest of perf sees it.
 */
#ifndef __PERF_POWERPC_HTM_H
#define __PERF_POWERPC_HTM_H

#include <stdbool.h>

union perf_event;
struct perf_session;

int powerpc_htm_process_auxtrace_info(union perf_event *event, struct perf_session *session);

/* Whether the headers of a file promise a trace */
bool powerpc_htm__is_recorded(struct perf_session *session);

/*
 * Writes the side files of the finished recording at @path, and says what is
 * missing from it. A side file that can't be written is no failure.
 */
int powerpc_htm__export_file(const char *path);

#endif /* __PERF_POWERPC_HTM_H */
