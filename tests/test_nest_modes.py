# SPDX-License-Identifier: GPL-2.0
"""A nest recording in perf's other commands and modes."""
import json
import re
import struct
import subprocess

import pytest

from examples import ALL_ROWS, MEMORY, ROWS, TRACE, record
from harness import BUILD, file_limit, notices, parse_rows
from tracewriter import perfdata
from tracewriter.nest import NestTrace
from tracewriter.recording import Recording, Target
from tracewriter.seeded import Seeded

pytestmark = pytest.mark.reading

FIELDS = "synth:comm,ip,phys_addr,synth"


def inject(perf, *options):
    perf.run("inject", *options, "-i", "perf.data", "-o", "injected")


@pytest.mark.parametrize("form", ["plain", "compressed", "pipe"])
@pytest.mark.parametrize("options", ["--itrace", "--itrace --strip"])
def test_injected_samples_need_no_decoder(perf, options, form):
    record(perf, processor="power10", partition=None, **{form: True} if form != "plain" else {})
    fields = perf.script(FIELDS)
    inject(perf, *options.split())
    (perf.home / "bin/htmdecode").unlink()
    result = perf.report("-i", "injected")
    assert {event: rows for event, rows in parse_rows(result.stdout).items() if rows} == {
        "htm": ALL_ROWS}
    assert not notices(result)
    assert perf.script(FIELDS, "-i", "injected") == fields


@pytest.mark.parametrize("form", ["plain", "compressed", "pipe"])
@pytest.mark.parametrize("layout", ["own", "v1"])
@pytest.mark.parametrize("options", [[], ["-b"]], ids=["copy", "build ids"])
def test_inject_without_itrace_keeps_trace_and_map(perf, options, layout, form):
    record(perf, layout=layout, partition=None, cuts=[512],
           **{form: True} if form != "plain" else {})
    inject(perf, *options)
    # From a pipe to a file, perf inject keeps no header.
    perf.config("htm.processor", "power9")
    assert perf.rows("-i", "injected") == ALL_ROWS


@pytest.mark.parametrize("options, pipe", [([], True), (["--itrace"], True), (["--itrace"], False)])
def test_inject_into_a_pipe(perf, options, pipe):
    record(perf, pipe=pipe)
    result = perf.run("inject", *options, "-i", "-" if pipe else "perf.data", "-o", "-",
                      input=perf.data.read_bytes() if pipe else None)
    assert perf.rows("-i", "-", input=result.stdout.encode(errors="surrogateescape")) == ROWS


