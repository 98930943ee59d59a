/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_HEAT_SVG_H
#define __PERF_HTM_HEAT_SVG_H

#include <stdio.h>

/* A picture with no more cells than this stays under 2 MB. */
#define HTM_HEAT_SVG_CELLS	9600

struct htm_heat;

/* One self-contained picture of @nr heat maps, one below the other. */
void htm_heat__write_svg(const struct htm_heat *heats, unsigned int nr, FILE *out);

#endif /* __PERF_HTM_HEAT_SVG_H */
