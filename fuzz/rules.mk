# SPDX-License-Identifier: GPL-2.0
#
# make fuzz FUZZERS='core map' FUZZ_SECONDS=60

FUZZ_SECONDS ?= 600

.PHONY: fuzz fuzz-packages

fuzz-packages: tree
	@scripts/need fuzz

test: fuzz-packages

fuzz: fuzz-packages
	@fuzz/run $(FUZZ_SECONDS) $(FUZZERS)
