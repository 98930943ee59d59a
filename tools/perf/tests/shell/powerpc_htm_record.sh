#!/bin/bash
# POWER HTM: record a nest trace (exclusive)
# SPDX-License-Identifier: GPL-2.0

# It traces chip 0 of node 0, unless PERF_TEST_HTM_CHIP has other terms.
chip=${PERF_TEST_HTM_CHIP:-nodeindex=0,nodalchipindex=0}

if [ ! -d /sys/bus/event_source/devices/htm ] || [ "$(id -u)" != 0 ]; then
	echo "[Skip] This needs an htm PMU, and root"
	exit 2
fi

# shellcheck source=lib/powerpc_htm.sh
. "$(dirname "$0")/lib/powerpc_htm.sh"

perf record -o perf.data -e "htm/$chip,htm_type=1/" sleep 0.1 || exit 1

mkdir recorded
mv htm.bin.* translation.* recorded || exit 1
htm_expect "The trace and the map have data" "" "$(find recorded -type f -size 0)"

# After POWER9 a report needs IBM's decoder, but it extracts the files even without.
perf report --stdio -i perf.data >/dev/null
for file in recorded/*; do
	htm_same "The recording holds ${file#*/}" "$file" "${file#*/}"
done
htm_finish