@pytest.mark.parametrize("size", [1 << 9, 1 << 16], ids=["at the end", "on the way"])
def test_inject_says_that_it_could_not_write(perf, size):
    Seeded("nest-one", size, perf.home).recording().write(perf.data)
    perf.config("htm.export", "false")
    inject(perf, "--itrace")
    start, length = struct.unpack_from("<QQ", (perf.dir / "injected").read_bytes(), 40)
    result = perf.run("inject", "--itrace", "-i", "perf.data", "-o", "cut",
                      wrap=file_limit(start + length // 2), check=False)
    assert result.returncode and result.stderr.count("Failed to write cut: File too large") == 1


def test_a_report_equals_that_of_the_injected_samples(perf):
    seeded = Seeded("nest-mixed", 1 << 16, perf.home)
    Recording([Target(seeded.trace), Target(seeded.trace, chip=3)], seeded.translation,
              partition=None).write(perf.data)
    inject(perf, "--itrace", "--strip")
    keys = ("comm sym dso pid tgid cpu socket period srcline symoff symbol_size dso_size "
            "weight local_weight cgroup_id code_page_size dso,sym sym,comm").split()
    for options in [[], ["--hierarchy"], ["--percent-limit=0.1"], ["--show-cpu-utilization"],
                    ["--comms=lpar-11,unmapped", "-s", "dso"], *(["-s", key] for key in keys)]:
        direct, injected = (perf.run("report", "-n", "-i", name, *options).stdout
                            for name in ("perf.data", "injected"))
        assert "%" in direct, options
        for line, other in zip(direct.splitlines(), injected.splitlines(), strict=True):
            assert line == other, options


@pytest.mark.parametrize("option, rows", [
    ("--comms=lpar-11,init", {("lpar-11", "0x0000000000001080"): 5}),
    ("--no-children", ALL_ROWS), ("--itrace=iybxwpe", ALL_ROWS), ("--itrace", ALL_ROWS)])
def test_report_options(perf, option, rows):
    record(perf, partition=None)
    assert perf.rows(option) == rows


def test_skipping_samples(perf):
    record(perf)
    assert perf.script("ip", "--itrace=is55") == perf.script("ip")[55:]
    assert perf.rows("--itrace=is55").total() == 5


@pytest.mark.parametrize("processor", ["power8", "power10"])
def test_a_trace_without_a_decoder_leaves_the_other_events(perf, processor):
    recording = Recording([Target(TRACE)], MEMORY, processor=processor)
    recording.comm(42, "first")
    recording.fault(42, 0x20000000, 0x10000)
    recording.write(perf.data)
    assert perf.rows(sort="comm", event="minor-faults") == {("first",): 1}
    result = perf.run("script", "-F", "comm", check=False)
    assert result.returncode and result.stdout.split() == ["first"]
    assert {"power8": "POWER8", "power10": "htmdecode"}[processor] in notices(result)[0]


def test_the_unit_tests(perf):
    result = perf.run("test", "htm nest trace decoder")
    assert (result.stdout + result.stderr).count(": Ok") >= 5


@pytest.mark.parametrize("damage", ["short", "ones", "text"])
def test_an_injected_sample_with_damaged_raw_data(perf, damage):
    record(perf, NestTrace("rd_go_m 0x100001080"), pipe=True)
    stream = perf.run("inject", "--itrace", "--strip", "-i", "perf.data", "-o", "-").stdout
    data, start, last = stream.encode(errors="surrogateescape"), 16, None
    while start < len(data):
        kind, size = struct.unpack_from("<I2xH", data, start)
        last = (start, size) if kind == perfdata.SAMPLE else last
        start += size
    start, size = last
    # The raw data begins with its size, and only the physical address follows it.
    end = start + size - 8
    raw = next(at for at in range(start + 8, end, 8)
               if struct.unpack_from("<I", data, at)[0] == end - at - 4)
    body = {"short": struct.pack("<II", 4, 0), "ones": data[raw:raw + 4].ljust(end - raw, b"\xff"),
            "text": data[raw:raw + 4].ljust(end - raw, b"A")}[damage]
    sample = data[start + 8:raw] + body + data[end:end + 8]
    perf.data.write_bytes(data[:start + 6] + struct.pack("<H", 8 + len(sample)) + sample)
    line, = perf.script("ip,synth")
    assert "1080" in line


def test_other_events_are_reported_as_without_htm(perf):
    recording = Recording([Target(TRACE)], MEMORY)
    for pid, name in (42, "first"), (43, "second"):
        recording.comm(pid, name)
        recording.mmap(pid, 0x10000000, 0x10000, f"/bin/{name}")
        for page in range(pid - 40):
            recording.fault(pid, 0x20000000 + (page << 16), pid << 20 | page << 16)
        recording.exit(pid)
    recording.write(perf.data)
    events = parse_rows(perf.report(sort="comm,dso").stdout)
    assert events["minor-faults"] == {("first", "first"): 2, ("second", "second"): 3}
    assert events["htm"].total() == 60
    lines = perf.run("script").stdout.splitlines()
    assert [line for line in lines if "minor-faults" in line] == [
        line for line in perf.run("script", "--no-itrace").stdout.splitlines()
        if "minor-faults" in line]


def test_annotate_says_what_it_needs(perf):
    record(perf)
    assert any("core" in line for line in notices(perf.run("annotate", "--stdio", check=False)))


def test_data_convert(perf):
    record(perf)
    perf.run("data", "convert", "--to-json", "out.json")
    samples = json.loads((perf.dir / "out.json").read_text())["samples"]
    assert [sample["comm"] for sample in samples] == ["lpar-7"] * 60


def test_dlfilter(perf):
    record(perf)
    source = """
        #include <perf/perf_dlfilter.h>
        int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
        { return sample->phys_addr != 0x10002000; }"""
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{BUILD}/linux/tools/perf/include", "-xc", "-",
                    "-o", perf.home / "filter.so"], input=source, text=True, check=True)
    assert perf.script("ip", "--dlfilter", perf.home / "filter.so") == [["10002000"]] * 20


@pytest.mark.parametrize("processor", ["power9", "power10"])
def test_the_tui_opens_on_the_rows(perf, processor):
    record(perf, processor=processor)
    with perf.terminal("report") as terminal:
        screen = terminal.read_until("0x0000000010002000")
        terminal.type("q")
    assert "Available samples" not in screen and re.search(r"50\.00%.*lpar-7", screen)
    assert not list(perf.tmp.iterdir())
