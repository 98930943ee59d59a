# SPDX-License-Identifier: GPL-2.0
"""What the descriptions in words and the encoders share."""
import re
from collections.abc import Iterator

_SHIFTS = {"K": 10, "M": 20, "G": 30, "T": 40}

# The byte that follows a stamp's signature.
STAMPS = {
    "start": 0x00, "complete": 0x10, "pause": 0x20, "marker": 0x30, "sync": 0x40, "time": 0x80,
    "full": 0x82, "trigger-lost": 0x84, "response-lost": 0x88, "markers-lost": 0x90,
    "records-lost": 0xa0, "cycles-overflow": 0xb0,
}


def number(word: str) -> int:
    """Reads 4096, 0x1000 or 4K."""
    if word[-1] in _SHIFTS:
        return int(word[:-1], 0) << _SHIFTS[word[-1]]
    return int(word, 0)


def statements(text: str) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Yields the plain words and the key=value words of each statement.

    A statement ends at a newline or ';', '#' starts a comment, and a last word xN repeats it.
    """
    for statement in re.split("[\n;]", re.sub("#.*", "", text)):
        words = statement.split()
        if not words:
            continue
        times = int(words.pop()[1:]) if re.fullmatch(r"x\d+", words[-1]) else 1
        for _ in range(times):
            yield ([word for word in words if "=" not in word],
                   dict(word.split("=") for word in words if "=" in word))


def pack(width: int, *fields: tuple[int, int, int]) -> int:
    """Joins (first bit, last bit, value) fields. As in IBM's documents, bit 0 is the highest."""
    result = 0
    for first, last, value in fields:
        if value >> (last - first + 1):
            raise ValueError(f"{value:#x} does not fit bits {first}:{last}")
        result |= value << (width - 1 - last)
    return result


def bits(width: int, value: int, first: int, last: int) -> int:
    """The inverse of pack(), for one field."""
    return value >> (width - 1 - last) & (1 << last - first + 1) - 1


def stamp_word(kind: str, cycles: int = 0, lost: int = 0) -> int:
    """The 64 bits of a stamp, which nest and core traces share."""
    return pack(64, (0, 19, 0xaceff), (20, 27, STAMPS[kind]), (28, 35, lost), (36, 63, cycles))
