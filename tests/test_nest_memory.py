# SPDX-License-Identifier: GPL-2.0
"""From nest addresses to data: kernel variables, owners of pages, and contended lines."""
import random
import re
import subprocess

import pytest

from examples import MEMORY
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target

pytestmark = pytest.mark.reading

KALLSYMS = """\
c000000000000000 T _text
c000000000000000 T _stext
c000000000001000 T schedule
c000000000100000 T _etext
c000000000200000 D jiffies
c000000000200080 D shared_counters
c000000000200100 D quiet
c000000000300000 D _edata
c000000000300000 B __bss_start
c000000000300100 B big_table
c000000000900000 B last_variable
c000000000900100 B __bss_stop
c000000000900100 B _end
"""
SYMBOLS = "--kallsyms=kallsyms"


def kernel_recording(perf, words, **options):
    trace = NestTrace(words, size=16384)
    recording = Recording([Target(trace)], MEMORY, **options)
    recording.kernel(0x300000)
    recording.write(perf.data)
    perf.htmdecode(bytes(trace), trace.text())
    (perf.dir / "kallsyms").write_text(KALLSYMS)
    return recording


def memory_rows(perf, sort, *options):
    return {(key.split("+")[0] if sort == "symbol_daddr" else key): count for (key, *_), count
            in perf.rows("--mem-mode", SYMBOLS, *options, sort=sort, event="memory").items()}


@pytest.mark.parametrize("processor", ["power9", "power10"])
def test_kernel_variables_are_named(perf, processor):
    kernel_recording(perf, """
        rd_go_s 0x100200000 x4; rwitm 0x100700000 x3; rd_go_m 0x100900008 x2
        rd_go_m 0x200200000""", processor=processor)
    assert memory_rows(perf, "symbol_daddr") == {"jiffies": 4, "big_table": 3, "last_variable": 2}
    for command in ["mem", "report", "--stdio"], ["report", "--mem-mode", "--stdio"]:
        assert re.findall(r"\] (\w+)\+", perf.run(*command, SYMBOLS).stdout) == [
            "jiffies", "big_table", "last_variable"]


def test_another_partition_is_not_named_from_our_kernel(perf):
    kernel_recording(perf, "rd_go_s 0x100200000 x4; rd_go_s 0x200200000 x2; rd_go_s 0x200000")
    perf.config("htm.partition", "all")
    rows = memory_rows(perf, "symbol_daddr")
    assert rows["jiffies"] == 4 and sum(rows.values()) == 7


def test_no_names_from_the_kernel_of_this_machine(perf):
    kernel_recording(perf, "rd_go_s 0x100001000")
    assert [key for key, _ in perf.rows("--mem-mode", sort="symbol_daddr")] == [
        "0xc000000000001000"]


def test_no_kernel_names_where_the_recording_names_no_partition(perf):
    kernel_recording(perf, "rd_go_s 0x100200000; rd_go_s 0x200200000", partition=None)
    assert "jiffies" not in memory_rows(perf, "symbol_daddr")


def test_grouping_by_line_and_by_page(perf):
    kernel_recording(perf, """
        rd_go_s 0x100200080; rd_go_s 0x1002000fc; rd_go_s 0x10020fffc; rd_go_s 0x100210000""")
    assert sorted(memory_rows(perf, "dcacheline").values()) == [1, 1, 2]
    assert len(memory_rows(perf, "phys_daddr")) == 4
    assert memory_rows(perf, "phys_dpage") == {f"{0x200000:#018x}": 3, f"{0x210000:#018x}": 1}


def test_the_address_is_in_the_linear_map(perf):
    kernel_recording(perf, "rd_go_s 0x300000104")
    assert perf.script("event,addr,phys_addr", "--itrace=M") == [
        ["memory:", "c000000010000104", "10000104"]]


@pytest.mark.parametrize("words, shown, absent", [
    ("rd_go_s resp=go_Sl:lpc", ["LOAD", "RAM"], ["HitM"]),
    ("rd_go_s resp=go_Sl:ed", ["LOAD"], ["RAM", "HitM"]),
    ("rd_go_m resp=go_Mu:ed", ["LOAD", "HitM"], ["RAM"]),
    ("rd_go_s resp=go_Sl:T", ["LOAD", "HitM"], ["RAM"]),
    ("rd_go_s resp=rty", ["LOAD"], ["RAM", "HitM", "hit"]),
    ("rd_go_s", ["LOAD"], ["RAM", "HitM", "hit"]),
    ("rwitm resp=go_M:lpc", ["STORE"], ["LOAD", "HitM"]),
    ("cl_dma_w by=pci0", ["STORE"], ["LOAD"]),
    ("0x7a.0x55", [], ["LOAD", "STORE", "hit"]),
])
def test_the_data_source_says_only_what_the_trace_does(perf, words, shown, absent):
    name, *keys = words.split()
    kernel_recording(perf, " ".join([name, "0x100200000", *keys]))
    source = perf.run("script", "--itrace=M", "-F", "data_src").stdout
    assert [word for word in shown + absent if word in source] == shown
    assert "TLB N/A" in source


