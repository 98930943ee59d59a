# SPDX-License-Identifier: GPL-2.0
"""A core trace of a real run: programs/work.c, its peer and the kernel under them.

While perf records in the virtual machine, QEMU logs each instruction that the CPU executes.
The log is written as a core trace, which the simulated hypervisor then serves to that same perf.
"""
import os
import struct
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import vm
from tracewriter import core
from tracewriter.memory import MemoryMap
from tracewriter.recording import KERNEL_BASE

SIM = Path(__file__).resolve().parent
RECORD = "perf record -e htm/nodalchipindex=0,nodeindex=0,coreindexonchip=6,htm_type=2/ ./run"

_PARTITION_BASE = 0x4000000000
_PAGE = 1 << 16
# An instruction that raises one of these does not complete, so the hardware doesn't trace it.
_FAULT_VECTORS = (0x300, 0x380, 0x600, 0x700, 0x800, 0xf20, 0xf40, 0xf60)
_RUN = """#!/bin/sh
./work || exit
until [ -e core.trace ]; do sleep 0.2; done
hypervisor trace core:n0.p0.c6 core.trace
"""


class Step(NamedTuple):
    pc: int
    logical: int
    words: list[int]                # two with a prefix
    data: list[tuple[int, int]]     # effective and logical; at most the first access

    @property
    def user(self) -> bool:
        return _PAGE <= self.pc < KERNEL_BASE


def _build(directory: Path) -> None:
    cross = "powerpc64le-linux-gnu-gcc -g -Og -fno-inline -mcpu=power10 -Wl,-z,now"
    for command, source in (("cc -std=gnu23 -O2 -shared -fPIC -o execlog.so", "execlog.c"),
                            (f"{cross} -shared -fPIC -o libchecksum.so", "programs/checksum.c"),
                            (f"{cross} -no-pie -o peer", "programs/peer.c"),
                            (f"{cross} -no-pie -o work -Wl,-rpath,$ORIGIN,--no-as-needed "
                             "-L. -lchecksum", "programs/work.c")):
        subprocess.run([*command.split(), "-Wall", SIM / source], cwd=directory, check=True)


def _steps(log: bytes) -> Iterator[Step]:
    records = list(struct.iter_unpack("QQQ", log))
    # The kernel's text is at the start of memory.
    memory = next(where - pc % _PARTITION_BASE for pc, where, words in records
                  if words and pc >> 32 == KERNEL_BASE >> 32)
    step = None
    for address, where, words in records:
        if words:
            if step and address & ~(KERNEL_BASE | 0x4000) not in _FAULT_VECTORS:
                yield step
            step = Step(address, where - memory,
                        list(divmod(words, 1 << 32))[::-1] if words >> 32 else [words], [])
        elif step and not step.data:
            step.data.append((address, where))
    if step:
        yield step


def _trace(steps: list[Step]) -> core.CoreTrace:
    pages: dict[int, int] = {}
    trace = core.CoreTrace(real=lambda address: _PARTITION_BASE + pages[address])
    walked = set()
    for step in steps:
        pages = dict([(step.pc, step.logical), *step.data])
        for address, logical in pages.items():
            if step.user and logical // _PAGE not in walked:
                walked.add(logical // _PAGE)
                trace.walk(trace.real(address), _PAGE, data=address != step.pc, lpid=7)
        trace.mode = core.USER if step.user else core.KERNEL
        trace.insn(step.pc, step.words[-1], [address for address, _ in step.data],
                   step.words[0] if step.words[1:] else None)
    return trace


def _fill(trace: core.CoreTrace, size: int) -> bytes:
    """The trace, repeated to that size, and cut between two records."""
    body = struct.pack(f">{len(trace.words) - 2}Q", *trace.words[2:])
    # An empty trace is only the stamps at both ends.
    empty = bytes(core.CoreTrace())
    body *= size // len(body) + 1
    line, walk_end = struct.pack(">Q", core.LINE), struct.pack(">Q", core.WALK_END)
    end = body.rindex(line, 0, size - len(empty))
    # A walk is part of the record of the instruction that follows.
    while body.endswith(walk_end, 0, end):
        end = body.rindex(line, 0, end)
    return empty[:16] + body[:end] + empty[-8:] * ((size - 16 - end) // 8)


def record(directory: Path, driver: str = "v5", size: int = 0) -> tuple[list[Step], vm.Result]:
    """Runs RECORD, and leaves the programs, perf.data and kallsyms in the directory.

    With a size, the trace repeats the run as often as fits.
    """
    directory = directory.resolve()
    _build(directory)
    (directory / "run").write_text(_RUN)
    (directory / "run").chmod(0o755)
    memory = f"{2 + (3 * size >> 30)}G"
    (directory / "memory.map").write_bytes(
        bytes(MemoryMap.from_words(f"{_PARTITION_BASE} {memory} 7 0")))
    log, trace = directory / "execlog", directory / "core.trace"
    for stale in log, trace:
        stale.unlink(missing_ok=True)
    os.mkfifo(log)
    steps: list[Step] = []

    def convert() -> None:
        steps.extend(_steps(log.read_bytes()))
        log.unlink()
        log.write_bytes(_fill(_trace(steps), size) if size else bytes(_trace(steps)))
        log.rename(trace)

    threading.Thread(target=convert, daemon=True).start()
    script = f"""
        hypervisor map memory.map
        hypervisor trace core:n0.p0.c6
        cat /proc/kallsyms >kallsyms
        {RECORD}"""
    plugin = ",".join(str(part).replace(",", ",,")
                      for part in (directory / "execlog.so", f"log={log}"))
    return steps, vm.run(script, directory, driver=driver, cpus=1, memory=memory,
                         qemu_options=["-plugin", plugin])
