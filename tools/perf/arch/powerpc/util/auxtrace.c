// SPDX-License-Identifier: GPL-2.0
/*
 * Chooses the recorder for the AUX area events of a session.
 */
#include <errno.h>
#include <string.h>

#include "htm.h"
#include "util/auxtrace.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/powerpc-htm-source.h"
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
	struct evsel *htm = find_event(evlist, HTM_PMU_NAME);

	*err = 0;
	if (!htm && htm_source__override) {
		pr_err("htm: Name a target, such as -e htm/nodalchipindex=2,nodeindex=0,htm_type=1/.\n");
		*err = -EINVAL;
		return NULL;
	}
	if (htm && vpa_dtl) {
		pr_err("htm: A session can have only one kind of AUX area trace. Record vpa_dtl separately.\n");
		*err = -EOPNOTSUPP;
		return NULL;
	}

	if (htm)
		return htm_recording_init(evlist, htm->pmu, err);
	return vpa_dtl ? vpa_dtl_recording_init(vpa_dtl, err) : NULL;
}
