/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How HTM appears in perf.data: what the writers and the reader agree on.
 */
#ifndef __PERF_POWERPC_HTM_FORMAT_H
#define __PERF_POWERPC_HTM_FORMAT_H

#include <linux/bits.h>
#include <linux/types.h>

/*
 * The private words of PERF_RECORD_AUXTRACE_INFO are a head, then a pair for
 * each target, then a tail. Later versions only append to the tail.
 */
struct htm_info_head {
	u64 pmu_type;
	u64 nr_targets;
};

struct htm_info_target {
	u64 cpu;		/* as in the target's PERF_RECORD_AUXTRACE */
	u64 config;
};

struct htm_info_tail {
	u64 version;
	u64 partition;		/* the recording one */
	u64 processor;		/* PVR version, for a file that never got its headers */
};

#define HTM_INFO_VERSION	1
#define HTM_NO_PARTITION	(~0ULL)
#define HTM_INFO_SIZE(n)	(sizeof(struct htm_info_head) + sizeof(struct htm_info_tail) + \
				 (n) * sizeof(struct htm_info_target))

/*
 * The reference of a PERF_RECORD_AUXTRACE numbers the enabled period from 1,
 * or is 0 where the writer did not count them. An imported trace may have been
 * trimmed, so its size says nothing about whether it is whole.
 */
#define HTM_REFERENCE_PERIOD	GENMASK_ULL(31, 0)
#define HTM_REFERENCE_IMPORTED	BIT_ULL(63)

/*
 * The recorder notes a loss in a PERF_RECORD_AUXTRACE_ERROR. Its cpu is the
 * target's, its ip the period, and its message is shown again at analysis.
 * Lower codes are left to the decoders.
 */
enum htm_loss {
	HTM_LOSS_TRACE = 0x100,		/* a period's trace is partial or missing */
	HTM_LOSS_MAP,			/* blocks of the memory map are missing */
};

#endif /* __PERF_POWERPC_HTM_FORMAT_H */
