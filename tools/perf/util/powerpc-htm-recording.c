// SPDX-License-Identifier: GPL-2.0
/*
 * From the records of a perf.data to a struct htm_recording. The memory map
 * comes after the trace, so until the last record we only note where things are.
 */
#include <byteswap.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <sys/stat.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/zalloc.h>

#include "auxtrace.h"
#include "debug.h"
#include "env.h"
#include "evlist.h"
#include "evsel.h"
#include "powerpc-htm-assemble.h"
#include "powerpc-htm-file.h"
#include "powerpc-htm-info.h"
#include "powerpc-htm-progress.h"
#include "powerpc-htm-recording.h"
#include "powerpc-htm-settings.h"
#include "sample.h"
#include "session.h"
#include "tool.h"
#include "util.h"

struct htm_reader {
	struct auxtrace			auxtrace;
	struct htm_recording		rec;
	const struct htm_recording_ops	*ops;
	void				*ctx;
	u32				pmu_type;
	bool				map_in_aux;
	bool				numbers_periods;
	u64				position;	/* of the latest user record */
	u64				stray;		/* bytes of AUX data of no target */
	u64				file_size;
	/* Of a pipe */
	u64				spooled;
	struct htm_progress		progress;
};

static struct htm_reader *to_reader(struct perf_session *session)
{
	return container_of(session->auxtrace, struct htm_reader, auxtrace);
}

static bool decodes(const struct perf_session *session)
{
	return !session->itrace_synth_opts->dont_decode;
}

static struct htm_target *target_of_cpu(struct htm_reader *r, u32 cpu)
{
	for (size_t i = 0; i < r->rec.nr_targets; i++) {
		if (r->rec.targets[i].cpu == -1 || (u32)r->rec.targets[i].cpu == cpu)
			return &r->rec.targets[i];
	}
	return NULL;
}

static struct htm_target *target_of_evsel(struct htm_reader *r, const struct evsel *evsel)
{
	for (size_t i = 0; i < r->rec.nr_targets; i++) {
		if (r->rec.targets[i].config == evsel->core.attr.config)
			return &r->rec.targets[i];
	}
	return NULL;
}

/* The kernel's records are sorted by time, so later extents may be known already. */
static struct htm_extent *extent_before(struct htm_target *target, u64 position)
{
	size_t low = 0, high = target->nr_extents;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (target->extents[middle].position < position)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &target->extents[low - 1] : NULL;
}

/* A sample of the htm event is a block of the map, or counts the extents before the map. */
static int take_sample(struct htm_reader *r, struct htm_target *target,
		       const struct perf_sample *sample)
{
	struct htm_extent *extent = extent_before(target, sample->file_offset);

	if (sample->raw_size == sizeof(u32)) {
		u32 nr = *(const u32 *)sample->raw_data;

		target->nr_trace_extents = r->rec.session->header.needs_swap ? bswap_32(nr) : nr;
		return 0;
	}
	if (extent)
		extent->before_map = true;
	return htm_target__add_block(target, r->rec.map, sample->raw_data, sample->raw_size);
}

static bool evsel_is_auxtrace(struct perf_session *session, struct evsel *evsel)
{
	return evsel->core.attr.type == to_reader(session)->pmu_type;
}

static int process_event(struct perf_session *session, union perf_event *event,
			 struct perf_sample *sample, const struct perf_tool *tool __maybe_unused)
{
	struct htm_reader *r = to_reader(session);
	bool ours = evsel_is_auxtrace(session, sample->evsel);
	struct htm_target *target = ours ? target_of_evsel(r, sample->evsel) : NULL;

	/* 1 hides a sample, whose address and thread mean nothing. */
	if (!decodes(session))
		return ours && event->header.type == PERF_RECORD_SAMPLE && !dump_trace;
	if (ours && event->header.type == PERF_RECORD_SAMPLE)
		return (target ? take_sample(r, target, sample) : 0) ?: 1;

