// SPDX-License-Identifier: GPL-2.0
/*
 * Write a recording of a raw dump. Nothing in it describes this machine.
 */
#include <errno.h>
#include <inttypes.h>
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

/* The kernel counts PMU types up from PERF_TYPE_MAX, so no real one has this. */
#define PMU_TYPE	0x48544d
#define EVENT_ID	1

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
	u64 processor;
};

static int append(struct htm_writer *w, const void *buf, size_t size)
{
	w->session.header.data_size += size;
	return htm_file__write(&w->fd, buf, size);
}

static int add_evsel(struct evlist *evlist, u64 config)
{
	struct perf_event_attr attr = {
		.type = PMU_TYPE,
		.size = sizeof(attr),
		.config = config,
		.sample_period = 1,
		.sample_type = MAP_SAMPLE_TYPE,
		.sample_id_all = 1,
		/* Or perf report would blame kptr_restrict for the lack of a kernel map. */
		.exclude_kernel = 1,
	};
	struct evsel *evsel = evsel__new(&attr);

	if (!evsel)
		return -ENOMEM;
	evlist__add(evlist, evsel);

	if (perf_evsel__alloc_id(&evsel->core, 1, 1))
		return -ENOMEM;
	perf_evlist__id_add(evlist__core(evlist), &evsel->core, 0, 0, EVENT_ID);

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

static int write_info(struct htm_writer *w)
{
	struct perf_record_auxtrace_info info = {
		.header.type = PERF_RECORD_AUXTRACE_INFO,
		.header.size = sizeof(info) + HTM_INFO_SIZE(1),
		.type = PERF_AUXTRACE_POWERPC_HTM,
	};
	struct htm_info_head head = { .pmu_type = PMU_TYPE, .nr_targets = 1 };
	struct htm_info_target target = { .config = w->config };

	w->tail.version = HTM_INFO_VERSION;
	return append(w, &info, sizeof(info)) ?: append(w, &head, sizeof(head)) ?:
	       append(w, &target, sizeof(target)) ?: append(w, &w->tail, sizeof(w->tail));
}

int htm_writer__start(struct htm_writer *w)
{
	static const int features[] = {
		HEADER_VERSION, HEADER_ARCH, HEADER_CPUID, HEADER_NRCPUS, HEADER_EVENT_DESC,
		HEADER_NUMA_TOPOLOGY, HEADER_MEM_TOPOLOGY, HEADER_PMU_MAPPINGS, HEADER_AUXTRACE,
	};
	struct perf_session *session = &w->session;

	/* perf_session__new() would look at this machine's kernel. */
	INIT_LIST_HEAD(&session->auxtrace_index);
	session->evlist = evlist__new();
	if (!session->evlist || add_evsel(session->evlist, w->config))
		return -ENOMEM;

	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		perf_header__set_feat(&session->header, features[i]);

	session->header.data_offset = perf_session__data_offset(session->evlist);
	if (lseek(w->fd, session->header.data_offset, SEEK_SET) < 0)
		return -errno;
	return write_info(w);
}

int htm_writer__trace(struct htm_writer *w, const void *buf, size_t size)
{
	const struct perf_header *header = &w->session.header;
	union perf_event event;

	event.auxtrace = (struct perf_record_auxtrace){
		.header = { .type = PERF_RECORD_AUXTRACE, .size = sizeof(event.auxtrace) },
		.size = size,
		.offset = w->offset,
		.reference = HTM_REFERENCE_IMPORTED | 1,
		.tid = -1,
	};
	w->offset += size;

	return auxtrace_index__auxtrace_event(&w->session.auxtrace_index, &event,
					      header->data_offset + header->data_size) ?:
	       append(w, &event, event.header.size) ?: append(w, buf, size);
}

int htm_writer__map_block(struct htm_writer *w, const void *block, size_t size)
{
	/* As from the kernel, the raw data includes the padding. */
	const u32 padding = 0;
	struct map_sample sample = {
		.header.type = PERF_RECORD_SAMPLE,
		.header.misc = PERF_RECORD_MISC_KERNEL,
		.header.size = sizeof(sample) + size,
		.id = EVENT_ID,
		.pid = -1,
		.tid = -1,
		.raw_size = size + sizeof(padding),
	};

	return append(w, &sample, offsetof(struct map_sample, raw)) ?: append(w, block, size) ?:
	       append(w, &padding, sizeof(padding));
}

static int write_string(struct feat_writer *fw, const char *str)
{
	char padded[NAME_ALIGN] = "";
	u32 size = sizeof(padded);

	scnprintf(padded, size, "%s", str);
	return fw->write(fw, &size, sizeof(size)) ?: fw->write(fw, padded, size);
}

/*
 * Returns 1 for a feature that it wrote. A dump does not tell the topology, but
 * perf c2c insists on one. It gets one CPU, and one node that owns no address.
 */
static int write_feature(struct feat_copier *copier, int feat, struct feat_writer *fw)
{
	struct header_writer *hw = container_of(copier, struct header_writer, copier);
	struct {
		u32 nr_nodes, node;
		u64 mem_total, mem_free;
	} numa = { .nr_nodes = 1 };
	struct {
		u64 version, block_size, nr_nodes, node, size, nr_blocks, blocks;
	} memory = { .version = 1, .nr_nodes = 1, .size = 1, .nr_blocks = 1, .blocks = 1 };
	u32 nr_cpus[] = { 1, 1 }, pmus[] = { 1, PMU_TYPE };
	char cpuid[32];

	switch (feat) {
	case HEADER_ARCH:
		return write_string(fw, "ppc64le") ?: 1;
	case HEADER_CPUID:
		scnprintf(cpuid, sizeof(cpuid), "%" PRIu64 ",0", hw->processor);
		return write_string(fw, cpuid) ?: 1;
	case HEADER_NRCPUS:
		return fw->write(fw, nr_cpus, sizeof(nr_cpus)) ?: 1;
	case HEADER_NUMA_TOPOLOGY:
		return fw->write(fw, &numa, sizeof(numa)) ?: write_string(fw, "0") ?: 1;
	case HEADER_MEM_TOPOLOGY:
		return fw->write(fw, &memory, sizeof(memory)) ?: 1;
	case HEADER_PMU_MAPPINGS:
		return fw->write(fw, pmus, sizeof(pmus)) ?: write_string(fw, HTM_PMU_NAME) ?: 1;
	default:
		return 0;
	}
}

int htm_writer__finish(struct htm_writer *w)
{
	struct header_writer hw = { .copier.copy = write_feature, .processor = w->tail.processor };
	struct perf_session *session = &w->session;

	if (perf_session__inject_header(session, session->evlist, w->fd, &hw.copier,
					/*write_attrs_after_data=*/false))
		return -errno ?: -EIO;

	/* A feature that cannot be written, as on a full disk, is dropped in silence. */
	return perf_header__has_feat(&session->header, HEADER_AUXTRACE) ? 0 : -ENOSPC;
}

void htm_writer__exit(struct htm_writer *w)
{
	auxtrace_index__free(&w->session.auxtrace_index);
	evlist__put(w->session.evlist);
}
