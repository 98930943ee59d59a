/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A decoded trace as text, in its two forms.
 */
#ifndef __PERF_POWERPC_HTM_TEXT_H
#define __PERF_POWERPC_HTM_TEXT_H

#include "powerpc-htm-stream.h"

/* Both take their text in pieces of any size. */
struct htm_text_sink {
	htm_bytes_fn	physical;	/* for the .out file; NULL if there is none */
	htm_bytes_fn	logical;	/* for the screen and the .out.l file */
	void		*ctx;
};

#endif /* __PERF_POWERPC_HTM_TEXT_H */
