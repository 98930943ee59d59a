# SPDX-License-Identifier: GPL-2.0
"""perf record keeps the whole trace and map with every driver, in every mode that it accepts."""
import re
import shutil
import struct

import guest
import pytest
import vm
from guest import FIRST, FIRST_ROWS, ONE_PERIOD, OTHER, SECOND, assert_whole, files
from harness import TOP
from tracewriter import perfdata

STEPS = """set -e
perf record -C 1 -e htm/nodalchipindex=2,nodeindex=0,htm_type=1/ sleep 5
ls htm.bin.* translation.* perf.data >listed
perf script -D > decoded_trace.txt
perf report
"""


@pytest.mark.parametrize("cpu", ("power9", "power10"))
def test_the_main_job(perf, cpu):
    """Records, decodes and reports in the guest. Only POWER10 gets an htmdecode."""
    stand_in = ""
    if cpu == "power10":
        shutil.copy(TOP / "sim/stand-in/htmdecode", perf.dir)
        (perf.dir / "text").write_bytes(guest.commands(0x1000).text())
        stand_in = "export PATH=$PATH:$top HTMDECODE_TRACE=$top/first HTMDECODE_TEXT=$top/text\n"

    for run in guest.run(perf, {"four steps": stand_in + STEPS}, vm.DRIVERS, cpu):
        assert (run.status, run.notices, run.calls) == (0, "", ONE_PERIOD), run
        assert run.text("listed").split() == ["htm.bin.n0.p2.c0", "perf.data",
                                              "translation.n0.p2.c0"]
        assert files(p2=FIRST).items() <= run.side_files().items(), run
        for name, address in (("decoded_trace.txt", 0x1000), ("htm.bin.n0.p2.c0.out.l", 0x1000),
                              ("htm.bin.n0.p2.c0.out", 0x100001000)):
            found = re.findall(r"RCMD rd_go_s .*addr:(0x\w+)", run.text(name))
            assert [int(text, 16) for text in found] == 3 * [address], (run, name)
        assert re.search(r"Samples: 3 +of event 'htm'", run.text("stdout")), run
        assert re.search(r"100.00% +lpar-7 .* 0x0+1000\b", run.text("stdout")), run


def test_the_trace_is_aligned_in_the_file(perf):
    run, = guest.run(perf, {"small ring": "perf record -m ,128K -e $NEST true"}, ["v5"])
    assert_whole(run, p2=FIRST)
    data, starts = (run.dir / "perf.data").read_bytes(), []
    at, length = struct.unpack_from("<QQ", data, 40)
    end = at + length
    while at < end:
        kind, size, payload = struct.unpack_from("<I2xHQ", data, at)
        at += size
        if kind == perfdata.AUXTRACE:
            starts.append(at % 16)
            at += payload
    # The records of exiting tasks may push one or two aside.
    assert len(starts) == 16 and starts.count(0) >= 13


def test_one_target(perf):
    for run in guest.run(perf, {
        "-C 1": "perf record -C 1 -e $NEST sleep 0.1",
        "-C 0-1": "perf record -C 0-1 -e $NEST true",
    }, drivers=(*guest.SOURCES, "v3")):
        assert_whole(run, p2=FIRST)
        assert run.calls == ONE_PERIOD, run
        # The map has partition 11 too, so this shows that the partition was stored.
        assert perf.rows(cwd=run.dir) == FIRST_ROWS, run
        assert "\r" not in run.stderr, run


def test_two_targets(perf):
    for run in guest.run(perf, {
        "-C 1": "perf record -C 1 -e $NEST -e $OTHER true",
        "-a": "perf record -a -e $NEST,$OTHER true",
        "one cpu= for both": "perf record -e ${NEST%/},cpu=1/ -e ${OTHER%/},cpu=1/ true",
    }):
        assert_whole(run, p2=FIRST, p3=OTHER)
        assert sorted(run.calls) == sorted(2 * ONE_PERIOD), run


def test_options_for_other_events(perf):
    for run in guest.run(perf, {
        "sampling": "perf record -g -F 999 -d -R -s --all-user --sample-cpu -k mono "
                    "-e '{cpu-clock,minor-faults}' -e ${NEST%/},name=vpa_dtl/ -C 1 "
                    "taskset -c 1 sh -c 'i=0; while [ $i -lt 3000 ]; do i=$((i + 1)); done'",
    }):
        assert_whole(run, p2=FIRST)
        assert "{cpu-clock,minor-faults}" in run.host("evlist", "-g")
        cpus = re.findall(r"\[(\d+)\] +cpu-clock", run.host("script", "-G", "-F", "cpu,event"))
        assert set(cpus) == {"001"}, run
        assert re.search(r"cpu-clock.*CALLCHAIN", run.host("evlist", "-v"))


def test_outputs(perf):
    for run in guest.run(perf, {
        "-z": "perf record -z -e $NEST true",
        "--aio": "perf record --aio -e $NEST true",
        "--timestamp-filename": "perf record --timestamp-filename -e $NEST true",
        "--max-size": "perf record --max-size 200K -e $NEST true",
        "small rings": "perf record -m 512K,128K --mmap-flush 1M -e $NEST true",
        "odd name": "perf record -o './-a $b \"c' -e $NEST true",
    }):
        assert_whole(run, p2=FIRST)