	if (target && event->header.type == PERF_RECORD_UNTHROTTLE) {
		struct htm_extent *extent = extent_before(target, sample->file_offset);

		if (extent)
			extent->before_unthrottle = true;
	}
	return r->ops->event ? r->ops->event(r->ctx, event, sample) : 0;
}

static void take_loss(struct htm_reader *r, const struct perf_record_auxtrace_error *error)
{
	struct htm_target *target = target_of_cpu(r, error->cpu);
	size_t room = error->header.size - offsetof(typeof(*error), msg);
	char cause[sizeof(error->msg)] = "";
	struct htm_extent *extent;

	if (!target || (error->code != HTM_LOSS_TRACE && error->code != HTM_LOSS_MAP))
		return;

	extent = extent_before(target, r->position);
	if (error->code == HTM_LOSS_TRACE && extent && extent->reference == error->ip)
		extent->before_loss = true;

	for (size_t i = 0; i < min(room, sizeof(cause) - 1) && isprint(error->msg[i]); i++)
		cause[i] = error->msg[i];
	if (!r->ops->losses_told)
		htm_notice("%s: the recording is partial: %s.", target->name, cause);
}

static void peek_user_event(struct perf_session *session, union perf_event *event,
			    u64 file_offset)
{
	struct htm_reader *r = to_reader(session);

	r->position = file_offset;
	if (event->header.type == PERF_RECORD_AUXTRACE_ERROR && decodes(session))
		take_loss(r, &event->auxtrace_error);
}

/* Copies the extent from the pipe, and shortens it if the pipe ends first. */
static int spool(struct htm_reader *r, struct htm_extent *extent)
{
	struct htm_recording *rec = &r->rec;
	u64 left = extent->size;
	char buf[SZ_64K];
	int err = 0;

	if (rec->fd < 0) {
		rec->fd = htm_file__unnamed();
		err = min(rec->fd, 0);
		htm_progress__start(&r->progress, "Reading the trace from the pipe", 0);
	}

	extent->offset = r->spooled;
	while (left && !err && !session_done()) {
		struct perf_data *data = rec->session->data;
		size_t size = min_t(u64, left, sizeof(buf));
		/* Perf inject reads ahead through stdio. Only read() ends at Ctrl-C. */
		ssize_t n = data->file.use_stdio ? perf_data__read(data, buf, size) :
						   read(perf_data__fd(data), buf, size);

		if (!n || (n < 0 && errno != EINTR))
			break;
		n = max_t(ssize_t, n, 0);
		err = htm_file__write(&rec->fd, buf, n);
		htm_progress__update(&r->progress, n);
		left -= n;
	}
	extent->size -= left;
	r->spooled += extent->size;

	if (err)
		htm_notice("The trace from the pipe can't be kept in a temporary file: %s. Set TMPDIR to a directory with room for it.",
			   strerror(-err));
	return err;
}

static int add_extent(struct htm_reader *r, const struct perf_record_auxtrace *record)
{
	struct htm_target *target = target_of_cpu(r, record->cpu);
	struct htm_extent extent = {
		.offset		= r->position + record->header.size,
		.size		= record->size,
		.position	= r->position,
		.reference	= r->numbers_periods ? record->reference : 0,
	};

	if (perf_data__is_pipe(r->rec.session->data)) {
		int err = spool(r, &extent);

		if (err)
			return err;
	} else {
		extent.size = min_t(u64, extent.size, r->file_size - extent.offset);
	}

	if (!target)
		r->stray += extent.size;
	if (!target || !extent.size)
		return 0;

	if (realloc_array_as_needed(target->extents, target->max_extents, target->nr_extents, NULL))
		return -ENOMEM;
	target->extents[target->nr_extents++] = extent;
	return 0;
}

static int process_auxtrace_event(struct perf_session *session, union perf_event *event,
				  const struct perf_tool *tool __maybe_unused)
{
	return add_extent(to_reader(session), &event->auxtrace);
}

