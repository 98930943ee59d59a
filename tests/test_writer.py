# SPDX-License-Identifier: GPL-2.0
"""The trace writer and the recording writer, against data and code that are not ours."""
import re
import struct

import pytest

from harness import shared, shared_bytes
from tracewriter.core import CoreTrace, encode_branch
from tracewriter.memory import MemoryMap
from tracewriter.nest import Command
from tracewriter.recording import Recording, Target
from tracewriter.words import pack


def test_branch_encoding_is_that_of_real_hardware():
    dump = shared("power10-dumps/04.htm").read_bytes()
    heads = [word for word, in struct.iter_unpack(">Q", dump) if word >> 8 & 0x3fffff == 0x2abcdf]
    listing = re.findall(r"iea:(\w+) op:(\w+)",
                         shared("power10-dumps/04.txt").read_text())
    pairs = [(head >> 32, encode_branch(int(word, 16), int(pc, 16)))
             for head, (pc, word) in zip(heads, listing) if head >> 31 & 1]
    assert len(pairs) > 5
    # The hardware adds predictions of its own, in bits 9 and 13.
    assert not any((real ^ ours) & ~0x440000 for real, ours in pairs)


def test_core_words_follow_calls_and_returns():
    trace = CoreTrace("at 0x1000; nop; bl 0x2000; 0x04000000:0x38600001; blr; bc 0x1000; nop")
    assert trace.executed == [0x1000, 0x1004, 0x2000, 0x2008, 0x1008, 0x100c]


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize("pipe", [False, True])
def test_perf_reads_the_container(perf, pipe, big_endian, compressed):
    recording = Recording([Target(b"")],
                          MemoryMap.from_words("0 1M 7 0"), pipe=pipe, big_endian=big_endian,
                          compressed=compressed, infos=[])
    recording.comm(42, "worker")
    recording.mmap(42, 0x10000000, 0x10000, "/bin/worker")
    recording.fault(42, 0x20000008, 0x1008)
    recording.write(perf.data)
    lines = perf.run("script", "--no-itrace", "-F", "sw:comm,pid,addr,ip,dso,phys_addr").stdout
    assert "worker 42 20000008 ([unknown]) 10000000 (/bin/worker) 1008" in " ".join(lines.split())


def test_nest_commands_are_encoded_as_in_the_posted_recording():
    data = shared_bytes("recordings/v5-nest-p9.data.xz")
    # The first AUX record holds 64 KiB of trace, and begins with the start stamp.
    trace = data[data.index(bytes.fromhex("aceff000")) - 8:][:1 << 16]
    text = shared_bytes("recordings/nest-decoded.txt.xz").decode()
    lines = re.findall(r"(\w+) : RCMD (\w+) +ticket:(\w+) addr:(\w+)", text)[:2000]
    # All but the tag, the cycles and the response slot
    mask = pack(128, (0, 0, 1), (19, 22, 15), (27, 93, 2**67 - 1))
    assert len(lines) == 2000
    for number, name, ticket, address in lines:
        theirs = int.from_bytes(trace[16 * int(number, 16):][:16], "big")
        ours = Command(name, int(address, 0), ticket=int(ticket, 0)).record()
        assert theirs & mask == ours & mask
