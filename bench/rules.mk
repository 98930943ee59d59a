# SPDX-License-Identifier: GPL-2.0
#
# BENCH= passes arguments to bench/run: make bench BENCH='--size 64M core'

.PHONY: bench unpatched

# perf without our patches, to compare with. Linux never changes, so it is built once.
unpatched: tree
	@[ -x $(B)/obj/unpatched/perf ] || { $(call perf-make,unpatched, \
		-C $(B)/linux-orig/tools/perf $(QUICK) $(B)/obj/unpatched/perf); }

test: unpatched

bench: all unpatched vm
	@scripts/need bench
	@bench/run $(BENCH)
