# SPDX-License-Identifier: GPL-2.0
"""The examples of the README and the manual, on the recordings that `make demo` leaves.

An example is a block of "$ command" lines, each with some of its output. "# perf" runs in the
virtual machine. Figures may differ; the words around them, and their order, may not.
"""
import lzma
import os
import re
import shutil
import subprocess

import vm
from harness import BUILD, TOP

PAGES = [TOP / "README.md", *TOP.glob("tools/perf/Documentation/*.txt")]


def examples():
    """[(command, [line of output])] for each block"""
    for page in PAGES:
        for _, block in re.findall(r"(?ms)^(```(?=console)|\.{4})\w*\n(.*?)^\1$", page.read_text()):
            steps = re.split(r"(?m)^(\$ .*|# perf .*)\n", block.replace("\\\n", ""))
            assert not steps[0], block
            yield list(zip(steps[1::2], map(str.splitlines, steps[2::2])))


def shape(line):
    """The words of a line. A row of a table or of a picture is known only by its kind."""
    if re.match(r" *[\d.]+% ", line):
        return "a row"
    if re.match(r" *(0x\w+ [|~]|\+\+)|  [#@] \d|\w+ in a cell:|[ \dk]+$", line):
        return "a picture"
    return " ".join(re.sub(r"\b(0x)?[\da-f]*\d[\da-f,.]*%?", "N", line).split())


def shows(output, lines):
    printed = map(shape, output.splitlines())
    return all(shape(line) in printed for line in lines if line.strip() not in ("", "..."))


def failure(perf, steps, directory):
    """Runs a block in a copy of that directory. Returns what went wrong, if anything did."""
    shutil.rmtree(perf.dir)
    shutil.copytree(directory, perf.dir, ignore=shutil.ignore_patterns("core", "*.out*"))
    (perf.home / "config").write_text("")
    for command, lines in steps:
        result = subprocess.run(command[2:], shell=True, cwd=perf.dir, env=perf.env, text=True,
                                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT)
        if result.returncode or not shows(result.stdout, lines):
            return f"{command}\n{result.stdout[:3000]}"


def test_examples(perf):
    demo = perf.home / "demo"
    shown = subprocess.check_output([TOP / "sim/demo", demo], text=True)
    assert re.search(r"% +lpar-7 .* 0x0", shown) and re.search(r"% .*nr_calls", shown), shown
    shutil.copy(demo / "translation.n0.p2.c0", demo / "translation")
    (demo / "trace.xz").write_bytes(lzma.compress((demo / "htm.bin.n0.p2.c0").read_bytes(),
                                                  preset=0))
    os.symlink(BUILD / "perf", perf.home / "bin/perf")

    in_guest = {}
    for steps in examples():
        in_guest.update(step for step in steps if step[0][0] == "#")
        here = [step for step in steps if step[0][0] == "$"]
        as_nest = failure(perf, here, demo)
        as_core = as_nest and failure(perf, here, demo / "core")
        assert not as_core, f"With the nest trace: {as_nest}\nWith the core trace: {as_core}"

    result = vm.run("""set -e; exec 2>&1
        hypervisor map translation
        hypervisor trace nest:n0.p2.c0 htm.bin.n0.p2.c0
        hypervisor trace core:n0.p0.c6 htm.bin.n0.p2.c0
        cd /tmp
    """ + "".join(f"{command[2:]}; printf '\\f'\n" for command in in_guest), demo)
    assert not result.status and len(in_guest) > 2, result.stdout
    for lines, output in zip(in_guest.values(), result.stdout.split("\f")):
        assert shows(output, lines), output