def test_c2c_finds_a_falsely_shared_structure(perf):
    kernel_recording(perf, """
        rwitm   0x100200080 by=l2.0.0 resp=go_M:T
        rd_go_m 0x1002000c0 by=l2.1.0 resp=go_Mu:ed
        rwitm   0x1002000c0 by=l2.1.0 resp=go_M:T
        rd_go_m 0x100200080 by=l2.0.0 resp=go_Mu:ed
    """ * 10 + "rd_go_s 0x100200100 resp=go_Sl:lpc x100")
    report = perf.run("c2c", "report", "--stdio").stdout
    assert re.findall(r"^ +\d+ +(0x\w+) ", report, re.M) == ["0xc000000000200080"]
    assert set(re.findall(r"% +(0x\w{1,2}) ", report)) == {"0x0", "0x40"}
    report = perf.run("mem", "report", "--stdio", SYMBOLS).stdout
    assert set(re.findall(r"\] (\S+) .* HitM", report.replace("] 0000", ""))) == {
        "shared_counters+0x0", "shared_counters+0x40"}


def test_a_row_has_one_level_of_memory(perf):
    kernel_recording(perf, """
        rwitm 0x100200080 resp=go_M:T x3; rd_go_m 0x100200080 resp=go_Mu:ed x4
        rwitm 0x100200080 resp=go_M:lpc x2""")
    report = perf.run("mem", "report", "--stdio", "-s", "mem").stdout
    assert re.findall(r"% +(\d+) +(.*hit)", report) == [("7", "Any cache hit"), ("2", "RAM hit")]


def test_a_barrier_names_no_variable(perf):
    kernel_recording(perf, "sync 0x100200000; tlbi_t 0x100200000; rd_go_s 0x100200000")
    assert memory_rows(perf, "symbol_daddr") == {"jiffies": 1, "0x0000000000000000": 2}


@pytest.mark.parametrize("sort", ["dcacheline", "mem,symbol_daddr", "phys_daddr,comm",
                                  "phys_dpage"])
def test_a_memory_report_equals_that_of_the_injected_samples(perf, sort):
    kernel_recording(perf, """
        rwitm 0x1002000c0 resp=go_M:T x3; rd_go_s 0x100200080 resp=go_Sl:lpc x2
        rd_go_s 0x100700000 resp=go_Sl:ed; rd_go_s 0x100200080 resp=go_Sl:ed""")
    perf.run("inject", "--itrace=M", "-i", "perf.data", "-o", "injected")
    direct, injected = (perf.rows("--mem-mode", SYMBOLS, "-i", name, sort=sort)
                        for name in ("perf.data", "injected"))
    assert direct.total() == 7 and direct == injected


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """An executable, and the address of each of its symbols."""
    path = tmp_path_factory.mktemp("program") / "server"
    subprocess.run(["cc", "-nostdlib", "-static", "-xc", "-", "-o", path,
                    "-Wl,-z,max-page-size=0x10000,-Tdata=0x10010000"], text=True, check=True,
                   input="long queue[64] = {1}, table[1 << 19]; void _start(void) {}")
    symbols = subprocess.run(["nm", path], capture_output=True, text=True, check=True).stdout
    return path, {name: int(address, 16) for address, _, name
                  in map(str.split, symbols.splitlines())}


def data_offset(path):
    headers = subprocess.run(["readelf", "-lW", path], capture_output=True, text=True).stdout
    return int(re.search(r"LOAD +(\w+) 0x0*10010000 ", headers)[1], 16)


def start(recording, pid, name, path):
    """What the kernel reports when a process runs that program."""
    recording.comm(pid, name)
    recording.mmap(pid, 0x400000, 0x10000, path)
    recording.mmap(pid, 0x10010000, 0x10000, path, data_offset(path), "rw-")
    recording.mmap(pid, 0x10020000, 0x400000, "//anon", 0x10020000, "rw-")


def owners(perf):
    return {(comm, symbol.split("+")[0]): count for (comm, symbol, _), count in perf.rows(
        "--mem-mode", SYMBOLS, sort="comm,symbol_daddr", event="memory").items()}


@pytest.mark.parametrize("pipe", [False, True])
def test_a_line_is_named_by_the_owner_of_its_page(perf, program, pipe):
    path, symbols = program
    recording = kernel_recording(perf, f"""
        rd_go_m {0x300010000 + symbols["queue"] % 0x10000} x5
        rd_go_m 0x300050080 x3
        rd_go_m 0x100200000""", pipe=pipe)
    start(recording, 42, "server", path)
    recording.fault(42, 0x1001ff00, 0x1001ff00)
    recording.fault(42, 0x10300008, 0x10050008)
    recording.exit(42)
    recording.write(perf.data)
    assert owners(perf) == {("server", "queue"): 5, ("server", "table"): 3,
                            ("lpar-7", "jiffies"): 1}
    assert memory_rows(perf, "dso_daddr")["server"] >= 5


@pytest.mark.parametrize("command", [
    "c2c report", "c2c report --double-cl", "mem report", "mem report -s dcacheline",
    "mem report -s symbol_daddr", "mem report -s phys_daddr"])
