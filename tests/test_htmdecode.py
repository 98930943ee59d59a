# SPDX-License-Identifier: GPL-2.0
"""POWER10 nest traces: whatever the outside decoder prints or does."""
import os
import re
import signal

import pytest

from examples import BIN, ROWS, TRACE, TRANSLATION, hexadecimal, record
from harness import notices, parse_rows, wait_until_gone

pytestmark = pytest.mark.reading

LINE = b"  1a : RCMD rd_go_s addr:0x000100000AB0 scope:ln\n"


@pytest.fixture(autouse=True)
def power10(perf):
    record(perf, processor="power10")


def decoder(perf, script):
    """Replaces the stand-in by a shell script, in which $HTMDECODE_TEXT is the right text."""
    (perf.home / "bin/htmdecode").write_text(f"#!/bin/sh\n{script}\n")


def without_addresses(text):
    return re.sub(rb"(?i)(addr|phys):0x[0-9a-f]+", b"@", text)


@pytest.mark.parametrize("text, found", [
    (LINE, [0xab0]),
    (LINE.lower(), [0xab0]),
    (LINE.rstrip(), [0xab0]),
    (b"1:RCMD\n\n1 : CRESP go_M\n" + LINE, [0xab0]),
    (b"\t1A : RCMD\trd_go_s\taddr:0x100000ab0", [0xab0]),
    (LINE.replace(b"\n", b"\r\n") * 2, [0xab0, 0xab0]),
    (b"\xef\xbb\xbf" + LINE, [0xab0]),
    (b"1 : RCMD rwitm addr:0x100000010\r\n", [0x10]),
    (b"1 : RCMD copy addr:0x100000010,addr:0x300000020 addr:0x100000010\n",
     [0x10, 0x10000020, 0x10]),
    (b"1 : RCMD first addr:0x100000000 last addr:0x10fffffff past addr:0x110000000\n",
     [0, 0xfffffff]),
    (b"1 : RCMD rwitm addr:0x00000000000000000100000010\n", [0x10]),
    (b"1 : RCMD rwitm addr:0x10000000100000010\n" + LINE, [0xab0]),
    (b"1 : RCMD rwitm addr:0x addr: addr:0xg\n" + LINE, [0xab0]),
    (b"filter addr:0x100000010\nxyz : RCMD rwitm addr:0x100000010\n" + LINE, [0xab0]),
    (b"1 : RCMD rwitm \0\xff\x1b[1m addr:0x100000010\n", [0x10]),
    (b"1 : RCMD " + b"x" * 500 + b" addr:0x100000010\n", [0x10]),
    (b"1 : RCMD rwitm " + b"x" * 300_000 + b" addr:0x100000010\n" + LINE, [0x10, 0xab0]),
    (b"1 : RCMD rwitm" + b" addr:0x100000010" * 5000 + b"\n", [0x10] * 5000),
], ids=["plain", "lower case", "no final newline", "no address", "tabs", "CRLF", "byte order mark",
        "address before CR", "several", "first and last byte", "leading zeros", "65 bits",
        "no digits", "not a record", "binary", "long label", "long line", "many addresses"])
def test_decoder_text(perf, text, found):
    perf.htmdecode(bytes(TRACE), text)
    assert [int(ip, 16) for ip, in perf.script("ip")] == found
    perf.run("script", "-D")
    logical = (perf.dir / f"{BIN}.out.l").read_bytes()
    assert (perf.dir / f"{BIN}.out").read_bytes() == text
    assert without_addresses(logical) == without_addresses(text)
    records = b"\n".join(re.findall(rb"(?m)^(?:\xef\xbb\xbf)?\s*[0-9a-fA-F]+ : .*", logical))
    assert [int(a, 16) for a in re.findall(rb"addr:0x([0-9a-fA-F]+)", records)] == found


def test_text_that_arrives_byte_by_byte(perf):
    decoder(perf, 'dd bs=1 status=none if="$HTMDECODE_TEXT"')
    assert perf.rows() == ROWS


def test_a_line_past_the_limit_is_refused(perf):
    decoder(perf, "exec cat /dev/zero")
    result = perf.run("script", check=False)
    assert result.returncode and any("line" in line for line in notices(result))


