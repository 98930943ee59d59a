// SPDX-License-Identifier: GPL-2.0
/*
 * Write a recording of traces that did not come through the htm PMU.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <internal/evlist.h>
#include <linux/kernel.h>

#include "writer.h"
#include "util/auxtrace.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/powerpc-htm-file.h"
#include "util/powerpc-htm-target.h"
#include "util/session.h"

/* The kernel counts PMU types up from PERF_TYPE_MAX, so no real one has this. */
#define PMU_TYPE	0x48544d

#define MAP_SAMPLE_TYPE	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
			 PERF_SAMPLE_CPU | PERF_SAMPLE_RAW)

struct map_sample {
	struct perf_event_header header;
	u64 id, ip;
	u32 pid, tid, cpu, reserved;
	u32 raw_size;
	u8 raw[];
};

struct header_writer {
	struct feat_copier copier;
	const struct htm_writer *w;
	int (*describe)(const struct htm_writer *w, int feat, struct feat_writer *fw);
};

static int append(struct htm_writer *w, const void *buf, size_t size)
{
	w->session->header.data_size += size;
	return htm_file__write(&w->fd, buf, size);
}

int htm_writer__event(struct htm_writer *w, const union perf_event *event)
{
	return append(w, event, event->header.size);
}

static int add_evsel(struct htm_writer *w, unsigned int target)
{
	struct evlist *evlist = w->session->evlist;
	u64 config = w->configs[target];
	struct perf_event_attr attr = {
		.type = PMU_TYPE,
		.size = sizeof(attr),
		.config = config,
		.sample_period = 1,
		.sample_type = MAP_SAMPLE_TYPE,
		.sample_id_all = 1,
		/* Or perf report would blame kptr_restrict for the lack of a kernel map. */
		.exclude_kernel = !!(w->reference & HTM_REFERENCE_IMPORTED),
	};
	struct evsel *evsel;

	/* All events of a file must agree on this. */
	if (evlist__nr_entries(evlist))
		attr.read_format = evlist__first(evlist)->core.attr.read_format;

	evsel = evsel__new(&attr);
	if (!evsel)
		return -ENOMEM;
	evlist__add(evlist, evsel);

	if (perf_evsel__alloc_id(&evsel->core, 1, 1))
		return -ENOMEM;
	perf_evlist__id_add(evlist__core(evlist), &evsel->core, 0, 0, w->first_id + target);

	if (asprintf(&evsel->name,
		     HTM_PMU_NAME "/htm_type=%u,nodeindex=%u,nodalchipindex=%u,coreindexonchip=%u/",
		     htm_config__type(config), (u8)FIELD_GET(HTM_CONFIG_NODE, config),
		     (u8)FIELD_GET(HTM_CONFIG_CHIP, config),
		     (u8)FIELD_GET(HTM_CONFIG_CORE, config)) < 0) {
		evsel->name = NULL;
		return -ENOMEM;
	}
	return 0;
}

/* A target's index serves as the CPU that names it. */
static int write_info(struct htm_writer *w)
{
	struct perf_record_auxtrace_info info = {
		.header.type = PERF_RECORD_AUXTRACE_INFO,
		.header.size = sizeof(info) + HTM_INFO_SIZE(w->nr_targets),
		.type = PERF_AUXTRACE_POWERPC_HTM,
	};
	struct htm_info_head head = { .pmu_type = PMU_TYPE, .nr_targets = w->nr_targets };
	int err = append(w, &info, sizeof(info)) ?: append(w, &head, sizeof(head));

	for (unsigned int i = 0; !err && i < w->nr_targets; i++) {
		struct htm_info_target target = { .cpu = i, .config = w->configs[i] };

		err = append(w, &target, sizeof(target));
	}

	w->tail.version = HTM_INFO_VERSION;
	return err ?: append(w, &w->tail, sizeof(w->tail));
}

