#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Run a shell script on a fresh POWER machine with a simulated HTM. `make vm` builds it."""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
VMLINUX = BUILD / "obj/kernel/vmlinux"
INITRAMFS = BUILD / "vm/initramfs"

DRIVERS = ("v1", "v5", "v6")
KERNEL_TROUBLE = re.compile(r"Kernel panic|Oops|BUG:|\[ cut here \]")


class MachineError(Exception):
    """The machine hung, or its kernel crashed or warned."""


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str
    calls: list[str]
    """Each request to change a target's state, as in "nest:n0.p2.c0 start success"."""


def _read(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def _share(tag: str, path: Path, writable: bool) -> list[str]:
    escaped = str(path).replace(",", ",,")
    return ["-virtfs", f"local,mount_tag={tag},path={escaped},security_model=none,"
            f"multidevs=remap,readonly={'off' if writable else 'on'}"]


def run(script: str, directory: Path, *, driver: str = "v5", cpu: str = "power10",
        partition: int = 7, cpus: int = 4, memory: str = "2G", read_only: Sequence[Path] = (),
        timeout: float = 300, qemu_options: Sequence[str] = ()) -> Result:
    """Run `script` with sh, as root, in `directory`.

    The guest sees `directory` and those in `read_only` at the paths that they have here.
    """
    if not INITRAMFS.exists():
        raise MachineError("there is no virtual machine yet: run make vm")
    directory = directory.resolve()

    with tempfile.TemporaryDirectory(prefix="htm-vm-") as temporary:
        job = Path(temporary)
        qemu = [
            "qemu-system-ppc64", "-M",
            "pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off",
            "-cpu", cpu, "-smp", str(cpus), "-m", memory, "-display", "none", "-nodefaults",
            "-no-reboot", "-serial", f"file:{job}/console", "-kernel", str(VMLINUX),
            "-initrd", str(INITRAMFS), "-append", "console=hvc0 panic=-1 loglevel=5",
            *_share("job", job, writable=True)]
        setup = [["driver", driver], ["partition", str(partition)]]
        for index, path in enumerate(sorted({directory, *(p.resolve() for p in read_only)})):
            qemu += _share(f"dir{index}", path, writable=path == directory)
            setup.append(["share", f"dir{index}", str(path)])
        setup.append(["cd", str(directory)])
        (job / "setup").write_text("".join(shlex.join(line) + "\n" for line in setup))
        (job / "script").write_text(script)

        # perf refuses to read another user's recording, so ours must look like root's.
        as_root = ["fakeroot"] if os.geteuid() else []
        complaint = subprocess.run(
            [*as_root, "timeout", "--foreground", "--verbose", "-k1", str(timeout), *qemu,
             *qemu_options], stdin=subprocess.DEVNULL, capture_output=True, text=True).stderr

        status, stdout, stderr, calls, console = (
            _read(job / name) for name in ("status", "stdout", "stderr", "calls", "console"))
        if not status or KERNEL_TROUBLE.search(console):
            raise MachineError(f"{complaint}console:\n{console}\nstdout:\n{stdout}\n"
                               f"stderr:\n{stderr}")
        return Result(int(status), stdout, stderr, calls.splitlines())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("script", nargs="?", default=None, help="default: standard input")
    parser.add_argument("-C", "--directory", type=Path, default=Path())
    parser.add_argument("--driver", choices=(*DRIVERS, "v3", "none"))
    parser.add_argument("--cpu", choices=("power8", "power9", "power10"))
    parser.add_argument("--partition", type=int)
    parser.add_argument("--cpus", type=int)
    parser.add_argument("--memory")
    parser.add_argument("--read-only", type=Path, action="append", metavar="DIRECTORY")
    parser.add_argument("--timeout", type=float, metavar="SECONDS")
    options = vars(parser.parse_args())

    try:
        result = run(options.pop("script") or sys.stdin.read(), **options)
    except MachineError as error:
        print(f"vm.py: {error}", file=sys.stderr)
        return 125
    sys.stdout.write(result.stdout)
    sys.stderr.write(result.stderr)
    return result.status


if __name__ == "__main__":
    sys.exit(main())
