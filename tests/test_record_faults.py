# SPDX-License-Identifier: GPL-2.0
"""What perf record refuses, and what it keeps and says when a trace goes wrong."""
import re
import subprocess

import guest
import vm
from guest import FIRST, MAP, files
from harness import TOP

# arguments: what the message must say
REFUSALS = {
    "-e $NEST -e htm/nodalchipindex=2,htm_nest,cpu=1/": "given twice",
    "-e {$NEST,cpu-clock}": "can't be in a group",
    "-e {cpu-clock,$NEST}": "can't be in a group",
    "-e $NEST -S": "-S can't be used",
    "-e $NEST --overwrite": "--overwrite can't be used",
    "-e $NEST --per-thread": "--per-thread can't be used",
    "-e $NEST --threads": "--threads can't be used",
    "-e $NEST --switch-output": "--switch-output is not available",
    "-e $NEST -e vpa_dtl/dtl_all/": "vpa_dtl separately",
    "-e ${NEST}u": "can't be filtered",
    "-e htm/nodalchipindex=2/": "needs htm_type",
    "-e $NEST -m ,1": "two pages to 16 MiB",
    "-e $NEST -m ,32M": "two pages to 16 MiB",
    " ".join(f"-e htm/htm_core,nodeindex={node}/" for node in range(1, 4)):
        "No CPU is left for n3.p0.c0",
}


def test_refusals(perf):
    """None of these gets as far as the driver, or replaces the last recording."""
    for run in guest.run(perf, {
        arguments: f"echo last >perf.data; perf record {arguments} touch ran"
        for arguments in REFUSALS
    }, drivers=("v5",)):
        assert REFUSALS[run.name] in run.stderr, run
        assert run.status and not run.calls and not (run.dir / "ran").exists(), run
        assert run.text("perf.data") == "last\n", run


def test_a_target_that_is_in_use(perf):
    for run in guest.run(perf, {
        "busy": "perf record -o first.data $CONTROL -e $NEST 2>/dev/null & control ping\n"
                "perf record -e $NEST -e $OTHER touch ran; status=$?\n"
                "control stop; wait; exit $status",
    }, vm.DRIVERS):
        assert "n0.p2.c0 can't be opened" in run.notices, run
        assert run.status and not (run.dir / "ran").exists(), run
        assert run.side_files() == files(p2=FIRST), run


def test_no_pmu(perf):
    with_debugfs, without = guest.run(perf, {
        "debugfs": "perf record -e $NEST true",
        "none": "rmmod htmdump; perf record -e $NEST true",
    }, drivers=("none",))
    for run in with_debugfs, without:
        assert run.status and "has no htm PMU" in run.notices, run
    assert "perf htm record" in with_debugfs.notices
    assert "perf htm record" not in without.notices


def test_unprivileged(perf):
    (run,) = guest.run(perf, {
        "nobody": "mkdir -p /etc; echo nobody:x:65534:65534::/:/bin/sh >/etc/passwd\n"
                  "su nobody -c \"perf record -e $NEST true\"",
    }, drivers=("v5",))
    assert run.status and "CAP_PERFMON" in run.notices, run


def test_no_trace(perf):
    for run in guest.run(perf, {
        "wrong chip, beside a good one":
            "perf record -e htm/nodalchipindex=9,htm_nest/ -e $NEST true",
        "no authority, to a pipe":
            "hypervisor fail configure authority; perf record -o - -e $NEST true",
        "no buffer": "hypervisor fail dump not-available; perf record -e $NEST true",
        "never enabled": "perf record -D -1 -e $NEST true",
    }, vm.DRIVERS):
        good = "good" in run.name
        cause = "never enabled" if "never" in run.name else "Check the node.*may use HTM.*buffers"
        assert run.status, run
        assert re.search(f"n0.p{9 if good else 2}.c0 gave no trace.*{cause}", run.notices), run
        assert run.side_files() == (files(p2=FIRST) if good else {}), run


def test_a_failed_event_does_not_wake_perf(perf):
    (run,) = guest.run(perf, {
        "wrong chip": "perf record -e htm/nodalchipindex=9,htm_nest/ sleep 0.5",
    }, drivers=("v1",))
    assert int(re.findall(r"Woken up (\d+) times", run.stderr)[0]) < 10, run


