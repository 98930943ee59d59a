# SPDX-License-Identifier: GPL-2.0
"""perf htm export."""
import stat
import struct

import pytest

from examples import MEMORY
from harness import shared
from tracewriter.core import CoreTrace
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target

pytestmark = pytest.mark.reading

NEST = NestTrace("rd_go_s 0x100000080 x40")
LATER = NestTrace("rwitm 0x100000100")
CORE = CoreTrace("at 0x1000; nop")
HEADER = "0000000000010002 6000 07010000"


def export(perf, format, *args, **options):
    perf.run("htm", "export", "--format", format, "-o", "out", *args, **options)
    return (perf.dir / "out").read_bytes()


def qtrace(perf, trace):
    Recording([Target(trace, "core")], processor="power10").write(perf.data)
    return export(perf, "qtrace")


@pytest.mark.parametrize("number", ["01", "02", "04", "05", "07", "08", "10"])
def test_real_dump_gives_the_reference_qtrace(perf, number):
    expected = shared(f"power10-dumps/{number}.qt").read_bytes()
    if number == "05":
        # The reference takes its page size from a walk for another page.
        expected = bytes.fromhex(HEADER) + expected[14:22] + expected[27:]
    perf.run("htm", "import", shared(f"power10-dumps/{number}.htm"))
    assert export(perf, "qtrace") == expected


@pytest.mark.parametrize("words, records", [
    ("nop; bc 0x1100; bc 0x1100 taken; nop",
     "60000000 0001 0000  418200fc 6001 0000 000080"
     "418200f8 e041 0000 000080 0000000000001100  60000000 0001 0000"),
    ("nop; at 0x900; rfid 0x1004",
     "60000000 e041 0000 000010 0000000000000900  4c000024 6001 0000 000008"),
    ("0x04000000:0xe4640000 0x8008; at 0x900; nop",
     "04000000 0801 0000 0000000000008008  e4640000 e041 0000 000010 0000000000000900"
     "60000000 0001 0000"),
    ("nop; stamp full lost=3; at 0x2000; nop",
     "60000000 e041 0000 000010 0000000000002000  60000000 0001 0000"),
    ("page 0x20000 0x5550000 64K; page 0x30000 0x7000 4K;"
     "walk data 0x30008; ld 0x30008; at 0x20010; walk 0x20010; nop",
     "e8640000 ea51 0300 000010 0000000000030008 00000007 0000000000020010 00000555 10 0c"
     "60000000 0001 0000"),
], ids=["branches", "interrupt", "prefixed", "gap", "pages"])
def test_qtrace_records(perf, words, records):
    assert qtrace(perf, CoreTrace(f"at 0x1000; {words}")) == bytes.fromhex(
        f"{HEADER} 0000000000001000 {records}")


def test_long_qtrace_follows_the_program(perf):
    trace = CoreTrace("at 0x1000;" + "nop x6; b 0x1000;" * 3000)
    loop = struct.pack(">IHH", 0x60000000, 1, 0) * 6 + bytes.fromhex("4bffffe8")
    assert qtrace(perf, trace)[22:] == (
        (loop + bytes.fromhex("e041 0000 000008 0000000000001000")) * 2999
        + loop + bytes.fromhex("6001 0000 000008"))


@pytest.mark.parametrize("form", [{}, {"pipe": True}, {"big_endian": True}, {"layout": "v1"}],
                         ids=str)
def test_raw_is_what_the_hardware_wrote(perf, form):
    Recording([Target(NEST)], cuts=[24, 104], **form).write(perf.data)
    piped = perf.data.read_bytes() if "pipe" in form else None
    assert export(perf, "raw", input=piped) == bytes(NEST)
    assert perf.files() == {"perf.data", "out"}
    assert stat.S_IMODE((perf.dir / "out").stat().st_mode) == 0o600


def test_one_of_several_traces_must_be_chosen(perf):
    Recording([Target(NEST, later=[LATER]), Target(CORE, "core", chip=0, core=6)], MEMORY,
              processor="power10").write(perf.data)
    result = perf.run("htm", "export", "--format", "raw", "-o", "out", check=False)
    assert result.returncode and "n0.p2.c0.r2 (nest)" in result.stderr
    assert perf.files() == {"perf.data"}
    for name, trace in ("n0.p2.c0", NEST), ("n0.p2.c0.r2", LATER), ("n0.p0", CORE):
        assert export(perf, "raw", "--target", name) == bytes(trace)
    assert export(perf, "qtrace").startswith(bytes.fromhex(HEADER))


@pytest.mark.parametrize("args, cause", [
    (("--format", "qtrace", "-o", "out"), "needs a core trace"),
    (("--format", "text", "-o", "out"), "Give --format raw or"),
    (("--format", "raw"), "with -o"),
    (("--format", "raw", "-o", "perf.data"), "would replace the input"),
    (("--format", "raw", "-o", "/dev/full"), "No space left"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_export_is_refused(perf, args, cause):
    Recording([Target(NEST)]).write(perf.data)
    result = perf.run("htm", "export", *args, check=False)
    assert result.returncode and cause in result.stderr
    assert perf.files() == {"perf.data"}


@pytest.mark.parametrize("name", ["-", "link"])
def test_standard_output_is_written_to(perf, name):
    Recording([Target(NEST)]).write(perf.data)
    (perf.dir / "link").symlink_to("/proc/self/fd/1")
    with open(perf.dir / "out", "wb") as out:
        perf.run("htm", "export", "--format", "raw", "-o", name, stdout=out)
    assert (perf.dir / "out").read_bytes() == bytes(NEST)
    assert perf.files() == {"perf.data", "out", "link"}
