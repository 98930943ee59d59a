// SPDX-License-Identifier: GPL-2.0
/*
 * Putting the pieces of a recording together into its streams and its map.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "powerpc-htm-assemble.h"
#include "util.h"

/* A hardware buffer's size is a power of two. is_power_of_2() takes only a long. */
static bool is_whole_buffer(u64 size)
{
	return size && !(size & (size - 1));
}

static bool has_block(const struct htm_target *target, int index)
{
	for (int i = 0; i < target->nr_blocks; i++) {
		if (target->blocks[i] == index)
			return true;
	}
	return false;
}

int htm_target__add_block(struct htm_target *target, struct htm_map *map, const void *buf,
			  size_t size)
{
	int index = htm_map__add_block(map, buf, size);

	if (index == -EINVAL) {
		target->nr_bad_blocks++;
		return 0;
	}
	/* A later period may bring the map again. */
	if (index >= 0 && target->has_last_block && has_block(target, index))
		return 0;
	if (index == -E2BIG || target->nr_blocks == HTM_MAP_MAX_BLOCKS) {
		htm_notice("%s: the memory map is past the limit of %d entries in %d blocks.",
			   target->name, HTM_MAP_MAX_ENTRIES, HTM_MAP_MAX_BLOCKS);
		return -E2BIG;
	}
	if (index < 0)
		return index;

	target->blocks[target->nr_blocks++] = index;
	target->has_last_block |= htm_map_block__is_last(buf);
	return 0;
}

/* Returns the number of bytes read. */
static int read_block(struct htm_recording *rec, const struct htm_extent *extent, void *buf)
{
	int size = min_t(u64, extent->size, HTM_MAP_BLOCK_SIZE);

	return htm_recording__pread(rec, buf, size, extent->offset) ?: size;
}

/*
 * An interrupted recording has no marker to say where the map begins. It does
 * so after a whole buffer, and then each extent starts with a block.
 */
static size_t find_map(struct htm_recording *rec, const struct htm_target *target, void *buf)
{
	size_t first = target->nr_extents, i;
	u64 before = 0;

	while (first) {
		int size = read_block(rec, &target->extents[first - 1], buf);

		if (size < 0 || htm_map_block__size(buf, size) <= HTM_MAP_ENTRY_SIZE)
			break;
		first--;
	}
	for (i = 0; i < target->nr_extents && (i < first || !is_whole_buffer(before)); i++)
		before += target->extents[i].size;
	return i;
}

/* Moves the extents that hold the map out of the trace. */
static int take_map(struct htm_recording *rec, struct htm_target *target)
{
	void *buf = malloc(HTM_MAP_BLOCK_SIZE);
	size_t first;
	int err = 0;

	if (!buf)
		return -ENOMEM;

	first = target->nr_trace_extents < 0 ? find_map(rec, target, buf) :
		min_t(u64, target->nr_trace_extents, target->nr_extents);
	for (size_t i = first; i < target->nr_extents && !err; i++) {
		int size = read_block(rec, &target->extents[i], buf);

		err = size < 0 ? size : htm_target__add_block(target, rec->map, buf, size);
	}
	target->nr_extents = first;
	free(buf);
	return err;
}

static int add_stream(struct htm_recording *rec, struct htm_target *target, unsigned int period,
		      const struct htm_extent *first, const struct htm_extent *last)
{
	struct htm_stream stream = {
		.rec		= rec,
		.target		= target,
		.type		= htm_config__type(target->config),
		.period		= period,
		.imported	= first->reference & HTM_REFERENCE_IMPORTED,
		.partial	= last->before_loss,
		.extents	= first,
		.nr_extents	= last - first + 1,
	};

	scnprintf(stream.name, sizeof(stream.name), period > 1 ? "%s.r%u" : "%s", target->name,
		  period);
	for (; first <= last; first++)
		stream.size += first->size;

	if (!stream.partial && !stream.imported && !is_whole_buffer(stream.size)) {
		htm_notice("%s: the trace was cut short after %" PRIu64 " bytes.", stream.name,
			   stream.size);
		stream.partial = true;
	}

	if (realloc_array_as_needed(rec->streams, rec->max_streams, rec->nr_streams, NULL))
		return -ENOMEM;
	rec->streams[rec->nr_streams++] = stream;
	return 0;
}

/* Where the writer did not number the periods, a map sample ends one. */
static bool ends_period(const struct htm_extent *extent)
{
	if (extent->reference)
		return extent[1].reference != extent->reference;
	return extent->before_map || extent->before_unthrottle;
}

/* Unthrottling makes a driver trace and dump again. Nobody asked for that data. */
static int add_streams(struct htm_recording *rec, struct htm_target *target)
{
	const struct htm_extent *first = target->extents, *end = first + target->nr_extents;
	unsigned int period = 0;
	bool unasked = false;

	while (first != end) {
		const struct htm_extent *last = first, *last_asked = first;
		int err;

		while (last + 1 != end && !ends_period(last))
			last++;
		while (last_asked != last && !last_asked->before_unthrottle)
			last_asked++;

		if (!unasked) {
			period = first->reference & HTM_REFERENCE_PERIOD ?: period + 1;
			err = add_stream(rec, target, period, first, last_asked);
			if (err)
				return err;
		}
		unasked = !last->reference && last->before_unthrottle;
		first = last + 1;
	}
	return 0;
}

/* Each target has a copy of the map, and one whole copy is enough. */
static void check_map(struct htm_recording *rec)
{
	bool whole = false;

	for (size_t i = 0; i < rec->nr_targets; i++)
		whole |= rec->targets[i].has_last_block && !rec->targets[i].nr_bad_blocks;

	if (!htm_map__nr_entries(rec->map)) {
		htm_notice("The recording has no memory map, so addresses stay physical.");
		rec->shown = HTM_NO_PARTITION;
	} else if (!whole) {
		htm_notice("The memory map is incomplete, so some addresses may stay physical.");
	}
}

/*
 * Our recorder can't know the driver in advance, so AUXTRACE_INFO doesn't say
 * where the map is. The marker does, or failing that the bytes past a buffer.
 */
static bool may_end_in_map(const struct htm_target *target)
{
	u64 size = 0;

	if (target->nr_trace_extents >= 0)
		return true;
	if (target->nr_blocks || !target->nr_extents ||
	    target->extents[target->nr_extents - 1].reference != 1)
		return false;

	for (size_t i = 0; i < target->nr_extents; i++)
		size += target->extents[i].size;
	return !is_whole_buffer(size);
}

int htm_recording__assemble(struct htm_recording *rec, bool map_in_aux)
{
	for (size_t i = 0; i < rec->nr_targets; i++) {
		struct htm_target *target = &rec->targets[i];
		int err = map_in_aux || may_end_in_map(target) ? take_map(rec, target) : 0;

		err = err ?: add_streams(rec, target);
		if (err)
			return err;
		if (!target->nr_extents)
			htm_notice("%s: the recording holds no trace of this target.",
				   target->name);
	}

	if (rec->nr_streams)
		check_map(rec);
	return htm_map__build(rec->map, rec->shown != HTM_NO_PARTITION ? rec->shown :
					rec->partition);
}
