"""Every test runs in a throw-away home and project, with none of the user's variables or programs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from hypothesis import settings

from gstack import cli, paths

USER_PATH = os.environ["PATH"]
USER_ENVIRONMENT = dict(os.environ)
PERIODIC = os.environ.get("EVALS") == "1" and os.environ.get("EVALS_TIER") == "periodic"
TOOLS = ("git", "sh", "bash", "env", "cat", "sleep", "dirname", "basename", "uname", "sed", "readlink")

pytest_plugins = ["test.fakes.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("periodic") and not PERIODIC:
        pytest.skip("periodic tier: set EVALS=1 EVALS_TIER=periodic")


@pytest.fixture(scope="session")
def toolbox(tmp_path_factory):
    """A folder for PATH with git, a shell and gstack, but no gbrain and no host."""
    folder = tmp_path_factory.mktemp("toolbox")
    for name in TOOLS:
        (folder / name).symlink_to(shutil.which(name, path=USER_PATH))
    for name in ("gstack", "gstack-config"):
        (folder / name).symlink_to(Path(sys.executable).with_name(name))
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, toolbox, monkeypatch):
    """The throw-away HOME. `home / "bin"` is first on PATH, and the working folder is `home / "project"`."""
    folder = tmp_path_factory.mktemp("home")
    for name in ("bin", "project"):
        (folder / name).mkdir()
    for name in list(os.environ):
        if not name.startswith(("PYTEST_", "COVERAGE_", "TMPDIR")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("GSTACK_HOME", str(folder / ".gstack"))  # One place to look, on every platform
    monkeypatch.setenv("PATH", f"{folder / 'bin'}:{toolbox}")
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")
    monkeypatch.chdir(folder / "project")
    return folder


@pytest.fixture
def usual_folders(home, monkeypatch):
    """Unsets GSTACK_HOME, as most users have it, and gives the platform's data folder."""
    monkeypatch.delenv("GSTACK_HOME")
    return paths.platform_data()


@pytest.fixture
def real_program(home):
    """Puts a program from the user's PATH on the test's, with its runtime, or skips the test."""

    def use(name):
        found = shutil.which(name, path=USER_PATH)
        if not found:
            pytest.skip(f"{name} is not on PATH")
        for program in (name, "node", "bun"):
            target, link = shutil.which(program, path=USER_PATH), home / "bin" / program
            if target and not link.exists():
                link.symlink_to(target)
        return found

    return use


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def run_gstack(*arguments, stdin=None):
    with CliRunner().isolation(input=stdin) as (out, err, _):
        status = cli.run([str(argument) for argument in arguments])
        sys.stdout.flush()
        sys.stderr.flush()
        return Result(status, out.getvalue().decode(), err.getvalue().decode())


@pytest.fixture
def gstack():
    """Runs a command line in this process: `gstack("list", "--json").json`."""
    return run_gstack


def git(*arguments, cwd=None):
    done = subprocess.run(["git", *map(str, arguments)], cwd=cwd, check=True, capture_output=True, text=True)
    return done.stdout.strip()
