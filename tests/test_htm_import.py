# SPDX-License-Identifier: GPL-2.0
"""perf htm import, and what all commands of perf htm share."""
import gzip
import lzma
import os
import platform
import random
import signal
import stat
import struct
import subprocess

import pytest

from harness import BUILD, file_limit, shared, shared_bytes
from tracewriter.core import CoreTrace
from tracewriter.memory import MemoryMap
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target

pytestmark = pytest.mark.reading

MEMORY = MemoryMap.from_words("0x100000000 256M 7 0x20000000; 0x200000000 256M 11 0")
NEST = NestTrace("rd_go_s 0x100000080 x3; rwitm 0x100001000; rd_go_m 0x200000100 x2")
CORE = CoreTrace("at 0x10000000; nop x3; b 0x10000000; nop")
P9 = "--type", "nest", "--processor", "power9"
PACKERS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "xz": lzma.compress,
    "two gzip members": lambda data: gzip.compress(data[:50]) + gzip.compress(data[50:]),
    "padded gzip": lambda data: gzip.compress(data) + bytes(512),
}


def put(perf, **files):
    for name, content in files.items():
        (perf.dir / name).write_bytes(bytes(content))


def exported(perf, *args):
    perf.run("htm", "export", "--format", "raw", "-o", "exported", *args)
    return (perf.dir / "exported").read_bytes()


def refusal(perf, *args, **options):
    """The message of a command that must fail, and leave no file."""
    before = perf.files()
    result = perf.run("htm", *args, check=False, **options)
    assert result.returncode and not result.stdout
    assert perf.files() == before
    return result.stderr


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("packing", PACKERS)
def test_nest_dump_becomes_a_report(perf, packing, piped):
    trace = PACKERS[packing](bytes(NEST))
    put(perf, dump=trace, map=PACKERS[packing](bytes(MEMORY)))
    perf.run("htm", "import", *P9, "--map", "map", "--partition", 7, "-" if piped else "dump",
             input=trace if piped else None)
    assert perf.files() == {"dump", "map", "perf.data"}
    assert stat.S_IMODE(perf.data.stat().st_mode) == 0o600
    assert perf.rows() == NEST.rows(MEMORY, 7)


@pytest.mark.parametrize("options", [(), ("--partition", 7)])
def test_addresses_stay_physical_without_a_map(perf, options):
    result = perf.run("htm", "import", *P9, *options, "-", input=bytes(NEST))
    assert "physical" in result.stderr
    assert "restricted" not in perf.report().stderr
    assert perf.rows() == NEST.rows(MemoryMap([]))
    dump = perf.run("script", "-D").stdout
    assert "phys:0x" in dump and "addr:0x" not in dump


def test_side_files_come_back_as_they_were(perf):
    trace, translation = "htm.bin.n1.p3.c0", "translation.n1.p3.c0"
    (perf.home / trace).write_bytes(bytes(NEST))
    (perf.home / translation).write_bytes(b"".join(MEMORY.blocks(entries=1)))
    perf.run("htm", "import", *P9, "--map", perf.home / translation, perf.home / trace)
    assert perf.rows() == NEST.rows(MEMORY)
    for name in trace, translation:
        assert (perf.dir / name).read_bytes() == (perf.home / name).read_bytes()


def test_power10_nest_dump_goes_to_htmdecode(perf):
    put(perf, dump=NEST, map=MEMORY)
    perf.htmdecode(bytes(NEST), b"  1a : RCMD rd_go_s addr:0x100000F00\n")
    perf.run("htm", "import", "--type", "NEST", "--processor", "POWER10", "--map", "map", "dump")
    assert perf.rows() == {("lpar-7", "0x0000000020000f00"): 1}


@pytest.mark.parametrize("options", [(), ("--type", "core")])
def test_core_dump_is_recognised(perf, options):
    perf.run("htm", "import", *options, "-", input=bytes(CORE))
    assert [int(ip, 16) for ip, in perf.script("ip")] == CORE.executed


def test_c2c_reads_an_imported_trace(perf):
    put(perf, map=MEMORY, dump=NestTrace(
        "rd_go_s 0x100000080 by=l2.0.0 resp=go_S:T x4; rwitm 0x100000088 by=l2.5.1 resp=go_M:T"))
    perf.run("htm", "import", *P9, "--map", "map", "--partition", 7, "dump")
    result = perf.run("c2c", "report", "--stdio")
    assert "0xc000000020000080" in result.stdout


def test_header_tells_nothing_of_this_machine(perf):
    perf.run("htm", "import", *P9, "-", input=bytes(NEST))
    header = perf.run("report", "--header-only", "-I").stdout
    assert "cpuid : 78,0" in header and "arch : ppc64le" in header
    assert "pmu mappings: htm = " in header
    assert platform.release() not in header and "# hostname" not in header


