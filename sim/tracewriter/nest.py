# SPDX-License-Identifier: GPL-2.0
"""POWER9 nest traces, from words.

    rd_go_m 0x100000080 x3                      three commands, at a physical address
    rwitm 0x100000080 by=l2.1.0 resp=go_M:T     from the L2 of quad 1, pair 0; and its response
    stamp pause                                 on both engines, or with engine=N on one
    stamp complete                              what follows is stale, and is in no answer

Other keys of a command: group, chip, scope, ticket, and after=N, which holds the response
back for N more commands. 0x7a.0x01 is a command by its codes; resp=0x1f is a response by its code.
"""
import itertools
from collections import Counter
from dataclasses import dataclass

from .memory import MemoryMap
from .words import bits, number, pack, stamp_word, statements

# name: type, secondary code
COMMANDS = {
    "rd_go_s": (0x00, 0x40), "rd_go_m": (0x00, 0x80), "rd_larx": (0x01, 0x00),
    "cl_dma_rd": (0x03, 0x00), "pref_go_s": (0x04, 0x00), "cl_probe": (0x07, 0x00),
    "rwitm": (0x08, 0x00), "rwitm_stwx": (0x09, 0x00), "dclaim": (0x0c, 0x00),
    "dcbz": (0x0d, 0x00), "tlbi_t": (0x10, 0x00), "cp_m": (0x14, 0x00), "lco_m": (0x1b, 0x00),
    "cl_dma_w": (0x1c, 0x00), "dcbf": (0x20, 0x04), "bkill": (0x22, 0x00),
    "dma_pr_w": (0x26, 0x00), "ci_pr_rd": (0x34, 0x00), "ci_pr_w": (0x37, 0x00),
    "sync": (0x38, 0x02),
}
# The code of each name is the same in all classes of commands that have it.
RESPONSES = {
    "addr_error": 0x00, "addr_ack_done": 0x04, "rty": 0x18, "rty_inc": 0x19, "ack_dead": 0x1f,
    "go_Me:ed": 0x01, "go_Me:lpc": 0x02, "go_Mu:ed": 0x03, "go_Sl:T": 0x04, "go_Sl:ed": 0x05,
    "go_Sl:lpc": 0x06, "go_S:T": 0x07,
    "go_M": 0x01, "go_M:ed": 0x01, "go_M:lpc": 0x02, "go_M:T": 0x03,
}
SCOPES = {"ln": 0, "nn": 2, "g": 3, "rn": 4, "vg": 5}
# Bits 7:16 of the tag.
UNITS = {"mc": 0x008, "nmmu": 0x010, "int": 0x090, "adu": 0x122, "npu": 0x100, "mcd": 0x210,
         "vas": 0x290, "nx": 0x308, "capp": 0x300, "pci0": 0x3a0, "pci1": 0x3a8}
# Bits 13:17 of a cache's tag.
CACHES = {"l2": 8, "l3": 1, "ncu": 4}
LINE_RECORDS = 8


@dataclass
class Command:
    name: str
    physical: int
    by: str = "l2.0.0"
    group: int = 0
    chip: int = 0
    scope: str = "ln"
    ticket: int = 0
    resp: str | None = None

    @property
    def engine(self) -> int:
        return bits(64, self.physical, 56, 56)

    def tag(self) -> int:
        tag = pack(22, (0, 3, self.group), (4, 6, self.chip))
        if self.by in UNITS:
            return tag | pack(22, (7, 16, UNITS[self.by]))
        cache, quad, pair = self.by.split(".")
        return tag | pack(22, (7, 16, int(quad) << 7 | 0x40 | int(pair) << 5),
                          (13, 17, CACHES[cache]))

    def record(self) -> int:
        if self.physical & 3 or self.physical >> 48:
            raise ValueError(f"a command cannot hold the address {self.physical:#x}")
        ttype, tsize = COMMANDS.get(self.name) or map(number, self.name.split("."))
        tag = self.tag()
        return pack(128, (0, 0, 1), (1, 18, tag >> 4), (19, 22, bits(64, self.physical, 58, 61)),
                    (23, 26, tag & 15), (27, 68, self.physical >> 6), (69, 71, SCOPES[self.scope]),
                    (72, 78, self.ticket), (79, 85, ttype), (86, 93, tsize), (94, 97, 1))

    def slot(self) -> int:
        assert self.resp
        code = RESPONSES[self.resp] if self.resp in RESPONSES else number(self.resp)
        return pack(30, (0, 0, 1), (1, 5, code), (6, 9, self.group), (10, 12, self.chip),
                    (13, 19, self.ticket), (20, 20, bits(64, self.physical, 55, 55)),
                    (21, 23, SCOPES[self.scope]))


