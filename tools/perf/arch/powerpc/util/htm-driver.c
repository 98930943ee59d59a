// SPDX-License-Identifier: GPL-2.0
/*
 * All that the recorder knows about the htm PMU driver.
 *
 * The trace goes to a buffer in the hypervisor, and nothing reaches perf's
 * rings until it has stopped. Then the whole buffer follows, and after it the
 * memory map. The driver has come in three designs, and doesn't say which:
 *
 * V1  The first read() stops the trace. Each read() fills the whole AUX ring,
 *     and later adds one map block to it. If the ring is not empty, the rest is
 *     lost. A marker sample ends the dump. Only the first period gives data.
 * V5  The same, but a read() adds what fits, and each map block is a sample.
 *     Only the first period gives a map.
 * V6  read() does nothing. A work queue feeds the rings after disabling.
 *
 * V1 and V5 forget the trace on disabling. Their count is not 0 while there is
 * more to come; failure looks like the end.
 */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/sizes.h>
#include <linux/time64.h>
#include <perf/mmap.h>

#include "htm-driver.h"
#include "perf-sys.h"
#include "util/auxtrace.h"
#include "util/cap.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/mmap.h"
#include "util/powerpc-htm-decoder/map.h"
#include "util/record.h"
#include "util/sample.h"
#include "util/session.h"

/* A map takes up to 1.5 MiB, and can arrive all at once. */
#define DATA_RING_SIZE		SZ_2M
/* V1 overruns a ring that is not contiguous, and rounds the trace up to it. */
#define SMALL_AUX_RING_SIZE	SZ_128K
#define LARGE_AUX_RING_SIZE	SZ_4M
/* The largest contiguous allocation on ppc64 */
#define MAX_AUX_RING_SIZE	SZ_16M

/* Bounds for a driver that never ends. Real traces have up to 8 GiB. */
#define MAX_IDLE_MS		3000
#define MAX_TRACE_SIZE		(64ULL * SZ_1G)

/* Only V5 and later open an LLAT event. This one names no real chip, and never runs. */
static bool takes_large_ring(const struct htm_event *event)
{
	struct perf_event_attr attr = {
		.type		= event->evsel->core.attr.type,
		.size		= sizeof(attr),
		.config		= HTM_TYPE_LLAT | HTM_CONFIG_NODE | HTM_CONFIG_CHIP,
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_RAW,
		.disabled	= 1,
	};
	int fd = sys_perf_event_open(&attr, /*pid=*/-1, event->cpu.cpu, /*group_fd=*/-1, 0);

	if (fd < 0)
		return false;
	close(fd);
	return true;
}

static int size_rings(struct htm_drain *drain, struct record_opts *opts)
{
	bool can_lock = perf_cap__capable(CAP_IPC_LOCK);
	struct htm_event *event;

	if (opts->mmap_pages == UINT_MAX && can_lock)
		opts->mmap_pages = DATA_RING_SIZE / page_size;
	if (!opts->auxtrace_mmap_pages) {
		bool large = can_lock && takes_large_ring(drain->events);

		opts->auxtrace_mmap_pages =
			(large ? LARGE_AUX_RING_SIZE : SMALL_AUX_RING_SIZE) / page_size;
	}

	/* V5 always leaves one page free */
	if (opts->auxtrace_mmap_pages < 2 ||
	    opts->auxtrace_mmap_pages > MAX_AUX_RING_SIZE / page_size) {
		pr_err("htm: The driver needs an AUX area of two pages to 16 MiB. Leave its size out of -m.\n");
		return -EINVAL;
	}

	/* The kernel allocates the ring in contiguous pieces of this size */
	htm_drain__for_each(drain, event)
		event->evsel->core.attr.aux_watermark = opts->auxtrace_mmap_pages * page_size;
	return 0;
}

