// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the recorder for the AUX area events of a session.
 */
#include <string.h>

#include "util/auxtrace.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "vpa-dtl.h"

static struct evsel *find_event(struct evlist *evlist, const char *pmu_name)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (!strcmp(evsel__pmu_name(evsel), pmu_name))
			return evsel;
	}
	return NULL;
}

struct auxtrace_record *auxtrace_record__init(struct evlist *evlist, int *err)
{
	struct evsel *vpa_dtl = find_event(evlist, "vpa_dtl");

	*err = 0;
	return vpa_dtl ? vpa_dtl_recording_init(vpa_dtl, err) : NULL;
}
