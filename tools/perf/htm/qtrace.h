/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_HTM_QTRACE_H
#define __PERF_HTM_QTRACE_H

#include <stdio.h>

#include "util/powerpc-htm-decoder/core.h"

/**
 * struct htm_qtrace - Writes a qtrace. Starts as zeroes, but for @out.
 * @out: where it goes
 * @held: the latest instruction; its record describes the next one too
 */
struct htm_qtrace {
	FILE *out;
	/* private: */
	bool started;
	struct htm_core_insn held;
};

/* These return 0 or a negative errno. The instructions should have their page sizes. */
int htm_qtrace__add(struct htm_qtrace *qt, const struct htm_core_insn *insn, size_t nr);
int htm_qtrace__finish(struct htm_qtrace *qt);

#endif /* __PERF_HTM_QTRACE_H */
