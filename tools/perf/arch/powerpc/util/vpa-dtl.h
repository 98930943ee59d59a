/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_POWERPC_VPA_DTL_H
#define __PERF_POWERPC_VPA_DTL_H

struct auxtrace_record;
struct evsel;

struct auxtrace_record *vpa_dtl_recording_init(struct evsel *pos, int *err);

#endif /* __PERF_POWERPC_VPA_DTL_H */
