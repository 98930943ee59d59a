# SPDX-License-Identifier: GPL-2.0
"""POWER10 core traces, from calls or from words.

A program's log goes through the methods of CoreTrace. In words:

    page 0x10000000 0x300000000 64K     an effective page and its real one; the default is equal
    mode user                           user, kernel, hypervisor, host-user or an MSR word
    at 0x10000100                       go on from there
    walk 0x10000000 lpid=7 pid=3        a fetch walk for that page; 'walk data ...' for an access
    nop x3
    ld 0x10008000; std 0x10008008       lbz, lwz, stb and stw too; two addresses make two accesses
    0x04000000:0x38600001               any word, here with a prefix; a data address may follow
    bl 0x10000200; blr                  b, bl, bctr, bctrl, sc and rfid take their target
    bc 0x10000100 taken                 not taken without that word
    stamp full lost=3
    raw 0x1234                          a word of the trace itself
"""
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from .words import bits, number, pack, stamp_word, statements

HV, PR, IR, DR, EE, LE, SF = (1 << 63 - bit for bit in (0, 1, 2, 3, 4, 8, 9))
KERNEL = IR | DR | EE | LE | SF
USER = KERNEL | PR
HYPERVISOR = KERNEL | HV
MODES = {"kernel": KERNEL, "user": USER, "hypervisor": HYPERVISOR, "host-user": USER | HV}

_WALK, _INSTRUCTION, LINE = (pack(64, (34, 35, kind), (36, 55, 0xabcdf)) for kind in (1, 2, 3))
WALK_END = pack(64, (7, 7, 1))
_LEVELS = {1 << 12: 0, 1 << 16: 1, 1 << 21: 2, 1 << 24: 3, 1 << 30: 4, 1 << 40: 6}
_MNEMONICS = {
    "nop": 0x60000000, "lbz": 0x88640000, "lwz": 0x80640000, "ld": 0xe8640000, "stb": 0x98640000,
    "stw": 0x90640000, "std": 0xf8640000,
}
_JUMPS = {"bctr": 0x4e800420, "bctrl": 0x4e800421, "sc": 0x44000002, "rfid": 0x4c000024}


def _direct(word: int, pc: int, width: int) -> tuple[int, int]:
    """The region code of a direct branch, and the low bits of its target, in words."""
    offset = word & (1 << width) - 4
    if word & 2:
        return 2, offset >> 2
    target = pc + offset - (offset >> width - 1 << width)
    return ((target >> width) - (pc >> width)) & 3, target % (1 << width) >> 2


def encode_branch(word: int, pc: int) -> int | None:
    """The instruction cache's form of a branch-class instruction, or None for any other."""
    opcode, extended = word >> 26, word >> 1 & 0x3ff
    if opcode == 17 or (opcode, extended) in ((31, 146), (31, 178)) or \
            (opcode == 19 and extended & 31 == 18):
        return word | pack(32, (11, 12, 3))
    if opcode == 18:
        region, target = _direct(word, pc, 26)
        return pack(32, (1, 1, word & 1), (2, 3, region), (4, 10, target >> 17),
                    (14, 14, target.bit_count() & 1), (15, 31, target & 0x1ffff))
    if opcode != 16 and (opcode != 19 or extended not in (16, 528, 560)):
        return None
    options, condition = bits(32, word, 6, 10), bits(32, word, 11, 15)
    common = pack(32, (1, 1, word & 1), (5, 8, options >> 1), (13, 13, options & 1),
                  (10, 10, condition >> 4), (15, 18, condition & 15))
    if opcode == 16:
        region, target = _direct(word, pc, 16)
        return common | pack(32, (2, 3, region), (4, 4, target >> 13), (11, 12, 1),
                             (14, 14, target.bit_count() & 1), (19, 31, target & 0x1fff))
    # Bit 4 and the lowest bits say nothing new. They are set as real hardware sets them.
    form, low = {16: (2, 0x020), 528: (3, 0x120), 560: (3, 0x160)}[extended]
    return common | low | pack(32, (2, 3, 2), (4, 4, 1), (11, 12, form), (20, 20, extended == 560),
                               (21, 22, bits(32, word, 19, 20)))


@cache
def _head(word: int, pc: int) -> int:
    branch = encode_branch(word, pc)
    return _INSTRUCTION | pack(64, (0, 31, word if branch is None else branch),
                               (32, 32, branch is not None), (56, 61, pc >> 2 & 31))


