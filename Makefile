# SPDX-License-Identifier: GPL-2.0
#
# Lays this repository over Linux 7.3 in build/ and builds perf there.
# KSRC= names a Linux tree or tarball; without it, Debian's source is fetched.

B := $(CURDIR)/build
JOBS ?= $(shell nproc)
export KSRC

# Features that are slow to build and have nothing to do with HTM.
QUICK := NO_JEVENTS=1 NO_LIBPYTHON=1 NO_LIBBPF=1 NO_RUST=1 NO_JVMTI=1 NO_LIBLLVM=1 \
	 BUILD_BPF_SKEL=0

# $(call perf-make,NAME,ARGUMENTS) runs perf's own build in build/obj/NAME.
perf-make = mkdir -p $(B)/obj/$1 && MAKEFLAGS= $(MAKE) -s -j$(JOBS) -C $(B)/linux/tools/perf \
	    -f Makefile.perf O=$(B)/obj/$1 $2

.PHONY: all tree clean
.NOTPARALLEL:

all: tree
	@$(call perf-make,native,$(QUICK) $(B)/obj/native/perf)
	@ln -sf obj/native/perf $(B)/perf

tree:
	@scripts/need build
	@scripts/get-linux
	@scripts/lay-tree

clean:
	rm -rf $(B)

-include $(wildcard */rules.mk)
