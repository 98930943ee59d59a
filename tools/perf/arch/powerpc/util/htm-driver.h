/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_POWERPC_HTM_DRIVER_H
#define __PERF_POWERPC_HTM_DRIVER_H

#include "util/powerpc-htm-source.h"

extern const struct htm_source htm_driver;

void htm_driver__config(struct evsel *evsel);

#endif /* __PERF_POWERPC_HTM_DRIVER_H */
