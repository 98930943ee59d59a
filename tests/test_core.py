# SPDX-License-Identifier: GPL-2.0
"""Core traces as samples and as text."""
import random
import re
from collections import Counter

import cores
import pytest
from cores import KALLSYMS, MODULE, NAME, OTHERS, OURS, K, chains, record
from examples import hexadecimal
from harness import notices, parse_rows, shared, shared_bytes
from tracewriter.recording import KERNEL_BASE, Recording, Target
from tracewriter.seeded import Seeded

pytestmark = pytest.mark.reading

# A call, a loop, a system call that takes an interrupt, and the way back.
STORY = """
    at 0x10000100; bl 0x10000200
    ld 0x10008000; bc 0x10000200 taken; ld 0x10008000; bc 0x10000200
    sc {system_call}
    mode kernel; bl {worker}; std 0xc000000000030000
    at {timer}; rfid 0xc000000000012004
    blr; rfid 0x1000020c
    mode user; blr; nop
"""


def branches(perf, letters, *args):
    """(flags, from, to) of each branch sample"""
    text = perf.run("script", f"--itrace={letters}", "-F", "flags,ip,addr", *args).stdout
    return [(re.sub("^(tr [a-z]+) +jmp", r"\1", flags), int(source, 16), int(target, 16))
            for flags, source, target in re.findall(r"(?m)^ *(\S.*?) +(\w+) => +(\w+)$", text)]


def test_a_report_counts_each_instruction_and_nothing_else(perf):
    trace = cores.trace(STORY)
    record(perf, trace)
    result = perf.report(KALLSYMS)
    assert {event: rows for event, rows in parse_rows(result.stdout).items() if rows} == {
        "instructions": {("lpar-7", hexadecimal(pc)): count
                         for pc, count in trace.counts().items() if pc < KERNEL_BASE}
        | {("lpar-7", "system_call"): 2, ("lpar-7", "worker"): 2, ("lpar-7", "timer"): 1}}
    assert not notices(result)
    assert perf.script("ip") == [[f"{pc:x}"] for pc in trace.executed]


def test_only_our_kernel_has_our_symbols(perf):
    record(perf, f"""
        mode kernel; at {{worker}}; nop; at {MODULE}; nop x2; stamp pause
        mode hypervisor; at {{worker}}; ld 0xc000000000030000 x3
        page {KERNEL_BASE} {OTHERS} 16M
        mode kernel; at {{worker}}; b {{helper}}; ld 0xc000000000030000
        page {KERNEL_BASE} 0x900000000 16M
        at {{worker}}; nop""")
    assert perf.rows(KALLSYMS) == {
        ("lpar-7", "worker"): 1, ("lpar-7", "poll"): 2,
        **{("hypervisor", hexadecimal(K["worker"] + 4 * i)): 1 for i in range(3)},
        ("lpar-11", hexadecimal(K["worker"])): 1, ("lpar-11", hexadecimal(K["helper"])): 1,
        ("unknown", hexadecimal(K["worker"])): 1}

    for options in (("script", "--itrace=i1ibgl", "-F", "comm,ip,sym,addr,brstacksym"),
                    ("report", "--mem-mode", "-s", "comm,sym,symbol_iaddr,symbol_daddr")):
        text = perf.run(*options, KALLSYMS, "--comms=lpar-11,hypervisor,unknown").stdout
        assert "lpar-11" in text and not re.search("worker|helper|jiffies", text)


def test_without_a_partition_nothing_is_ours_until_the_user_says_so(perf):
    record(perf, "mode kernel; at {worker}; nop", layout="v5")
    result = perf.report(KALLSYMS)
    assert parse_rows(result.stdout)["instructions"] == {("lpar-7", hexadecimal(K["worker"])): 1}
    assert "htm.partition" in notices(result)[0]
    perf.config("htm.partition", 7)
    assert perf.rows(KALLSYMS) == {("lpar-7", "worker"): 1}


