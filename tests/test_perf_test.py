# SPDX-License-Identifier: GPL-2.0
"""The tests that travel with the series, through `perf test htm`."""
import re
import shutil
from pathlib import Path

import pytest

import vm
from examples import MEMORY, TRACE
from harness import TOP

SHELL = TOP / "tools/perf/tests/shell"


def results(output):
    """{description: Ok, Skip or FAILED!}"""
    return dict(re.findall(r"^ *[\d.]+: (.*?) *: (Ok|Skip|FAILED!)", output, re.M))


def description(script):
    return script.read_text().splitlines()[1].removeprefix("# ").removesuffix(" (exclusive)")


@pytest.mark.reading
def test_on_this_machine(perf):
    """perf finds shell tests in ./tests/shell. Only those of the series are there."""
    shutil.copytree(SHELL, perf.dir / "tests/shell")
    result = perf.run("test", "-v", "htm")
    found = results(result.stdout + result.stderr)
    for script in SHELL.glob("*.sh"):
        skips = "record" in script.name and not Path("/sys/bus/event_source/devices/htm").exists()
        assert found.pop(description(script)) == ("Skip" if skips else "Ok"), result.stderr
    assert set(found.values()) == {"Ok"}, result.stderr


def test_on_power(perf):
    shutil.copytree(SHELL, perf.dir / "tests/shell")
    (perf.dir / "trace").write_bytes(bytes(TRACE))
    (perf.dir / "map").write_bytes(bytes(MEMORY))
    result = vm.run("hypervisor map map; hypervisor trace nest:n0.p0.c0 trace; perf test -v htm",
                    perf.dir, cpu="power9")
    found = results(result.stdout + result.stderr)
    assert set(map(description, SHELL.glob("*.sh"))) < set(found), result.stderr
    assert set(found.values()) == {"Ok"}, result.stderr
