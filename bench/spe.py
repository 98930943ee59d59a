# SPDX-License-Identifier: GPL-2.0
"""An Arm SPE recording, whose speed in `perf script` is the baseline for ours."""
import itertools
import struct
from collections.abc import Sequence
from pathlib import Path

from tracewriter import perfdata as pd

# SPE keeps 56 bits of an address, and perf fills a kernel address up with ones.
KERNEL_BASE = 0xff << 56
_PID, _PMU_TYPE, _AUXTRACE_ARM_SPE = 100, 8, 4


def _record(address: int) -> bytes:
    """The fewest packets that give a sample: address, context, operation type and end."""
    non_secure, level = 1 << 63, (address >> 63) << 61
    return struct.pack("<BQBIBBB", 0xb0, address & (1 << 56) - 1 | non_secure | level,
                       0x64, _PID, 0x48, 0, 0x01)


def write(path: Path, addresses: Sequence[int], samples: int) -> None:
    """Writes that many samples, which go through the addresses again and again."""
    e = pd.Encoder(big_endian=False)
    event = pd.Event("arm_spe_0//", _PMU_TYPE, 0, 1)
    sample_id = e.sample_id(event, _PID, _PID, 0)
    records = itertools.islice(itertools.cycle(map(_record, addresses)), samples)

    with open(path, "wb") as out:
        writer = pd.Writer(out, e, [event], {pd.ARCH: e.string("aarch64"),
                                             pd.NRCPUS: e.pack("II", 1, 1)}, pipe=False)
        writer.begin()
        out.write(e.record(pd.AUXTRACE_INFO, e.pack("I4xQQ", _AUXTRACE_ARM_SPE, _PMU_TYPE, 1)))
        out.write(e.record(pd.COMM, e.pack("ii", _PID, _PID) + b"lpar-7\0\0" + sample_id))
        mapping = e.pack("iiQQQ24xII", -1, 0, KERNEL_BASE, 1 << 30, KERNEL_BASE, 5, 2)
        out.write(e.record(pd.MMAP2, pd.padded(mapping + b"[kernel.kallsyms]_text\0") + sample_id,
                           pd.KERNEL))
        while data := b"".join(itertools.islice(records, 1 << 16)):
            writer.auxtrace(0, out.tell(), data)
        writer.end(index=True)
