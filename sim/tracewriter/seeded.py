# SPDX-License-Identifier: GPL-2.0
"""Traces of any size from a seed, with a map of 8192 entries and the right answers."""
import os
import random
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from .memory import MemoryMap, Range
from .recording import KERNEL_BASE, Recording, Target

PARTITION = 7
_OTHERS = 11, 12, 13, 14
_RANGE = 256 << 20
# Where generate.c has its functions and variables.
_TEXT, _FUNCTION, _DATA, _DATA_SIZE = KERNEL_BASE + 0x10040, 128, KERNEL_BASE + (64 << 20), 8 << 20


class Shape(NamedTuple):
    kind: str
    addresses: int      # 0: all distinct
    about: str
    foreign: bool = False


SHAPES = {
    "nest": Shape("nest", 1_000_000, "the published run: in 256M, 8.5 million commands "
                  "at a million addresses"),
    "nest-distinct": Shape("nest", 0, "no address twice"),
    "nest-one": Shape("nest", 1, "one address"),
    "nest-mixed": Shape("nest", 20_000, "20,000 addresses, some of other partitions or of none",
                        foreign=True),
    "core": Shape("core", 100_000, "in 256M, 12 million instructions at 100,000 addresses "
                  "of a kernel with 3125 functions"),
    "core-distinct": Shape("core", 0, "no address twice"),
    "core-one": Shape("core", 1, "one address"),
}


def seeded_map(seed: int, entries: int = 8192) -> MemoryMap:
    """Unsorted ranges of 256 MiB. Each partition's logical addresses count up from 0."""
    rng = random.Random(seed)
    sizes: Counter[int] = Counter()
    ranges = []
    for i, slot in enumerate(rng.sample(range(1, 2 * entries), entries)):
        partition = (PARTITION, *_OTHERS)[i % 5]
        if i % 64 == 63:
            ranges.append(Range(slot * _RANGE, _RANGE, partition, None))
        else:
            ranges.append(Range(slot * _RANGE, _RANGE, partition, sizes[partition]))
            sizes[partition] += _RANGE
    rng.shuffle(ranges)
    return MemoryMap(ranges)


def _generator() -> Path:
    source = Path(__file__).resolve().with_name("generate.c")
    binary = source.parents[2] / "build" / "generate-trace"
    if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
        # Parallel tests may all come here.
        binary.parent.mkdir(exist_ok=True)
        new = binary.with_suffix(f".{os.getpid()}")
        subprocess.run(["cc", "-std=gnu23", "-O2", "-Wall", "-Wextra", "-o", new, source],
                       check=True)
        new.replace(binary)
    return binary


class Seeded:
    """Writes `trace` and `translation` into a directory, and on request `counts` and `text`.

    `totals` has the commands of each comm, or the instructions, loads and stores.
    A core trace also gets `kallsyms`.
    """

    def __init__(self, shape: str, size: int, directory: Path, seed: int = 1,
                 counts: bool = True, text: bool = False) -> None:
        if size <= 0 or size % 256:
            raise ValueError("the size must be a multiple of 256 bytes")
        self.shape = SHAPES[shape]
        self.trace, self.translation, self.counts, self.text, self.kallsyms = (
            directory / name for name in ("trace", "translation", "counts", "text", "kallsyms"))
        self.memory = seeded_map(seed)
        directory.mkdir(parents=True, exist_ok=True)
        self.translation.write_bytes(bytes(self.memory))
        if self.shape.kind == "core":
            self.kallsyms.write_text(self._symbols())
        output = subprocess.run(
            [_generator(), self.shape.kind, str(self.shape.addresses), str(size), str(seed),
             self.trace, self.counts if counts else "", self.text if text else ""],
            input=self._ranges(), stdout=subprocess.PIPE, text=True, check=True).stdout
        self.totals: Counter[str] = Counter()
        for name, count in map(str.split, output.splitlines()):
            self.totals[name] += int(count)

    def _ranges(self) -> str:
        ranges = sorted((r for r in self.memory.ranges
                         if r.partition == PARTITION and r.logical is not None),
                        key=lambda r: r.logical or 0)
        if self.shape.foreign:
            ranges += [r for r in self.memory.ranges if r.partition != PARTITION][:400]
        return "".join(f"unmapped {r.physical:x} {r.physical:x}\n" if r.logical is None
                       else f"lpar-{r.partition} {r.physical:x} {r.logical:x}\n" for r in ranges)

    def _symbols(self) -> str:
        functions = max(self.shape.addresses * 4 // _FUNCTION, 1)
        symbols = [(KERNEL_BASE, "T _text"), (KERNEL_BASE, "T _stext")]
        symbols += [(_TEXT + i * _FUNCTION, f"T function_{i}") for i in range(functions)]
        symbols.append((_TEXT + functions * _FUNCTION, "T _etext"))
        symbols += [(_DATA + i * 4096, f"D variable_{i}") for i in range(_DATA_SIZE // 4096)]
        symbols += [(_DATA + _DATA_SIZE, "D _edata"), (_DATA + _DATA_SIZE, "B _end")]
        return "".join(f"{address:016x} {name}\n" for address, name in symbols)

    def rows(self, comm: str | None = None) -> Counter[tuple[str, ...]]:
        """{(comm, address): samples}, of one comm or of all."""
        return Counter({(name, address): int(count) for name, address, count
                        in map(str.split, self.counts.read_text().splitlines())
                        if comm in (None, name)})

    def recording(self, **options: Any) -> Recording:
        """A recording of the trace. Options are those of Recording."""
        if self.shape.kind == "nest":
            return Recording([Target(self.trace)], self.translation, **options)
        options.setdefault("processor", "power10")
        recording = Recording([Target(self.trace, "core", chip=0, core=6)], self.translation,
                              **options)
        recording.kernel(_DATA + _DATA_SIZE - KERNEL_BASE)
        return recording
