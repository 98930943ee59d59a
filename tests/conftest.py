# SPDX-License-Identifier: GPL-2.0
"""The fixtures that all tests share, and the last line of `make test`."""
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")
from harness import BUILD, Perf  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--perf", default=BUILD / "perf", help="the perf to test")
    parser.addoption("--sanitized", help="a second perf, for the tests marked 'reading'")


def pytest_generate_tests(metafunc):
    if (metafunc.config.getoption("sanitized") and "perf" in metafunc.fixturenames
            and metafunc.definition.get_closest_marker("reading")):
        metafunc.parametrize("perf", ["perf", "sanitized"], indirect=True)


@pytest.fixture
def perf(request, tmp_path):
    """perf, in an empty directory and with an empty configuration."""
    binary = request.config.getoption(getattr(request, "param", "perf"))
    failures = request.session.testsfailed
    yield Perf(Path(binary).absolute(), tmp_path)
    if request.session.testsfailed == failures:
        shutil.rmtree(tmp_path, ignore_errors=True)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if not reporter or not reporter.stats or hasattr(config, "workerinput"):
        return

    def count(*outcomes):
        return sum(len(reporter.stats.get(outcome, ())) for outcome in outcomes)

    skipped = count("skipped", "xfailed")
    print(f"{count('passed')} passed, {count('failed', 'error')} failed"
          + (f", {skipped} skipped" if skipped else ""))
