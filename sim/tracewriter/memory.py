# SPDX-License-Identifier: GPL-2.0
"""The hypervisor's memory map.

In words, one range a statement: PHYSICAL SIZE PARTITION LOGICAL, with '-' for no logical address.

    0x100000000 256M 7 0x0
    0x200000000 256M 11 -
"""
import struct
from dataclasses import dataclass
from typing import NamedTuple

from .words import number, statements

ALL_ONES = 2**64 - 1


class Range(NamedTuple):
    physical: int
    size: int
    partition: int
    logical: int | None


@dataclass
class MemoryMap:
    ranges: list[Range]

    @classmethod
    def from_words(cls, text: str) -> "MemoryMap":
        return cls([Range(number(physical), number(size), number(partition),
                          None if logical == "-" else number(logical))
                    for (physical, size, partition, logical), _ in statements(text)])

    def blocks(self, entries: int = 2015) -> list[bytes]:
        """The map as the hypervisor gives it, with that many entries in a block."""
        result = []
        for first in range(0, len(self.ranges), entries):
            part = self.ranges[first:first + entries]
            cursor = first + entries if first + entries < len(self.ranges) else ALL_ONES
            # Bit 63 of a physical address is no part of it: set it in some.
            result.append(struct.pack(">8xQQ8x", cursor, len(part)) + b"".join(
                struct.pack(">QQI4xQ", r.physical | (i & 1) << 63,
                            ALL_ONES if r.logical is None else r.logical, r.partition, r.size)
                for i, r in enumerate(part)))
        return result

    def __bytes__(self) -> bytes:
        return b"".join(self.blocks())

    def lookup(self, physical: int, prefer: int | None = None) -> tuple[int, int] | None:
        """(partition, logical address), by a plain scan. The first range that fits wins."""
        fits = [(r.partition, r.logical + physical - r.physical) for r in self.ranges
                if r.logical is not None and 0 <= physical - r.physical < r.size]
        return min(fits, key=lambda fit: fit[0] != prefer) if fits else None


def split_blocks(translation: bytes) -> list[bytes]:
    """Cuts a translation file into its blocks."""
    blocks, start = [], 0
    while start < len(translation):
        size = 32 + 32 * int.from_bytes(translation[start + 16:start + 24], "big")
        blocks.append(translation[start:start + size])
        start += size
    return blocks
