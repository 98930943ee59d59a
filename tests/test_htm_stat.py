# SPDX-License-Identifier: GPL-2.0
"""perf htm stat."""
import json
import random
import re

import pytest

from harness import notices, shared_bytes
from tracewriter.core import CoreTrace
from tracewriter.memory import MemoryMap
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target
from tracewriter.seeded import Seeded

reading = pytest.mark.reading

MEMORY = MemoryMap.from_words("0x100000000 256M 7 0; 0x200000000 256M 11 0")
NEST = NestTrace("""
    rd_go_s 0x100000080 by=l2.0.0 resp=go_Sl:lpc x3
    rd_go_s 0x1000000c0 by=l2.0.0 resp=rty x2
    rwitm   0x100000100 by=l2.1.0 resp=rty_inc
    rwitm   0x100020000 by=l2.1.0 x4
    cl_dma_w 0x200000080 by=pci0 x7
    cl_dma_w 0x300000000 by=pci0
""", size=4096)


def stat(perf, *args, **options):
    return json.loads(perf.run("htm", "stat", "--json", *args, **options).stdout)["targets"]


def stat_of(perf, trace, kind="nest", *args):
    Recording([Target(trace, kind)], MEMORY,
              processor="power9" if kind == "nest" else "power10").write(perf.data)
    target, = stat(perf, *args)
    return target


def places(rows):
    return [(row["partition"], int(row["address"], 16), row["count"]) for row in rows]


@reading
def test_nest_figures(perf):
    target = stat_of(perf, NEST)
    assert (target["name"], target["type"], target["processor"]) == ("n0.p2.c0", "nest", "POWER9")
    assert target["commands"] == {"total": 18, "with_response": 6, "retried": 3, "shown": 10}
    assert list(target["by_type"].items()) == [("cl_dma_w", 8), ("rd_go_s", 5), ("rwitm", 5)]
    assert target["by_partition"] == {"lpar-7": 10, "lpar-11": 7, "unmapped": 1}
    assert list(target["by_requester"].values()) == [8, 5, 5]
    assert places(target["hottest_lines"]) == [
        ("lpar-7", 0x80, 5), ("lpar-7", 0x20000, 4), ("lpar-7", 0x100, 1)]
    assert places(target["hottest_pages"]) == [("lpar-7", 0, 6), ("lpar-7", 0x20000, 4)]
    assert target["footprint"] == {"lines": 3, "pages_64k": 2}
    assert perf.files() == {"perf.data"}


@reading
def test_equal_addresses_of_two_partitions_stay_apart(perf):
    lines = places(stat_of(perf, NEST, "nest", "--partition", "all")["hottest_lines"])
    assert lines[:2] == [("lpar-11", 0x80, 7), ("lpar-7", 0x80, 5)]
    assert lines[-1] == ("unmapped", 0x300000000, 1)
    perf.config("htm.partition", 11)
    assert places(stat(perf)[0]["hottest_lines"]) == [("lpar-11", 0x80, 7)]


@reading
def test_core_figures(perf):
    target = stat_of(perf, CoreTrace("""
        page 0x10000000 0x100000000 16M; page 0xc000000000000000 0x200000000 16M
        at 0x10000000; ld 0x10010000; ld 0x10010008; std 0x10010ffe 0x10011000
        bc 0x10000100; bc 0x10000100 taken; bl 0x10002000; 0x04000000:0x38600001; blr
        sc 0xc000000000004c00; mode kernel; nop x2
        mode hypervisor; nop x3
        mode user; at 0x20000000; nop
    """), "core")
    assert target["instructions"] == {"total": 15, "loads": 2, "stores": 1, "branches": 5}
    assert target["branches"] == {
        "conditional": 2, "taken": 4, "calls": 1, "returns": 1, "system_calls": 1}
    assert target["by_mode"] == {"user": 10, "kernel": 2, "hypervisor": 3, "unknown": 0}
    assert target["by_partition"] == {"lpar-7": 9, "hypervisor": 3, "lpar-11": 2, "unknown": 1}
    assert target["code_footprint"] == {"bytes": 5 * 128, "lines": 5, "pages_4k": 4}
    assert target["data_footprint"] == {"bytes": 3 * 128, "lines": 3, "pages_4k": 2}


