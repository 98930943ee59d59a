# SPDX-License-Identifier: GPL-2.0
#
# CHECKS= names some of the checks: make lint CHECKS='sparse shell'

.PHONY: lint series check-series install deb

lint: tree
	@scripts/need lint
	@JOBS=$(JOBS) scripts/lint $(CHECKS)

series: tree
	@scripts/need series
	@scripts/make-series $(B)/series

# The builds of check-series
NO_LIBRARIES := NO_LIBELF=1 NO_LIBDW=1 NO_LIBTRACEEVENT=1 NO_ZLIB=1 NO_LZMA=1 NO_LIBZSTD=1 \
		NO_SLANG=1
variant-native = DEBUG=1
variant-ppc64le = DEBUG=1 $(GUEST)
variant-clang = CC=clang
variant-ppc32 = $(NO_LIBRARIES) ARCH=powerpc CROSS_COMPILE=powerpc-linux-gnu-
variant-musl = $(NO_LIBRARIES) CC=musl-gcc EXTRA_CFLAGS='-idirafter $(B)/check/kernel-headers'

check-series: series
	@scripts/need vm check-series
	@$(MAKE) -s $(SYSROOT)/unpacked
	@scripts/check-series

check-build-%:
	@$(call perf-make,check-$*,-C $(B)/check/linux/tools/perf $(QUICK) $(variant-$*) \
		NO_SHELLCHECK=1 $(B)/obj/check-$*/perf)

# An installed perf has every feature that this machine can build, so it is a build of its own.
# Rust gives it only a test workload, which ar can't archive where clang is older than rustc.
# The headers of those features' libraries, such as LLVM's, may draw warnings from a newer GCC.
prefix ?= $(HOME)
DEB_PREFIX := /usr/lib/htmperf
install-make = $(call perf-make,$@,prefix='$(abspath $1)' DESTDIR='$2' NO_RUST=1 WERROR=0 $3)
# asciidoc needs the distribution's Python. A package also needs its compiler, since it may depend
# on no other's libraries.
SYSTEM_FIRST = export PATH="/usr/bin:$$PATH"
install-perf = $(call install-make,$1,$2,install-bin) && $(SYSTEM_FIRST) && \
	       $(call install-make,$1,$2,KBUILD_BUILD_TIMESTAMP=now install-man)

install: tree
	@scripts/need install
	@$(call install-perf,$(prefix),$(DESTDIR))
	@echo "Installed $(DESTDIR)$(abspath $(prefix))/bin/perf"

deb: tree
	@scripts/need install deb
	@rm -rf $(B)/deb
	@$(SYSTEM_FIRST) && $(call install-perf,$(DEB_PREFIX),$(B)/deb/root)
	@scripts/make-deb $(B)/deb $(DEB_PREFIX)