def test_pipe(perf):
    for run in guest.run(perf, {"-o -": "perf record -o - -e $NEST true | cat"}):
        assert (run.notices, run.side_files()) == ("", {}), run
        stream = (run.dir / "stdout").read_bytes()
        assert perf.rows("-i", "-", input=stream, cwd=run.dir) == FIRST_ROWS, run
        assert run.side_files() == files(p2=FIRST), run


def test_how_a_session_ends(perf):
    for run in guest.run(perf, {
        "-p, when the process does": "(called start) & perf record -p $! -e $NEST",
        "-D": "perf record -D 100 -e $NEST sleep 0.3",
        "stop": "perf record $CONTROL -e $NEST & control ping stop; wait $!",
    }):
        assert_whole(run, p2=FIRST)
        assert "Warning" not in run.stderr, run


def test_a_wake_up_does_not_end_the_trace(perf):
    """The side-band ring fills many times. V6 would lose its map in so small a ring."""
    for run in guest.run(perf, {
        "-m 1": "perf record -m 1 -e $NEST sh -c 'for i in $(seq 50); do /bin/true; done; "
                "hypervisor >early; ! grep stop early'",
    }, drivers=("v1", "v5", "debugfs")):
        assert_whole(run, p2=FIRST)


def test_periods(perf):
    for run in guest.run(perf, {
        "-D": "perf record -D 100-200,300-400 -e $NEST",
        "--control": "perf record -D -1 $CONTROL -e $NEST & "
                     "control disable enable enable disable disable enable stop; wait $!",
    }):
        assert run.status == 0, run
        assert run.calls.count("start") == 2, run
        written = run.side_files()
        if run.driver == "v1":
            assert written == files(p2=FIRST), run
            for notices in run.notices, run.notices_at_analysis():
                assert re.search(r"n0.p2.c0.*period was lost", notices), run
        else:
            assert written.pop("htm.bin.n0.p2.c0.r2") == SECOND, run
            assert files(p2=FIRST).items() <= written.items(), run
            assert run.notices == "", run


def test_disabling_one_event(perf):
    for run in guest.run(perf, {
        "by name": "perf record $CONTROL -e ${NEST%/},name=two/ -e $OTHER -e cpu-clock & "
                   "control 'disable cpu-clock' 'disable two'; hypervisor >early; "
                   "control stop; wait $!",
    }):
        assert_whole(run, p2=FIRST, p3=OTHER)
        assert re.findall(r"(p\d).c0 stop", run.text("early")) == ["p2"], run


def test_busy_machine(perf):
    """The workload ends, and so SIGCHLD arrives, in the middle of the drain."""
    for run in guest.run(perf, {
        "busy": "hypervisor slow 30; (while :; do /bin/true; done) & busy=$!\n"
                "perf record -a -m ,128K -e cpu-clock -e $NEST $CONTROL -- "
                "sh -c 'until hypervisor | grep -q stop; do :; done' &\n"
                "control disable; wait $!; status=$?; kill $busy; exit $status",
    }):
        assert_whole(run, p2=FIRST)


def test_throttling(perf):
    rate = "/proc/sys/kernel/perf_event_max_sample_rate"
    for run in guest.run(perf, {
        "one period": f"echo 100 >{rate}; perf record -c 1 -e $NEST true",
        "two periods": "perf record -c 1 -D 100-200,300-400 -e $NEST",
    }, drivers=("v5",)):
        written = run.side_files()
        assert files(p2=FIRST).items() <= written.items(), run
        assert written.get("htm.bin.n0.p2.c0.r2") == (SECOND if "two" in run.name else None), run


def test_side_band(perf):
    """Code and data of tasks on any CPU: one that was there before, and two that start later."""
    task = "cp /bin/busybox ./{0}; taskset -c 0 sh -c 'exec -a sleep ./{0} {1}'"
    for run in guest.run(perf, {
        target: f"{task.format('before', 100)} & old=$!\n"
                "until grep -q before /proc/$old/comm; do usleep 20000; done\n"
                f"perf record $CONTROL -e $NEST {target} &\n"
                f"control ping; {task.format('during', 0)}; control disable\n"
                f"{task.format('between', 0)}; control stop; kill $old; wait"
        for target in ("-C 1", "-p $old", "sleep 100")
    }, drivers=("v5",)):
        events = run.host("script", "--no-itrace", "--show-mmap-events")
        for name in "before", "during", "between":
            for protection in "r-xp", "rw-p":
                assert f"{protection} {run.dir}/{name}\n" in events, run


def test_other_recordings_are_as_before(perf):
    ordinary, vpa_dtl = guest.run(perf, {
        "ordinary": "perf record -e cpu-clock/name=htm/ true",
        "vpa_dtl": "perf record -a -e vpa_dtl/dtl_all/ -c 1000000000 true",
    }, drivers=("v5",))
    for run in ordinary, vpa_dtl:
        assert (run.status, run.notices, run.calls, run.side_files()) == (0, "", [], {}), run
        assert "mmap_data" not in run.host("evlist", "-v")
    assert len(ordinary.host("evlist").splitlines()) == 1
    assert "AUXTRACE_INFO" not in ordinary.host("report", "-D")
    assert "PERF_RECORD_AUXTRACE_INFO type: 7" in vpa_dtl.host("report", "-D", check=False)