def test_the_order_within_a_row_is_that_of_the_trace(perf, program, command):
    """Two processes have copies of one file page, at different addresses, and share one address."""
    rng, path = random.Random(1), program[0]
    recording = kernel_recording(perf, ";".join(
        f"{rng.choice(('rd_go_m', 'rwitm'))} "
        f"{rng.choice((0x100200000, 0x300010000, 0x300020000, 0x300030000)) + 32 * i:#x} "
        f"resp={rng.choice(('go_Mu:ed', 'go_M:lpc'))}"
        for i in rng.choices(range(24), k=200)))
    recording.comm(42, "server")
    recording.mmap(42, 0x10010000, 0x10000, path, data_offset(path), "rw-", inode=5)
    recording.fault(42, 0x10010000, 0x10020000)
    recording.comm(43, "client")
    recording.mmap(43, 0x810000, 0x10000, path, data_offset(path), "rw-", inode=5)
    recording.mmap(43, 0x10010000, 0x10000, "//anon", 0x10010000, "rw-")
    recording.fault(43, 0x810000, 0x10010000)
    recording.fault(43, 0x10010000, 0x10030000)
    recording.write(perf.data)
    perf.run("inject", "--itrace=M", "-i", "perf.data", "-o", "injected")
    direct, injected = (
        re.findall(r"(?m)^.*\d%.*", perf.run(*command.split(), "--stdio", "-i", name).stdout)
        for name in ("perf.data", "injected"))
    assert len(direct) > 15 and direct == injected


@pytest.mark.parametrize("second", ["process", "address", "exec"])
def test_a_page_with_several_owners_is_given_to_none(perf, program, second):
    recording = kernel_recording(perf, "rd_go_m 0x300050080 x3")
    start(recording, 42, "server", program[0])
    recording.fault(42, 0x10300000, 0x10050000)
    pid = 43 if second == "process" else 42
    if second != "address":
        start(recording, pid, "client", program[0])
    recording.fault(pid, 0x10310000 if second == "address" else 0x10300000, 0x10050000)
    recording.write(perf.data)
    assert owners(perf) == {("lpar-7", "0xc000000010050080"): 3}


def test_a_page_is_not_named_from_a_later_mapping(perf, program):
    recording = kernel_recording(perf, "rd_go_m 0x300050080")
    recording.comm(42, "server")
    recording.mmap(42, 0x10010000, 0x10000, "//anon", 0x10010000, "rw-")
    recording.fault(42, 0x10010000, 0x10050000)
    recording.mmap(42, 0x10010000, 0x10000, program[0], data_offset(program[0]), "rw-")
    recording.write(perf.data)
    assert owners(perf) == {("lpar-7", "0xc000000010050080"): 1}


@pytest.mark.parametrize("page_size, mapping, owned", [
    (0, 0x20000000, 2), (0, 0x20001000, 1), (4096, 0x20000000, 1), (2 << 20, 0x20000000, 3)],
    ids=["64K is inferred", "4K is inferred", "4K", "2M"])
def test_the_size_of_a_page(perf, page_size, mapping, owned):
    recording = kernel_recording(perf, """
        rd_go_m 0x300200f80; rd_go_m 0x30020ff80; rd_go_m 0x3003fff80; rd_go_m 0x300400000""")
    recording.comm(42, "server")
    recording.mmap(42, mapping, 1 << 24, "//anon", mapping, "rw-")
    recording.fault(42, 0x20400008, 0x10200008, page_size=page_size)
    recording.write(perf.data)
    assert perf.rows("--mem-mode", sort="comm", event="memory") == {
        ("server",): owned, ("lpar-7",): 4 - owned}


def test_threads_of_a_process_are_one_owner(perf, program):
    recording = kernel_recording(perf, "rd_go_m 0x300050080 x3")
    start(recording, 42, "server", program[0])
    recording.fork(42, 42, tid=44)
    recording.fault(42, 0x10300000, 0x10050000)
    recording.fault(42, 0x10300010, 0x10050010, tid=44)
    recording.write(perf.data)
    assert owners(perf) == {("server", "table"): 3}


def test_our_processes_own_nothing_of_another_partition(perf, program):
    recording = kernel_recording(perf, "rd_go_m 0x200050080; rd_go_m 0x50080")
    start(recording, 42, "server", program[0])
    recording.fault(42, 0x10300000, 0x50000)
    recording.write(perf.data)
    perf.config("htm.partition", "all")
    assert {comm for comm, _ in owners(perf)} == {"lpar-11", "unmapped"}


def test_injected_memory_samples_keep_their_names(perf, program):
    recording = kernel_recording(perf, "rd_go_m 0x300050080 x3; rd_go_m 0x100700000")
    start(recording, 42, "server", program[0])
    recording.fault(42, 0x10300000, 0x10050000)
    recording.write(perf.data)
    perf.run("inject", "--itrace=M", "-i", "perf.data", "-o", "injected")
    (perf.dir / "injected").rename(perf.data)
    assert owners(perf) == {("server", "table"): 3, ("lpar-7", "big_table"): 1}
