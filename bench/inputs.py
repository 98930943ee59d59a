# SPDX-License-Identifier: GPL-2.0
"""The recordings that are measured. Each is written when a row first asks for it."""
import os
import re
import subprocess
from functools import cached_property
from pathlib import Path

import program
import spe
from tracewriter.recording import Recording
from tracewriter.seeded import Seeded

TOP = Path(__file__).resolve().parent.parent
UNPATCHED = TOP / "build/obj/unpatched/perf"


class Failure(Exception):
    """A command did not do its work, so its time means nothing."""


class Input:
    """A directory with a perf.data and a kallsyms, in which commands run."""

    def __init__(self, directory: Path) -> None:
        self.dir = directory
        directory.mkdir(exist_ok=True)
        (directory / "export").touch()
        (directory / "no-export").write_text("[htm]\nexport = false\n")
        self.env = {
            "PATH": f"{TOP}/build:{TOP}/sim/stand-in:{os.environ['PATH']}",
            "HOME": str(directory),
            "TMPDIR": str(directory),
            "PERF_CONFIG": "no-export",
            "HTMDECODE_TEXT": "text",
        }

    def output(self, command: str) -> str:
        result = subprocess.run(command, shell=True, cwd=self.dir, env=self.env, text=True,
                                capture_output=True)
        if result.returncode:
            raise Failure(f"{command}: {result.stderr}")
        return result.stdout


class ProgramInput(Input):
    """What real programs and the kernel did in the virtual machine, repeated to fill the size."""

    def __init__(self, directory: Path, size: int) -> None:
        super().__init__(directory)
        # The simulated hypervisor loads only files of less than 2 GiB.
        _, result = program.record(directory, size=min(size, 2047 << 20))
        if result.status:
            raise Failure(f"{program.RECORD}: {result.stderr}")


class SeededInput(Input):
    """A shape of sim/write-trace, "htmdecode" for the shape "nest" from a POWER10, or "llat"."""

    def __init__(self, directory: Path, kind: str, size: int) -> None:
        super().__init__(directory)
        self.kind = kind
        self.seeded = Seeded("nest" if kind in ("htmdecode", "llat") else kind, size, directory,
                             counts=kind in ("nest", "core"), text=kind == "htmdecode")
        self._recording().write(directory / "perf.data")
        self.seeded.kallsyms.touch()

    def _recording(self, pipe: bool = False) -> Recording:
        recording = self.seeded.recording(pipe=pipe)
        if self.kind in ("htmdecode", "llat"):
            recording.processor = "power10"
        if self.kind == "llat":
            recording.targets[0].kind = "llat"
        return recording

    @property
    def samples(self) -> int:
        return self.seeded.totals["instructions"] or self.seeded.totals["lpar-7"]

    def check_report(self, command: str) -> None:
        """A fast report counts only if it found every sample."""
        count = re.search(r"Event count .*: (\d+)", self.output(command))
        if not count or int(count[1]) != self.samples:
            raise Failure(f"{command} does not report {self.samples} samples")

    @cached_property
    def pipe_data(self) -> str:
        self._recording(pipe=True).write(self.dir / "pipe.data")
        return "pipe.data"

    @cached_property
    def injected_data(self) -> str:
        self.output("perf inject --itrace --strip -i perf.data -o injected.data")
        return "injected.data"

    @cached_property
    def spe_data(self) -> str:
        """As many samples from Arm SPE, at the same addresses. Their symbols are in spe.syms."""
        addresses = [int(address, 16) for _, address in self.seeded.rows()]
        spe.write(self.dir / "spe.data", addresses, self.samples)
        (self.dir / "spe.syms").write_text(
            re.sub("(?m)^c0", "ff", self.seeded.kallsyms.read_text()))
        return "spe.data"

    @cached_property
    def trace_gz(self) -> str:
        self.output("gzip -1 -k trace")
        return "trace.gz"


def make(root: Path, kind: str, size: int) -> Input:
    directory = root / f"{kind}-{size}"
    if kind == "program":
        return ProgramInput(directory, size)
    return SeededInput(directory, kind, size)
