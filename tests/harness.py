# SPDX-License-Identifier: GPL-2.0
"""Runs perf as a user would, and reads what it prints."""
import lzma
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import termios
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest

TOP = Path(__file__).resolve().parent.parent
BUILD = TOP / "build"
# Guards against a hang. No test depends on speed.
TIMEOUT = int(os.environ.get("TEST_TIMEOUT", 300))

Result = subprocess.CompletedProcess[str]


def shared(name: str) -> Path:
    """A file of the data that is kept beside the checkout. Skips the test without it."""
    path = TOP.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip("../shared/data is absent")
    return path


def shared_bytes(name: str) -> bytes:
    """The same file's content, unpacked."""
    data = shared(name).read_bytes()
    return lzma.decompress(data) if name.endswith(".xz") else data


def notices(result: Result) -> list[str]:
    """The lines that HTM support wrote to standard error."""
    return re.findall(r"htm: .*", result.stderr)


def parse_rows(text: str) -> dict[str, Counter[tuple[str, ...]]]:
    """Reads `perf report --stdio -t TAB -F sample,KEY...`: {event: {keys: samples}}."""
    events: dict[str, Counter[tuple[str, ...]]] = {}
    for line in text.splitlines():
        if header := re.match(r"# Samples: .* of events? '(.*)'", line):
            rows = events.setdefault(header[1], Counter())
        elif "\t" in line and not line.startswith("#"):
            samples, *keys = (re.sub(r"^\[.\] ", "", cell.strip()) for cell in line.split("\t"))
            # C's "%#llx" gives the address 0 no prefix.
            keys = ["0x" + key if key == "0" * 16 else key for key in keys]
            rows[tuple(keys)] += int(samples)
    return events


def file_limit(size: int) -> tuple[str, ...]:
    """For `wrap`. As a full disk does, it fails a write part of the way through."""
    return "sh", "-c", f'trap "" XFSZ; exec prlimit --fsize={size} "$@"', "sh"


def wait_until_gone(pid: int) -> None:
    """Fails the test if a process that perf started stays alive."""
    for _ in range(TIMEOUT * 10):
        try:
            if ") Z " in Path(f"/proc/{pid}/stat").read_text():
                return
        except OSError:
            return
        time.sleep(0.1)
    os.kill(pid, signal.SIGKILL)
    pytest.fail("perf left a child running")


class Terminal:
    """The user's side of a terminal. `text` is all that was shown, escape sequences included."""

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self.text = ""

    def type(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def read_until(self, pattern: str | None) -> str:
        """Reads until the pattern is shown or, with None, until perf closes the terminal."""
        deadline = time.monotonic() + TIMEOUT
        while not (pattern and re.search(pattern, self.text)):
            left = deadline - time.monotonic()
            assert left > 0 and select.select([self.fd], [], [], left)[0], self.text
            try:
                self.text += os.read(self.fd, 1 << 16).decode(errors="replace")
            except OSError:
                assert not pattern, self.text
                break
        return self.text


class Perf:
    """A perf binary with a working directory, a home and a TMPDIR of its own."""

    def __init__(self, binary: Path, root: Path) -> None:
        self.binary = binary
        self.command = [str(binary)]
        self.dir, self.home, self.tmp = root / "work", root / "home", root / "tmp"
        for directory in self.dir, self.home / "bin", self.tmp:
            directory.mkdir(parents=True)
        self.data = self.dir / "perf.data"
        self.env = {
            "PATH": f"{self.home}/bin:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.tmp),
            "PERF_CONFIG": str(self.home / "config"),
            "PERF_PAGER": "cat",
            "LC_ALL": "C",
            "TERM": "xterm",
            "UBSAN_OPTIONS": "print_stacktrace=1",
        }
        (self.home / "config").touch()

    def config(self, name: str, value: object) -> None:
        """Sets an option for later runs: config("htm.partition", "all")."""
        section, key = name.split(".")
        with open(self.home / "config", "a") as file:
            file.write(f'[{section}]\n{key} = "{value}"\n')

    def htmdecode(self, trace: bytes, text: bytes) -> None:
        """Puts the stand-in htmdecode on PATH, and has it print text for that trace."""
        (self.home / "trace").write_bytes(trace)
        (self.home / "text").write_bytes(text)
        shutil.copy(TOP / "sim/stand-in/htmdecode", self.home / "bin")
        self.env.update(HTMDECODE_TRACE=f"{self.home}/trace", HTMDECODE_TEXT=f"{self.home}/text")

    def start(self, *args: object, wrap: tuple[str, ...] = (),
              **options: Any) -> subprocess.Popen[bytes]:
        """Starts perf, under the command `wrap` if given. Options are those of Popen."""
        defaults: dict[str, Any] = dict(
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            cwd=self.dir, env=self.env, start_new_session=True)
        return subprocess.Popen([*wrap, *self.command, *map(str, args)], **defaults | options)

    def run(self, *args: object, check: bool = True, input: bytes | None = None,
            **options: Any) -> Result:
        """Runs perf. A crash always fails the test; with `check`, any failure does."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        result = self.finish(self.start(*args, **options), input)
        assert result.returncode >= 0, result.stderr
        assert not check or result.returncode == 0, result.stderr
        return result

    def finish(self, process: subprocess.Popen[bytes], input: bytes | None = None) -> Result:
        """Waits for a perf from start(), and fails the test on a hang or a sanitizer's report."""
        with process:
            try:
                streams = process.communicate(input, TIMEOUT)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        out, err = ((stream or b"").decode(errors="surrogateescape") for stream in streams)
        assert not re.search(r"Sanitizer|runtime error:|Segmentation fault", err), err
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    @contextmanager
    def terminal(self, *args: object, **options: Any) -> Iterator[Terminal]:
        """Runs perf on a terminal. It must end by itself after the with block."""
        master, slave = pty.openpty()
        termios.tcsetwinsize(slave, (40, 160))
        streams: dict[str, Any] = dict(stdin=slave, stdout=slave, stderr=slave,
                                       wrap=("setsid", "--ctty"), start_new_session=False)
        with self.start(*args, **streams | options) as process:
            os.close(slave)
            terminal = Terminal(master)
            try:
                yield terminal
                terminal.read_until(None)
                assert process.wait(TIMEOUT) >= 0
                assert not re.search(r"Sanitizer|runtime error:", terminal.text), terminal.text
            finally:
                process.kill()
                os.close(master)

    def report(self, *args: object, sort: str = "comm,sym", **options: Any) -> Result:
        """Runs perf report so that parse_rows() can read it."""
        return self.run("report", "--stdio", "-t", "\t", "-s", sort, "-F", f"sample,{sort}",
                        *args, **options)

    def rows(self, *args: object, event: str | None = None,
             **options: Any) -> Counter[tuple[str, ...]]:
        """The report of one event, or of the only one with samples: {keys: samples}."""
        result = self.report(*args, **options)
        events = {name: rows for name, rows in parse_rows(result.stdout).items()
                  if rows and event in (None, name)}
        assert len(events) == 1, (list(events), result.stderr)
        return events.popitem()[1]

    def script(self, fields: str, *args: object, **options: Any) -> list[list[str]]:
        """The words of each line of `perf script -F fields`."""
        result = self.run("script", "-F", fields, *args, **options)
        return [line.split() for line in result.stdout.splitlines()]

    def files(self) -> set[str]:
        """The names in the working directory."""
        return set(os.listdir(self.dir))
