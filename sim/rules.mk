# SPDX-License-Identifier: GPL-2.0
#
# The virtual machine: a ppc64le kernel, the simulator's modules, perf and a shell.

VM := $(B)/vm
CROSS := ARCH=powerpc CROSS_COMPILE=powerpc64le-linux-gnu-
KERNEL := $(B)/obj/kernel
MODULES := $(B)/obj/modules
SYSROOT := $(VM)/sysroot
GUEST_LIBS := $(SYSROOT)/usr/lib/powerpc64le-linux-gnu

kernel-make = MAKEFLAGS= $(MAKE) -s -j$(JOBS) -C $(B)/linux-orig O=$(KERNEL) $(CROSS)

# What makes perf-make build for the guest.
GUEST := $(CROSS) NO_SLANG=1 PKG_CONFIG=pkg-config PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	 PKG_CONFIG_LIBDIR=$(GUEST_LIBS)/pkgconfig EXTRA_CFLAGS=-I$(SYSROOT)/usr/include \
	 LDFLAGS='-L$(GUEST_LIBS) -Wl,-rpath-link,$(GUEST_LIBS)'

.PHONY: demo vm vm-packages guest-perf

demo: all vm
	@rm -rf $(B)/demo
	@sim/demo build/demo

vm: guest-perf $(MODULES)/built
	@sim/make-initramfs $(VM)/initramfs

test: vm

vm-packages: tree
	@scripts/need vm

guest-perf: $(SYSROOT)/unpacked | vm-packages
	@$(call perf-make,guest,$(QUICK) $(GUEST) $(B)/obj/guest/perf)

$(SYSROOT)/unpacked: sim/get-sysroot | vm-packages
	@sim/get-sysroot $(SYSROOT)

# The stamp is a copy of the configuration, so only a real change costs a build.
$(KERNEL)/built: sim/kernel/config | vm-packages
	@cmp -s $< $@ || { \
		echo "Building the virtual machine's kernel, which takes a few minutes" && \
		$(kernel-make) KCONFIG_ALLCONFIG=$(CURDIR)/$< allnoconfig && \
		$(kernel-make) vmlinux modules && cp $< $@; }

$(MODULES)/built: $(KERNEL)/built $(wildcard sim/kernel/*)
	@$(kernel-make) M=$(CURDIR)/sim/kernel MO=$(MODULES) modules
	@touch $@