/* The session stops before a record that a killed recorder left torn. It may hold much trace. */
static int add_torn_extent(struct htm_reader *r)
{
	const struct perf_header *header = &r->rec.session->header;
	struct perf_record_auxtrace record;

	r->position = header->data_offset + header->data_size;
	if (header->feat_offset >= r->position ||
	    pread(r->rec.fd, &record, sizeof(record), r->position) != sizeof(record))
		return 0;

	if (header->needs_swap) {
		perf_event_header__bswap(&record.header);
		record.reference = bswap_64(record.reference);
		record.cpu = bswap_32(record.cpu);
	}
	record.size = UINT64_MAX;
	if (record.header.type != PERF_RECORD_AUXTRACE || record.header.size != sizeof(record) ||
	    r->position + sizeof(record) > r->file_size)
		return 0;
	return add_extent(r, &record);
}

static int flush_events(struct perf_session *session, const struct perf_tool *tool __maybe_unused)
{
	struct htm_reader *r = to_reader(session);
	int err;

	if (r->spooled)
		htm_progress__finish(&r->progress);
	if (!decodes(session) || session_done())
		return 0;

	err = add_torn_extent(r);
	if (r->stray)
		htm_notice("%" PRIu64 " bytes of AUX data belong to no target, and are left out.",
			   r->stray);
	err = err ?: htm_recording__assemble(&r->rec, r->map_in_aux) ?:
	      r->ops->ready(r->ctx, &r->rec);

	/* perf report takes these two for the keys that make it start over, and would for ever. */
	return err == -EIO || err == -EINTR ? -ECANCELED : err;
}

static void free_events(struct perf_session *session __maybe_unused)
{
}

static void free_reader(struct perf_session *session)
{
	struct htm_reader *r = to_reader(session);
	struct htm_recording *rec = &r->rec;

	if (r->ops->free)
		r->ops->free(r->ctx);
	if (perf_data__is_pipe(session->data) && rec->fd >= 0)
		close(rec->fd);
	for (size_t i = 0; i < rec->nr_targets; i++)
		free(rec->targets[i].extents);
	free(rec->targets);
	free(rec->streams);
	htm_map__delete(rec->map);
	free(r);
	session->auxtrace = NULL;
}

/* Where a feature was not read, perf may have filled it in from the analysing machine. */
static bool has_feature(struct perf_session *session, int feature)
{
	if (perf_data__is_pipe(session->data))
		return session->header.last_feat > feature;
	return perf_header__has_feat(&session->header, feature);
}

/* Other PMUs have claimed our AUX type. A file without its headers can't tell. */
static bool is_htm_pmu(struct perf_session *session, u64 type)
{
	const struct perf_env *env = perf_session__env(session);
	const char *mapping = env->pmu_mappings;
	char wanted[32];

	if (!has_feature(session, HEADER_PMU_MAPPINGS))
		return type >= PERF_TYPE_MAX;

	scnprintf(wanted, sizeof(wanted), "%" PRIu64 ":" HTM_PMU_NAME, type);
	for (int i = 0; i < env->nr_pmu_mappings; i++, mapping += strlen(mapping) + 1) {
		if (!strcmp(mapping, wanted))
			return true;
	}
	return false;
}

/* Counts the events of the htm PMU, and gives the last. */
static int find_events(struct perf_session *session, struct evsel **last)
{
	struct evsel *evsel;
	int nr = 0;

	evlist__for_each_entry(session->evlist, evsel) {
		if (is_htm_pmu(session, evsel->core.attr.type)) {
			*last = evsel;
			nr++;
		}
	}
	return nr;
}

bool htm_recording__has_event(struct perf_session *session)
{
	struct evsel *evsel;

	return find_events(session, &evsel);
}

static void name_target(struct htm_target *target, const struct htm_info *info)
{
	htm_config__name(target->config, target->name);

	for (size_t i = 0; i < info->head.nr_targets; i++) {
		u64 difference = (info->targets[i].config ^ target->config) & HTM_CONFIG_TARGET;

		if (difference && !(difference & ~HTM_CONFIG_TYPE)) {
			sprintf(strchr(target->name, '\0'), ".t%u",
				htm_config__type(target->config));
			break;
		}
	}
}

