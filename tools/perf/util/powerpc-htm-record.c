// SPDX-License-Identifier: GPL-2.0
/*
 * What a recording needs besides the trace, however that is fetched.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <api/fs/fs.h>
#include <linux/kernel.h>

#include "auxtrace.h"
#include "debug.h"
#include "event.h"
#include "evlist.h"
#include "evsel.h"
#include "header.h"
#include "pmus.h"
#include "powerpc-htm-record.h"
#include "powerpc-htm-source.h"
#include "record.h"

const struct htm_source *htm_source__override;

/* The number that the memory map has for this partition */
static u64 read_partition(void)
{
	static const char key[] = "\npartition_id=";
	u64 partition = HTM_NO_PARTITION;
	char *text, *line;
	size_t size;

	if (procfs__read_str("powerpc/lparcfg", &text, &size))
		return partition;

	line = strstr(text, key);
	if (line)
		partition = strtoull(line + strlen(key), NULL, 10);
	free(text);
	return partition;
}

void htm_record__describe_machine(struct htm_info_tail *tail)
{
	char cpuid[128];
	int err = get_cpuid(cpuid, sizeof(cpuid), (struct perf_cpu){ .cpu = -1 });

	tail->version = HTM_INFO_VERSION;
	tail->partition = read_partition();
	tail->processor = err ? 0 : strtoull(cpuid, NULL, 10);
}

/*
 * A trace can show any task on any CPU, and its variables as well as its code.
 * Call this when @evlist has its other events and its maps.
 */
int htm_record__add_side_band(struct evlist *evlist, struct record_opts *opts)
{
	struct evsel *evsel = evlist__findnew_tracking_event(evlist, /*system_wide=*/true);

	if (!evsel)
		return -ENOMEM;

	evsel->immediate = true;
	evsel__set_sample_bit(evsel, TIME);
	if (!opts->record_data_mmap_set)
		opts->record_data_mmap = true;
	return 0;
}

/* Tells the user now, and fills @event to tell whoever reads the recording. */
void htm_record__loss(union perf_event *event, const struct htm_info_target *target, u64 period,
		      enum htm_loss loss, const char *cause)
{
	char name[HTM_TARGET_NAME_SIZE];

	pr_warning("htm: %s: %s. What arrived is kept.\n", htm_config__name(target->config, name),
		   cause);
	auxtrace_synth_error(&event->auxtrace_error, PERF_AUXTRACE_ERROR_ITRACE, loss, target->cpu,
			     /*pid=*/-1, /*tid=*/-1, period, cause, /*timestamp=*/0);
}

#define NO_PMU_HELP \
	"\nhtm: This kernel has no htm PMU. It needs a PowerVM partition and the htm driver."

/* Advice for an event that names the htm PMU where there is none, or "" */
const char *htm_record__missing_pmu_help(const char *pmu_name)
{
	const char *debugfs;
	char path[PATH_MAX];

	if (strcmp(pmu_name, HTM_PMU_NAME) || perf_pmus__find(pmu_name))
		return "";

	debugfs = debugfs__mountpoint();
	if (!debugfs)
		return NO_PMU_HELP;

	scnprintf(path, sizeof(path), "%s/powerpc/htmdump", debugfs);
	return access(path, F_OK) ? NO_PMU_HELP :
	       NO_PMU_HELP "\nhtm: It has HTM in debugfs, so use 'perf htm record' instead.";
}
