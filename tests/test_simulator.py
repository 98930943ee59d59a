# SPDX-License-Identifier: GPL-2.0
"""The simulated drivers are as unkind as the real ones, or the recorder's tests prove little."""
import subprocess

import pytest
import vm
from harness import TOP
from tracewriter.memory import MemoryMap, Range

# A buffer of four pages, and a map of a full block and a block of one entry.
TRACE = bytes(range(256)) * 1024
MAP = MemoryMap([Range(i << 28, 1 << 28, 7, i << 28) for i in range(2016)])

# name: driver, fault, arguments of sim/probe.c, what it must print
CASES = {
    "v1 gives whole rings, then the map, then the marker": (
        "v1", "", "2 ertrtrtrtrt",
        "1 aux:131072 1 aux:131072 1 aux:64512 1 aux:64 0 raw:4"),
    "v1 rounds up to a ring": ("v1", "", "8 ert", "1 aux:524288"),
    "v1 loses the rest at a full ring": ("v1", "", "2 errtrt", "1 0 aux:131072 0"),
    "v1 loses the trace at disable": ("v1", "", "2 edrt", "0"),
    "v1 gives nothing the second time": (
        "v1", "fail map not-available", "4 ertrtdert", "1 aux:262144 0 raw:4 0"),
    "v1 fails to start": ("v1", "fail start state", "2 er", "eof"),
    "v3 gives the map in one read": (
        "v3", "", "8 ertrt", "2048 aux:262144 2 raw:64516 raw:68"),
    "v5 alternates, and waits at a full ring": (
        "v5", "", "4 errtrtrtrtr", "1536 1 aux:196608 512 aux:65536 2016 raw:64516 2 raw:68 0"),
    "v5 is stuck on one page": ("v5", "", "1 ertrt", "1 1"),
    "v5 repeats its count after disable": ("v5", "", "2 ertdrtr", "512 aux:65536 512 512"),
    "v5 gives a new trace but no new map": (
        "v5", "", "8 errrrtderr",
        "2048 2016 2 0 aux:262144 raw:64516 raw:68 2048 0"),
    "v5 fails to start in silence": ("v5", "fail configure authority", "2 ewrt", "0"),
    "v5 is cut short without a sign": (
        "v5", "fail dump long-busy after=1", "2 ertrt", "512 aux:65536 2016 raw:64516"),
    "v5 loses a block": (
        "v5", "fail sample lost times=1", "8 errrt", "2048 2016 2 aux:262144 raw:68"),
    "v6 gives only after disable": (
        "v6", "", "4 erwtdwtwt", "0 aux:196608 aux:65536 raw:64516 raw:68"),
}


def test_drivers(tmp_path):
    (tmp_path / "trace").write_bytes(TRACE)
    (tmp_path / "map").write_bytes(bytes(MAP))
    subprocess.run(["powerpc64le-linux-gnu-gcc", "-Wall", "-Werror", "-o", tmp_path / "probe",
                    TOP / "sim/probe.c"], check=True)
    script = "set -e; hypervisor trace nest:n0.p0.c0 trace; hypervisor map map\n"
    for driver, fault, arguments, _ in CASES.values():
        script += f"driver {driver}; hypervisor reset; hypervisor {fault or 'reset'}\n"
        script += f"./probe {arguments}\n"
    result = vm.run(script, tmp_path)
    assert result.status == 0, result.stderr
    printed = dict(zip(CASES, map(str.strip, result.stdout.splitlines())))
    assert printed == {name: case[-1] for name, case in CASES.items()}


def test_a_kernel_crash_is_an_error(tmp_path):
    with pytest.raises(vm.MachineError, match="Kernel panic"):
        vm.run("true", tmp_path, driver="v0")
