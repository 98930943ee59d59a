# SPDX-License-Identifier: GPL-2.0
"""Large traces, the stated limits, and progress."""
import re
import subprocess

import pytest

from examples import BIN, MEMORY, ROWS, TRACE, hexadecimal, record
from harness import notices
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target
from tracewriter.seeded import Seeded

HEAP = ("prlimit", f"--data={128 << 20}")


def test_the_heap_is_smaller_than_the_trace(perf):
    seeded = Seeded("nest-mixed", 160 << 20, perf.home)
    rows = seeded.rows("lpar-7")
    seeded.recording(cuts=[1 << 16]).write(perf.data)
    assert perf.rows(wrap=HEAP) == rows
    (perf.dir / BIN).unlink()

    perf.config("htm.export", "false")
    perf.run("script", "-D", wrap=HEAP, stdout=subprocess.DEVNULL)
    # One AUX record holds it all.
    seeded.recording(pipe=True, cuts=[1 << 30]).write(perf.data)
    with subprocess.Popen(["cat", perf.data], stdout=subprocess.PIPE) as cat:
        assert perf.rows("-i", "-", wrap=HEAP, stdin=cat.stdout) == rows


def test_the_heap_is_smaller_than_the_decoder_text(perf):
    record(perf, processor="power10")
    (perf.home / "bin/htmdecode").write_text(
        f"#!/bin/sh\nyes '1 : RCMD rd_go_s addr:0x100000080 {'.' * 100}' | head -2000000\n")
    assert perf.rows(wrap=HEAP) == {("lpar-7", hexadecimal(0x80)): 2000000}


def test_the_heap_does_not_hold_injected_samples(perf):
    seeded = Seeded("nest-mixed", 64 << 20, perf.home)
    seeded.recording().write(perf.data)
    with perf.start("inject", "--itrace", "-i", "perf.data", "-o", "-", wrap=HEAP) as inject:
        assert perf.rows("-i", "-", wrap=HEAP, stdin=inject.stdout, sort="comm") == {
            ("lpar-7",): seeded.totals["lpar-7"]}


def test_more_rows_than_memory_holds(perf):
    seeded = Seeded("nest-distinct", 16 << 20, perf.home, counts=False)
    seeded.recording().write(perf.data)
    result = perf.run("report", "--stdio", wrap=HEAP, check=False)
    assert result.returncode and "%" not in result.stdout
    assert "Out of memory" in notices(result)[0]
    assert perf.rows(wrap=HEAP, sort="comm") == {("lpar-7",): seeded.totals["lpar-7"]}


def test_a_trace_over_4_gib(perf):
    with open(perf.home / "trace", "wb") as trace:
        trace.write(bytes(NestTrace("rd_go_m 0x100009000 x7", complete=False)))
        trace.seek(1 << 32)
        trace.write(bytes(TRACE))
    Recording([Target(perf.home / "trace")], MEMORY, cuts=[16 << 20]).write(perf.data)
    perf.config("htm.export", "false")
    assert perf.rows(wrap=HEAP) == ROWS | {("lpar-7", hexadecimal(0x9000)): 7}


@pytest.mark.reading
def test_many_targets(perf):
    Recording([Target(TRACE, node=i // 16, chip=i % 16) for i in range(256)],
              MEMORY).write(perf.data)
    assert perf.rows(wrap=("prlimit", "--nofile=64")) == {
        key: 256 * count for key, count in ROWS.items()}
    assert len(perf.files()) == 1 + 2 * 256


@pytest.mark.parametrize("pager", [False, True])
def test_progress_only_on_a_terminal(perf, pager):
    record(perf, processor="power10")
    perf.env["PERF_PAGER"] = "cat -u"
    (perf.home / "bin/htmdecode").write_text(
        '#!/bin/sh\nuntil [ -e "$HOME/seen" ]; do cat "$HTMDECODE_TEXT"; sleep 0.1; done\n'
        'cat "$HTMDECODE_TEXT"\n')
    output = {} if pager else dict(stdout=subprocess.DEVNULL)
    with perf.terminal("report", "--stdio", **output) as terminal, \
            perf.start("report", "--stdio") as quiet:
        terminal.read_until("(?i)decoding")
        (perf.home / "seen").touch()
        result = perf.finish(quiet)
    assert notices(result) and not re.search("(?i)decoding|\r", result.stderr)
