# SPDX-License-Identifier: GPL-2.0
"""`make KSRC=` with a tree that is not the one that the patches are for."""
import os
import shutil
import subprocess

import pytest

from harness import BUILD, TOP


@pytest.fixture
def make(tmp_path):
    """Runs make in a copy of the repository, with KSRC naming tmp_path/linux."""
    checkout = tmp_path / "checkout"
    for directory in "scripts", "patches", "tools":
        shutil.copytree(TOP / directory, checkout / directory)
    shutil.copy(TOP / "Makefile", checkout)
    return lambda: subprocess.run(["make", f"KSRC={tmp_path}/linux"], cwd=checkout, text=True,
                                  env={"PATH": os.environ["PATH"]}, capture_output=True)


def test_missing_tree(make):
    result = make()
    assert result.returncode and "linux does not exist" in result.stderr


def test_not_linux(make, tmp_path):
    (tmp_path / "linux").mkdir()
    result = make()
    assert result.returncode and "The patches are for Linux 7.3" in result.stderr


def test_patches_do_not_fit(make, tmp_path):
    linux = tmp_path / "linux"
    (linux / "tools/perf").mkdir(parents=True)
    (linux / "tools/perf/MANIFEST").write_text("tools/perf\n")
    shutil.copy(BUILD / "linux-orig/Makefile", linux)
    before = sorted(linux.rglob("*"))
    for _ in range(2):
        result = make()
        assert result.returncode
        assert "does not fit this tree. The patches are for Linux 7.3" in result.stderr
    assert sorted(linux.rglob("*")) == before
