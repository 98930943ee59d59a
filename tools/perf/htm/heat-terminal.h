/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_HEAT_TERMINAL_H
#define __PERF_HTM_HEAT_TERMINAL_H

#include <stdbool.h>

struct htm_heat;

/* The columns that fit beside the labels of @heat's rows in @width characters. */
unsigned int htm_heat__terminal_columns(const struct htm_heat *heat, unsigned int width);

void htm_heat__print(const struct htm_heat *heat, unsigned int width, bool color);

#endif /* __PERF_HTM_HEAT_TERMINAL_H */
