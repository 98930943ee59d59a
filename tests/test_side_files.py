# SPDX-License-Identifier: GPL-2.0
"""htm.bin.*, translation.* and the decoded text: when, where and how they are written."""
import os
import stat

import pytest

from examples import BIN, MEMORY, ROWS, TRACE, TRANSLATION, record
from harness import file_limit, notices, parse_rows
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target

pytestmark = pytest.mark.reading
both_decoders = pytest.mark.parametrize("processor", ["power9", "power10"])

EXTRACTED = {BIN, TRANSLATION}
DECODED = {f"{BIN}.out", f"{BIN}.out.l"}
# Root writes anywhere, unless it gives that up.
ORDINARY_USER = ("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()


def complaints(result):
    return [line for line in notices(result) if "htm.partition" not in line]


@both_decoders
@pytest.mark.parametrize("command, files", [
    ("report", EXTRACTED), ("script", EXTRACTED),
    ("report -D", EXTRACTED | DECODED), ("script -D", EXTRACTED | DECODED)])
def test_what_each_command_writes(perf, command, files, processor):
    record(perf, processor=processor)
    perf.run(*command.split(), umask=0)
    assert perf.files() == {"perf.data"} | files
    assert {stat.S_IMODE((perf.dir / name).stat().st_mode) for name in files} == {0o600}


@pytest.mark.parametrize("pipe", [False, True])
@pytest.mark.parametrize("command", [
    "report --no-itrace", "script --no-itrace", "script -D --no-itrace", "report --header-only",
    "script --header-only", "report --stats", "evlist", "evlist -v", "buildid-list",
    "buildid-list --with-hits", "inject -o /dev/null"])
def test_commands_that_decode_nothing(perf, command, pipe):
    record(perf, processor="power10", pipe=pipe)
    (perf.home / "bin/htmdecode").write_text("#!/bin/sh\ntouch decoder-ran\n")
    result = perf.run(*command.split(), "-i", "-" if pipe else "perf.data",
                      input=perf.data.read_bytes() if pipe else None)
    assert perf.files() == {"perf.data"}
    assert "lpar-7" not in result.stdout and not notices(result)


def test_equal_files_are_left_alone(perf):
    record(perf)
    perf.run("script", "-D")
    before = {name: (perf.dir / name).stat().st_ino for name in EXTRACTED}
    perf.run("script", "-D")
    assert {name: (perf.dir / name).stat().st_ino for name in EXTRACTED} == before
    assert perf.files() == {"perf.data"} | EXTRACTED | DECODED


@pytest.mark.parametrize("stale", [b"", bytes(TRACE)[:-8], bytes(TRACE) + b"more",
                                   bytes(TRACE)[:-1] + b"x"],
                         ids=["empty", "shorter", "longer", "last byte"])
def test_a_differing_file_becomes_old(perf, stale):
    record(perf, processor="power10")
    for name in EXTRACTED | DECODED:
        (perf.dir / name).write_bytes(stale)
    perf.run("script", "-D")
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE)
    assert (perf.dir / TRANSLATION).read_bytes() == bytes(MEMORY)
    assert (perf.dir / f"{BIN}.out").read_bytes() == TRACE.text()
    assert all((perf.dir / f"{name}.old").read_bytes() == stale for name in EXTRACTED | DECODED)


@both_decoders
def test_export_off(perf, processor):
    record(perf, processor=processor)
    (perf.dir / BIN).write_bytes(b"stale")
    perf.config("htm.export", "false")
    assert perf.rows() == ROWS
    assert "rd_go_m" in perf.run("script", "-D").stdout
    assert perf.files() == {"perf.data", BIN} and (perf.dir / BIN).read_bytes() == b"stale"
    assert not list(perf.tmp.iterdir())