@reading
@pytest.mark.parametrize("kind", ["nest", "core"])
def test_state_of_the_buffer(perf, kind):
    def state(more="", **stamps):
        if kind == "nest":
            trace = NestTrace(f"rd_go_s 0x100000000 x31; {more}; rd_go_s 0x100000080 x31", **stamps)
        else:
            trace = CoreTrace(f"at 0x1000; nop x7; {more}; nop x53", **stamps)
        target = stat_of(perf, bytes(trace), kind)
        assert target["buffer"]["bytes"] == len(bytes(trace))
        return target["buffer"] | target["lost"]

    stopped = state(size=4096)
    assert (stopped["filled"], stopped["wrapped"], stopped["cut_short"]) == (False, False, False)
    assert 1000 < stopped["used_bytes"] < 1300
    assert (stopped["loss_stamps"], stopped["pauses"], stopped["damaged_places"]) == (0, 0, 0)
    assert state(complete=False, size=4096)["filled"] is False
    assert state(start=False, size=4096)["wrapped"]
    engine = "engine=0" * (kind == "nest")
    gaps = state(f"stamp full lost=3 {engine}; stamp pause {engine}", size=4096)
    assert (gaps["loss_stamps"], gaps["pauses"]) == (1, 1)

    whole = NestTrace("rd_go_s 0x100000000 x99; rd_go_s 0x100000080 x99") if kind == "nest" \
        else CoreTrace("at 0x1000; nop x99")
    assert stat_of(perf, bytes(whole)[:1024], kind)["buffer"] == {
        "bytes": 1024, "used_bytes": 1024, "filled": True, "wrapped": False}


@reading
def test_screen_shows_the_same_figures(perf):
    Recording([Target(NEST), Target(b"x" * 256, "llat", chip=3)], MEMORY).write(perf.data)
    screen = perf.run("htm", "stat").stdout
    nest, llat = screen.split("n0.p3.c0: llat trace")
    for row in (r"bytes +4,096", r"retried +3 +16\.7%", r"cl_dma_w +8 +44\.4%",
                r"lpar-7 0x80 +5 +50\.0%"):
        assert re.search(row, nest)
    assert re.search(r"bytes +256", llat)
    assert max(map(len, screen.splitlines())) <= 80


@reading
def test_labels_of_htmdecode_stay_text(perf):
    Recording([Target(NEST)], MEMORY, processor="power10").write(perf.data)
    perf.htmdecode(bytes(NEST), b' 1 : RCMD <a&"\\\x1b[2J\xff addr:0x100000080\r\n'
                                b" 2 : RCMD rd_go_s addr:0x100000080")
    target, = stat(perf)
    assert target["by_type"] == {'<a&"\\\x1b[2J\xff': 1, "rd_go_s": 1}
    assert places(target["hottest_lines"]) == [("lpar-7", 0x80, 2)]
    assert "by_requester" not in target
    assert '<a&"\\?[2J?' in perf.run("htm", "stat").stdout
    assert perf.files() == {"perf.data"}


@reading
def test_missing_htmdecode_hides_nothing_else(perf):
    Recording([Target(NEST), Target(CoreTrace("at 0x1000; nop"), "core", core=1)], MEMORY,
              processor="power10").write(perf.data)
    result = perf.run("htm", "stat", "--json", check=False)
    assert result.returncode and any("htmdecode" in line for line in notices(result))
    nest, core = json.loads(result.stdout)["targets"]
    assert nest["buffer"]["filled"] is False and "commands" not in nest
    assert core["instructions"]["total"] == 1


