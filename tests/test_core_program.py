# SPDX-License-Identifier: GPL-2.0
"""A real run of sim/programs/work.c, recorded in the virtual machine. QEMU's log is the truth."""
import bisect
import re
import struct
import subprocess
from collections import Counter, defaultdict

import program
from harness import notices, parse_rows
from tracewriter.recording import KERNEL_BASE

OBJDUMP = "--objdump=powerpc64le-linux-gnu-objdump"
FUNCTIONS = {"work": {"main", "fibonacci", "tally", "take_turns"}, "peer": {"main", "collatz"},
             "libchecksum.so": {"checksum", "mix"}}


class Run:
    def __init__(self, directory):
        self.dir = directory
        self.steps, result = program.record(directory)
        assert result.status == 0, result.stderr
        self.options = "-i", directory / "perf.data", "--kallsyms", directory / "kallsyms"

    def symbols(self, name):
        """{symbol: range of addresses}, as linked"""
        text = subprocess.check_output(["powerpc64le-linux-gnu-nm", "-S", self.dir / name],
                                       text=True)
        return {symbol: range(int(start, 16), int(start, 16) + int(size, 16))
                for start, size, symbol in re.findall(r"(?m)^(\w+) (\w+) . (\w+)$", text)}

    def steps_in(self, name):
        """The steps in the real page that holds a file's code. Each file has one such page."""
        text = (self.dir / name).read_bytes()
        pages = defaultdict(list)
        for step in self.steps:
            if step.user:
                pages[step.logical >> 16].append(step)
        steps, = (steps for steps in pages.values() if all(
            struct.unpack_from("<I", text, step.pc % 65536)[0] == step.words[0] for step in steps))
        return steps

    def counts(self, name):
        """{function: instructions}"""
        offsets = Counter(step.pc % 65536 for step in self.steps_in(name))
        symbols = self.symbols(name)
        return {function: sum(offsets[pc % 65536] for pc in symbols[function])
                for function in FUNCTIONS[name]}


def check_functions(perf, run):
    result = perf.report(*run.options, sort="comm,dso,sym")
    rows = parse_rows(result.stdout)["instructions"]
    assert not result.stderr and rows.total() == len(run.steps)
    for name, functions in FUNCTIONS.items():
        comm = "peer" if name == "peer" else "work"
        assert {function: rows[comm, name, function] for function in functions} == run.counts(name)

    # Of several names for one address, perf picks any.
    names = defaultdict(set)
    for address, name in re.findall(r"(?m)^(\w+) [tTwW] (\S+)", (run.dir / "kallsyms").read_text()):
        names[int(address, 16)].add(name)
    starts = sorted(names)
    logged = Counter(starts[bisect.bisect(starts, step.pc) - 1]
                     for step in run.steps if step.pc >= KERNEL_BASE)
    reported = Counter()
    for (_, dso, symbol), count in rows.items():
        if dso.startswith("["):
            reported[symbol] += count
    assert any(dso == "[hypervisor]" for _, dso, _ in rows) and len(logged) > 100
    for start, count in logged.items():
        assert sum(reported[name] for name in names[start]) == count, names[start]


def check_call_graph(perf, run):
    text = perf.run("report", "--stdio", "--no-children", "-s", "comm,sym",
                    "-g", "folded,0,callee,function,period", *run.options).stdout
    stacks = Counter()
    for line in text.splitlines():
        if row := re.match(r" +[\d.]+% +(\S+) +\[.\] (\S+)", line):
            comm, leaf = row.groups()
        elif chain := re.match(r"(\d+) (\S+)", line):
            stacks[(comm, leaf, *chain[2].split(";")[1:])] += int(chain[1])

    ours = set().union(*FUNCTIONS.values())
    calls = {(comm, caller, callee) for comm, *stack in stacks
             for callee, caller in zip(stack, stack[1:]) if callee in ours}
    assert calls == {
        ("work", "main", "fibonacci"), ("work", "fibonacci", "fibonacci"),
        ("work", "main", "tally"), ("work", "main", "take_turns"),
        ("work", "main", "checksum"), ("work", "checksum", "mix"), ("peer", "main", "collatz")}
    assert max(stack.count("fibonacci") for stack in stacks) == 12
    assert stacks["work", "mix", "checksum", "main"] == run.counts("libchecksum.so")["mix"]
    # From the kernel back into the program, also after each of its sleeps
    writes = {stack[-2:] for stack in stacks if stack[0] == "work" and "ksys_write" in stack}
    assert writes == {("take_turns", "main")}


def check_variables(perf, run):
    symbols, steps = run.symbols("work"), run.steps_in("work") + run.steps_in("libchecksum.so")
    logged = Counter(f"{name}+{address - symbols[name].start:#x}"
                     for step in steps for address, _ in step.data
                     for name in ("weights", "histogram") if address in symbols[name])
    assert len(symbols["histogram"]) == 8 << 20 and logged.total() == 10 * (64 + 2 * 500)

    perf.run("inject", "--itrace=M", "-i", run.dir / "perf.data", "-o", "injected.data")
    for source in run.dir / "perf.data", "injected.data":
        text = perf.run("mem", "report", "--stdio", "-s", "symbol_daddr,dso_daddr",
                        "-i", source).stdout
        assert logged == {name: int(count) for count, name in re.findall(
            r"(\d+) +\[\.\] ((?:weights|histogram)\S+) +work", text)}
        assert re.search(r" 10 +\[\.\] checksum@plt\S* +work", text)


def check_source(perf, run):
    source = (program.SIM / "programs/work.c").read_text().splitlines()
    line = next(i for i, text in enumerate(source, 1) if "histogram[BUCKETS - 1" in text)
    lines = perf.rows(*run.options, "--symbols=tally", sort="srcline")
    assert lines.most_common(1)[0][0] == (f"work.c:{line}",)

    tally = run.symbols("work")["tally"]
    result = perf.run("annotate", "--stdio", "-n", OBJDUMP, "-i", run.dir / "perf.data", "tally")
    assert not notices(result)
    assert {int(address, 16): int(count) for count, address
            in re.findall(r"(?m)^ +([1-9]\d*) +: +([0-9a-f]+):", result.stdout)} == Counter(
        step.pc for step in run.steps_in("work") if step.pc in tally)


def test_a_real_program(perf):
    """One test, since each of pytest's workers would boot a machine of its own."""
    run = Run(perf.home)
    check_functions(perf, run)
    check_call_graph(perf, run)
    check_variables(perf, run)
    check_source(perf, run)
