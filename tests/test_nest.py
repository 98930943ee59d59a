# SPDX-License-Identifier: GPL-2.0
"""Nest samples and the nest dump: through our POWER9 decoder, and through htmdecode."""
import re

import pytest

from examples import ALL_ROWS, BIN, MEMORY, ROWS, TRACE, hexadecimal, record
from harness import notices, parse_rows
from tracewriter.memory import MemoryMap
from tracewriter.nest import COMMANDS, NestTrace

pytestmark = pytest.mark.reading
both_decoders = pytest.mark.parametrize("processor", ["power9", "power10"])

RECORD_LINE = r"^ *[0-9a-fA-F]+ : \S+ +(\S+).*$"


def addresses(text):
    return [(kind, int(address, 16), owner) for kind, address, owner
            in re.findall(r"\b(addr|phys):0x([0-9a-fA-F]+)(@lpar-\d+)?", text)]


@pytest.mark.parametrize("processor", ["power9", "power10", "power11"])
def test_a_plain_report_shows_the_recording_partition(perf, processor):
    record(perf, processor=processor)
    result = perf.run("report")
    rows = re.findall(r"^ +([\d.]+)% +(\S+) .*\] (\w+)", result.stdout, re.M)
    assert rows == [("50.00", "lpar-7", "0x0000000000001080"),
                    ("33.33", "lpar-7", "0x0000000010002000"),
                    ("16.67", "lpar-7", "0000000000000000")]
    assert re.findall(r"# Samples: ([1-9]\d*) +of event '(.*)'", result.stdout) == [("60", "htm")]
    left_out, = result.stderr.splitlines()
    assert left_out.startswith("htm: ") and "htm.partition" in left_out
    assert re.search(r"\b10\b|\b5\b.*\b5\b", left_out)


@both_decoders
@pytest.mark.parametrize("partition, rows", [
    ("all", ALL_ROWS), ("ALL", ALL_ROWS), (7, ROWS), (11, {("lpar-11", hexadecimal(0x1080)): 5})])
def test_choosing_the_partition(perf, processor, partition, rows):
    record(perf, processor=processor)
    perf.config("htm.partition", partition)
    assert perf.rows() == rows


def test_a_recording_that_names_no_partition_shows_all(perf):
    record(perf, partition=None)
    assert perf.rows() == ALL_ROWS


def test_partition_0_is_a_partition(perf):
    record(perf, NestTrace("rd_go_m 0x1000; rd_go_m 0x2000"),
           MemoryMap.from_words("0x1000 4K 0 0x5000; 0x2000 4K 1 0"), partition=0)
    assert perf.rows() == {("lpar-0", hexadecimal(0x5000)): 1}


@pytest.mark.parametrize("value", ["seven", "-1", "7x", "99999999999"])
def test_a_bad_partition_is_named(perf, value):
    record(perf)
    perf.config("htm.partition", value)
    result = perf.report(check=False)
    assert "htm.partition" in result.stderr
    assert not any(parse_rows(result.stdout).values())


def test_a_partition_with_no_commands_is_explained(perf):
    record(perf)
    perf.config("htm.partition", 3)
    assert any("70" in line or "65" in line for line in notices(perf.report(check=False)))


@both_decoders
def test_the_fields_of_a_sample(perf, processor):
    record(perf, NestTrace("rwitm 0x300002004"), processor=processor)
    assert perf.script("comm,period,event,ip,phys_addr") == [
        ["lpar-7", "1", "htm:", "10002004", "10002004"]]
    synth = perf.run("script", "-F", "synth").stdout
    assert re.search(r"\brwitm\b.*300002004.*\b7\b", synth)
    assert "[k] 0x0000000010002004" in perf.run("report").stdout


@both_decoders
def test_plain_script_prints_each_command(perf, processor):
    record(perf, processor=processor)
    lines = perf.run("script").stdout.splitlines()
    assert len(lines) == 60 and all("lpar-7" in line for line in lines)


def test_each_engine_keeps_its_order(perf):
    offsets = [i * 0x180 for i in range(40)]
    record(perf, NestTrace(";".join(f"rd_go_m {0x100000000 + offset}" for offset in offsets)))
    seen = [int(ip, 16) for ip, in perf.script("ip")]
    for engine in 0, 0x80:
        assert [a for a in seen if a & 0x80 == engine] == [a for a in offsets if a & 0x80 == engine]


