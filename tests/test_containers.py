# SPDX-License-Identifier: GPL-2.0
"""However a trace is packed into perf.data, the result is the same, or perf says why not."""
import re

import pytest

from examples import ALL_ROWS, BIN, MEMORY, ROWS, TRACE, TRANSLATION, record
from harness import notices, parse_rows
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target

pytestmark = pytest.mark.reading

FORMS = {
    "plain": {},
    "pipe": dict(pipe=True),
    "compressed": dict(compressed=True),
    "compressed pipe": dict(compressed=True, pipe=True),
    "big-endian": dict(big_endian=True),
    "big-endian pipe": dict(big_endian=True, pipe=True),
    "big-endian compressed": dict(big_endian=True, compressed=True),
    "no index": dict(index=False, cuts=[512]),
    "nothing after the data": dict(rounds=False),
    "records that span AUX records": dict(cuts=[8, 24, 136]),
}
OTHER = NestTrace("rd_go_m 0x100009000 x7")
OTHER_ROWS = {("lpar-7", "0x0000000000009000"): 7}


def one_notice(result, pattern):
    assert len([line for line in notices(result) if re.search(pattern, line)]) == 1, result.stderr


def htm_rows(result):
    return parse_rows(result.stdout).get("htm", {})


@pytest.mark.parametrize("layout", ["own", "v5", "v1"])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same(perf, form, layout):
    blocks = MEMORY.blocks(entries=3)
    record(perf, memory=blocks, layout=layout, **FORMS[form])
    source = dict(input=perf.data.read_bytes()) if "pipe" in form else {}
    rows = perf.rows("-i", "-" if source else "perf.data", **source)
    assert rows == (ROWS if layout == "own" else ALL_ROWS)
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE)
    assert (perf.dir / TRANSLATION).read_bytes() == b"".join(blocks)
    assert not list(perf.tmp.iterdir())


def test_a_pipe_that_was_saved_to_a_file(perf):
    record(perf, pipe=True, cuts=[256])
    assert perf.rows() == ROWS


@pytest.mark.parametrize("pipe", [False, True])
def test_two_targets(perf, pipe):
    Recording([Target(TRACE), Target(OTHER, node=1, chip=10)], MEMORY, cuts=[128],
              pipe=pipe).write(perf.data)
    assert perf.rows() == ROWS | OTHER_ROWS
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE)
    assert (perf.dir / "htm.bin.n1.p10.c0").read_bytes() == bytes(OTHER)
    assert (perf.dir / "translation.n1.p10.c0").read_bytes() == bytes(MEMORY)


def test_a_dump_after_the_map_is_a_later_period(perf):
    Recording([Target(TRACE, later=[OTHER])], MEMORY).write(perf.data)
    assert perf.rows() == ROWS | OTHER_ROWS
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE)
    assert (perf.dir / f"{BIN}.r2").read_bytes() == bytes(OTHER)


@pytest.mark.parametrize("form", ["plain", "pipe", "compressed", "big-endian"])
def test_a_dump_after_throttling_is_left_out(perf, form):
    Recording([Target(TRACE, later=[TRACE, TRACE], throttled=True)], MEMORY,
              **FORMS[form]).write(perf.data)
    assert perf.rows() == ROWS
    assert perf.files() == {"perf.data", BIN, TRANSLATION}


@pytest.mark.parametrize("words", [
    lambda right: [right, right],
    lambda right: [right[:4] + [2, 7, 1, 2, 3]],
], ids=["twice", "a later version"])
def test_info_that_says_more(perf, words):
    record(perf, infos=words(Recording([Target(TRACE)]).info()))
    assert perf.rows() == ROWS


@pytest.mark.parametrize("words", [
    [], [8], [8, 1], [8, 1, 1], [8, 1, 1, 0x2001, 1], [8, 0], [8, 2, 1, 0x2001],
    [8, 2**63, 1, 0x2001], [8, 2**64 - 1, 1, 0x2001], [8, 2**32 + 1, 1, 0x2001],
    [8, 1, 2**40, 0x2001], [8, 1, 3, 0x2001], [8, 1, 1, 0x200f], [8, 2, 1, 0x2001, 1, 0x2001],
], ids=str)
def test_damaged_info_gives_the_rows_or_a_reason(perf, words):
    record(perf, infos=[words])
    result = perf.report(check=False)
    assert htm_rows(result) == ALL_ROWS or (notices(result) and not htm_rows(result))