@pytest.mark.parametrize("name", ["out", "-f", "a b 'c' $HOME `x`;%s", "é"])
def test_dumpdir(perf, name):
    record(perf, processor="power10")
    perf.data.rename(perf.dir / f"{name}.data")
    (perf.dir / name).mkdir()
    perf.config("auxtrace.dumpdir", name)
    assert not complaints(perf.run("script", "-D", f"--input={name}.data"))
    assert set(os.listdir(perf.dir / name)) == EXTRACTED | DECODED
    assert perf.files() == {name, f"{name}.data"}


@pytest.mark.parametrize("obstacle", ["link", "link to an equal file", "dangling link", "FIFO",
                                      "directory"])
def test_something_else_at_the_name(perf, obstacle):
    record(perf, processor="power10")
    victim, content = perf.home / "victim", bytes(TRACE) if "equal" in obstacle else b"precious"
    if obstacle != "dangling link":
        victim.write_bytes(content)
    for name in [*EXTRACTED, *DECODED, f"{BIN}.old"]:
        {"FIFO": os.mkfifo, "directory": os.mkdir}.get(
            obstacle, lambda path: path.symlink_to(victim))(perf.dir / name)
    result = perf.run("script", "-D")
    assert "addr:0x" in result.stdout
    assert not victim.exists() if obstacle == "dangling link" else victim.read_bytes() == content
    assert stat.S_ISREG((perf.dir / BIN).lstat().st_mode) or complaints(result)


@both_decoders
@pytest.mark.parametrize("problem", ["read-only", "missing"])
def test_a_directory_that_cannot_be_written(perf, problem, processor):
    record(perf, processor=processor)
    (perf.dir / BIN).write_bytes(b"stale")
    if problem == "missing":
        perf.config("auxtrace.dumpdir", "nowhere")
    else:
        perf.dir.chmod(0o555)
    result = perf.report(wrap=ORDINARY_USER)
    assert parse_rows(result.stdout)["htm"] == ROWS and len(complaints(result)) == 1
    result = perf.run("script", "-D", wrap=ORDINARY_USER)
    assert "addr:0x" in result.stdout and len(complaints(result)) == 1
    assert perf.files() == {"perf.data", BIN} and not list(perf.tmp.iterdir())


def test_a_write_that_fails_leaves_no_partial_file(perf):
    record(perf)
    result = perf.run("script", "-D", wrap=file_limit(2000))
    assert result.stdout.count("addr:0x") == 60 and len(complaints(result)) == 1
    assert perf.files() <= {"perf.data", TRANSLATION}


@both_decoders
def test_reports_at_once(perf, processor):
    record(perf, processor=processor)
    processes = [perf.start("script", "-D") for _ in range(4)]
    results = [perf.finish(process) for process in processes]
    assert {(r.returncode, r.stdout.count("addr:0x"), len(complaints(r))) for r in results} == {
        (0, 60, 0)}
    assert perf.files() == {"perf.data"} | EXTRACTED | DECODED
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE)


def test_another_report_leaves_the_decoder_its_file(perf):
    record(perf, processor="power10")
    Recording([Target(NestTrace("rd_go_m 0x100009000 x7"))], MEMORY).write(perf.home / "other")
    stand_in = (perf.home / "bin/htmdecode").rename(perf.home / "stand-in")
    (perf.home / "bin/htmdecode").write_text(
        f'#!/bin/sh\n{perf.binary} script -i "$HOME/other" >"$HOME/said" 2>&1\n'
        f'exec {stand_in} "$@"\n')
    (perf.home / "bin/htmdecode").chmod(0o755)
    assert perf.rows() == ROWS
    said = (perf.home / "said").read_text()
    assert "another perf" in said and said.count("lpar-7") == 7


def test_the_type_is_added_only_to_names_that_clash(perf):
    Recording([Target(TRACE), Target(b"llat" * 2, "llat"), Target(b"LLAT" * 2, "llat", core=1)],
              MEMORY).write(perf.data)
    assert perf.rows() == ROWS
    assert {name: (perf.dir / name).read_bytes() for name in perf.files() if "bin" in name} == {
        f"{BIN}.t1": bytes(TRACE), f"{BIN}.t3": b"llat" * 2, "htm.bin.n0.p2.c1": b"LLAT" * 2}
