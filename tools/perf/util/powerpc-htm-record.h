/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_POWERPC_HTM_RECORD_H
#define __PERF_POWERPC_HTM_RECORD_H

#include <linux/types.h>
#include "powerpc-htm-format.h"

struct evlist;
struct record_opts;
union perf_event;

void htm_record__describe_machine(struct htm_info_tail *tail);
int htm_record__add_side_band(struct evlist *evlist, struct record_opts *opts);
void htm_record__loss(union perf_event *event, const struct htm_info_target *target, u64 period,
		      enum htm_loss loss, const char *cause);
const char *htm_record__missing_pmu_help(const char *pmu_name);

#endif /* __PERF_POWERPC_HTM_RECORD_H */
