# SPDX-License-Identifier: GPL-2.0
#
# TESTS= passes arguments to pytest: make test TESTS='-k pipe'

.PHONY: test test-packages sanitized-perf big-endian-perf

test: all sanitized-perf big-endian-perf
	@cd tests && /usr/bin/python3 -m pytest -n $(JOBS) --sanitized=$(B)/obj/sanitized/perf $(TESTS)

test-packages: tree
	@scripts/need test

# DEBUG=1 turns the optimizer off, which halves the time of these two builds.
sanitized-perf: test-packages
	@$(call perf-make,sanitized,$(QUICK) DEBUG=1 \
		EXTRA_CFLAGS='-fsanitize=address -fsanitize=undefined' $(B)/obj/sanitized/perf)

big-endian-perf: test-packages
	@$(call perf-make,big-endian,$(QUICK) DEBUG=1 ARCH=powerpc CROSS_COMPILE=powerpc64-linux-gnu- \
		NO_LIBELF=1 NO_LIBTRACEEVENT=1 NO_LIBDW=1 NO_SLANG=1 \
		$(B)/obj/big-endian/perf)
