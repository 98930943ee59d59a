# SPDX-License-Identifier: GPL-2.0
"""Times a command, on this machine or in the virtual one."""
import re
import resource
import subprocess
import time
from typing import NamedTuple

import vm
from inputs import Failure, Input

RUNS = 10
GUEST_RUNS = 3


class Cost(NamedTuple):
    seconds: float
    peak_mib: int | None = None

    def __str__(self) -> str:
        memory = "" if self.peak_mib is None else f", {self.peak_mib} MiB"
        return f"{self.seconds:.{3 if self.seconds < 1 else 2}f} s{memory}"


def _cpu_time() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _once(source: Input, command: str, cpu_time: bool) -> Cost:
    clock = _cpu_time if cpu_time else time.perf_counter
    start = clock()
    # A direct child's peak would include the memory of this process, from before its exec.
    result = subprocess.run(["time", "-f", "%M", "sh", "-c", command], cwd=source.dir,
                            env=source.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True)
    seconds = clock() - start
    for written in *source.dir.glob("out.*"), *source.dir.glob("htm.bin.*.out*"):
        written.unlink()
    if result.returncode or re.search("(?i)error|failed to process|no samples", result.stderr):
        raise Failure(f"{command}, on {source.dir.name}:\n{result.stderr}")
    return Cost(seconds, round(int(result.stderr.split()[-1]) / 1024))


def here(source: Input, commands: list[str], cpu_time: bool, enough: float) -> list[Cost]:
    """The fastest run of each command. They take turns, so that a slow spell hits all alike.

    One that has taken `enough` seconds in all is not run again.
    `{i.NAME}` in a command is a file that the input makes on demand.
    """
    runs: dict[str, list[Cost]] = {command.format(i=source): [] for command in commands}
    for _ in range(RUNS):
        for command, costs in runs.items():
            if sum(cost.seconds for cost in costs) < enough:
                costs.append(_once(source, command, cpu_time))
    return [min(costs) for costs in runs.values()]


def in_guest(source: Input, commands: list[str]) -> list[Cost]:
    """What each command takes longer with the input's trace than with its first MiB.

    That leaves out the start of perf, which emulation makes slow. The trace is in the
    hypervisor, and in /in/trace. Both /in and the current directory are in memory.
    """
    runs = "".join(f"""
        ln -sf {trace} /in/trace
        rm -f /out/*
        hypervisor trace nest:n0.p2.c0 /in/{trace}
        bash -c 'TIMEFORMAT=%R; time {command} >/dev/null 2>&1'
        [ $(stat -c %s /out/* | sort -n | tail -1) -ge $(stat -c %s /in/{trace}) ]
    """ for command in commands for trace in ("whole", "small"))
    gib = 2 + (6 * (source.dir / "trace").stat().st_size >> 30)
    result = vm.run(f"""
        set -e
        export PERF_CONFIG=/in/no-export
        mkdir /in /out
        cp translation no-export /in
        cp trace /in/whole
        head -c 1048576 trace >/in/small
        mount -t tmpfs out /out
        cd /out
        hypervisor map /in/translation
        {runs * GUEST_RUNS}
    """, source.dir, memory=f"{gib}G", timeout=1800)
    if result.status:
        raise Failure(f"{commands} in the guest:\n{result.stderr}")
    seconds, n = list(map(float, result.stderr.split())), 2 * len(commands)
    return [Cost(min(seconds[i::n]) - min(seconds[i + 1::n])) for i in range(0, n, 2)]
