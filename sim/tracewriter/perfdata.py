# SPDX-License-Identifier: GPL-2.0
"""perf.data as a container, in either byte order. Nothing here is particular to HTM."""
import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from typing import BinaryIO

# Record types
COMM, EXIT, THROTTLE, UNTHROTTLE, FORK, SAMPLE, MMAP2, AUX = 3, 4, 5, 6, 7, 9, 10, 11
LOST, LOST_SAMPLES = 2, 13
HEADER_ATTR, FINISHED_ROUND, ID_INDEX, AUXTRACE_INFO, AUXTRACE = 64, 68, 69, 70, 71
HEADER_FEATURE, FINISHED_INIT, COMPRESSED2 = 80, 82, 83
# perf_event_header.misc
KERNEL, USER, MISC_FLAG = 1, 2, 1 << 13
# perf_event_attr.sample_type. Every event here has IP, TID, TIME, CPU and IDENTIFIER.
SAMPLE_COMMON, SAMPLE_ADDR, SAMPLE_RAW, SAMPLE_PHYS_ADDR = 0x10087, 1 << 3, 1 << 10, 1 << 19
SAMPLE_DATA_PAGE_SIZE = 1 << 22
# Bit numbers of perf_event_attr's flags
DISABLED, TRACK_MMAP, TRACK_COMM, TRACK_TASK, SAMPLE_ID_ALL, TRACK_MMAP2 = 0, 8, 9, 13, 18, 23
# Header features
HOSTNAME, OSRELEASE, ARCH, NRCPUS, CPUID, EVENT_DESC, NUMA_TOPOLOGY = 3, 4, 6, 7, 9, 12, 14
PMU_MAPPINGS, AUX_INDEX, MEM_TOPOLOGY, COMPRESSED = 16, 18, 22, 27
E_MACHINE, CLN_SIZE, LAST_FEATURE = 33, 34, 35

ATTR_SIZE = 144
_MAGIC = int.from_bytes(b"PERFILE2", "little")


@dataclass
class Event:
    name: str
    type: int
    config: int
    id: int
    cpu: int = 0
    sample_type: int = SAMPLE_COMMON
    flags: tuple[int, ...] = ()


def padded(data: bytes, unit: int = 8) -> bytes:
    return data + bytes(-len(data) % unit)


class Encoder:
    """Makes the bytes of records and features."""

    def __init__(self, big_endian: bool) -> None:
        self.big_endian = big_endian

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def string(self, text: str) -> bytes:
        data = padded(text.encode() + b"\0", 64)
        return self.pack("I", len(data)) + data

    def record(self, kind: int, body: bytes = b"", misc: int = 0) -> bytes:
        return self.pack("IHH", kind, misc, 8 + len(padded(body))) + padded(body)

    def sample_id(self, event: Event, pid: int, tid: int, time: int) -> bytes:
        return self.pack("iiQI4xQ", pid, tid, time, event.cpu, event.id)

    def attr(self, event: Event) -> bytes:
        # A big-endian compiler fills a bit field from the top.
        flags = sum(1 << (63 - bit if self.big_endian else bit)
                    for bit in (DISABLED, SAMPLE_ID_ALL, *event.flags))
        return self.pack("IIQQQQQ", event.type, ATTR_SIZE, event.config, 1, event.sample_type, 0,
                         flags).ljust(ATTR_SIZE, b"\0")

    def event_desc(self, events: list[Event]) -> bytes:
        return self.pack("II", len(events), ATTR_SIZE) + b"".join(
            self.attr(event) + self.pack("I", 1) + self.string(event.name)
            + self.pack("Q", event.id) for event in events)


class Writer:
    """Writes a file or a pipe in one pass: begin(), any records, end()."""

    def __init__(self, out: BinaryIO, encoder: Encoder, events: list[Event],
                 features: dict[int, bytes], pipe: bool) -> None:
        self.out, self.encoder, self.events, self.pipe = out, encoder, events, pipe
        self.features = features | {EVENT_DESC: encoder.event_desc(events)}
        self.index: list[bytes] = []
        self._attrs = 104 + 8 * len(events)
        self._data = self._attrs + (ATTR_SIZE + 16) * len(events)
        # One Zstandard frame holds all compressed records: its magic and a window of 128 KiB.
        self._frame = bytes.fromhex("28b52ffd 00 38")

    def begin(self) -> None:
        e = self.encoder
        if self.pipe:
            self.out.write(e.pack("QQ", _MAGIC, 16))
            for event in self.events:
                self.out.write(e.record(HEADER_ATTR, e.attr(event) + e.pack("Q", event.id)))
            for feature, body in sorted(self.features.items()) + [(LAST_FEATURE, b"")]:
                self.out.write(e.record(HEADER_FEATURE, e.pack("Q", feature) + body))
            return
        self._header(0, [])
        self.out.writelines(e.pack("Q", event.id) for event in self.events)
        self.out.writelines(e.attr(event) + e.pack("QQ", 104 + 8 * i, 8)
                            for i, event in enumerate(self.events))

    def _header(self, data_size: int, features: Iterable[int]) -> None:
        self.out.write(self.encoder.pack(
            "7Q16xQ24x", _MAGIC, 104, ATTR_SIZE + 16, self._attrs, self._data - self._attrs,
            self._data, data_size, sum(1 << feature for feature in features)))

    def from_ring(self, records: bytes) -> None:
        """Writes records that the kernel made, which is what perf record -z compresses."""
        if COMPRESSED not in self.features:
            self.out.write(records)
            return
        for start in range(0, len(records), 1 << 15):
            part = records[start:start + (1 << 15)]
            # A stored block needs no compressor.
            data = self._frame + (len(part) << 3).to_bytes(3, "little") + part
            self._frame = b""
            self.out.write(self.encoder.record(COMPRESSED2,
                                               self.encoder.pack("Q", len(data)) + data))

    def auxtrace(self, cpu: int, offset: int, data: bytes) -> None:
        data = padded(data)
        if not self.pipe:
            self.index.append(self.encoder.pack("QQ", self.out.tell(), 48))
        self.out.write(self.encoder.record(AUXTRACE, self.encoder.pack(
            "QQQIiI4x", len(data), offset, 0, cpu, -1, cpu)))
        if self.pipe or data != bytes(len(data)):
            self.out.write(data)
        elif data:
            # A hole, so that gigabytes of unwritten buffer cost no disk.
            self.out.seek(len(data) - 1, os.SEEK_CUR)
            self.out.write(b"\0")

    def end(self, index: bool) -> None:
        """Writes the features and the header. A killed perf record never gets here."""
        if self.pipe:
            return
        entries = self.index if index else []
        features = self.features | {
            AUX_INDEX: self.encoder.pack("Q", len(entries)) + b"".join(entries)}
        data_end = self.out.tell()
        offset = data_end + 16 * len(features)
        for _, body in sorted(features.items()):
            self.out.write(self.encoder.pack("QQ", offset, len(body)))
            offset += len(body)
        self.out.writelines(body for _, body in sorted(features.items()))
        self.out.seek(0)
        self._header(data_end - self._data, features)
