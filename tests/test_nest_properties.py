# SPDX-License-Identifier: GPL-2.0
"""Seeded properties: what the trace writer writes is what perf finds."""
import random
import re
from collections import Counter

import pytest

from examples import BIN, MEMORY, record
from harness import notices, parse_rows
from tracewriter.memory import MemoryMap, Range
from tracewriter.nest import COMMANDS, NestTrace
from tracewriter.recording import Recording, Target
from tracewriter.seeded import Seeded

pytestmark = pytest.mark.reading


@pytest.fixture(params=range(6))
def rng(request):
    return random.Random(request.param)


def random_map(rng):
    """Ranges that crowd 1 MiB, so that many touch and overlap."""
    return MemoryMap([Range(rng.randrange(256) << 12, rng.choice([0, 4, 1 << 12, 3 << 12, 1 << 16]),
                            rng.choice([7, 7, 11, 12]), rng.choice([None, *[i << 24] * 5]))
                      for i in range(rng.choice([10, 100, 300]))])


def random_trace(rng):
    return NestTrace("\n".join(
        f"stamp {rng.choice(['time', 'sync', 'marker'])} engine={rng.randrange(2)}"
        if rng.random() < 0.05 else
        f"{rng.choice(list(COMMANDS))} {rng.randrange(1, 280) * 4096 + rng.choice([-4, 0, 4, 128])}"
        f" chip={rng.randrange(8)} resp=rty after={rng.randrange(9)}" for _ in range(600)))


def test_the_map_agrees_with_a_plain_scan(perf, rng):
    memory, trace = random_map(rng), random_trace(rng)
    record(perf, trace, memory.blocks(rng.randrange(1, 50)))
    assert perf.rows() == trace.rows(memory, 7)
    perf.config("htm.partition", 11)
    assert parse_rows(perf.report().stdout).get("htm", {}) == trace.rows(memory, 11)
    perf.config("htm.partition", "all")
    record(perf, trace, memory, partition=None)
    assert perf.rows() == trace.rows(memory)


def test_any_cutting_decodes_the_same(perf, rng):
    memory, trace = random_map(rng), random_trace(rng)
    results = set()
    for cuts in [1 << 20], [8], [8 * rng.randrange(1, 100) for _ in range(20)]:
        record(perf, trace, memory, cuts=cuts, pipe=rng.random() < 0.5, partition=None)
        perf.run("script", "-D")
        results.add((perf.run("script", "-F", "comm,ip,synth").stdout,
                     (perf.dir / f"{BIN}.out").read_text()))
    (samples, _), = results
    assert len(samples.splitlines()) == len(trace.commands)


@pytest.mark.parametrize("processor", ["power9", "power10"])
def test_logical_text_differs_only_in_the_addresses(perf, rng, processor):
    memory, trace = random_map(rng), random_trace(rng)
    record(perf, trace, memory, processor=processor)
    perf.run("script", "-D")
    physical, logical = (re.split(r"(addr|phys):0x(\w+)", (perf.dir / (BIN + suffix)).read_text())
                         for suffix in (".out", ".out.l"))
    assert physical[::3] == logical[::3]
    before = [int(digits, 16) for digits in physical[2::3]]
    assert Counter(before) == Counter(command.physical for command in trace.commands)
    for address, kind, digits in zip(before, logical[1::3], logical[2::3]):
        owner, mapped = memory.lookup(address, 7) or (None, None)
        assert (kind, int(digits, 16)) == (("addr", mapped) if owner == 7 else ("phys", address))


@pytest.mark.parametrize("shape", ["nest", "nest-distinct", "nest-one", "nest-mixed"])
@pytest.mark.parametrize("processor", ["power9", "power10"])
def test_a_seeded_trace(perf, shape, processor):
    seeded = Seeded(shape, 1 << 18, perf.home, seed=len(shape), text=True)
    seeded.recording(processor=processor, partition=None, cuts=[65536, 4096]).write(perf.data)
    perf.htmdecode(seeded.trace.read_bytes(), seeded.text.read_bytes())
    assert perf.rows() == seeded.rows()


@pytest.mark.parametrize("command", ["report --stdio", "script --itrace=Me", "script -D"])
def test_random_bytes_as_a_trace(perf, command):
    Recording([Target(random.Random(1).randbytes(1 << 18))], MEMORY).write(perf.data)
    result = perf.run(*command.split(), check=False)
    assert notices(result) and len(result.stderr.splitlines()) < 20


@pytest.mark.parametrize("layout", ["own", "v1"])
def test_random_bytes_as_a_map(perf, layout):
    rng = random.Random(1)
    record(perf, memory=[rng.randbytes(size) for size in (8, 24, 40, 1000, 4096)], layout=layout)
    assert any("map" in line for line in notices(perf.report(check=False)))
