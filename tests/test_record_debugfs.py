# SPDX-License-Identifier: GPL-2.0
"""What is special to perf htm record. The modes in test_record.py cover it too."""
import re

import guest
from guest import FIRST, MAP, ONE_PERIOD, OTHER, assert_whole, files

FS = "/sys/kernel/debug/powerpc/htmdump"
RECORD = "perf htm record -e $NEST"
SELECT = f"echo 1 >{FS}/htmtype; echo 3 >{FS}/nodalchipindex; echo 1 >{FS}/htmflags"


def run_all(perf, cases, driver="none"):
    """The module remembers its switches, so each case gets a fresh one."""
    fresh = "rmmod htmdump; insmod /modules/htmdump.ko\n"
    runs = guest.run(perf, {name: fresh + case for name, case in cases.items()}, (driver,))
    return {run.name: run for run in runs}


def test_the_same_recording_as_from_the_pmu(perf):
    pmu, debugfs = guest.run(perf, {"both": "perf record -e $NEST -e $OTHER true"},
                             ("v5", "debugfs"))
    attributes = [re.sub(r"\btype: [^,]+|, aux_watermark: \d+", "", r.host("evlist", "-v"))
                  for r in (pmu, debugfs)]
    assert attributes[0] == attributes[1]
    assert perf.rows(cwd=pmu.dir) == perf.rows(cwd=debugfs.dir)
    assert re.search(r"pmu mappings:.* htm = ", debugfs.host("report", "--header-only"))


def test_failures_leave_nothing_configured(perf):
    # name: what is wrong, further arguments, the message, the hypervisor's calls
    cases = {
        "wrong second chip": ("", "-e htm/nodalchipindex=9,htm_nest/",
                              "configure n0.p9.c0.*Check the node",
                              ["configure", "configure", "deconfigure"]),
        "no authority": ("hypervisor fail configure authority", "",
                         "n0.p2.c0.*may use HTM", ["configure"]),
        "no buffer": ("hypervisor fail configure not-available", "",
                      "n0.p2.c0.*buffer is allocated", ["configure"]),
        "no H_HTM": ("hypervisor fail all function", "",
                     "no H_HTM", ["configure", "deconfigure"]),
        "no module": ("rmmod htmdump; trap 'insmod /modules/htmdump.ko' EXIT", "",
                      "modprobe htmdump", []),
        "no output": ("", "-o missing/perf.data", "No such file", ["configure", "deconfigure"]),
    }
    runs = run_all(perf, {
        name: f"{fault}\necho last >perf.data; {RECORD} {arguments} touch ran"
        for name, (fault, arguments, _, _) in cases.items()
    } | {
        "no target": "perf htm record -e cpu-clock touch ran",
        "no start": f"hypervisor fail start state; {RECORD} true",
        "no workload": f"{RECORD} ./missing",
        "hang-up": f"{RECORD} & called start; kill -HUP $!; wait $!",
        "closed pipe": f"set -o pipefail; {RECORD} -o - sleep 0.1 | head -c 500000 >/dev/null",
    })
    for name, (_, _, message, calls) in cases.items():
        run = runs[name]
        assert run.status and re.search(message, run.stderr) and run.calls == calls, run
        assert run.text("perf.data") == "last\n" and not (run.dir / "ran").exists(), run

    assert runs["no target"].status and "Name a target" in runs["no target"].notices
    run = runs["no start"]
    assert run.status and re.search("(?s)start n0.p2.c0.*gave no trace", run.notices), run
    assert run.calls == ["configure", "start", "deconfigure"] and not run.side_files(), run
    for name in "no workload", "hang-up", "closed pipe":
        assert runs[name].status and runs[name].calls == ONE_PERIOD, runs[name]


def test_other_users_are_left_alone(perf):
    second = f"{RECORD} touch ran; status=$?; control stop; wait; exit $status"
    runs = run_all(perf, {
        "already running": f"{SELECT}; echo 1 >{FS}/htmconfigure; echo 1 >{FS}/htmstart\n"
                           f"{RECORD} touch ran",
        "Another perf htm record":
            f"{RECORD} -o first.data $CONTROL 2>/dev/null & control ping; {second}",
        "nobody else is tracing":
            f"perf record -e $NEST -o first.data $CONTROL 2>/dev/null & control ping; {second}",
        "selectors": f"{SELECT}; {RECORD} true; cat {FS}/nodalchipindex",
        "selectors change meanwhile":
            f"perf htm record -e $OTHER sh -c 'echo 2 >{FS}/nodalchipindex'",
        "nohup": f"trap '' HUP; {RECORD} $CONTROL & control ping; kill -HUP $!\n"
                 "control stop; wait $!",
    }, driver="v5")
    assert_whole(runs.pop("selectors change meanwhile"), p3=OTHER)
    assert_whole(runs.pop("nohup"), p2=FIRST)
    run = runs.pop("selectors")
    assert_whole(run, p2=FIRST)
    assert run.text("stdout") == "3\n"

    for message, run in runs.items():
        assert run.status and message in run.notices and not (run.dir / "ran").exists(), run
        if message == "already running":
            assert run.calls == ["configure", "start"], run
        else:
            assert run.side_files() == files(p2=FIRST), run


def test_failures_that_the_module_hides(perf):
    """It takes H_HARDWARE for success, and gives the page or block before once more."""
    runs = run_all(perf, {
        name: f"hypervisor fail {fault}; {RECORD} true" for name, fault in {
            "once": "dump hardware after=5 times=1",
            "busy for a while": "dump long-busy after=5 times=20",
            "for ever": "dump hardware after=5",
            "early end": "dump not-available after=6",
            "map": "map hardware after=1",
        }.items()
    })
    assert_whole(runs["once"], p2=FIRST)
    assert_whole(runs["busy for a while"], p2=FIRST)
    assert runs["for ever"].status and "reading the trace failed" in runs["for ever"].notices
    assert not runs["for ever"].side_files()

    # Four pages are a power of two, so only the size of the buffer shows the loss.
    run = runs["early end"]
    assert run.side_files()["htm.bin.n0.p2.c0"] == FIRST[:4 << 16], run
    assert "cut short" in run.notices and "cut short" in run.notices_at_analysis(), run

    run = runs["map"]
    assert run.side_files() == files(p2=FIRST) | {"translation.n0.p2.c0": MAP.blocks()[0]}, run
    assert "map" in run.notices, run
    assert all(run.calls == ONE_PERIOD for run in runs.values())


def test_help_and_a_machine_without_htm(perf):
    assert "Usage: perf htm record" in perf.run("htm", "record", "-h", check=False).stderr
    result = perf.run("htm", "record", "-e", "htm/htm_nest/", "true", check=False)
    assert result.returncode and re.search("htm: .*debug", result.stderr) and not perf.files()
