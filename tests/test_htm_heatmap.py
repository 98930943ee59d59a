# SPDX-License-Identifier: GPL-2.0
"""perf htm heatmap."""
import fcntl
import os
import pty
import random
import re
import struct
import termios
from collections import Counter
from xml.etree import ElementTree

import pytest

from tracewriter.core import CoreTrace
from tracewriter.memory import MemoryMap
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target
from tracewriter.seeded import Seeded

pytestmark = pytest.mark.reading

MEMORY = MemoryMap.from_words("0x100000000 1G 7 0; 0x200000000 256M 11 0")
# All on one engine, so that the order in the buffer is the order here.
NEST = NestTrace("rd_go_s 0x100000000 x8; rwitm 0x130000100 x2; rd_go_s 0x100000000 x2;"
                 "rd_go_s 0x200000000 x4; rwitm 0x130000100 x4")
SVG = "{http://www.w3.org/2000/svg}"


def rows(text):
    return re.findall(r"^ *(.*0x[0-9a-f]+) ([|~].*)$", text, re.MULTILINE)


def cells(path):
    """(what, first address, last address, first position, last position, count) of each tooltip"""
    for rect in ElementTree.parse(path).iter(f"{SVG}rect"):
        count, what, low, high, first, last = re.fullmatch(
            r"(\d+) (\w+)\n.*?(0x\w+)-(0x\w+)\nposition (\d+)-(\d+)",
            rect.find(f"{SVG}title").text).groups()
        yield what, int(low, 16), int(high, 16), int(first), int(last), int(count)


def test_text_squeezes_out_unused_addresses(perf):
    Recording([Target(NEST)], MEMORY).write(perf.data)
    result = perf.run("htm", "heatmap", "--columns", 5)
    assert rows(result.stdout) == [("0x0", "|@@."), ("0x30000100", "~  . @")]
    for label in "logical address", "position in the trace", "128 B by 4 commands", ". 2 ":
        assert label in result.stdout
    assert "left out 4 commands" in result.stderr
    assert "\033" not in result.stdout and perf.files() == {"perf.data"}


def test_partitions_and_ranges(perf):
    Recording([Target(NEST)], MEMORY).write(perf.data)
    for args, labels in (
            (("--partition", "all"), ["lpar-7 0x0", "lpar-7 0x30000100", "lpar-11 0x0"]),
            (("--range", "0x1000-0x30000100"), ["0x30000100"])):
        assert [label for label, _ in rows(perf.run("htm", "heatmap", *args).stdout)] == labels
    result = perf.run("htm", "heatmap", "--range", "10-20", "--svg", "out", check=False)
    assert result.returncode and "no address to draw in that range" in result.stderr
    assert perf.files() == {"perf.data"}


def test_physical_addresses_are_labelled_so(perf):
    Recording([Target(NEST)]).write(perf.data)
    text = perf.run("htm", "heatmap").stdout
    assert "physical address" in text and rows(text)[0][0] == "0x100000000"


@pytest.mark.parametrize("args, env, colored", [
    ((), {}, True), ((), {"NO_COLOR": "1"}, False), ((), {"TERM": "dumb"}, False),
    (("--stdio-color", "never"), {}, False)], ids=str)
def test_terminal_gets_colour_and_its_width(perf, args, env, colored):
    Recording([Target(NestTrace("rd_go_s 0x100000000 x450"))], MEMORY).write(perf.data)
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 50, 0, 0))
    perf.run("htm", "heatmap", *args, stdout=theirs, env=perf.env | env)
    os.close(theirs)
    text = ""
    with open(ours) as terminal:
        while "in a cell" not in text:
            text += terminal.readline()
    assert ("\033[" in text) == colored
    assert rows(re.sub("\033.*?m", "", text)) == [("0x0", "|" + "+" * 45)]


def test_every_cell_is_exact_after_rows_and_columns_have_grown(perf):
    rng = random.Random(1)
    trace, events = CoreTrace(), []
    for position in range(10000):
        pc = rng.choice([0x10000000, 0xc000000000000000]) + 4 * rng.randrange(1 + position)
        data = rng.choice([0, 0x7fff00000000, 2**64 - 2**24]) + rng.randrange(1 << 24)
        trace.insn(pc, 0x88640000, [data])
        events += ("instructions", pc, position), ("accesses", data, position)
    Recording([Target(trace, "core")], processor="power10").write(perf.data)
    perf.run("htm", "heatmap", "--svg", "out.svg")

    drawn = list(cells(perf.dir / "out.svg"))
    sizes = {what: (high - low + 1, last + 1) for what, low, high, first, last, _ in drawn
             if not first}
    assert {(what, low, first): count for what, low, _, first, _, count in drawn} == Counter(
        (what, at - at % sizes[what][0], position - position % sizes[what][1])
        for what, at, position in events)
    assert len(drawn) > 3000


def test_svg_is_small_and_stands_alone(perf):
    seeded = Seeded("nest-mixed", 2 << 20, perf.home, counts=False)
    Recording([Target(seeded.trace, chip=chip) for chip in range(3)],
              seeded.translation).write(perf.data)
    perf.run("htm", "heatmap", "--svg", "out.svg", "--partition", "all", "--rows", 256,
             "--columns", 4000)
    svg = perf.dir / "out.svg"
    assert svg.stat().st_size < 2_000_000
    assert not re.search("href|url|script", svg.read_text())
    assert sum(cell[-1] for cell in cells(svg)) == 3 * seeded.totals.total()


def test_too_many_partitions_are_refused(perf):
    memory = MemoryMap.from_words(";".join(f"{i << 20} 1M {i} 0" for i in range(200)))
    trace = NestTrace(";".join(f"rd_go_s {i << 20}" for i in range(200)))
    Recording([Target(trace)], memory, partition=None).write(perf.data)
    result = perf.run("htm", "heatmap", check=False)
    assert result.returncode and "--partition" in result.stderr


def test_llat_is_passed_over(perf):
    Recording([Target(b"x" * 256, "llat"), Target(NEST, chip=3)], MEMORY).write(perf.data)
    result = perf.run("htm", "heatmap")
    assert "not public" in result.stderr and len(rows(result.stdout)) == 2