/* Whatever the options ask of other events, this is what all drivers accept. */
void htm_driver__config(struct evsel *evsel)
{
	struct perf_event_attr *attr = &evsel->core.attr;

	*attr = (struct perf_event_attr){
		.type		= attr->type,
		.size		= attr->size,
		.config		= attr->config,
		.sample_period	= 1,
		.sample_type	= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				  PERF_SAMPLE_CPU | PERF_SAMPLE_RAW,
		.read_format	= PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_ID |
				  PERF_FORMAT_LOST,
		.disabled	= 1,
		/* Being scheduled out would restart the trace */
		.pinned		= 1,
		.sample_id_all	= attr->sample_id_all,
		.use_clockid	= attr->use_clockid,
		.clockid	= attr->clockid,
		.aux_watermark	= attr->aux_watermark,
	};
	evsel->sample_size = __evsel__sample_size(attr->sample_type);
	evsel->precise_max = false;
}

static u64 aux_head(struct htm_event *event)
{
	return auxtrace_mmap__read_head(&event->rings->auxtrace_mmap, /*kernel_is_64_bit=*/1);
}

static void cut_off(struct htm_period *period, const char *cause)
{
	period->cut_off = cause;
	period->done = true;
}

/* While V6 has a ring to feed, perf record does not end. */
static void cut_off_for_good(struct htm_event *event, const char *cause)
{
	cut_off(&event->period, cause);
	auxtrace_mmap__munmap(&event->rings->auxtrace_mmap);
}

static void note_sample(struct htm_event *event, const struct perf_sample *sample)
{
	struct htm_period *period = &event->period;
	u64 size = aux_head(event) - period->aux_start;

	if (sample->raw_size == sizeof(u32)) {
		/* V1's marker counts the rings that held trace; the rest was its map */
		u64 rings = *(u32 *)sample->raw_data;

		period->trace_size = min(size, rings * event->rings->auxtrace_mmap.len);
		period->map_ended = period->trace_size < size;
	} else if (sample->raw_size >= HTM_MAP_ENTRY_SIZE) {
		if (!period->map_blocks)
			period->trace_size = size;
		period->map_ended = htm_map_block__is_last(sample->raw_data);
	}
	period->map_blocks++;
}

/* Looks for the event's samples in the ring that it shares, consuming nothing. */
static void peek_at_samples(struct htm_event *event)
{
	struct perf_mmap ring = event->rings->core;
	struct htm_period *period = &event->period;
	union perf_event *record;

	/* Go back for what came and was written out since the last look */
	if (ring.prev - period->data_seen < (u64)ring.mask / 2)
		ring.prev = period->data_seen;
	ring.flush = 0;
	ring.event_copy = NULL;
	ring.event_copy_sz = 0;
	if (perf_mmap__read_init(&ring))
		return;

	while ((record = perf_mmap__read_event(&ring))) {
		struct perf_sample sample;

		if (record->header.type != PERF_RECORD_SAMPLE ||
		    record->sample.array[0] != event->evsel->core.id[0])
			continue;

		if (!evsel__parse_sample(event->evsel, record, &sample))
			note_sample(event, &sample);
		perf_sample__exit(&sample);
	}
	period->data_seen = ring.prev;
	free(ring.event_copy);
}

/* Returns whether this event, rather than another on its CPU, gave anything new. */
static bool look_for_data(struct htm_drain *drain, struct htm_event *event)
{
	struct htm_period *period = &event->period;
	unsigned int blocks = period->map_blocks;
	u64 head, bytes;

	peek_at_samples(event);
	head = aux_head(event);
	bytes = head - period->aux_seen;
	period->aux_seen = head;

	/* What follows a map block is another run, started by unthrottling */
	if (!period->map_blocks)
		period->trace_size = head - period->aux_start;

	htm_progress__update(&drain->progress, bytes);
	return bytes || period->map_blocks != blocks;
}

static int read_event(struct htm_event *event, struct perf_counts_values *count)
{
	int err = perf_evsel__read(&event->evsel->core, 0, 0, count);

	/* An event that failed to start reads as an empty file */
	return err ?: count->id ? 0 : -ENODATA;
}

