/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting the pieces of a recording together into its streams and its map.
 */
#ifndef __PERF_POWERPC_HTM_ASSEMBLE_H
#define __PERF_POWERPC_HTM_ASSEMBLE_H

#include "powerpc-htm-stream.h"

/* Adds the block that @buf begins with to the map. Says why it fails. */
int htm_target__add_block(struct htm_target *target, struct htm_map *map, const void *buf,
			  size_t size);

/*
 * Runs after the last record, and says what is missing. @map_in_aux is for the
 * first posted driver, which sends the map after the trace as AUX data.
 */
int htm_recording__assemble(struct htm_recording *rec, bool map_in_aux);

#endif /* __PERF_POWERPC_HTM_ASSEMBLE_H */