@pytest.mark.parametrize("size", [8, 1 << 20, (3 << 20) + 13])
def test_every_whole_word_is_kept(perf, size):
    trace = random.Random(size).randbytes(size)
    put(perf, map=MEMORY)
    result = perf.run("htm", "import", "--type", "llat", "--map", "map", "-", input=trace)
    assert exported(perf) == trace[:size // 8 * 8]
    assert ("last 5 bytes are left out" in result.stderr) == bool(size % 8)


def test_published_recording_survives_export_and_import(perf):
    put(perf, published=shared_bytes("recordings/v5-nest-p9.data.xz"))
    exported(perf, "-i", "published")
    perf.run("htm", "import", *P9, "--map", shared("recordings/translation.xz"), "--partition", 7,
             "exported")
    rows = perf.rows()
    assert (rows.total(), len(rows)) == (24937, 23031)
    assert rows["lpar-7", "0x0000000205c449a0"] == 132


@pytest.mark.parametrize("trace, options, cause", [
    (NEST, ("--type", "nest"), "needs --processor"),
    (NEST, (), "--type nest"),
    (NEST, ("--type", "core"), "lacks the signature"),
    (NEST, ("--type", "nest", "--processor", "power8"), "takes power9"),
    (NEST, ("--type", "fabric"), "takes nest, core or llat"),
    (NEST, (*P9, "--partition", "-1"), "unsigned numerical value"),
    (NEST, (*P9, "--target", "n0.p256.c0"), "such as n0.p2.c0"),
    (NEST, (*P9, "-o", "absent/perf.data"), "cannot write absent/perf.data: No such file"),
    (NEST, (*P9, "-o", "."), "Is a directory"),
    (NEST, (*P9, "-o", "dump"), "would replace the input"),
    (CORE, P9, "signature of a core trace"),
    (CORE, ("--processor", "power9"), "POWER9"),
    (struct.pack(">2Q", 0xabcde00, 0x1234) * 500, ("--type", "core"), "POWER8"),
    (b"", P9, "is empty"),
    (b"PERFILE2" + bytes(96), P9, "a recording already"),
    (gzip.compress(bytes(NEST))[:-12], P9, "damaged or cut short"),
    (lzma.compress(bytes(3 << 20))[:-12], P9, "damaged or cut short"),
    (b"\x28\xb5\x2f\xfd" + bytes(12), P9, "'zstd -dc'"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_import_is_refused(perf, trace, options, cause):
    put(perf, dump=trace)
    assert cause in refusal(perf, "import", *options, "dump")


@pytest.mark.parametrize("content, cause", [
    (b"", "no entries"),
    (bytes(4096), "no entries"),
    (b"0x100000000 256M 7 0x20000000 and other text\n", "not a memory map"),
    (bytes(CORE), "not a memory map"),
    (b"".join(MEMORY.blocks(entries=1))[:-8], "the block at byte 64"),
    (gzip.compress(MEMORY.blocks()[0] * 200000), "too large"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_bad_map_is_refused(perf, content, cause):
    put(perf, dump=NEST, map=content)
    assert cause in refusal(perf, "import", *P9, "--map", "map", "dump")


def test_older_recording_is_kept(perf):
    put(perf, dump=NEST)
    perf.data.write_bytes(b"costly")
    assert "perf.data.old" in perf.run("htm", "import", *P9, "dump").stderr
    assert (perf.dir / "perf.data.old").read_bytes() == b"costly"


def test_full_disk_leaves_the_older_recording(perf):
    put(perf, dump=bytes(NEST) + bytes(1 << 20))
    perf.data.write_bytes(b"costly")
    limited = file_limit(32 << 10)
    assert "cannot write perf.data" in refusal(perf, "import", *P9, "dump", wrap=limited)
    assert perf.data.read_bytes() == b"costly"


def test_interrupt_leaves_no_file(perf):
    with perf.start("htm", "import", *P9, "-", stdin=-1) as process:
        # This returns only when perf is well into the trace.
        process.stdin.write(bytes(NEST) + bytes(3 << 20))
        assert perf.files()
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    assert not perf.files()


def test_odd_names_are_only_names(perf):
    name = "-a b'$(c)"
    (perf.dir / name).write_bytes(gzip.compress(bytes(NEST)))
    perf.run("htm", "import", *P9, "-o", f"{name}.data", "--", name)
    assert exported(perf, "-i", f"{name}.data") == bytes(NEST)


def test_help_lists_the_commands(perf):
    # UBSan finds fault with perf's own help.
    assert "   htm  " in subprocess.check_output([BUILD / "perf", "help"], text=True)
    for args in (), ("sta",):
        assert all(f"   {name} " in refusal(perf, *args)
                   for name in ("import", "stat", "heatmap", "export"))


@pytest.mark.parametrize("command", [
    ("import", *P9), ("stat", "-i"), ("heatmap", "--svg", "out", "-i"),
    ("export", "--format", "raw", "-o", "out", "-i")], ids=lambda command: command[0])
def test_mistakes_get_a_message(perf, command):
    assert "absent: No such file" in refusal(perf, *command, "absent")
    assert "unknown option `bogus'" in refusal(perf, *command, "absent", "--bogus")
    if command[0] != "import":
        put(perf, dump=NEST)
        assert "'perf htm import'" in refusal(perf, *command, "dump")
        Recording([Target(NEST)], MEMORY, infos=[]).write(perf.data)
        assert "HTM" in refusal(perf, *command, "perf.data")
        Recording([Target(NEST)], MEMORY).write(perf.data)
        assert "n0.p2.c0 (nest)" in refusal(perf, *command, "perf.data", "--target", "n0.p3")