def _stamp(kind: str, cycles: int = 0, lost: int = 0) -> int:
    return pack(128, (0, 15, 0x3ffe), (64, 127, stamp_word(kind, cycles, lost)))


class _Engine:
    def __init__(self) -> None:
        self.records: list[int] = []
        self.complete = False
        # Responses not yet written, with the number of commands that each still waits for.
        self.waiting: list[tuple[int, int]] = []

    def command(self, command: Command, after: int) -> None:
        due = [slot for wait, slot in self.waiting if not wait]
        self.waiting = [(wait - 1, slot) for wait, slot in self.waiting if wait]
        # Every other command carries a response in its own slot.
        carried = due.pop() if due and command.ticket & 2 else 0
        self._respond(due)
        self.records.append(command.record() | carried)
        if command.resp:
            self.waiting.append((after, command.slot()))

    def _respond(self, slots: list[int]) -> None:
        for first in range(0, len(slots), 4):
            fields = ((bit, bit + 29, slot) for bit, slot in zip((2, 32, 64, 98), slots[first:]))
            self.records.append(pack(128, (0, 1, 1), (94, 97, 1), *fields))

    def stamp(self, kind: str, **fields: int) -> None:
        if kind == "complete":
            self._respond([slot for _, slot in self.waiting])
            self.waiting = []
            self.complete = True
        self.records.append(_stamp(kind, **fields))


class NestTrace:
    """bytes() of it is the trace; `commands` is what a decoder must find, engine by engine.

    Start and "complete" stamps are added, unless `start` or `complete` is false. `size` pads
    the buffer with zeros.
    """

    def __init__(self, words: str, start: bool = True, complete: bool = True,
                 size: int = 0) -> None:
        self.commands: list[Command] = []
        self._size = size
        self._engines = _Engine(), _Engine()
        self._tickets = itertools.cycle(range(128))
        for plain, keys in statements("stamp start\n" * start + words):
            if plain[0] == "stamp":
                engines = [self._engines[int(keys.pop("engine"))]] if "engine" in keys \
                    else self._engines
                for engine in engines:
                    engine.stamp(plain[1], **{key: number(keys[key]) for key in keys})
            else:
                self._command(plain, keys)
        for engine in self._engines:
            if complete and not engine.complete:
                engine.stamp("complete")
                while len(engine.records) % LINE_RECORDS:
                    engine.stamp("complete")

    def _command(self, plain: list[str], keys: dict[str, str]) -> None:
        name, address = plain
        command = Command(name, number(address), ticket=next(self._tickets))
        after = int(keys.pop("after", 0))
        for key, value in keys.items():
            setattr(command, key, number(value) if isinstance(getattr(command, key), int)
                    else value)
        engine = self._engines[command.engine]
        engine.command(command, after)
        if not engine.complete:
            self.commands.append(command)

    def __bytes__(self) -> bytes:
        longest = max(len(engine.records) for engine in self._engines)
        lines = (b"".join(record.to_bytes(16, "big")
                          for record in engine.records[first:first + LINE_RECORDS])
                 for first in range(0, longest, LINE_RECORDS) for engine in self._engines)
        return b"".join(line.ljust(128, b"\0") for line in lines).ljust(self._size, b"\0")

    def text(self) -> bytes:
        """Invented htmdecode output: no line of the real one has been published."""
        lines = ["stand-in decoder: not the output of IBM's tool\n"]
        for i, command in enumerate(self.commands):
            lines.append(f"{2 * i:8x} : RCMD {command.name:8} ticket:0x{command.ticket:02x} "
                         f"addr:0x{command.physical:012X} scope:{command.scope}\n")
            if command.resp:
                lines.append(f"{2 * i + 1:8x} : CRESP {command.resp} "
                             f"ticket:0x{command.ticket:02x}\n")
        return "".join(lines).encode()

    def rows(self, memory: MemoryMap, partition: int | None = None) -> Counter[tuple[str, ...]]:
        """The report by comm and symbol, of one partition or of everything."""
        rows: Counter[tuple[str, ...]] = Counter()
        for physical, count in Counter(command.physical for command in self.commands).items():
            owner, address = memory.lookup(physical, partition) or (None, physical)
            if partition in (None, owner):
                rows["unmapped" if owner is None else f"lpar-{owner}", f"0x{address:016x}"] += count
        return rows