def test_partial_trace(perf):
    for run in guest.run(perf, {
        answer: f"hypervisor fail dump {answer} after=3; perf record -m ,128K -e $NEST true"
        for answer in ("long-busy", "hardware", "busy")
    }, vm.DRIVERS):
        kept = 3 * (128 if run.driver == "v1" else 64) << 10
        assert run.side_files()["htm.bin.n0.p2.c0"] == FIRST[:kept], run
        for notices in run.notices, run.notices_at_analysis():
            assert re.search(r"n0.p2.c0.*(cut short|stopped giving data)", notices), run


def test_partial_map(perf):
    blocks = MAP.blocks()
    end = guest.run(perf, {
        "end": "hypervisor fail map long-busy after=2; perf record -e $NEST true",
    })
    gap = guest.run(perf, {
        "gap": "hypervisor fail sample lost after=1 times=1; perf record -e $NEST true",
    }, drivers=("v5", "v6"))
    for run in end + gap:
        kept = blocks[0] + blocks[1 if run.name == "end" else 2]
        assert run.side_files() == files(p2=FIRST) | {"translation.n0.p2.c0": kept}, run
        assert "map" in run.notices and "map" in run.notices_at_analysis(), run


def test_lost_marker(perf):
    """Without V1's marker, nothing says where its trace ends and its map begins."""
    (run,) = guest.run(perf, {
        "marker": "hypervisor fail sample lost; perf record -e $NEST true",
    }, drivers=("v1",))
    assert run.side_files() == files(p2=FIRST), run


def test_losses_in_a_pipe(perf):
    for run in guest.run(perf, {
        "cut": "hypervisor fail dump hardware after=3; perf record -o - -m ,128K -e $NEST true",
    }, vm.DRIVERS):
        assert "cut short" in run.notices and "map is incomplete" in run.notices, run


def test_ctrl_c(perf):
    subprocess.run(["powerpc64le-linux-gnu-gcc", "-Wall", "-Werror", "-o",
                    perf.dir / "on-terminal", TOP / "tests/on-terminal.c"], check=True)
    (perf.dir / "long").write_bytes(32 * FIRST)
    record = "$top/on-terminal perf record -m ,128K -e $NEST"
    for run in guest.run(perf, {
        "in the workload": "hypervisor trace nest:n0.p2.c0 $top/first; hypervisor slow 100\n"
                           f"{record} sleep 100 & called start; kill -USR1 $!; wait $!",
        "in the drain": "hypervisor trace nest:n0.p2.c0 $top/long; hypervisor slow 100\n"
                        f"{record} true &\n"
                        "until grep -q MiB stdout; do usleep 50000; done; kill -USR1 $!; wait $!",
    }):
        shown = run.text("stdout")
        assert run.status == 130, shown
        assert re.search(r"\x1b\[Khtm: Saving the trace: \d+ (of \d+ )?MiB", shown), shown
        if run.name == "in the workload":
            assert run.side_files() == files(p2=FIRST), shown
        else:
            assert "n0.p2.c0: interrupted" in shown and not run.side_files(), shown
            assert "interrupted" in run.notices_at_analysis()
            kept = run.side_files()["htm.bin.n0.p2.c0"]
            assert kept and (32 * FIRST).startswith(kept)


def test_one_request_to_stop_that_arrives_twice(perf):
    """As from timeout(1), which signals the command and then its process group."""
    (run,) = guest.run(perf, {
        "twice": "hypervisor slow 50; perf record -m ,128K -e $NEST & called start\n"
                 "kill -TERM $!; kill -INT $!; wait $!",
    }, drivers=("v5",))
    assert run.side_files() == files(p2=FIRST), run


def test_full_disk(perf):
    case = ("mkdir small; mount -t tmpfs -o size={} tmpfs small; cd small\n"
            "perf record -e $NEST true; status=$?; cp -a . ..; exit $status")
    for run in guest.run(perf, {"in the drain": case.format("512k"),
                                "in a side file": case.format("1792k")}):
        assert run.status and "No space left" in run.stderr, run
        assert run.stderr.count("No space left") == 1, run
        assert run.side_files().items() < files(p2=FIRST).items(), run
        if run.name == "in a side file":
            assert perf.rows(cwd=run.dir) == guest.FIRST_ROWS, run