def test_commands_have_their_names(perf):
    record(perf, NestTrace(";".join(f"{name} 0x100000000" for name in [*COMMANDS, "0x7a.0x55"])))
    *known, unknown = perf.script("synth")
    assert [words[0] for words in known] == list(COMMANDS)
    assert "7a" in unknown[0]


@pytest.mark.parametrize("words, shown", [
    ("rd_go_m by=l2.3.1 group=2 chip=5 scope=g resp=go_Mu:ed",
     "scope:g by:g2.c5.q3.p1.L2 resp:go_Mu:ed"),
    ("rwitm by=l3.0.0 scope=vg resp=go_M:T", "scope:vg by:g0.c0.q0.p0.L3 resp:go_M:T"),
    ("dclaim by=ncu.1.0 resp=go_M", "scope:ln by:g0.c0.q1.p0.NCU resp:go_M"),
    ("cl_dma_rd by=pci1 scope=rn resp=go_Sl:lpc", "scope:rn by:g0.c0.PCI1 resp:go_Sl:lpc"),
    ("cp_m by=mc scope=nn resp=rty", "scope:nn by:g0.c0.MC resp:rty"),
    ("rd_go_m by=nmmu group=12 resp=0x08", "scope:ln by:g12.c0.NMMU resp:0x08"),
    ("rd_go_m by=nx", "scope:ln by:g0.c0.NX"),
])
def test_requester_scope_and_response(perf, words, shown):
    name, keys = words.split(" ", 1)
    record(perf, NestTrace(f"{name} 0x100000180 {keys}"))
    assert perf.script("synth") == [[name, "phys:0x000100000180", "lpar:7", *shown.split()]]
    assert f" : RCMD {name} ticket:0x00 addr:0x000000000180 {shown}\n" in perf.run(
        "script", "-D").stdout


def test_a_late_response_finds_its_command(perf):
    record(perf, NestTrace("""
        rd_go_m 0x100000000 ticket=5 resp=go_Me:lpc after=50
        rd_go_m 0x100000100 ticket=5 resp=go_Me:ed after=20     # another port
        rd_go_m 0x100000200 ticket=5 resp=go_Mu:ed after=30 chip=1
        rd_go_m 0x100000400 ticket=5 resp=go_Sl:T after=2 scope=g
        rd_go_m 0x100000600 ticket=6
        cp_m    0x200000000 ticket=7 resp=rty x60
    """))
    lines = perf.run("script", "-F", "synth").stdout.splitlines()
    assert [re.findall(r"go_[MS]\w*:\w+|rty", line) for line in lines] == [
        ["go_Me:lpc"], ["go_Me:ed"], ["go_Mu:ed"], ["go_Sl:T"], []]


def test_stale_data_after_the_complete_stamp(perf):
    record(perf, NestTrace("""
        rd_go_m 0x100000000 x3; stamp complete engine=0; rd_go_m 0x100000000 x20
        rd_go_m 0x100000080 x30; stamp complete engine=1
        stamp start; rd_go_m 0x100000080 x20"""))
    assert perf.rows() == {("lpar-7", hexadecimal(0)): 3, ("lpar-7", hexadecimal(0x80)): 30}


@pytest.mark.parametrize("stamp, is_loss", [
    ("time cycles=99", False), ("sync", False), ("marker", False), ("full", True),
    ("response-lost", True), ("records-lost lost=9", True), ("time lost=3", True)])
def test_stamps_are_no_samples_and_losses_are_told(perf, stamp, is_loss):
    record(perf, NestTrace(f"rd_go_m 0x100000000; stamp {stamp}; rd_go_m 0x100000000"))
    result = perf.report()
    assert parse_rows(result.stdout)["htm"] == {("lpar-7", hexadecimal(0)): 2}
    assert bool(re.search("lost|loss", result.stderr)) == is_loss


@both_decoders
@pytest.mark.parametrize("words, options, told", [
    ("", dict(start=False, complete=False), "never written"),
    ("rd_go_m 0x100000000", dict(start=False), "wrapped"),
    ("rd_go_m 0x100000000 x127", dict(complete=False), "full"),
    ("rd_go_m 0x100000000", dict(complete=False), 'no "complete" stamp'),
], ids=["empty", "wrapped", "full", "unfinished"])
def test_one_line_says_what_is_missing(perf, processor, words, options, told):
    trace = NestTrace(words, size=4096, **options)
    record(perf, trace, processor=processor)
    result = perf.run("script", "-F", "ip")
    assert len(result.stdout.splitlines()) == len(trace.commands)
    notice, = notices(result)
    assert "n0.p2.c0" in notice and told in notice