/* One step for one event. Returns whether it gave data. */
static bool step(struct htm_drain *drain, struct htm_event *event, bool enabled)
{
	struct htm_period *period = &event->period;
	struct perf_counts_values count = {};
	int err = enabled ? read_event(event, &count) : 0;
	bool got_data = look_for_data(drain, event);

	if (got_data) {
		period->idle_ms = 0;
		drain->dumps_on_read |= enabled;
	}
	period->began |= err || count.ena;

	if (period->map_ended || (err && !period->trace_size))
		period->done = true;
	else if (err)
		cut_off(period, "reading the trace failed");
	else if (period->aux_seen - period->aux_start > MAX_TRACE_SIZE ||
		 period->map_blocks > HTM_MAP_MAX_BLOCKS)
		cut_off_for_good(event, "the driver gave more than any buffer holds");
	else if (!enabled)
		period->done = period->idle_ms >= MAX_IDLE_MS;
	else if (period->idle_ms >= MAX_IDLE_MS)
		cut_off(period, "the driver stopped giving data before the end");
	else
		period->done = !count.val && !got_data;

	return got_data;
}

/*
 * Goes round the events, so that the first round stops them all, and so that
 * the rings are emptied between two reads of an event.
 */
static int drain_events(struct htm_drain *drain, const struct auxtrace_output *output,
			bool enabled)
{
	struct htm_event *event;
	bool all_done = false;

	while (!all_done && !session_done()) {
		bool got_data = false;
		int err;

		all_done = true;
		htm_drain__for_each(drain, event) {
			if (!event->draining || event->period.done)
				continue;
			got_data |= step(drain, event, enabled);
			all_done &= event->period.done;
		}

		err = output->flush();
		if (err)
			return err;

		/* Only sleep counts as idle: a slow disk or pipe is not the driver's fault */
		if (!got_data && !all_done) {
			usleep(USEC_PER_MSEC);
			htm_drain__for_each(drain, event)
				event->period.idle_ms++;
		}
	}

	htm_drain__for_each(drain, event) {
		if (event->draining && !event->period.done) {
			event->period.began = true;
			cut_off_for_good(event, HTM_DRAIN_INTERRUPTED);
			drain->interrupted = true;
		}
	}
	return 0;
}

static int drain_enabled(struct htm_drain *drain, const struct auxtrace_output *output)
{
	struct htm_event *event;
	int err;

	htm_drain__for_each(drain, event) {
		struct evlist *evlist = event->evsel->evlist;
		int idx = perf_cpu_map__idx(evlist__core(evlist)->all_cpus, event->cpu);

		if (!event->draining)
			continue;

		event->rings = &evlist__mmap(evlist)[idx];
		event->period = (struct htm_period){
			.aux_start = aux_head(event),
			.aux_seen  = aux_head(event),
			.data_seen = event->rings->core.prev,
		};
	}

	htm_progress__start(&drain->progress, HTM_DRAIN_TITLE, 0);
	err = drain_events(drain, output, /*enabled=*/true);
	htm_progress__finish(&drain->progress);
	return err;
}

static int drain_disabled(struct htm_drain *drain, const struct auxtrace_output *output)
{
	struct htm_event *event;
	int err;

	/* Unless read() has ever given data, this may be V6, which starts now */
	htm_drain__for_each(drain, event) {
		struct htm_period *period = &event->period;

		period->done = drain->dumps_on_read || !period->began || period->cut_off;
	}

	err = drain_events(drain, output, /*enabled=*/false);
	htm_progress__finish(&drain->progress);

	htm_drain__for_each(drain, event) {
		struct perf_counts_values count;

		/* Reading is harmless now, and nothing else shows a dropped map block */
		if (!event->draining || read_event(event, &count))
			continue;
		event->period.map_has_gap = count.lost > event->lost_records;
		event->lost_records = count.lost;
	}
	return err;
}

const struct htm_source htm_driver = {
	.prepare	= size_rings,
	.drain_enabled	= drain_enabled,
	.drain_disabled	= drain_disabled,
};
