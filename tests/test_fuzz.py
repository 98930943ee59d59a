# SPDX-License-Identifier: GPL-2.0
"""The fuzzers must keep up with the parsers. Here they only read what they have."""
import subprocess

from harness import TOP


def test_each_fuzzer_builds_and_accepts_its_seeds():
    output = subprocess.check_output([TOP / "fuzz/run", "0"], text=True)
    assert [line.split(":")[0] for line in output.splitlines() if "DONE" in line] == \
        sorted(source.stem for source in TOP.glob("fuzz/*.c"))