@reading
@pytest.mark.parametrize("kind", ["nest", "core"])
def test_random_bytes_are_counted(perf, kind):
    target = stat_of(perf, random.Random(1).randbytes(1 << 18), kind)
    assert target["buffer"]["bytes"] == 1 << 18


def test_published_recordings(perf):
    perf.data.write_bytes(shared_bytes("recordings/v5-nest-p9.data.xz"))
    partitions = stat(perf)[0]["by_partition"]
    assert (partitions.pop("lpar-7"), partitions.pop("unmapped")) == (24937, 458)
    assert sum(partitions.values()) == 2520

    perf.data.write_bytes(shared_bytes("recordings/v5-core.data.xz"))
    core, = stat(perf)
    assert (core["by_mode"]["user"], core["by_partition"]) == (32064, {"lpar-7": 32064})
    assert [core["branches"][key] for key in ("taken", "calls", "returns")] == [1994, 332, 331]
    assert [core["instructions"][key] for key in ("loads", "stores")] == [7778, 2943]


def test_more_lines_than_the_heap_holds(perf):
    """The trace is twice the same 1.6 million lines, so equal lines meet in the merge."""
    seeded = Seeded("nest-distinct", 48 << 20, perf.home, counts=False)
    once = seeded.trace.read_bytes()[256:-(64 << 10)]
    seeded.trace.write_bytes(once)
    seeded.recording().write(perf.data)
    single, = stat(perf)
    lines = single["footprint"]["lines"]
    assert lines == single["commands"]["total"] > 1_450_000

    seeded.trace.write_bytes(once * 2)
    seeded.recording().write(perf.data)
    double, = stat(perf, wrap=("prlimit", f"--data={128 << 20}"))
    assert double["footprint"] == single["footprint"]
    assert double["commands"]["total"] == 2 * lines
    for key in "hottest_lines", "hottest_pages":
        assert places(double[key]) == [(who, at, 2 * n) for who, at, n in places(single[key])]
    assert not list(perf.tmp.iterdir())


@reading
@pytest.mark.parametrize("flaw", ["none", "gaps", "seam", "stale", "unwritten", "hidden head"])
def test_threads_count_as_one_does(perf, flaw):
    """A trace is split between its AUX records, so one in a single record is not."""
    seeded = Seeded("core", 16 << 20, perf.home, counts=False)
    trace = bytearray(seeded.trace.read_bytes())
    rng, lost, complete = random.Random(1), "aceff82030000000", "aceff10000000000"
    if flaw == "gaps":
        for at in rng.sample(range(0, len(trace), 8), 40):
            trace[at:at + 8] = rng.choice([bytes.fromhex(lost), rng.randbytes(8)])
    elif flaw == "seam":
        trace[(8 << 20) + 512:(8 << 20) + 520] = bytes.fromhex(lost)
    elif flaw == "stale":
        trace[3 << 20:(3 << 20) + 8] = bytes.fromhex(complete)
    elif flaw == "unwritten":
        trace[13 << 20:] = bytes(3 << 20)
    elif flaw == "hidden head":
        # An instruction's state word and operands look like the packet of another line.
        trace[(8 << 20) - 72:(8 << 20) + 24] = bytes.fromhex(
            "00" * 64 + "e86400002abcdf01 000000003abcdf00 0000000000005000 0000000005000000")

    def figures(cut):
        Recording([Target(bytes(trace), "core")], seeded.translation, processor="power10",
                  cuts=[cut]).write(perf.data)
        result = perf.run("htm", "stat", "--json")
        return json.loads(result.stdout)["targets"][0], result.stderr

    whole = figures(len(trace))
    assert figures(1 << 20) == whole
    if flaw == "none":
        counted = whole[0]["instructions"]
        assert [counted[key] for key in ("total", "loads", "stores")] == [
            seeded.totals[key] for key in ("instructions", "loads", "stores")]
