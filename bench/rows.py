# SPDX-License-Identifier: GPL-2.0
"""What is measured. Commands run in the directory of an input; see inputs.py."""
from typing import NamedTuple

from inputs import UNPATCHED


class Target(NamedTuple):
    """A command that should take at most `limit` times as long as its baseline."""
    kind: str
    name: str
    command: str
    baseline_name: str
    baseline: str
    limit: float
    limit_mib: int | None = None
    in_guest: bool = False


class Row(NamedTuple):
    kind: str
    command: str


REPORT = "perf report --stdio"
SYMBOLS = "--kallsyms kallsyms"
WITH_SIDE_FILES = "PERF_CONFIG=export"
FIELDS = "-F comm,tid,period,event,ip,sym"
STAT, HEATMAP = "perf htm stat", "perf htm heatmap"
IMPORT = "perf htm import --map translation -o out.data"
QTRACE = "perf htm export --format qtrace -o /dev/null"
EVENT = "-e htm/nodalchipindex=2,nodeindex=0,htm_type=1/"

INJECTED = "unpatched perf, injected samples", f"{UNPATCHED} report --stdio -i {{i.injected_data}}"
MD5 = "md5sum of the trace", "md5sum trace"
SPE = "Arm SPE", f"perf script --itrace=i1i {FIELDS} -i {{i.spe_data}} --kallsyms spe.syms"
SENDFILE = "cp in the guest, by sendfile()", "cp /in/trace ."
COPY = "dd in the guest, by read() and write()", "dd if=/in/trace of=copy bs=4M"

TARGETS = [
    Target("htmdecode", "report", f"{WITH_SIDE_FILES} {REPORT}", *INJECTED, 1 / 7, 750),
    Target("nest", "report", f"{WITH_SIDE_FILES} {REPORT}", *INJECTED, 1 / 7, 750),
    Target("htmdecode", "script -D", "perf script -D", "md5sum of the text", "md5sum text", 2),
    Target("core", "htm stat", STAT, *MD5, 0.25),
    Target("core", "report", f"{REPORT} {SYMBOLS}", *MD5, 0.5),
    Target("core", "qtrace export", QTRACE, *MD5, 1.5),
    Target("core", "script -D", "perf script -D", *MD5, 4),
    Target("nest", "script", f"perf script {FIELDS}", *SPE, 1),
    Target("core", "script", f"perf script {FIELDS} {SYMBOLS}", *SPE, 1),
    Target("nest", "drain", f"perf record {EVENT} true", *COPY, 2, in_guest=True),
    Target("nest", "drain", f"perf record {EVENT} true", *SENDFILE, 2, in_guest=True),
]


def _rows(kinds: str, *commands: str) -> list[Row]:
    return [Row(kind, command) for kind in kinds.split() for command in commands]


COMMANDS = [
    *_rows("nest htmdecode", REPORT, f"perf script {FIELDS}", "perf script -D"),
    *_rows("core", f"{REPORT} {SYMBOLS}", f"perf script {FIELDS} {SYMBOLS}", "perf script -D"),
    *_rows("llat", "perf script -D"),
    *_rows("nest htmdecode core", STAT, HEATMAP),
    *_rows("core", f"{HEATMAP} --svg out.svg", "perf htm export --format raw -o out.bin", QTRACE,
           f"{IMPORT} trace"),
]

FEATURES = [
    *_rows("nest core", "perf script", f"{WITH_SIDE_FILES} perf script -D",
           f"perf mem report --stdio {SYMBOLS}", "perf c2c report --stdio",
           "perf inject --itrace -i perf.data -o out.data",
           f"cat {{i.pipe_data}} | {REPORT} -i - {SYMBOLS}"),
    *_rows("core", f"{IMPORT} {{i.trace_gz}}"),
    *_rows("core program", f"{REPORT} -g {SYMBOLS}", f"{REPORT} --itrace=b {SYMBOLS}",
           f"{REPORT} --itrace=i100il {SYMBOLS}", f"perf script --call-trace {SYMBOLS}",
           f"perf script --insn-trace {SYMBOLS}"),
    *_rows("program", f"{REPORT} {SYMBOLS}", f"perf mem report --stdio {SYMBOLS}",
           f"{REPORT} --sort srcline --dsos work", "perf annotate --stdio --dsos work",
           STAT, HEATMAP),
    *_rows("nest-one nest-distinct nest-mixed", REPORT, STAT, HEATMAP),
    *_rows("core-one core-distinct", f"{REPORT} {SYMBOLS}", STAT, HEATMAP),
]

SCALE = [
    *_rows("nest", REPORT, "perf script -D", STAT, HEATMAP),
    *_rows("core", f"{REPORT} {SYMBOLS}", "perf script -D", STAT, HEATMAP, QTRACE,
           f"{IMPORT} trace"),
]
