import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from test.conftest import USER_ENVIRONMENT
from test.hosts.drivers import Claude, Codex
from test.hosts.model import Model
from test.plugin.helpers import ROOT, copy_of_repository

DRIVERS = {"claude": Claude, "codex": Codex}


@pytest.fixture
def model(monkeypatch):
    model = Model()
    for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, model.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    yield model
    model.close()


@pytest.fixture
def host(request, model, real_program, home, monkeypatch):
    """The driver of the host that the test names, with an empty home and the scripted model."""
    real_program(request.param)
    real_program("tmux")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/bin:/bin")
    monkeypatch.setenv("SHELL", "/bin/sh")
    (home / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(home / "tmp"))  # Codex wants its home outside the temporary folder
    driver = DRIVERS[request.param](model)
    driver.configure(monkeypatch)
    yield driver
    driver.close()


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    return copy_of_repository(tmp_path_factory.mktemp("clone"))


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """The dependencies, fetched once with the user's own pip settings, since no host may reach the network."""
    folder = tmp_path_factory.mktemp("wheels")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needed = project["project"]["dependencies"] + project["build-system"]["requires"]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--dest", folder, *needed]
    subprocess.run(download, env=USER_ENVIRONMENT, check=True)
    return folder


@pytest.fixture
def no_gstack(wheels, toolbox, home, monkeypatch):
    """A machine with Python and a package index, on which gstack has never been installed."""
    (home / "bin/python3").symlink_to(Path(sys.executable).resolve())
    (home / "bin/git").symlink_to(toolbox / "git")
    monkeypatch.setenv("PATH", f"{home / 'bin'}:/usr/bin:/bin")
    for name in ("PIP_FIND_LINKS", "UV_FIND_LINKS"):
        monkeypatch.setenv(name, str(wheels))
    for name in ("PIP_NO_INDEX", "UV_OFFLINE"):
        monkeypatch.setenv(name, "1")
