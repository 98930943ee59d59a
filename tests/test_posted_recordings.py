# SPDX-License-Identifier: GPL-2.0
"""Recordings that the posted V1 and V5 tools made give their known checksums and counts."""
import hashlib
from collections import Counter

import pytest

from examples import BIN, TRANSLATION, hexadecimal
from harness import shared_bytes

pytestmark = pytest.mark.reading

NEST = "52233cb113440b80f3ec4d0a184360a71b9b8b4495e138b7448d58915ad212d5"
CORE = "5e62a0cdd734d013f2ad6c16b21c823bca81f1aff63e60b110f1ce4f300fd94d"
LLAT = "e68cbda935bb9cb67abb9e66b52d3e782c068568db68e2f02883b78d0cfd53d3"
MAP = "4987756b4678485ad6fb974d87943bb941a941846c928ba105b06718c2d1aa18"
HOTTEST = {0x205c449a0: 132, 0x6ae82dbc0: 39, 0x357416de0: 36, 0x4a8be9220: 26, 0x0: 24}
NEST_FILES = {BIN: NEST, TRANSLATION: MAP}


def unpack(perf, name):
    perf.data.write_bytes(shared_bytes(f"recordings/{name}.data.xz"))
    perf.htmdecode(b"", shared_bytes("recordings/nest-decoded.txt.xz"))
    del perf.env["HTMDECODE_TRACE"]


def checksums(perf):
    return {name: hashlib.sha256((perf.dir / name).read_bytes()).hexdigest()
            for name in perf.files() - {"perf.data"}}


def check_nest_rows(rows):
    ours = Counter({address: count for (comm, address), count in rows.items() if comm == "lpar-7"})
    unmapped = sum(count for (comm, _), count in rows.items() if comm == "unmapped")
    assert (ours.total(), len(ours)) == (24937, 23031)
    assert (rows.total() - ours.total() - unmapped, unmapped) == (2520, 458)
    assert ours.most_common(5) == [(hexadecimal(a), count) for a, count in HOTTEST.items()]


@pytest.mark.parametrize("name, files", [
    ("v1-nest", NEST_FILES),
    ("v5-nest", NEST_FILES),
    ("v5-nest-p9", NEST_FILES),
    ("v5-nest-pipe", NEST_FILES),
    ("v5-nest-z", NEST_FILES),
    ("v5-nest-throttled", NEST_FILES),
    ("v5-llat-nest", {f"{BIN}.t1": NEST, f"{BIN}.t3": LLAT,
                      f"{TRANSLATION}.t1": MAP, f"{TRANSLATION}.t3": MAP}),
])
def test_nest(perf, name, files):
    unpack(perf, name)
    check_nest_rows(perf.rows(event="htm"))
    assert checksums(perf) == files


def test_nest_through_a_pipe(perf):
    unpack(perf, "v5-nest-pipe")
    check_nest_rows(perf.rows("-i", "-", input=perf.data.read_bytes()))
    assert checksums(perf) == NEST_FILES


@pytest.mark.parametrize("name", ["v1-nest", "v5-nest-z"])
@pytest.mark.parametrize("options", [[], ["--itrace"]], ids=["copy", "itrace"])
def test_nest_after_inject(perf, name, options):
    unpack(perf, name)
    perf.run("inject", *options, "-i", "perf.data", "-o", "injected")
    check_nest_rows(perf.rows("-i", "injected", event="htm"))


def test_core(perf):
    unpack(perf, "v5-core")
    assert perf.rows(sort="comm") == {("lpar-7",): 32064}
    assert checksums(perf) == {"htm.bin.n0.p0.c6": CORE, "translation.n0.p0.c6": MAP}