def test_type_8_from_another_pmu(perf):
    record(perf, pmu="rvtrace")
    result = perf.report(check=False)
    one_notice(result, "PMU")
    assert not htm_rows(result) and perf.files() == {"perf.data"}


@pytest.mark.parametrize("entries", [5, 2**32 + 4, 2**59 + 4, 2**64 - 1])
def test_an_entry_count_beyond_the_block(perf, entries):
    block, = MEMORY.blocks()
    record(perf, memory=[block[:16] + entries.to_bytes(8, "big") + block[24:]])
    result = perf.report(check=False)
    assert htm_rows(result) == ROWS or any("map" in line for line in notices(result))


@pytest.mark.parametrize("layout", ["own", "v1"])
def test_without_a_map_addresses_stay_physical(perf, layout):
    record(perf, OTHER, memory=[], layout=layout)
    result = perf.report()
    assert htm_rows(result) == {("unmapped", "0x0000000100009000"): 7}
    one_notice(result, "no memory map")
    assert TRANSLATION not in perf.files()


def test_a_map_without_its_last_block(perf):
    record(perf, memory=MEMORY.blocks(entries=1)[:-1])
    result = perf.report()
    assert htm_rows(result) == ROWS
    one_notice(result, "incomplete")


def test_an_empty_trace(perf):
    Recording([Target(b"")], MEMORY).write(perf.data)
    one_notice(perf.report(check=False), r"n0\.p2\.c0.*(no trace|empty)")


def test_a_buffer_that_was_never_written(perf):
    Recording([Target(bytes(4096))], MEMORY).write(perf.data)
    result = perf.report(check=False)
    assert not htm_rows(result)
    assert any("n0.p2.c0" in line for line in notices(result))


def test_a_wrapped_buffer(perf):
    record(perf, NestTrace("rd_go_m 0x100009000 x7", start=False))
    result = perf.report()
    assert htm_rows(result) == OTHER_ROWS
    one_notice(result, "wrap")


def test_a_buffer_that_filled(perf):
    record(perf, NestTrace("rd_go_m 0x100009000 x7; rd_go_m 0x100009080 x7", complete=False))
    result = perf.report()
    assert htm_rows(result) == OTHER_ROWS | {("lpar-7", "0x0000000000009080"): 7}
    one_notice(result, "full|filled")


def test_a_trace_that_was_cut_short(perf):
    Recording([Target(bytes(TRACE)[:776])], MEMORY).write(perf.data)
    result = perf.report()
    assert 0 < htm_rows(result).total() < sum(ROWS.values())
    one_notice(result, "cut short|partial")


@pytest.mark.parametrize("layout", ["own", "v1"])
@pytest.mark.parametrize("lost", [0, 100], ids=["between records", "in a record"])
def test_the_file_of_a_killed_perf_record(perf, layout, lost):
    record(perf, memory=[], killed=True, layout=layout, cuts=[1024])
    perf.data.write_bytes(perf.data.read_bytes()[:-lost or None])
    result = perf.report(check=False)
    assert notices(result)
    assert (perf.dir / BIN).read_bytes()[:3072] == bytes(TRACE)[:3072]


@pytest.mark.parametrize("lost", [8, 100, 1000])
def test_a_pipe_that_ends_early(perf, lost):
    record(perf, memory=[], pipe=True, rounds=False, cuts=[1024])
    result = perf.report("-i", "-", input=perf.data.read_bytes()[:-lost], check=False)
    assert htm_rows(result).total() == sum(ALL_ROWS.values())
    assert notices(result)


@pytest.mark.parametrize("processor, named", [("power8", "POWER8"), ("131,256", "131"),
                                              ("", "processor")])
def test_an_unknown_layout_is_never_guessed(perf, processor, named):
    Recording([Target(TRACE)], MEMORY, processor=processor).write(perf.data)
    result = perf.report(check=False)
    assert not htm_rows(result)
    assert any(named in line for line in notices(result))
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE)


def test_llat_is_extracted_and_dumped_raw(perf):
    trace = bytes(range(256))
    Recording([Target(trace, "llat")], MEMORY, processor="power10").write(perf.data)
    result = perf.report(check=False)
    one_notice(result, "LLAT")
    assert not htm_rows(result)
    assert (perf.dir / BIN).read_bytes() == trace
    assert "f0f1f2f3f4f5f6f7" in perf.run("script", "-D").stdout.replace(" ", "")
