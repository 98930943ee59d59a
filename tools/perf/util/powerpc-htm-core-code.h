/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which tasks can have run a page of user code: those that map a file there
 * whose words are the traced ones.
 */
#ifndef __PERF_POWERPC_HTM_CORE_CODE_H
#define __PERF_POWERPC_HTM_CORE_CODE_H

#include "powerpc-htm-decoder/core.h"
#include "powerpc-htm-synth.h"

/* The unit in which a trace gives real addresses */
#define HTM_CODE_PAGE_SHIFT	12

/* A set of tasks, never empty. Equal sets are the same object. */
struct htm_suspects {
	pid_t		threads[2];	/* without and with maps; 0 until needed */
	size_t		nr;
	struct htm_task	*tasks[];
};

struct htm_verdict {
	struct htm_suspects	*suspects;	/* NULL if no file agrees */
	bool			refuted;	/* some file does not */
};

struct htm_code;

/* For use after the last record */
struct htm_code *htm_code__new(struct htm_synth *synth);
void htm_code__delete(struct htm_code *code);

/*
 * Judges the page that @nr instructions lie in, by them and by those that were
 * seen there before. Returns 0 or -ENOMEM.
 */
int htm_code__examine(struct htm_code *code, const struct htm_core_insn *insn, size_t nr,
		      struct htm_verdict *verdict);

/* Sets @both to the tasks that @a and @b share, or to NULL. Returns 0 or -ENOMEM. */
int htm_code__intersect(struct htm_code *code, struct htm_suspects *a, struct htm_suspects *b,
			struct htm_suspects **both);

#endif /* __PERF_POWERPC_HTM_CORE_CODE_H */