def test_htm_decoder_names_the_program(perf):
    program = perf.home / "my $(decoder) 'v2'"
    (perf.home / "bin/htmdecode").rename(program)
    perf.config("htm.decoder", program)
    assert perf.rows() == ROWS


def test_the_decoder_does_not_eat_a_pipe(perf):
    record(perf, processor="power10", pipe=True)
    decoder(perf, 'cat - "$HTMDECODE_TEXT"')
    assert perf.rows("-i", "-", input=perf.data.read_bytes()) == ROWS


@pytest.mark.parametrize("setting", [None, "/nowhere/decode", "/dev/null"])
def test_without_the_decoder(perf, setting):
    (perf.home / "bin/htmdecode").unlink()
    if setting:
        perf.config("htm.decoder", setting)
    result = perf.report(check=False)
    assert any((setting or "htmdecode") in line and "htm.decoder" in line
               for line in notices(result))
    assert result.returncode and not any(parse_rows(result.stdout).values())
    assert perf.files() == {"perf.data", BIN, TRANSLATION}

    # The records are in POWER9's layout, which must not be tried.
    dump = perf.run("script", "-D", check=False).stdout
    assert bytes(TRACE)[16:32].hex() in dump.replace(" ", "")
    assert "addr:0x" not in dump and "rd_go_m" not in dump


@pytest.mark.parametrize("ending, told", [
    ("echo bad record >&2; exit 3", r"(?s)bad record.*htm: .*\b3\b"),
    ("kill -KILL $$", r"htm: .*(signal|Killed)"),
], ids=["fails", "killed"])
@pytest.mark.parametrize("command", [["script"], ["script", "-D"], ["report", "--stdio"],
                                     ["inject", "--itrace", "-i", "perf.data", "-o", "/dev/null"]],
                         ids=" ".join)
def test_a_partial_result_is_not_passed_off_as_whole(perf, command, ending, told):
    decoder(perf, f'head -20 "$HTMDECODE_TEXT"; {ending}')
    result = perf.run(*command, check=False)
    assert re.search(told, result.stderr)
    assert result.returncode and not (command[0] == "report" and "lpar-7" in result.stdout)
    assert perf.files() <= {"perf.data", BIN, TRANSLATION}


@pytest.mark.parametrize("script", ["exit 0", "echo usage: htmdecode FILE"])
def test_a_decoder_that_gives_no_record(perf, script):
    decoder(perf, script)
    assert any("htmdecode" in line for line in notices(perf.report(check=False)))


def test_a_decoder_that_writes_much_to_stderr(perf):
    decoder(perf, 'yes warning | head -200000 >&2; cat "$HTMDECODE_TEXT"')
    result = perf.report()
    assert parse_rows(result.stdout)["htm"] == ROWS and "warning" in result.stderr


def test_many_labels(perf):
    perf.htmdecode(bytes(TRACE), b"".join(b"%x : RCMD op%d addr:0x100000010\n" % (i, i)
                                          for i in range(5000)))
    assert [words[0] for words in perf.script("synth")] == [f"op{i}" for i in range(5000)]
    assert perf.rows() == {("lpar-7", hexadecimal(0x10)): 5000}


@pytest.mark.parametrize("export", ["true", "false"])
@pytest.mark.parametrize("stop", ["head", "Ctrl-C", "kill"])
@pytest.mark.parametrize("command", [["script"], ["script", "-D"]], ids=" ".join)
def test_stopping_leaves_nothing_behind(perf, command, stop, export):
    perf.config("htm.export", export)
    decoder(perf, f"echo $$ > $HOME/pid; exec yes '{LINE.decode().rstrip()}'")
    with perf.start(*command) as process:
        while b"ab0" not in process.stdout.readline().lower():
            assert process.poll() is None
        if stop == "head":
            process.stdout.close()
        else:
            # A terminal signals the whole group; kill(1) only perf.
            (os.killpg if stop == "Ctrl-C" else os.kill)(process.pid, signal.SIGINT)
        perf.finish(process)
    wait_until_gone(int((perf.home / "pid").read_text()))
    assert perf.files() <= {"perf.data", BIN, TRANSLATION}
    assert not list(perf.tmp.iterdir())
