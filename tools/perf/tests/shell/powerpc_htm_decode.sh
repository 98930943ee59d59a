#!/bin/bash
# POWER HTM: decode nest and core traces
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=lib/powerpc_htm.sh
. "$(dirname "$0")/lib/powerpc_htm.sh"

NEST=1 CORE=2 POWER9=0x4e POWER10=0x80

test_nest() {
	local rows="2 lpar-7 0x0000000000001000
1 lpar-7 0x0000000000002000"

	htm_nest_trace >trace
	htm_map >map
	htm_recording $NEST $POWER9 trace >perf.data

	htm_expect "Nest report" "$rows" "$(htm_rows comm,sym -i perf.data)"
	htm_same "Extracted trace" trace htm.bin.n0.p2.c0
	htm_same "Extracted map" map translation.n0.p2.c0
	htm_expect "Nest report from a pipe" "$rows" "$(htm_rows comm,sym -i - <perf.data)"
	htm_expect "Nest dump" "addr:0x1000 addr:0x1000 addr:0x2000 phys:0x200001000" \
		"$(perf script -D -i perf.data | grep -oE '(addr|phys):0x[0-9a-fA-F]+' |
		   sed 's/0x0*/0x/' | xargs)"
}

# IBM's decoder is not public, so a script takes its place.
test_htmdecode() {
	printf '#!/bin/sh\necho "0 : RCMD rd_go_s addr:0x000100003000"\n' >htmdecode
	chmod +x htmdecode
	[ -x htmdecode ] || { echo "External decoder [Skipped: noexec]"; return; }
	htm_nest_trace >trace
	htm_recording $NEST $POWER10 trace >perf.data

	htm_expect "External decoder" "1 lpar-7 0x0000000000003000" \
		"$(PATH=$PWD:$PATH htm_rows comm,sym -i perf.data)"
}

# script OPTION...: the output on one line
script() {
	perf script -i perf.data "$@" | xargs
}

test_core() {
	htm_core_trace >trace
	htm_recording $CORE $POWER10 trace >perf.data

	htm_expect "Instructions" "10000000 10000020 10000024 10000004" "$(script -F ip)"
	htm_expect "Branches" "call 10000000 => 10000020 return 10000024 => 10000004" \
		"$(script --itrace=cr -F ip,addr,flags | grep -oE '(call|return) \w+ => \w+' | xargs)"
	htm_expect "Memory accesses" "10008000 10000020" "$(script --itrace=M -F ip,addr)"
	htm_expect "Core report" "4 lpar-7" "$(htm_rows comm -i perf.data)"
}

test_nest
test_htmdecode
test_core
htm_finish
