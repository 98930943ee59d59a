# SPDX-License-Identifier: GPL-2.0
"""User code is named only where the traced words prove what it is."""
import struct
import subprocess

import cores
import pytest
from cores import KALLSYMS, OTHERS, OURS, chains
from examples import hexadecimal

pytestmark = pytest.mark.reading

BASE, LIBRARY = 0x10000000, 0x10800000
TEXT, SHARED = BASE + 0x1000, LIBRARY + 0x1000
LI_R3 = 0x38600000
# Each program is one function in which only the third instruction tells them apart.
SOURCE = """
    .text
    .type {0}, @function
{0}: nop; nop; li 3, {1}; {2}
    bctr
    .size {0}, . - {0}
"""
PROGRAMS = {"alpha": (1, "bctrl"), "beta": (2, "bctrl"), "library": (3, "sc")}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    directory = tmp_path_factory.mktemp("programs")
    for name, operands in PROGRAMS.items():
        subprocess.run(["powerpc64le-linux-gnu-gcc", "-x", "assembler", "-nostdlib", "-static",
                        f"-Wl,-Ttext={TEXT:#x},-e,{TEXT:#x},--build-id=none", "-o",
                        directory / name, "-"],
                       input=SOURCE.format(f"{name}_main", *operands), text=True, check=True)
        assert struct.unpack_from("<I", (directory / name).read_bytes(), 0x1008) == \
            (LI_R3 + operands[0],)
    return directory


def run(name, real=OURS + 0x1000000):
    """Words for a program, up to its last instruction, in a real page of its own"""
    number, _ = PROGRAMS[name]
    start = LIBRARY if name == "library" else BASE
    return f"""page {start} {real + (number << 16)} 64K
               mode user; at {start + 0x1000}; nop; nop; {LI_R3 + number:#x};"""


def call_library(name):
    return run(name) + f"bctrl {SHARED};" + run("library")


TIMER = "mode kernel; at {timer}; nop;"


def record(perf, files, words, processes=("alpha", "beta"), more=lambda recording: None, **options):
    recording = cores.recording(perf, words, **options)
    for pid, name in enumerate(processes, 100):
        recording.comm(pid, name)
        recording.mmap(pid, BASE, 0x10000, files / name)
        recording.mmap(pid, LIBRARY, 0x10000, files / "library")
    more(recording)
    recording.write(perf.data)


def numbers(comm, start, count):
    return {(comm, hexadecimal(start + 4 * i)): 1 for i in range(count)}


@pytest.mark.parametrize("pipe", [False, True])
def test_two_programs_at_one_address(perf, files, pipe):
    record(perf, files, run("alpha") + run("beta") + run("alpha"), pipe=pipe,
           more=lambda recording: recording.exit(100))
    alpha, beta = [["alpha", "10000100", "alpha_main"]] * 3, [["beta", "10000101", "beta_main"]] * 3
    perf.run("inject", "--itrace", "-i", "perf.data", "-o", "injected.data")
    for name in "perf.data", "injected.data":
        assert [[comm, pid, symbol] for comm, pid, _, symbol
                in perf.script("comm,pid,ip,sym", "-i", name)] == alpha + beta + alpha


def test_one_process_that_runs_both(perf, files):
    def execute(recording):
        recording.comm(100, "beta")
        recording.mmap(100, BASE, 0x10000, files / "beta")
    record(perf, files, run("alpha") + run("beta"), ["alpha"], execute)
    assert perf.rows() == {("alpha", "alpha_main"): 3, ("beta", "beta_main"): 3}


def test_a_file_that_differs_names_nothing(perf, files):
    record(perf, files, run("beta"), ["alpha"])
    assert perf.rows() == numbers("lpar-7", TEXT, 3)


def test_words_that_both_programs_have_name_nothing(perf, files):
    record(perf, files, f"at {TEXT}; nop; nop")
    assert perf.rows() == numbers("lpar-7", TEXT, 2)


def test_another_partition_that_runs_the_same_program(perf, files):
    record(perf, files, run("alpha", OTHERS))
    assert perf.rows() == numbers("lpar-11", TEXT, 3)


def test_a_library_belongs_to_the_process_that_the_rest_of_the_run_proves(perf, files):
    record(perf, files, call_library("beta") + TIMER + "at {_switch}; nop;" + run("library"))
    assert perf.rows(KALLSYMS) == {
        ("beta", "beta_main"): 4, ("beta", "library_main"): 3, ("beta", "timer"): 1,
        ("lpar-7", "_switch"): 1, ("lpar-7", "library_main"): 3}


def test_a_library_that_was_replaced(perf, files):
    record(perf, files, call_library("alpha"), ["alpha"],
           lambda recording: recording.mmap(100, LIBRARY, 0x10000, files / "beta"))
    assert perf.rows() == {("alpha", "alpha_main"): 4} | numbers("alpha", SHARED, 3)
    assert "beta" not in perf.run("script", "--itrace=i1ibgl", "-F+brstacksym").stdout


def test_a_missing_file(perf, files):
    record(perf, files, call_library("alpha"), ["alpha"],
           lambda recording: recording.mmap(100, BASE, 0x10000, files / "gone"))
    assert perf.rows() == {("alpha", "library_main"): 3} | numbers("alpha", TEXT, 4)


def test_a_child_has_its_parents_maps_and_may_have_another_name(perf, files):
    def fork(recording, name):
        recording.fork(200, 100)
        recording.comm(200, name, exec=False)
    for name, comm in ("alpha", "alpha"), ("child", "lpar-7"):
        record(perf, files, run("alpha"), more=lambda recording: fork(recording, name))
        assert perf.rows() == {(comm, "alpha_main"): 3}


def test_each_process_wakes_up_with_its_own_stack(perf, files):
    """Each sleeps in the library. An interrupt in the kernel never returns, as in a restart."""
    def sleep(name):
        return call_library(name) + "sc {system_call}; mode kernel; nop;" + TIMER \
            + "bl {_switch}; blr;"

    wake = f"rfid {SHARED + 16}; mode user; bctr {TEXT};" + run("alpha")
    record(perf, files, sleep("alpha") + f"rfid {TEXT};" + sleep("beta") + wake)
    assert chains(perf)[-4] == ["alpha", "library_main", "alpha_main"]


def test_the_kernel_works_for_a_process_until_it_switches(perf, files):
    sleep = "sc {system_call}; mode kernel; bl {_switch}; blr;"
    record(perf, files, call_library("alpha") + sleep + f"rfid {TEXT};" + call_library("beta")
           + sleep + f"rfid {TEXT};" + run("alpha"))
    found = chains(perf)
    assert found[8] == ["alpha", "system_call", "library_main", "alpha_main"]
    assert found[9:11] == [["lpar-7", "_switch"], ["lpar-7", "system_call"]]
    assert [chain[0] for chain in found[11:]] == ["beta"] * 9 + ["lpar-7"] * 2 + ["alpha"] * 3

    (perf.dir / "kallsyms").write_text((perf.dir / "kallsyms").read_text().replace("_switch", "x"))
    assert chains(perf)[8][:2] == ["lpar-7", "system_call"]
