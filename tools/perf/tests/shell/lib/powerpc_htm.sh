#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Small traces of the POWER Hardware Trace Macro, and recordings of them, made
# without the hardware. A test that sources this runs in an empty directory.

htm_dir=$(mktemp -d -t __perf_test.htm.XXXXXX) || exit 1
trap 'rm -rf "$htm_dir"' EXIT
trap 'exit 1' TERM INT
cd "$htm_dir" || exit 1
export PERF_CONFIG=/dev/null LC_ALL=C
htm_status=0

# htm_expect NAME EXPECTED ACTUAL
htm_expect() {
	if [ "$2" = "$3" ]; then
		echo "$1 [Success]"
	else
		printf '%s [Failed]\nexpected:\n%s\nactual:\n%s\n' "$@"
		htm_status=1
	fi
}

# htm_same NAME FILE FILE
htm_same() {
	htm_expect "$1" "" "$(cmp "$2" "$3" 2>&1)"
}

htm_finish() {
	exit $htm_status
}

# htm_rows KEYS OPTION...: the samples and keys of each row, with single spaces
htm_rows() {
	perf report --stdio -q -s "$1" -F "sample,$1" "${@:2}" | htm_squeeze
}

htm_squeeze() {
	sed -e 's/\[.\]//' -e 's/  */ /g' -e 's/^ //' -e 's/ $//' -e '/^$/d'
}

# htm_words SHIFTS WORD...: 64-bit words, with their bytes in that order
htm_words() {
	local word bit byte

	for word in "${@:2}"; do
		for bit in $1; do
			printf -v byte '\\x%02x' $((word >> bit & 255))
			printf %b "$byte"
		done
	done
}

htm_be() {
	htm_words "56 48 40 32 24 16 8 0" "$@"
}

htm_le() {
	htm_words "0 8 16 24 32 40 48 56" "$@"
}

# 256 MiB at 0x100000000 are partition 7's, and as many at 0x200000000 are 11's.
htm_map() {
	htm_be 0 -1 2 0
	htm_be 0x100000000 0 $((7 << 32)) 0x10000000
	htm_be 0x200000000 0 $((11 << 32)) 0x10000000
}

# POWER9's two engines write 128 bytes in turn.
htm_nest_trace() {
	local start=(0x3ffe000000000000 0xaceff00000000000)
	local complete=(0x3ffe000000000000 0xaceff10000000000)

	htm_be "${start[@]}"
	htm_be 0x8011000000200002 0x0000020040000000	# rd_go_m 0x100001000
	htm_be 0x8011000000200002 0x0002020040000000	# rd_go_m 0x100001000
	htm_be 0x8011000000200004 0x0004200040000000	# rwitm   0x100002000
	htm_be 0x8011000000400002 0x0006010040000000	# rd_go_s 0x200001000
	htm_be "${complete[@]}" 0 0 0 0
	htm_be "${start[@]}" "${complete[@]}" 0 0 0 0 0 0 0 0 0 0 0 0
}

htm_core_trace() {
	local user=0x78c0000000000000

	htm_be 0 0xaceff00000000000			# start
	htm_be 0x3abcdf00 0x10000000 0x100010000000	# the line at 0x10000000
	htm_be 0x40020008aabcdf00 $user			# 00: bl 0x10000020
	htm_be 0xe86400002abcdf21 $user			# 20: ld r3,0(r4)
	htm_be 0x10008000 0x8000c000000			#     from 0x10008000
	htm_be 0x2d100020aabcdf24 $user			# 24: blr
	htm_be 0x600000002abcdf04 $user			# 04: nop
	htm_be 0xaceff10000000000			# complete
}

# htm_recording TYPE PVR TRACE: what 'perf record -o -' writes in partition 7
# for target n0.p2.c0. A record begins with its size << 48 | its type.
htm_recording() {
	local pmu=8 cpu=1 id=1 config=$((2 << 12 | $1))
	local identifier_and_raw=$((1 << 16 | 1 << 10))

	printf PERFILE2
	htm_le 16
	# HEADER_ATTR
	htm_le $((80 << 48 | 64)) $((64 << 32 | pmu)) $config 1 $identifier_and_raw 0 0 0 0 $id
	# HEADER_FEATURE, for HEADER_ARCH and HEADER_PMU_MAPPINGS
	htm_le $((32 << 48 | 80)) 6
	printf '\14\0\0\0ppc64le\0\0\0\0\0'
	htm_le $((32 << 48 | 80)) 16 $((pmu << 32 | 1))
	printf '\4\0\0\0htm\0'
	# AUXTRACE_INFO
	htm_le $((72 << 48 | 70)) 8 $pmu 1 $cpu $config 1 7 "$2"
	# AUXTRACE
	htm_le $((48 << 48 | 71)) "$(wc -c <"$3")" 0 1 0 $cpu
	cat "$3"
	# SAMPLE, with 100 bytes of raw data
	htm_le $((120 << 48 | 9)) $id
	htm_words "0 8 16 24" 100
	htm_map
	htm_words "0 8 16 24" 0
}
