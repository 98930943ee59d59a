// SPDX-License-Identifier: GPL-2.0
/*
 * The part of perf htm stat that all kinds of trace have.
 */
#include "sheet.h"
#include "stat-buffer.h"
#include "util/powerpc-htm-stream.h"

void htm_stat__print_buffer(struct htm_sheet *sheet, const struct htm_stream *stream,
			    const struct htm_buffer_stat *stat)
{
	/* A dump with neither stamp may have been trimmed at both ends. */
	bool known = stat && (!stream->imported || stat->started || stat->complete);

	htm_sheet__begin_target(sheet, stream->name, htm_type__name(stream->type),
				htm_processor__name(stream->rec->processor));

	htm_sheet__begin_section(sheet, "buffer", stream->size);
	htm_sheet__count(sheet, "bytes", stream->size);
	if (stat)
		htm_sheet__count(sheet, "used_bytes", stat->used);
	htm_sheet__flag(sheet, "filled", stat && stat->complete ? false :
			known && !stream->partial ? stat->reaches_end : -1);
	htm_sheet__flag(sheet, "wrapped", known ? stat->used && !stat->started : -1);
	htm_sheet__end_section(sheet);

	htm_sheet__begin_section(sheet, "lost", 0);
	htm_sheet__flag(sheet, "cut_short", stream->partial);
	if (stat) {
		htm_sheet__count(sheet, "loss_stamps", stat->losses);
		htm_sheet__count(sheet, "pauses", stat->pauses);
		htm_sheet__count(sheet, "damaged_places", stat->damaged);
	}
	htm_sheet__end_section(sheet);
}