def test_branches_and_their_flags(perf):
    record(perf, STORY)
    everything = [
        ("tr strt", 0, 0x10000100),
        ("call", 0x10000100, 0x10000200),
        ("jcc", 0x10000204, 0x10000200),
        ("syscall", 0x10000208, K["system_call"]),
        ("call", K["system_call"], K["worker"]),
        ("hw int", K["worker"] + 4, K["timer"]),
        ("iret", K["timer"], K["worker"] + 4),
        ("return", K["worker"] + 4, K["system_call"] + 4),
        ("sysret", K["system_call"] + 4, 0x1000020c),
        ("return", 0x1000020c, 0x10000104),
        ("tr end", 0x10000104, 0)]
    assert branches(perf, "b") == everything
    assert branches(perf, "c") == [branch for branch in everything
                                   if branch[0] in ("call", "syscall", "hw int", "tr end")]
    assert branches(perf, "r") == [branch for branch in everything
                                   if branch[0] in ("return", "sysret", "iret", "tr strt")]
    assert branches(perf, "bs3") == everything[3:]


def test_an_interrupt_right_after_a_branch(perf):
    record(perf, """mode kernel; at {worker}; bl {helper}
                    at {timer}; rfid {helper}; blr {timer}; rfid 0xc000000000012004; nop""")
    assert branches(perf, "b")[1:-1] == [
        ("call", K["worker"], K["helper"]), ("hw int", K["helper"], K["timer"]),
        ("iret", K["timer"], K["helper"]),
        ("return", K["helper"], 0), ("hw int", K["helper"], K["timer"]),
        ("iret", K["timer"], K["worker"] + 4)]
    assert [chain[1:] for chain in chains(perf)] == [
        ["worker"], ["timer", "helper", "worker"], ["helper", "worker"], ["timer", "worker"],
        ["worker"]]


def test_call_chains_run_through_system_calls_and_interrupts(perf):
    record(perf, STORY)
    found = [[int(ip, 16) for ip in chain[1:]] for chain in chains(perf, field="ip")]
    assert found[8] == [K["timer"], K["worker"] + 4, K["system_call"] + 4, 0x1000020c, 0x10000104]
    assert [len(chain) for chain in found] == [1, 2, 2, 2, 2, 2, 3, 4, 5, 4, 3, 2, 1]