class CoreTrace:
    """bytes() of it is the trace; `executed` lists the address of each instruction in it.

    `real` turns an effective address into a real one, and `mode` is the state word. Both may be
    changed between instructions. Start and "complete" stamps are added, unless `start` or
    `complete` is false. `size` pads the buffer with zeros.
    """

    def __init__(self, words: str = "", real: Callable[[int], int] | None = None,
                 mode: int = USER, start: bool = True, complete: bool = True,
                 size: int = 0) -> None:
        self.real = real or self._translate
        self.mode = mode
        self.executed: list[int] = []
        self.words: list[int] = [0, stamp_word("start")] if start else []
        self._complete, self._size = complete, size
        self._line: tuple[int, int] | None = None
        self._pages: list[tuple[int, int, int]] = []
        self._pc = 0
        self._returns: list[int] = []
        self.say(words)

    def insn(self, pc: int, word: int, data: Sequence[int] = (),
             prefix: int | None = None) -> None:
        """One instruction, with the effective address of each access (at most two).

        `word` is the architected word, or the suffix of a prefixed instruction.
        """
        line = pc & ~127, self.real(pc) >> 12
        if line != self._line:
            self._line = line
            self.words += LINE, line[0], line[1] << 24
        self.words += _head(word, pc) | (prefix is not None) << 30 | len(data), self.mode
        if prefix is not None:
            self.words.append(prefix << 32)
        for address in data:
            self.words += address, self.real(address) >> 12 << 23
        self.executed.append(pc)

    def walk(self, real: int, size: int = 1 << 16, data: bool = False, lpid: int = 0,
             pid: int = 0) -> None:
        """A radix walk that ends at the page of that size which holds a real address."""
        self.words += (
            _WALK | pack(64, (0, 0, data), (1, 12, lpid), (13, 32, pid)),
            pack(64, (3, 3, 1), (8, 60, 0x2000)),
            pack(64, (0, 0, 1), (2, 3, 3), (4, 6, _LEVELS[size]), (8, 60, (real & -size) >> 3)),
            WALK_END)

    def stamp(self, kind: str, cycles: int = 0, lost: int = 0) -> None:
        """A stamp. After any but a plain one, the next instruction gets a line packet."""
        self.words.append(stamp_word(kind, cycles, lost))
        if kind not in ("time", "marker", "sync") or lost:
            self._line = None

    def counts(self) -> Counter[int]:
        return Counter(self.executed)

    def __bytes__(self) -> bytes:
        words = self.words
        if self._complete:
            words = words + [stamp_word("complete")] * (16 - len(words) % 16)
        return struct.pack(f">{len(words)}Q", *words).ljust(self._size, b"\0")

    def _page(self, address: int) -> tuple[int, int, int]:
        return next((page for page in reversed(self._pages) if 0 <= address - page[0] < page[2]),
                    (0, 0, 1 << 16))

    def _translate(self, address: int) -> int:
        effective, real, _ = self._page(address)
        return (real + address - effective) % (1 << 52)

    def say(self, text: str) -> None:
        """Adds statements in words."""
        for (verb, *rest), keys in statements(text):
            options = {key: number(value) for key, value in keys.items()}
            numbers = [number(word) for word in rest if word[0].isdigit()]
            if verb == "at":
                self._pc, = numbers
            elif verb == "mode":
                self.mode = numbers[0] if numbers else MODES[rest[0]]
            elif verb == "page":
                effective, real, size = numbers
                self._pages.append((effective, real, size))
            elif verb == "walk":
                self.walk(self.real(numbers[0]), self._page(numbers[0])[2], "data" in rest,
                          **options)
            elif verb == "stamp":
                self.stamp(rest[0], **options)
            elif verb == "raw":
                self.words += numbers
            else:
                self._pc = self._execute(verb, numbers, "taken" in rest)

    def _execute(self, verb: str, operands: list[int], taken: bool) -> int:
        """Writes one instruction in words, and returns the address of the next."""
        pc = self._pc
        if verb in ("bl", "bctrl"):
            self._returns.append(pc + 4)
        if verb == "blr":
            self.insn(pc, 0x4e800020)
            return operands[0] if operands else self._returns.pop()
        if verb in _JUMPS:
            self.insn(pc, _JUMPS[verb])
            return operands[0]
        if verb in ("b", "bl", "bc"):
            word, width = (0x41820000, 16) if verb == "bc" else (0x48000000 | (verb == "bl"), 26)
            if not -1 << width - 1 <= operands[0] - pc < 1 << width - 1:
                raise ValueError(f"{verb} at {pc:#x} cannot reach {operands[0]:#x}")
            self.insn(pc, word | (operands[0] - pc) % (1 << width))
            return operands[0] if verb != "bc" or taken else pc + 4
        prefix, _, suffix = verb.rpartition(":")
        self.insn(pc, _MNEMONICS.get(suffix) or number(suffix), operands,
                  number(prefix) if prefix else None)
        return pc + (8 if prefix else 4)
