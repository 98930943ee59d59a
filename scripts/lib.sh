# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the build scripts share.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$top/build
# Linux as it came, never written to.
orig=$build/linux-orig
linux_version=7.3

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

# The files that we add to Linux, by their path there.
our_files()
{
	(cd "$top" && find tools -type f ! -name '.*' ! -name '*~' | LC_ALL=C sort)
}

# Git outside any repository, although build/ is inside ours.
plain_git()
{
	GIT_DIR=/dev/null git "$@"
}

# copy_perf DIR: make DIR a copy of the part of Linux that perf is built from.
copy_perf()
{
	rm -rf "$1"
	mkdir -p "$1"
	# shellcheck disable=SC2046 # the manifest holds patterns
	(cd "$orig" && tar -cf - $(cat tools/perf/MANIFEST)) |
		tar -xf - -C "$1" --no-same-owner ||
		die "this tree lacks files of perf. The patches are for Linux $linux_version."
	chmod -R u+w "$1"
	awk '/^(VERSION|PATCHLEVEL|SUBLEVEL) =/ { v = v (v ? "." : "") $3 }
	     END { print "#define PERF_VERSION \"" v "\"" }' "$orig/Makefile" >"$1/PERF-VERSION-FILE"
}

# seed_files DIR PATH...: copy into DIR those of the files that Linux has.
seed_files()
{
	local dir=$1 path

	shift
	mkdir -p "$dir"
	for path; do
		if [ -f "$orig/$path" ]; then
			mkdir -p "$(dirname "$dir/$path")"
			cp --no-preserve=ownership --remove-destination "$orig/$path" "$dir/$path"
			chmod u+w "$dir/$path"
		fi
	done
}

# The files that the patches start from.
patched_files()
{
	find "$top/patches" -name '*.patch' -exec sed -n 's,^diff --git a/\([^ ]*\) .*,\1,p' {} + |
		sort -u
}

# apply_patch DIR PATCH. A patch that only adds files of ours has no diff.
apply_patch()
{
	grep -q '^diff --git' "$2" || return 0
	(cd "$1" && plain_git apply --recount --whitespace=nowarn "$2") ||
		die "${2##*/} does not fit this tree. The patches are for Linux $linux_version."
}

# The flags that compile a file of ours outside perf's own build, one a line.
perf_cflags()
{
	local dir

	printf '%s\n' -std=gnu11 -funsigned-char -fno-strict-aliasing -D_GNU_SOURCE \
		-D_FILE_OFFSET_BITS=64 -DHAVE_{ZLIB,LZMA,ZSTD,LIBELF,SLANG}_SUPPORT \
		-DHAVE_LIBTRACEEVENT -DHAVE_GETTID -DHAVE_SCHED_GETCPU_SUPPORT -DHAVE_SETNS_SUPPORT
	for dir in perf/util/include perf/arch/powerpc/include include include/uapi perf/util perf \
		   arch/x86/include lib lib/perf/include; do
		echo "-I$build/linux/tools/$dir"
	done
}

# Whoever makes the series or the package, as "Name <address>".
author()
{
	echo "$(git -C "$top" config --default Unknown user.name)" \
		"<$(git -C "$top" config --default unknown@example.invalid user.email)>"
}
