# SPDX-License-Identifier: GPL-2.0
"""The recordings that are measured. Each is written when a row first asks for it."""
import os
import re
import subprocess
from functools import cached_property
from pathlib import Path

import spe
from tracewriter.recording import Recording
from tracewriter.seeded import Seeded

TOP = Path(__file__).resolve().parent.parent
UNPATCHED = TOP / "build/obj/unpatched/perf"


class Input:
    """A directory with a recording of one kind, in which commands run.

    A kind is a shape of sim/write-trace, "htmdecode" for the shape "nest" from a POWER10, or
    "llat".
    """

    def __init__(self, root: Path, kind: str, size: int) -> None:
        self.kind, self.dir = kind, root / f"{kind}-{size}"
        self.seeded = Seeded("nest" if kind in ("htmdecode", "llat") else kind, size, self.dir,
                             counts=kind in ("nest", "core"), text=kind == "htmdecode")
        self._recording().write(self.dir / "perf.data")
        self.seeded.kallsyms.touch()
        (self.dir / "export").touch()
        (self.dir / "no-export").write_text("[htm]\nexport = false\n")
        self.env = {
            "PATH": f"{TOP}/build:{TOP}/sim/stand-in:{os.environ['PATH']}",
            "HOME": str(self.dir),
            "PERF_CONFIG": "no-export",
            "HTMDECODE_TEXT": str(self.seeded.text),
        }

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

    def output(self, command: str) -> str:
        return subprocess.run(command, shell=True, cwd=self.dir, env=self.env, text=True,
                              capture_output=True, check=True).stdout

    def check_report(self, command: str) -> None:
        """perf report exits with 0 after most errors, so see that it found every sample."""
        count = re.search(r"Event count .*: (\d+)", self.output(command))
        if not count or int(count[1]) != self.samples:
            raise SystemExit(f"{command} does not report {self.samples} samples")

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
