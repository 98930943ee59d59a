# SPDX-License-Identifier: GPL-2.0
"""Recordings that released versions wrote keep opening. Never write these files anew.

Each holds examples.TRACE and examples.MEMORY, and was made in the virtual machine.
"""
import lzma

import pytest

from examples import BIN, MEMORY, ROWS, TRACE, TRANSLATION
from harness import TOP, notices

pytestmark = pytest.mark.reading

RECORDINGS = TOP / "tests/recordings"
KERNEL_BUILD_ID = "1244c18571ce75b536d64c9453bf98927e553d81"


def unpack(perf, name):
    perf.data.write_bytes(lzma.decompress((RECORDINGS / f"{name}.data.xz").read_bytes()))


@pytest.mark.parametrize("name, size", [("version-1-record", 1 << 17), ("version-1-import", 4096)])
def test_it_opens_whole(perf, name, size):
    unpack(perf, name)
    assert perf.rows() == ROWS
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE).ljust(size, b"\0")
    assert (perf.dir / TRANSLATION).read_bytes() == bytes(MEMORY)
    perf.config("htm.partition", "all")
    assert not notices(perf.report())


def test_kernel_symbols_come_from_the_build_id_cache_alone(perf):
    def hottest():
        (name, _), _ = perf.rows("--mem-mode", sort="symbol_daddr").most_common(1)[0]
        return name

    unpack(perf, "version-1-record")
    assert hottest() == "0xc000000000001080"
    cache = perf.home / ".debug/[kernel.kallsyms]" / KERNEL_BUILD_ID
    cache.mkdir(parents=True)
    (cache / "kallsyms").write_text("c000000000000000 T _text\nc000000000001000 D archived\n"
                                    "c000000000002000 B _end\n")
    assert hottest() == "archived+0x80"
