# SPDX-License-Identifier: GPL-2.0
"""The patch series is the product: it must apply, and give what `make` builds."""
import os
import re
import shutil
import subprocess

import pytest

from harness import BUILD, TOP

LINUX = BUILD / "linux-orig"


def git(directory, *args):
    return subprocess.run(
        ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *args],
        cwd=directory, env={"PATH": os.environ["PATH"]}, check=True, text=True,
        stdout=subprocess.PIPE).stdout


def files_in(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*")
            if path.is_file() and ".git" not in path.parts}


@pytest.fixture(scope="module")
def series(tmp_path_factory):
    directory = tmp_path_factory.mktemp("series")
    subprocess.run([TOP / "scripts/make-series", directory], check=True)
    return sorted(directory.iterdir())


def test_git_am_gives_the_tree_that_make_builds(series, tmp_path):
    laid = files_in(BUILD / "laid")
    for path in laid | {"MAINTAINERS"}:
        if (LINUX / path).exists():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(LINUX / path, tmp_path / path)
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", "-A")
    git(tmp_path, "commit", "-qm", "Linux")
    git(tmp_path, "am", "-q", "--whitespace=error", *series[1:])

    assert files_in(tmp_path) == laid | {"MAINTAINERS"}
    for path in laid:
        applied, built = tmp_path / path, BUILD / "linux" / path
        assert applied.read_bytes() == built.read_bytes(), path
        assert applied.stat().st_mode & 0o100 == built.stat().st_mode & 0o100, path
    before, found, after = (tmp_path / "MAINTAINERS").read_text().partition(
        (TOP / "MAINTAINERS").read_text() + "\n")
    assert found and before + after == (LINUX / "MAINTAINERS").read_text()


def test_messages(series):
    cover, *patches = (path.read_text() for path in series)
    assert "HERE ***" not in cover
    for patch in patches:
        message = patch.partition("\n---\n")[0]
        assert re.search(r"\n\n.+\n\nAssisted-by: LLM[^\n]*$", message, re.S), message
        assert "Signed-off-by" not in message
