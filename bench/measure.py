# SPDX-License-Identifier: GPL-2.0
"""Times a command, on this machine or in the virtual one."""
import re
import subprocess
import time
from typing import NamedTuple

import vm
from inputs import Input

# A command is repeated this often, or until it has taken this many seconds.
RUNS, ENOUGH = 5, 4


class Cost(NamedTuple):
    seconds: float
    peak_mib: int | None = None

    def __str__(self) -> str:
        memory = "" if self.peak_mib is None else f", {self.peak_mib} MiB"
        return f"{self.seconds:.{3 if self.seconds < 1 else 2}f} s{memory}"


def _once(source: Input, command: str, cpu_time: bool) -> Cost:
    start = time.perf_counter()
    result = subprocess.run(["time", "-f", "%U %S %M", "sh", "-c", command], cwd=source.dir,
                            env=source.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True)
    elapsed = time.perf_counter() - start
    if result.returncode or re.search("(?i)error|failed|no samples", result.stderr):
        raise SystemExit(f"{command}, on {source.dir.name}:\n{result.stderr}")
    user, system, peak_kib = map(float, result.stderr.split()[-3:])
    return Cost(user + system if cpu_time else elapsed, round(peak_kib / 1024))


def here(source: Input, command: str, cpu_time: bool) -> Cost:
    """The fastest run. `{i.NAME}` in the command is a file that the input makes on demand."""
    command = command.format(i=source)
    costs: list[Cost] = []
    while len(costs) < RUNS and sum(cost.seconds for cost in costs) < ENOUGH:
        costs.append(_once(source, command, cpu_time))
    return min(costs)


def in_guest(source: Input, command: str) -> Cost:
    """The fastest of three runs in a tmpfs, with the input's trace in the hypervisor."""
    run = f"""
        rm -f /out/*
        hypervisor trace nest:n0.p2.c0 /in/trace
        bash -c 'TIMEFORMAT=%R; time {command} >/dev/null 2>&1'
        [ $(cat /out/* | wc -c) -ge $(stat -c %s /in/trace) ]
    """
    result = vm.run(f"""
        set -e
        export PERF_CONFIG=/in/no-export
        mkdir /in /out
        cp trace translation no-export /in
        mount -t tmpfs out /out
        cd /out
        hypervisor map /in/translation
        {run * 3}
    """, source.dir, memory=f"{1024 + (6 * source.seeded.trace.stat().st_size >> 20)}M")
    if result.status:
        raise SystemExit(f"{command} failed in the guest:\n{result.stderr}")
    return Cost(min(map(float, result.stderr.split())))
