# SPDX-License-Identifier: GPL-2.0
"""The generic speed-ups leave the output for other recordings as it is, byte for byte."""
import random

import pytest
from harness import BUILD, Perf
from tracewriter import perfdata as pd
from tracewriter.recording import KERNEL_BASE

pytestmark = pytest.mark.reading

CALLCHAIN, PERIOD, BRANCH_STACK, WEIGHT, DATA_SRC = 1 << 5, 1 << 8, 1 << 11, 1 << 14, 1 << 15
HEADER_BRANCH_STACK = 15
FUNCTIONS = 200


def write_profile(path, seed, branches=False):
    """Samples of two events that strain the comparators: many equal periods, addresses all
    round the 64-bit circle, and unresolved ones in several files, between resolved ones."""
    rng, e = random.Random(seed), pd.Encoder(big_endian=False)
    fields = pd.SAMPLE_COMMON | pd.SAMPLE_ADDR | CALLCHAIN | PERIOD | WEIGHT | DATA_SRC
    events = [pd.Event(name, 1, i, i + 1, 0, fields | BRANCH_STACK * branches)
              for i, name in enumerate(("cpu-clock", "task-clock"))]
    kernel = [KERNEL_BASE + rng.randrange(0, FUNCTIONS * 256, 4) for _ in range(300)]
    others = [rng.randrange(0, 3 << 16, 64) for _ in range(300)] \
        + [rng.getrandbits(63) * 2 for _ in range(300)]

    def side_band(kind, body, pid, misc):
        return e.record(kind, pd.padded(body) + e.sample_id(events[0], pid, pid, 0), misc)

    def mmap(pid, start, size, name, offset, misc):
        body = e.pack("iiQQQ24xII", pid, pid, start, size, offset, 5, 2) + name.encode() + b"\0"
        return side_band(pd.MMAP2, body, pid, misc)

    def sample(time):
        pid, ip = rng.randrange(10, 14), rng.choice(rng.choice((kernel, others)))
        chain = [ip, *rng.sample(kernel[:8], rng.randrange(4))] if ip in kernel else []
        body = e.pack("QQiiQQI4xQ", rng.choice(events).id, ip, pid, pid, time,
                      rng.choice(kernel), rng.randrange(4), rng.choice((1, 1, 1, 2, 500)))
        body += e.pack(f"{len(chain) + 1}Q", len(chain), *chain)
        if branches:
            # Two branches with a block between them, and its cycles.
            start = KERNEL_BASE + 256 * rng.randrange(1, 20)
            body += e.pack("7Q", 2, start + 64, ip, rng.randrange(1, 99) << 4, ip, start, 1 << 4)
        body += e.pack("QQ", rng.randrange(3), rng.choice((0x142, 0x442, 0x144)))
        return e.record(pd.SAMPLE, body, pd.KERNEL if ip in kernel else pd.USER)

    features = {pd.ARCH: e.string("ppc64le"), pd.NRCPUS: e.pack("II", 4, 4),
                pd.NUMA_TOPOLOGY: e.pack("IIQQ", 1, 0, 1 << 24, 1 << 23) + e.string("0-3")}
    if branches:
        features[HEADER_BRANCH_STACK] = b""
    with open(path, "wb") as out:
        writer = pd.Writer(out, e, events, features, pipe=False)
        writer.begin()
        out.write(mmap(-1, KERNEL_BASE, 1 << 20, "[kernel.kallsyms]_text", KERNEL_BASE, pd.KERNEL))
        for pid in range(10, 14):
            out.write(side_band(pd.COMM, e.pack("ii", pid, pid) + b"job%d\0" % (pid % 3), pid, 0))
            out.writelines(mmap(pid, i << 16, 1 << 16, f"/absent/{name}.so", 0, pd.USER)
                           for i, name in enumerate("ZAz"))
        out.writelines(map(sample, range(1, 4000)))
        writer.end(index=False)


@pytest.fixture
def same_output(perf, tmp_path):
    unpatched = Perf(BUILD / "obj/unpatched/perf", tmp_path / "unpatched")
    (perf.dir / "kallsyms").write_text(f"{KERNEL_BASE:x} T _text\n" + "".join(
        f"{KERNEL_BASE + 256 * i:x} T function_{i}\n" for i in range(1, FUNCTIONS + 1)))

    def check(command):
        ours, theirs = (binary.run(*command.split(), cwd=perf.dir).stdout.splitlines()
                        for binary in (perf, unpatched))
        assert len(ours) > 5
        assert [line for line in ours if not line.startswith("# (")] \
            == [line for line in theirs if not line.startswith("# (")]    # the random tip
        return "\n".join(ours)

    return check


@pytest.mark.parametrize("options", [
    "", "-n --no-children", "-s sym", "-s sym --no-children -g none", "-s sym,dso -v",
    "-s pid,cpu,symoff", "-s addr -t ,", "-F period,sample,overhead_sys,overhead,sym",
    "--stdio-color always", "--hierarchy --no-children", "--group -n", "-g folded,0,count",
    "--percentage relative -c job1", "-w 12,9,3", "--mem-mode -n",
    "--mem-mode -s dcacheline,weight -F overhead,op,cache,dcacheline",
])
def test_report(perf, same_output, options):
    write_profile(perf.data, seed=1)
    assert "%" in same_output(f"report --stdio --kallsyms kallsyms {options}")


@pytest.mark.parametrize("command", [
    "report --stats", "c2c report --stdio --show-all --vmlinux /dev/null",
    "script --kallsyms kallsyms",
    "script --kallsyms kallsyms -G -F comm,pid,tid,cpu,period,event,addr,ip,sym,symoff,dso",
])
def test_other_tools(perf, same_output, command):
    write_profile(perf.data, seed=2)
    same_output(command)


def test_diff_with_sparklines(perf, same_output):
    perf.env["ASAN_OPTIONS"] = "detect_leaks=0"     # perf diff never frees its blocks
    write_profile(perf.dir / "perf.data.old", seed=3, branches=True)
    write_profile(perf.data, seed=4, branches=True)
    assert "█" in same_output("diff --kallsyms kallsyms -c cycles --cycles-hist")
