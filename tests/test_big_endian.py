# SPDX-License-Identifier: GPL-2.0
"""A real big-endian perf, under qemu-user, and this machine's read each other's files."""
import copy

import pytest

from examples import ALL_ROWS, BIN, MEMORY, ROWS, TRACE, record
from harness import BUILD
from tracewriter.seeded import Seeded


@pytest.fixture
def ppc64(perf):
    """The big-endian perf, in the same directory as the other."""
    binary = BUILD / "obj/big-endian/perf"
    if not binary.exists():
        pytest.skip("run make big-endian-perf")
    ppc64 = copy.copy(perf)
    ppc64.command = ["qemu-ppc64", "-L", "/usr/powerpc64-linux-gnu", str(binary)]
    # Without this, perf looks for AT_PLATFORM, which qemu-user does not give.
    ppc64.env["PERF_CPUID"] = "0x004e0000"
    return ppc64


@pytest.mark.parametrize("processor", ["power9", "power10"])
@pytest.mark.parametrize("layout", ["own", "v1"])
@pytest.mark.parametrize("big_endian", [False, True])
def test_it_reads_a_nest_recording(perf, ppc64, big_endian, layout, processor):
    record(perf, big_endian=big_endian, layout=layout, processor=processor, cuts=[200])
    assert ppc64.rows() == (ROWS if layout == "own" else ALL_ROWS)
    assert (perf.dir / BIN).read_bytes() == bytes(TRACE)


@pytest.mark.parametrize("shape", ["nest-mixed", "core"])
def test_it_decodes_the_same(perf, ppc64, shape):
    seeded = Seeded(shape, 1 << 16, perf.home)
    seeded.recording(big_endian=True).write(perf.data)
    assert sorted(int(ip, 16) for ip, in ppc64.script("ip")) == sorted(
        int(address, 16) for _, address in seeded.rows("lpar-7").elements())
    dumps = []
    for reader in perf, ppc64:
        reader.run("script", "-D")
        text, = perf.dir.glob("*.out.l")
        dumps.append(text.read_text())
        text.unlink()
    assert dumps[0] == dumps[1]


def test_we_read_a_recording_that_it_wrote(perf, ppc64):
    (perf.dir / "trace").write_bytes(bytes(TRACE))
    (perf.dir / "map").write_bytes(bytes(MEMORY))
    ppc64.run(*"htm import --type nest --processor power9 --map map --partition 7 trace".split())
    assert perf.data.read_bytes().startswith(b"2ELIFREP")
    assert perf.rows() == ROWS


@pytest.mark.parametrize("big_endian", [False, True])
def test_injected_samples_cross_byte_orders(perf, ppc64, big_endian):
    writer, reader = (ppc64, perf) if big_endian else (perf, ppc64)
    record(perf, big_endian=big_endian)
    fields = perf.script("synth:comm,ip,phys_addr,synth")
    writer.run("inject", "--itrace", "--strip", "-i", "perf.data", "-o", "injected")
    assert reader.rows("-i", "injected") == ROWS
    assert reader.script("synth:comm,ip,phys_addr,synth", "-i", "injected") == fields
