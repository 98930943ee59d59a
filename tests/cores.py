# SPDX-License-Identifier: GPL-2.0
"""A small machine for core traces. Ours is partition 7, and partition 11 runs beside it."""
from typing import Any

from harness import Perf
from tracewriter.core import CoreTrace
from tracewriter.memory import MemoryMap
from tracewriter.recording import KERNEL_BASE, Recording, Target

NAME = "n0.p0.c6"
OURS, OTHERS = 0x100000000, 0x200000000
MEMORY = MemoryMap.from_words(f"{OURS} 1G 7 0; {OTHERS} 1G 11 0")
MODULE = 0xc008000000000000
SYMBOLS = {"_text": 0, "system_call": 0xc00, "timer": 0x4900, "schedule": 0x10000,
           "_switch": 0x11000, "worker": 0x12000, "helper": 0x13000, "_etext": 0x20000}
K = {name: KERNEL_BASE + offset for name, offset in SYMBOLS.items()}
KALLSYMS = "--kallsyms=kallsyms"
PAGES = f"""
    page {KERNEL_BASE} {OURS} 16M
    page {MODULE} {OURS + 0x2000000} 64K
    page 0x10000000 {OURS + 0x10000000} 16M
"""


def trace(words: str = "", **options: Any) -> CoreTrace:
    """A trace in which the kernel and the addresses from 0x10000000 are in our partition."""
    return CoreTrace(PAGES + words.format(**K), **options)


def target(source: Any, core: int = 6) -> Target:
    """A core whose buffer holds a trace, or words for one. A buffer's size is a power of two."""
    data = bytes(trace(source) if isinstance(source, str) else source)
    return Target(data.ljust(1 << (len(data) - 1).bit_length(), b"\0"), "core", chip=0, core=core)


def recording(perf: Perf, source: Any, memory: Any = MEMORY, **options: Any) -> Recording:
    """A recording of one core. Also writes the kernel's symbols."""
    (perf.dir / "kallsyms").write_text(
        "".join(f"{address:x} T {name}\n" for name, address in K.items())
        + f"{KERNEL_BASE + 0x30000:x} D jiffies\n{KERNEL_BASE + 0x30008:x} D _edata\n"
        + f"{KERNEL_BASE + 0x200000:x} B log_buffer\n{KERNEL_BASE + 0x400000:x} B _end\n"
        + f"{MODULE:x} t poll\t[driver]\n")
    options.setdefault("processor", "power10")
    result = Recording([target(source)], memory, **options)
    result.kernel(0x30008)
    result.mmap(-1, MODULE, 0x10000, "[driver]")
    return result


def record(perf: Perf, source: Any, **options: Any) -> None:
    recording(perf, source, **options).write(perf.data)


def chains(perf: Perf, *args: object, field: str = "sym") -> list[list[str]]:
    """The comm and then the call chain of each instruction, the innermost first."""
    text = perf.run("script", "--itrace=i1ig64", "-F", "comm,ip,sym", KALLSYMS, *args).stdout
    samples = [[line.split() for line in sample.splitlines()]
               for sample in text.strip().split("\n\n")]
    return [[comm[0], *(frame[field == "sym"] for frame in frames)] for comm, *frames in samples]
