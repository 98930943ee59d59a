# SPDX-License-Identifier: GPL-2.0
"""A small machine and a small nest trace, for tests that are about something else."""
from typing import Any

from harness import Perf
from tracewriter.memory import MemoryMap
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target

MEMORY = MemoryMap.from_words("""
    0x300000000 256M  7 0x10000000
    0x100000000 256M  7 0x0
    0x200000000 256M 11 0x0
    0x400000000 256M  7 -
""")
TRACE = NestTrace("""
    rd_go_m 0x100001080 resp=go_Me:lpc x30
    rwitm   0x300002000 resp=go_M:T by=l2.1.0 x20
    cp_m    0x100000000 x10
    rd_go_s 0x200001080 x5      # another partition's, at an equal logical address
    rd_go_s 0x400000100 x3      # in the map, without a logical address
    dclaim  0x500000180 x2      # not in the map
""", size=4096)
# By comm and symbol
ROWS = {("lpar-7", "0x0000000000001080"): 30,
        ("lpar-7", "0x0000000010002000"): 20,
        ("lpar-7", "0x0000000000000000"): 10}
ALL_ROWS = ROWS | {("lpar-11", "0x0000000000001080"): 5,
                   ("unmapped", "0x0000000400000100"): 3,
                   ("unmapped", "0x0000000500000180"): 2}

BIN = "htm.bin.n0.p2.c0"
TRANSLATION = "translation.n0.p2.c0"


def record(perf: Perf, trace: NestTrace = TRACE, memory: Any = MEMORY, **options: Any) -> None:
    """Writes perf.data. After POWER9, the stand-in htmdecode gets the trace's text."""
    recording = Recording([Target(trace)], memory, **options)
    recording.write(perf.data)
    if recording.processor != "power9":
        perf.htmdecode(bytes(trace), trace.text())


def hexadecimal(address: int) -> str:
    """An address as perf report shows it."""
    return f"0x{address:016x}"
