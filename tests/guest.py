# SPDX-License-Identifier: GPL-2.0
"""Runs many cases of `perf record` in one boot of the virtual machine."""
import random
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import vm
from harness import TIMEOUT, Perf
from tracewriter.memory import MemoryMap, Range
from tracewriter.nest import NestTrace

MIB = 1 << 20
# With "debugfs" there is no PMU, and `perf htm record` takes the place of `perf record`.
SOURCES = (*vm.DRIVERS, "debugfs")
ONE_PERIOD = ["configure", "start", "stop", "deconfigure"]
# Three blocks, with the range that the traces use in the last.
MAP = MemoryMap([Range((i + 256) << 28, 1 << 28, 11, i << 28) for i in range(4100)]
                + [Range(1 << 32, 1 << 28, 7, 0)])


def commands(address: int) -> NestTrace:
    """Three commands at that logical address."""
    return NestTrace(f"rd_go_s {(1 << 32) + address:#x} x3; stamp complete")


def _nest(address: int) -> bytes:
    """Those in a buffer whose stale rest is random."""
    trace = bytes(commands(address))
    return trace + random.Random(address).randbytes(MIB - len(trace))


# The first and second trace of chip 2, and the trace of chip 3.
FIRST, SECOND, OTHER = _nest(0x1000), _nest(0x2000), _nest(0x3000)
FIRST_ROWS = Counter({("lpar-7", f"{0x1000:#018x}"): 3})

_SETUP = """
top=$PWD
NEST=htm/nodalchipindex=2,nodeindex=0,htm_type=1/
OTHER=htm/nodalchipindex=3,htm_nest/
printf '[core]\\nproc-map-timeout = 600000\\n' >~/.perfconfig
hypervisor map map
hypervisor trace nest:n0.p2.c0 first
hypervisor trace nest:n0.p2.c0 second period=2
hypervisor trace nest:n0.p3.c0 other

# called OPERATION: wait until the hypervisor has been asked for it
called() { until hypervisor | grep -q " $1 "; do usleep 20000; done; }
# control COMMAND...: send each to perf record $CONTROL, and wait until it is done
CONTROL="--control fifo:/run/control,/run/ack"
mkfifo /run/control /run/ack
control() { for command; do echo "$command" >/run/control; read -r _ </run/ack; done; }
"""


@dataclass
class Run:
    """What one case left in its directory."""

    name: str
    driver: str
    dir: Path
    perf: Perf

    def __repr__(self) -> str:
        return f"<{self.name} on {self.driver}: {self.stderr}>"

    def text(self, name: str) -> str:
        return (self.dir / name).read_text(errors="replace")

    @property
    def status(self) -> int:
        return int(self.text("status"))

    @property
    def stderr(self) -> str:
        return self.text("stderr")

    @property
    def notices(self) -> str:
        return "\n".join(re.findall(r"htm: .*", self.stderr))

    @property
    def calls(self) -> list[str]:
        """The operations that the hypervisor was asked for, in order."""
        return [line.split()[1] for line in self.text("calls").splitlines()]

    def side_files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.dir.iterdir()
                if re.search(r"htm\.bin|translation", path.name)}

    def host(self, *args: object, **options: Any) -> str:
        """The output of this machine's perf in that directory."""
        return self.perf.run(*args, cwd=self.dir, **options).stdout

    def notices_at_analysis(self) -> str:
        result = self.perf.run("report", "--stdio", cwd=self.dir, check=False)
        return "\n".join(re.findall(r"htm: .*", result.stderr))


def files(**traces: bytes) -> dict[str, bytes]:
    """The side files of targets on node 0: files(p2=FIRST)."""
    return {f"{kind}.n0.{chip}.c0": data for chip, trace in traces.items()
            for kind, data in (("htm.bin", trace), ("translation", bytes(MAP)))}


def assert_whole(run: Run, **traces: bytes) -> None:
    assert (run.status, run.notices) == (0, ""), run
    assert run.side_files() == files(**traces), run


def run(perf: Perf, cases: dict[str, str], drivers: Sequence[str] = SOURCES,
        cpu: str = "power9") -> list[Run]:
    """Runs each shell script with each driver, in a directory of its own."""
    for name, data in dict(map=bytes(MAP), first=FIRST, second=SECOND, other=OTHER).items():
        (perf.dir / name).write_bytes(data)

    runs, script = [], _SETUP
    for driver in drivers:
        script += f"driver {driver.replace('debugfs', 'none')}\n"
        for name, case in cases.items():
            if driver == "debugfs":
                case = case.replace("perf record", "perf htm record")
            runs.append(Run(name, driver, Path(tempfile.mkdtemp(dir=perf.dir)), perf))
            script += (f"cd {runs[-1].dir}; hypervisor reset\n({case}\n) >stdout 2>stderr\n"
                       "echo $? >status; hypervisor >calls\n")
    # One host thread: on a busy host, a guest CPU would spin while another is not running.
    result = vm.run(script, perf.dir, cpu=cpu, cpus=2, memory="512M", timeout=TIMEOUT,
                    qemu_options=["-accel", "tcg,thread=single"])
    assert (result.status, result.stderr) == (0, ""), result.stderr
    return runs