static int add_targets(struct htm_reader *r, struct htm_info *info)
{
	struct htm_recording *rec = &r->rec;
	struct htm_info_target only = { .cpu = -1 };
	struct evsel *evsel = NULL;

	r->map_in_aux = !info->head.pmu_type;
	/* Without a list of targets, there is one, which its event describes. */
	if (!info->head.nr_targets && find_events(rec->session, &evsel) == 1) {
		only.config = evsel->core.attr.config;
		info->head = (struct htm_info_head){ evsel->core.attr.type, 1 };
		info->targets = &only;
	}
	if (!info->head.nr_targets || !is_htm_pmu(rec->session, info->head.pmu_type)) {
		htm_notice("The AUX data has HTM's type, but is not of a target of the htm PMU.");
		return -EINVAL;
	}
	r->pmu_type = info->head.pmu_type;

	rec->targets = calloc(info->head.nr_targets, sizeof(*rec->targets));
	if (!rec->targets)
		return -ENOMEM;
	rec->nr_targets = info->head.nr_targets;

	for (size_t i = 0; i < rec->nr_targets; i++) {
		rec->targets[i].config = info->targets[i].config;
		rec->targets[i].cpu = info->targets[i].cpu;
		rec->targets[i].nr_trace_extents = -1;
		name_target(&rec->targets[i], info);
	}
	return 0;
}

static int take_info(struct htm_reader *r, const struct perf_record_auxtrace_info *record)
{
	struct htm_recording *rec = &r->rec;
	const char *cpuid = perf_session__env(rec->session)->cpuid;
	struct htm_info info;
	int err;

	err = htm_info__parse(&info, (const u64 *)record->priv,
			      (record->header.size - sizeof(*record)) / sizeof(u64));
	if (err == -E2BIG)
		htm_notice("The recording is past the limit of %d targets.", HTM_MAX_TARGETS);
	else if (err)
		htm_notice("The recording is damaged: it lists a target or its CPU twice.");
	if (err)
		return err;

	r->numbers_periods = info.tail.version;
	rec->partition = info.tail.partition;
	rec->processor_version = info.tail.processor;
	if (cpuid && has_feature(rec->session, HEADER_CPUID))
		rec->processor_version = strtoull(cpuid, NULL, 10) ?: info.tail.processor;
	rec->processor = htm_processor__from_version(rec->processor_version);
	return add_targets(r, &info);
}

int htm_recording__attach(struct perf_session *session, union perf_event *info,
			  const struct htm_recording_ops *ops, void *ctx)
{
	struct htm_reader *r = session->auxtrace ? NULL : zalloc(sizeof(*r));
	struct stat st;
	int err;

	if (!r) {
		if (ops->free)
			ops->free(ctx);
		if (!session->auxtrace)
			return -ENOMEM;
		/* A repeated record is harmless, but a session has only one decoder. */
		return session->auxtrace->free == free_reader ? 0 : -EINVAL;
	}

	r->auxtrace = (struct auxtrace){
		.process_event		= process_event,
		.peek_user_event	= peek_user_event,
		.process_auxtrace_event	= process_auxtrace_event,
		.flush_events		= flush_events,
		.free_events		= free_events,
		.free			= free_reader,
		.evsel_is_auxtrace	= evsel_is_auxtrace,
	};
	r->ops = ops;
	r->ctx = ctx;
	r->rec.session = session;
	r->rec.fd = perf_data__is_pipe(session->data) ? -1 : perf_data__fd(session->data);
	r->file_size = r->rec.fd < 0 || fstat(r->rec.fd, &st) ? 0 : st.st_size;
	r->rec.map = htm_map__new();
	session->auxtrace = &r->auxtrace;

	err = !r->rec.map ? -ENOMEM : take_info(r, &info->auxtrace_info);
	if (!err && decodes(session))
		err = htm_recording__apply_settings(&r->rec);
	if (!err && decodes(session) && ops->start)
		err = ops->start(ctx, &r->rec);
	if (err)
		free_reader(session);
	return err;
}