def test_a_response_without_its_command_is_dumped_alone(perf):
    record(perf, NestTrace("""
        rd_go_m 0x100000000 ticket=1 chip=3 resp=go_Me:lpc after=5000
        cp_m 0x100000000 ticket=4 x5001"""))
    dump = perf.run("script", "-D").stdout
    assert " : CRESP 0x02 ticket:0x01 scope:ln by:g0.c3\n" in dump and "resp:" not in dump


def test_without_a_map_everything_is_unmapped(perf):
    record(perf, memory=[])
    assert perf.rows() == TRACE.rows(MemoryMap([]))


@pytest.mark.parametrize("ranges, found", [
    ("0x1000 4K 7 0", {0xffc: None, 0x1000: 0, 0x1ffc: 0xffc, 0x2000: None}),
    ("0 4K 7 0x8000; 0x1000 4K 7 0", {0: 0x8000, 0xffc: 0x8ffc, 0x1000: 0}),
    ("0x1000 0 7 0", {0x1000: None}),
    ("0x1000 4K 7 0; 0x1000 4K 7 0", {0x1004: 4}),
    ("0x2000 4K 7 0x10000; 0x1000 16K 7 0x20000",
     {0x1000: 0x20000, 0x2000: 0x10000, 0x3000: 0x22000}),
    ("0x1000 16K 7 0x20000; 0x2000 4K 7 0x10000", {0x2000: 0x21000}),
    ("0x1000 4K 11 0x5000; 0x1000 4K 7 0x9000", {0x1000: 0x9000}),
    ("0x1000 4K 7 -; 0x1000 4K 7 0x9000", {0x1000: 0x9000}),
    ("0x7fffffffffff0000 0x8000000000020000 7 0", {0x1000: None}),
    ("0x2000 0xffffffffffffffff 7 0", {0x1000: None, 0x3000: 0x1000}),
    ("0xfffffffff000 4K 7 0x1000", {0xfffffffffffc: 0x1ffc}),
], ids=lambda value: value if isinstance(value, str) else "")
def test_the_map_at_its_edges(perf, ranges, found):
    record(perf, NestTrace(";".join(f"rd_go_m {physical}" for physical in found)),
           MemoryMap.from_words(ranges))
    perf.config("htm.partition", "all")
    assert perf.rows() == {
        ("unmapped", hexadecimal(physical)) if logical is None
        else ("lpar-7", hexadecimal(logical)): 1 for physical, logical in found.items()}


def test_repeated_map_blocks(perf):
    record(perf, memory=MEMORY.blocks(entries=2) * 2)
    assert perf.rows() == ROWS


@both_decoders
@pytest.mark.parametrize("command", ["script", "report"])
def test_the_dump(perf, command, processor):
    record(perf, processor=processor)
    dump = perf.run(command, "-D").stdout
    physical, logical = ((perf.dir / f"{BIN}{suffix}").read_text() for suffix in (".out", ".out.l"))

    assert sorted(addresses(physical)) == sorted(("addr", c.physical, "") for c in TRACE.commands)
    assert set(addresses(logical)) == {
        ("addr", 0x1080, ""), ("addr", 0x10002000, ""), ("addr", 0, ""),
        ("phys", 0x200001080, ""), ("phys", 0x400000100, ""), ("phys", 0x500000180, "")}
    assert sorted(line[1] for line in re.finditer(RECORD_LINE, physical, re.M)
                  if "addr:" in line[0]) == sorted(c.name for c in TRACE.commands)
    # The trace follows the last record, and its samples are not dumped.
    assert "PERF_RECORD_" not in dump[dump.index(logical):]
    assert "lpar-7" not in dump.replace(logical, "")


@both_decoders
def test_the_dump_of_several_partitions(perf, processor):
    record(perf, processor=processor)
    perf.config("htm.partition", "all")
    assert set(addresses(perf.run("script", "-D").stdout)) == {
        ("addr", 0x1080, "@lpar-7"), ("addr", 0x10002000, "@lpar-7"), ("addr", 0, "@lpar-7"),
        ("addr", 0x1080, "@lpar-11"), ("phys", 0x400000100, ""), ("phys", 0x500000180, "")}


def test_the_dump_without_a_map_has_no_logical_address(perf):
    record(perf, memory=[])
    assert {kind for kind, _, _ in addresses(perf.run("script", "-D").stdout)} == {"phys"}
