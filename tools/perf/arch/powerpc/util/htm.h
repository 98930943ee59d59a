/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_ARCH_POWERPC_HTM_H
#define __PERF_ARCH_POWERPC_HTM_H

struct auxtrace_record;
struct evlist;
struct perf_pmu;

struct auxtrace_record *htm_recording_init(struct evlist *evlist, struct perf_pmu *pmu, int *err);

#endif /* __PERF_ARCH_POWERPC_HTM_H */