int htm_writer__start(struct htm_writer *w)
{
	struct perf_header *header = &w->session->header;
	struct evlist *evlist = w->session->evlist;
	struct evsel *evsel;

	w->first_id = 1;
	evlist__for_each_entry(evlist, evsel) {
		for (u32 i = 0; i < evsel->core.ids; i++)
			w->first_id = max(w->first_id, evsel->core.id[i] + 1);
	}

	for (unsigned int i = 0; i < w->nr_targets; i++) {
		int err = add_evsel(w, i);

		if (err)
			return err;
	}

	perf_header__set_feat(header, HEADER_AUXTRACE);
	perf_header__set_feat(header, HEADER_EVENT_DESC);
	perf_header__set_feat(header, HEADER_PMU_MAPPINGS);

	header->data_offset = perf_session__data_offset(evlist);
	if (lseek(w->fd, header->data_offset, SEEK_SET) < 0)
		return -errno;
	return write_info(w);
}

int htm_writer__trace(struct htm_writer *w, unsigned int target, const void *buf, size_t size)
{
	struct perf_session *session = w->session;
	union perf_event event;

	event.auxtrace = (struct perf_record_auxtrace){
		.header = { .type = PERF_RECORD_AUXTRACE, .size = sizeof(event.auxtrace) },
		.size = size,
		.offset = w->offset,
		.reference = w->reference,
		.idx = target,
		.tid = -1,
		.cpu = target,
	};
	w->offset += size;

	return auxtrace_index__auxtrace_event(&session->auxtrace_index, &event,
					      session->header.data_offset +
					      session->header.data_size) ?:
	       htm_writer__event(w, &event) ?: append(w, buf, size);
}

int htm_writer__map_block(struct htm_writer *w, unsigned int target, const void *block,
			  size_t size)
{
	/* As from the kernel, the raw data includes the padding. */
	const u32 padding = 0;
	struct map_sample sample = {
		.header.type = PERF_RECORD_SAMPLE,
		.header.misc = PERF_RECORD_MISC_KERNEL,
		.header.size = sizeof(sample) + size,
		.id = w->first_id + target,
		.pid = -1,
		.tid = -1,
		.cpu = target,
		.raw_size = size + sizeof(padding),
	};

	return append(w, &sample, offsetof(struct map_sample, raw)) ?: append(w, block, size) ?:
	       append(w, &padding, sizeof(padding));
}

int feat_writer__string(struct feat_writer *fw, const char *str)
{
	char padded[NAME_ALIGN] = "";
	u32 size = sizeof(padded);

	scnprintf(padded, size, "%s", str);
	return fw->write(fw, &size, sizeof(size)) ?: fw->write(fw, padded, size);
}

static int write_feature(struct feat_copier *copier, int feat, struct feat_writer *fw)
{
	struct header_writer *hw = container_of(copier, struct header_writer, copier);
	u32 one_pmu[] = { 1, PMU_TYPE };

	if (feat != HEADER_PMU_MAPPINGS)
		return hw->describe ? hw->describe(hw->w, feat, fw) : 0;

	return fw->write(fw, one_pmu, sizeof(one_pmu)) ?:
	       feat_writer__string(fw, HTM_PMU_NAME) ?: 1;
}

int htm_writer__finish(struct htm_writer *w,
		       int (*describe)(const struct htm_writer *w, int feat,
				       struct feat_writer *fw))
{
	struct header_writer hw = { .copier.copy = write_feature, .w = w, .describe = describe };
	struct perf_session *session = w->session;

	if (perf_session__inject_header(session, session->evlist, w->fd, &hw.copier,
					/*write_attrs_after_data=*/false))
		return -errno ?: -EIO;

	/* A feature that cannot be written, as on a full disk, is dropped in silence. */
	if (!perf_header__has_feat(&session->header, HEADER_AUXTRACE))
		return -ENOSPC;
	return 0;
}
