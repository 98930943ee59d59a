# SPDX-License-Identifier: GPL-2.0
"""HTM recordings, as our recorder and the posted V1 and V5 tools lay them out.

    recording = Recording([Target(NestTrace("rd_go_m 0x100000080"))], memory_map)
    recording.write("perf.data")
"""
import io
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, SupportsBytes

from . import perfdata as pd
from .memory import ALL_ONES, split_blocks

KINDS = {"nest": 1, "core": 2, "llat": 3}
CPUIDS = {"power8": "77,512", "power9": "78,4610", "power10": "128,512", "power11": "130,512"}
PMU_TYPE = 8
KERNEL_BASE = 0xc000000000000000

Source = SupportsBytes | Path


def _open(source: Source) -> BinaryIO:
    return open(source, "rb") if isinstance(source, Path) else io.BytesIO(bytes(source))


@dataclass
class Target:
    trace: Source
    kind: str = "nest"
    node: int = 0
    chip: int = 2
    core: int = 0
    # Dumps that follow the map: of later enabled periods or, if `throttled`, unasked for.
    later: Sequence[Source] = ()
    throttled: bool = False

    @property
    def name(self) -> str:
        return f"n{self.node}.p{self.chip}.c{self.core}"

    def event(self, cpu: int) -> pd.Event:
        config = KINDS[self.kind] | self.node << 4 | self.chip << 12 | self.core << 20
        return pd.Event(f"htm/nodalchipindex={self.chip},nodeindex={self.node},"
                        f"coreindexonchip={self.core},htm_type={KINDS[self.kind]}/",
                        PMU_TYPE, config, 100 + cpu, cpu, pd.SAMPLE_COMMON | pd.SAMPLE_RAW)