def test_call_trace_is_indented(perf):
    record(perf, "mode kernel; at {schedule}; bl {worker}; bl {helper}; blr; blr; bl {helper}; nop")
    text = perf.run("script", "--call-trace", KALLSYMS).stdout
    calls = re.findall(r"\t( +)(\w+)", text)
    assert [(len(indent) // 4, name) for indent, name in calls[:3]] == [
        (1, "worker"), (2, "helper"), (1, "helper")]


def test_last_branches(perf):
    record(perf, "at 0x10000000;" + ";".join(f"b {0x10000000 + 64 * i}" for i in range(1, 12)))
    stacks = [[int(entry.split("/")[1], 16) for entry in words[1:]]
              for words in perf.script("ip,brstack", "--itrace=i1il3")]
    assert stacks == [[0x10000000 + 64 * k for k in range(i, max(i - 3, 0), -1)] for i in range(11)]


def test_instruction_bytes_come_from_the_trace(perf):
    record(perf, "at 0x10000000; nop; 0x04000000:0x38600001; mode 0x7840000000000000; nop")
    assert re.findall("insn: (.*?) *\n", perf.run("script", "--insn-trace").stdout) == [
        "00 00 00 60", "00 00 00 04 01 00 60 38", "60 00 00 00"]


@pytest.mark.parametrize("letters, period", [
    ("i", 1), ("i0ns", 1), ("i100us", 1), ("i1ixwpf", 1), ("i7i", 7)])
def test_periods(perf, letters, period):
    record(perf, "at 0x10000000; nop x30")
    assert perf.script("period,ip", f"--itrace={letters}") == [
        [str(period), f"{0x10000000 + 4 * i:x}"] for i in range(period - 1, 30, period)]


@pytest.mark.parametrize("letters", ["i1ms", "i10t"])
def test_a_period_in_time_is_refused(perf, letters):
    record(perf, "at 0x10000000; nop")
    result = perf.run("script", f"--itrace={letters}", check=False)
    assert result.returncode and not result.stdout and "no clock" in notices(result)[0]


def test_memory_samples(perf):
    record(perf, f"""
        page 0x20000000 {OURS + 0x200000} 2M; page 0x30000000 {OTHERS} 64K
        at 0x10000000; walk data 0x20000000
        lwz 0x20000010; stb 0x10008001; ld 0x20000ffe 0x20001000; std 0x30000000""")
    assert perf.script("synth,phys_addr,data_page_size", "--itrace=M") == [
        ["load", "size:4", "ea:0x0000000020000010", "200010", "2M"],
        ["store", "size:1", "ea:0x0000000010008001", "10008001", "N/A"],
        ["load", "size:2", "ea:0x0000000020000ffe", "200ffe", "2M"],
        ["load", "size:6", "ea:0x0000000020001000", "201000", "2M"],
        ["store", "size:8", "ea:0x0000000030000000", "0", "N/A"]]


def test_kernel_variables(perf):
    record(perf, "mode kernel; at {worker}; ld 0xc000000000030000 x3; std 0xc000000000300000 x2")
    rows = perf.rows("--mem-mode", KALLSYMS, sort="sym,symbol_daddr")
    assert {keys[:2]: count for keys, count in rows.items()} == {
        ("worker", "jiffies+0x0"): 3, ("worker", "log_buffer+0x100000"): 2}


def test_a_gap_is_an_error_event_and_ends_the_stack(perf):
    trace = cores.trace("mode kernel; at {worker}; bl {helper}; nop")
    offset = 8 * len(trace.words)
    trace.say("stamp full lost=3; nop")
    record(perf, trace)
    result = perf.run("script", "-F", "ip")
    first, second, error, third = result.stdout.splitlines()
    assert error.endswith(f"{NAME}+{offset:#x}: The hardware lost records")
    assert f"ip {K['helper']:#x}" in error and third.strip() == f"{K['helper'] + 4:x}"
    assert notices(result) == [f"htm: {NAME} lacks what ran in 1 gap."]
    assert chains(perf)[1:] == [["lpar-7", "helper", "worker"], ["lpar-7", "helper"]]
    assert [flags for flags, *_ in branches(perf, "b")] == [
        "tr strt", "call", "tr end", "tr strt", "tr end"]


@pytest.mark.parametrize("mode", ["user", "kernel"])
def test_the_line_holds_after_damage_if_a_branch_led_there(perf, mode):
    trace = cores.trace(f"mode {mode}; at 0x10000000; nop x3; b 0x10000040; raw 0x1234; nop x8")
    record(perf, trace)
    assert perf.rows() == {("lpar-7", hexadecimal(pc)): 1 for pc in trace.executed}


def test_many_gaps_are_counted_and_few_printed(perf):
    record(perf, "at 0x10000000;" + "nop; stamp full;" * 100)
    result = perf.run("script", "--itrace=e")
    assert len(result.stdout.splitlines()) == 20
    assert "100 gaps" in result.stderr and "100 instruction trace errors" in result.stderr


@pytest.mark.parametrize("options, missing", [
    (dict(start=False), "its start, as the buffer wrapped"),
    (dict(complete=False), "its end, as the buffer was full"),
    (dict(complete=False, size=8192), None)])
def test_one_line_says_what_is_missing(perf, options, missing):
    # With a start stamp, that is 4096 bytes.
    record(perf, cores.trace("at 0x10000000; nop x243", **options))
    result = perf.report()
    assert parse_rows(result.stdout)["instructions"]
    assert notices(result) == ([f"htm: {NAME} lacks {missing}."] if missing else [])


@pytest.mark.parametrize("processor, words, name", [
    ("power8", "at 0x10000000; nop", "POWER8"), ("power9", "at 0x10000000; nop", "POWER9"),
    ("power10", "raw 0x600000000abcde00 0x1234;" * 8, "POWER8")])
def test_other_processors_are_refused(perf, processor, words, name):
    record(perf, words, processor=processor)
    result = perf.run("script", check=False)
    assert result.returncode and not result.stdout
    assert f"{NAME} is a core trace of {name}" in notices(result)[0]
    assert f"htm.bin.{NAME}" in perf.files()


def test_two_cores_do_not_share_a_stack(perf):
    recording = cores.recording(perf, "mode kernel; at {worker}; bl {helper}; nop")
    recording.targets.append(cores.target("mode kernel; at {schedule}; nop", core=7))
    recording.write(perf.data)
    assert [chain[1:] for chain in chains(perf)] == [["worker"], ["helper", "worker"], ["schedule"]]


def test_text(perf):
    record(perf, f"""
        page 0x30000000 {OTHERS} 64K
        walk 0x10000000 lpid=7 pid=3; at 0x10000000; ld 0x10008000; stamp full
        mode hypervisor; 0x04000000:0xf4640000 0x30000008""")
    expected = """\
       8 : stamp   start word:aceff00000000000
      10 : walk    fetch lpid:7 pidr:3 addr:0x0000000010000000 size:16777216
      48 : user    ea:0x0000000010000000 addr:0x0000000010000000 insn:e8640000 \
load ea:0x0000000010008000 addr:0x0000000010008000
      68 : gap     lost word:aceff82000000000
      88 : hv      ea:0x0000000010000004 addr:0x0000000010000004 insn:04000000,f4640000 \
store ea:0x0000000030000008 phys:0x0000000200000008
      b0 : stamp   complete word:aceff10000000000
"""
    for command in "script", "report":
        assert expected in perf.run(command, "-D").stdout
    assert (perf.dir / f"htm.bin.{NAME}.out.l").read_text() == expected
    assert (perf.dir / f"htm.bin.{NAME}.out").read_text() == \
        expected.replace("addr:0x00000000", "addr:0x00000001").replace("phys:", "addr:")


@pytest.mark.parametrize("name", ["01", "02", "04", "05", "07", "08", "10"])
def test_real_dumps_give_the_instructions_of_the_reference(perf, name):
    dump = shared(f"power10-dumps/{name}.htm")
    Recording([Target(dump, "core")], processor="power10").write(perf.data)
    ours, address = [], r"ea:0x(\w+) phys:0x(\w+)"
    for line in perf.run("script", "-D").stdout.splitlines():
        if insn := re.search(rf"{address} insn:([\w,]+)(?: \w+ {address})?", line):
            first, *suffix = insn[3].split(",")
            ours.append(dict(iea=insn[1], ira=insn[2], op=first, dea=insn[4], dra=insn[5]))
            ours += [dict(iea=f"{int(insn[1], 16) + 4:016x}", op=word, suffix=1) for word in suffix]

    # The reference leaves out a real address where it knows no page size.
    reference = [dict(re.findall(r"\b(iea|ira|op|dea|dra):(\w+)", line))
                 for line in shared(f"power10-dumps/{name}.txt").read_text().splitlines()]
    assert len(ours) == len(reference)
    for insn, expected in zip(ours, reference):
        assert expected.items() <= insn.items() and insn.get("dea") == expected.get("dea")
    assert perf.script("ip") == [[insn["iea"].lstrip("0")] for insn in ours if "suffix" not in insn]


def test_the_recording_of_the_posted_tools(perf):
    perf.data.write_bytes(shared_bytes("recordings/v5-core.data.xz"))
    assert perf.rows(sort="comm") == {("lpar-7",): 32064}
    flags = Counter(flags for flags, *_ in branches(perf, "b"))
    assert (flags["call"], flags["return"]) == (332, 331)
    assert sum(flags[kind] for kind in ("call", "return", "jcc", "jmp")) == 1994
    assert Counter(words[0] for words in perf.script("synth", "--itrace=M")) == {
        "load": 7778, "store": 2943}


@pytest.mark.parametrize("seed", range(3))
def test_what_was_written_is_decoded_however_it_is_cut(perf, seed):
    rng = random.Random(seed)
    seeded = Seeded("core", 1 << 18, perf.home, seed)
    seeded.recording(cuts=[8 * rng.randrange(1, 300) for _ in range(20)], pipe=seed == 1,
                     big_endian=seed == 2).write(perf.data)
    assert Counter((comm, hexadecimal(int(ip, 16))) for comm, ip in perf.script("comm,ip")) == \
        seeded.rows()
    accesses = Counter(words[0] + "s" for words in perf.script("synth", "--itrace=M"))
    assert accesses == {kind: seeded.totals[kind] for kind in ("loads", "stores")}


@pytest.mark.parametrize("letters, options", [
    ("", ()), ("", ("-s", "comm,dso,sym,symoff")), ("=i5i", ()), ("=i1is100", ()), ("=b", ()),
    ("=i1ig", ("-g",)), ("=i1ig", ("--no-children", "-g", "caller")), ("=i9il4", ("-b",)),
    ("=Mg", ("--mem-mode", "-v", "-s", "sym,dso,dcacheline")), ("=M", ("--mem-mode", "-s", "sym")),
    ("=M", ("--mem-mode",)), ("=M", ("--mem-mode", "-s", "phys_daddr,data_page_size,dcacheline"))])
def test_injected_samples_give_the_same_report(perf, letters, options):
    Seeded("core", 1 << 16, perf.dir).recording().write(perf.data)
    perf.run("inject", f"--itrace{letters}", "-i", "perf.data", "-o", "injected.data")
    direct, injected = (
        re.findall(r"(?m)^(?:[^#\n].*|# Event count.*)",
                   perf.run("report", "--stdio", "-n", KALLSYMS, *options, *source).stdout)
        for source in ((f"--itrace{letters}",), ("-i", "injected.data")))
    assert len(direct) > 10 and direct == injected


def test_inject_to_a_pipe(perf):
    record(perf, STORY)
    with open(perf.dir / "pipe.data", "wb") as pipe:
        perf.run("inject", "--itrace=i1iM", "-i", "perf.data", "-o", "-", stdout=pipe)
    direct = perf.script("comm,event,ip,sym", "--itrace=i1iM", KALLSYMS)
    assert len(direct) == 16
    assert perf.script("comm,event,ip,sym", "-i", "pipe.data", KALLSYMS) == direct


@pytest.mark.parametrize("seed", range(4))
def test_damage_does_no_harm(perf, seed):
    """Random words, alone or strewn over a trace, give the same instructions in every mode."""
    rng = random.Random(seed)
    trace = cores.trace(STORY * 200)
    for _ in range(len(trace.words) // 20 if seed else 4 * len(trace.words)):
        trace.words[rng.randrange(len(trace.words))] ^= rng.choice(
            (rng.getrandbits(64), 1 << rng.randrange(64))) if seed else rng.getrandbits(64)
    record(perf, trace)
    result = perf.run("script", "--itrace=i1ibMgle", "-F", "event,ip,flags,callindent", KALLSYMS)
    count = result.stdout.count("instructions:")
    assert bool(count) == bool(seed) and len(notices(result)) == 1
    assert result.stdout.count("instruction trace error") <= 20
    assert perf.run("script", "-D").stdout.count(" insn:") == count
    assert parse_rows(perf.report().stdout).get("instructions", Counter()).total() == count
