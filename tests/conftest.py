import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest_plugins = ["tests.support.crops"]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the run if any test skips")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """A temporary TDCORE_HOME, so that no test touches the user's projects or cache."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TDCORE_HOME", str(folder))
        yield folder


@pytest.fixture(scope="session")
def data_folder():
    """The folder of real data sets."""
    if not os.environ.get("TDCORE_DATA"):
        pytest.skip("set TDCORE_DATA to the folder of real data sets")
    return Path(os.environ["TDCORE_DATA"]).resolve()


@pytest.fixture(scope="session")
def run_cli():
    """Run `tdcore ARGS` in a process of its own: gives .returncode, .stdout and .stderr."""

    def run(*args, **options):
        result = subprocess.run(
            [sys.executable, "-m", "tdcore", *map(str, args)],
            capture_output=True,
            encoding="utf-8",
            timeout=600,
            check=False,
            **options,
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run