@dataclass
class Recording:
    """Target i is on CPU i + 1. Side-band records and samples go before the trace."""

    targets: list[Target]
    # A map, a translation file, or the list of blocks to store.
    memory: Source | list[bytes] = b""
    processor: str = "power9"       # a key of CPUIDS, or any CPUID
    partition: int | None = 7       # stored only by our own layout
    layout: str = "own"             # "own", "v5" or "v1"
    pipe: bool = False
    big_endian: bool = False
    compressed: bool = False
    cuts: Sequence[int] = (1 << 20,)    # sizes of the AUX records, in a cycle; multiples of 8
    index: bool = True
    rounds: bool = True             # without them, no record follows the last data
    numa: bool = True
    killed: bool = False            # no features, and no size in the header
    pmu: str = "htm"
    # The words of each AUXTRACE_INFO record, in place of the right one.
    infos: list[list[int]] | None = None
    _side_band: list[bytes] = field(default_factory=list)
    _faults: pd.Event | None = None
    _time: int = 1000

    _DUMMY = pd.Event("dummy:u", 1, 9, 1,
                      flags=(pd.TRACK_MMAP, pd.TRACK_COMM, pd.TRACK_TASK, pd.TRACK_MMAP2))

    @property
    def encoder(self) -> pd.Encoder:
        return pd.Encoder(self.big_endian)

    def _now(self) -> int:
        self._time += 1000
        return self._time

    def _timed(self, kind: int, body: bytes, event: pd.Event, pid: int = 0, tid: int = 0,
               misc: int = 0) -> bytes:
        return self.encoder.record(
            kind, pd.padded(body) + self.encoder.sample_id(event, pid, tid, self._now()), misc)

    def side_band(self, kind: int, body: bytes, pid: int, tid: int, misc: int = 0) -> None:
        """Adds any record of the tracking event, later than those before it."""
        self._side_band.append(self._timed(kind, body, self._DUMMY, pid, tid, misc))

    def comm(self, pid: int, name: str, tid: int | None = None, exec: bool = True) -> None:
        body = self.encoder.pack("ii", pid, tid or pid) + name.encode() + b"\0"
        self.side_band(pd.COMM, body, pid, tid or pid, pd.MISC_FLAG * exec)

    def fork(self, pid: int, parent: int, tid: int | None = None) -> None:
        body = self.encoder.pack("iiiiQ", pid, parent, tid or pid, parent, self._time)
        self.side_band(pd.FORK, body, parent, parent)

    def exit(self, pid: int, tid: int | None = None) -> None:
        body = self.encoder.pack("iiiiQ", pid, 1, tid or pid, 1, self._time)
        self.side_band(pd.EXIT, body, pid, tid or pid)

    def mmap(self, pid: int, start: int, size: int, path: str | Path, offset: int = 0,
             prot: str = "r-x", inode: int = 0) -> None:
        """A mapping of a process or, with pid -1, a module. With an inode it has a device too."""
        bits = sum(1 << i for i, letter in enumerate("rwx") if letter in prot)
        body = self.encoder.pack("iiQQQI4xQ8xII", pid, max(pid, 0), start, size, offset,
                                 8 if inode else 0, inode, bits, 2)
        misc = pd.KERNEL if pid < 0 else pd.USER | pd.MISC_FLAG * ("x" not in prot)
        self.side_band(pd.MMAP2, body + str(path).encode() + b"\0", pid, max(pid, 0), misc)

    def kernel(self, size: int = 16 << 20, start: int = KERNEL_BASE) -> None:
        """The kernel's mapping. Give perf its symbols with --kallsyms or --vmlinux."""
        self.mmap(-1, start, size, "[kernel.kallsyms]_text", start)

    def fault(self, pid: int, address: int, logical: int, ip: int = 0x10000000,
              page_size: int = 1 << 16, tid: int | None = None) -> None:
        """A sample of -e minor-faults -c 1 -d --phys-data --data-page-size."""
        self._faults = pd.Event("minor-faults", 1, 5, 2, 0, pd.SAMPLE_COMMON | pd.SAMPLE_ADDR
                                | pd.SAMPLE_PHYS_ADDR | pd.SAMPLE_DATA_PAGE_SIZE)
        self._side_band.append(self.encoder.record(pd.SAMPLE, self.encoder.pack(
            "QQiiQQ8xQQ", self._faults.id, ip, pid, tid or pid, self._now(), address,
            logical, page_size), pd.USER))

    def info(self) -> list[int]:
        """The words of the right AUXTRACE_INFO."""
        if self.layout == "v1":
            return [0]
        words = [PMU_TYPE, len(self.targets)]
        for event in self._events():
            words += event.cpu, event.config
        if self.layout == "own":
            words += 1, ALL_ONES if self.partition is None else self.partition
        return words

    def _events(self) -> list[pd.Event]:
        return [target.event(cpu) for cpu, target in enumerate(self.targets, 1)]

    def _features(self) -> dict[int, bytes]:
        e, cpus = self.encoder, max(4, len(self.targets) + 1)
        features = {
            pd.HOSTNAME: e.string("lpar"),
            pd.OSRELEASE: e.string("7.3.0"),
            pd.ARCH: e.string("ppc64" if self.big_endian else "ppc64le"),
            pd.NRCPUS: e.pack("II", cpus, cpus),
            pd.PMU_MAPPINGS: e.pack("II", 2, 1) + e.string("software") + e.pack("I", PMU_TYPE)
            + e.string(self.pmu),
            pd.E_MACHINE: e.pack("II", 21, 0),
            pd.CLN_SIZE: e.pack("I", 128),
        }
        if self.processor:
            features[pd.CPUID] = e.string(CPUIDS.get(self.processor, self.processor))
        if self.numa:
            features[pd.NUMA_TOPOLOGY] = e.pack("IIQQ", 1, 0, 1 << 24, 1 << 23) \
                + e.string(f"0-{cpus - 1}")
            # Version 1: one block of 1 TiB, on node 0.
            features[pd.MEM_TOPOLOGY] = e.pack("7Q", 1, 1 << 40, 1, 0, 1, 1, 1)
        if self.compressed:
            features[pd.COMPRESSED] = e.pack("5I", 1, 1, 1, 1, 1 << 20)
        return features

    def _blocks(self) -> list[bytes]:
        if isinstance(self.memory, list):
            return self.memory
        with _open(self.memory) as file:
            return split_blocks(file.read())

    def _raw_sample(self, event: pd.Event, raw: bytes) -> bytes:
        return self.encoder.record(pd.SAMPLE, self.encoder.pack(
            "QQiiQI4xI", event.id, KERNEL_BASE, 0, 0, self._now(), event.cpu, len(raw)) + raw,
            pd.KERNEL)

    def _drain(self, writer: pd.Writer, target: Target, event: pd.Event) -> Iterator[None]:
        """Writes one target's data, and yields after each read of the driver."""
        offset = 0

        def aux(data: bytes) -> None:
            nonlocal offset
            writer.from_ring(self._timed(pd.AUX, self.encoder.pack("QQQ", offset, len(data), 0),
                                         event))
            writer.auxtrace(event.cpu, offset, data)
            offset += len(data)

        def dump(source: Source) -> Iterator[None]:
            with _open(source) as file:
                for cut in itertools.cycle(self.cuts):
                    if not (data := file.read(cut)):
                        return
                    aux(data)
                    yield

        chunks = 0
        for _ in dump(target.trace):
            chunks += 1
            yield
        for block in self._blocks():
            if self.layout == "v1":
                aux(block + b"\xa5" * 1024)
            else:
                writer.from_ring(self._raw_sample(event, block + b"junk"))
            yield
        if self.layout == "v1" and not self.killed:
            writer.from_ring(self._raw_sample(event, self.encoder.pack("I", chunks)))
        for source in target.later:
            for kind in (pd.THROTTLE, pd.UNTHROTTLE) if target.throttled else ():
                writer.from_ring(self._timed(
                    kind, self.encoder.pack("QQQ", self._time, event.id, event.id), event))
            yield from dump(source)

    def write(self, path: str | Path) -> None:
        e, htm = self.encoder, self._events()
        events = htm + ([self._faults] if self._faults else []) + [self._DUMMY]
        with open(path, "wb") as out:
            writer = pd.Writer(out, e, events, self._features(), self.pipe)
            writer.begin()
            out.write(e.record(pd.ID_INDEX, e.pack("Q", len(events)) + b"".join(
                e.pack("QQQq", event.id, event.cpu, event.cpu, -1) for event in events)))
            for words in [self.info()] if self.infos is None else self.infos:
                out.write(e.record(pd.AUXTRACE_INFO, e.pack(f"I4x{len(words)}Q", 8, *words)))
            out.write(e.record(pd.FINISHED_INIT))
            writer.from_ring(b"".join(self._side_band))
            drains = [self._drain(writer, *pair) for pair in zip(self.targets, htm)]
            for _ in itertools.zip_longest(*drains):
                if self.rounds:
                    out.write(e.record(pd.FINISHED_ROUND))
            if not self.killed:
                writer.end(self.index)
