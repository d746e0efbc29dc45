"""Fixtures for brains, stand-in and real."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path
from typing import NamedTuple

import pytest

from test.conftest import USER_PATH, git
from test.fakes.brains import Builtin, Fake, Real, free_port

PLAN = """\
# Rate limits

Renée Example at Acme Freight wants “no surprises” — a flat €40 tier would do.

## Decision

Keep one token bucket for each API key.
"""
NAMES = ("--person", "Renée Example", "--org", "Acme Freight")
SLUG = "eng-reviews/rate-limits"

FAKES = [f"{route}-{generation}" for generation in ("old", "new") for route in ("stdio", "cli", "http")]
REALS = [pytest.param(f"real-{kind}", marks=pytest.mark.periodic) for kind in ("pglite", "postgres", "http")]


@pytest.fixture
def fake(home, monkeypatch):
    """Makes a stand-in gbrain the destination: `fake("http", "new")`."""
    made = []

    def make(*kind):
        made.append(Fake(home, monkeypatch, *kind))
        return made[-1]

    yield make
    for brain in made:
        brain.close()


@pytest.fixture(scope="session")
def fresh_pglite(tmp_path_factory):
    if not shutil.which("gbrain", path=USER_PATH):
        pytest.skip("gbrain is not on PATH")
    folder = tmp_path_factory.mktemp("fresh-brain")
    env = {"HOME": str(folder), "PATH": USER_PATH, "GBRAIN_SKIP_STARTUP_HOOKS": "1"}
    command = ["gbrain", "init", "--pglite", "--no-embedding", "--non-interactive"]
    subprocess.run(command, env=env, cwd=folder, check=True, capture_output=True)
    return folder / ".gbrain"


@pytest.fixture(scope="session")
def new_database():
    """Starts Postgres on loopback, and gives a function that makes a database with pgvector."""
    initdb = shutil.which("initdb", path=USER_PATH)
    if not initdb:
        pytest.skip("Postgres (initdb) is not on PATH")
    programs, port = Path(initdb).resolve().parent, free_port()
    user = "nobody" if os.geteuid() == 0 else None  # Postgres refuses root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments, check=True):
            command = [programs / program, *arguments]
            return subprocess.run(command, user=user, cwd=folder, check=check, stdout=subprocess.DEVNULL)

        def make():
            url = f"postgresql://brain@127.0.0.1:{port}/"
            name = f"b{uuid.uuid4().hex}"
            run("psql", f"{url}postgres", "-c", f"CREATE DATABASE {name}")
            if run("psql", url + name, "-c", "CREATE EXTENSION vector", check=False).returncode:
                pytest.skip("Postgres lacks pgvector")
            return url + name

        run("initdb", "-D", "data", "-U", "brain", "-A", "trust", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-D", "data", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "-w", "start")
        yield make
        run("pg_ctl", "-D", "data", "-m", "fast", "-w", "stop")


@pytest.fixture
def real(home, monkeypatch, real_program, request):
    """Makes the real gbrain the destination: `real("pglite")`, `real("postgres")` or `real("http")`."""
    made = []

    def make(kind="pglite"):
        real_program("gbrain")
        if kind == "postgres":
            made.append(Real(home, database_url=request.getfixturevalue("new_database")()))
        else:
            made.append(Real(home, request.getfixturevalue("fresh_pglite")))
        if kind == "http":
            made[-1].serve_http(monkeypatch)
        return made[-1]

    yield make
    for brain in made:
        brain.close()


@pytest.fixture(params=["builtin", *FAKES, *REALS])
def brain(request, fake, real):
    """Every backend, by every route."""
    first, _, second = request.param.partition("-")
    return Builtin() if first == "builtin" else real(second) if first == "real" else fake(first, second)


@pytest.fixture
def save(gstack):
    """Saves a text as the eng review of a feature, and gives the exit status with the JSON document."""

    def run(text=PLAN, *flags, feature="Rate limits", skill="plan-eng-review"):
        named = ["--feature", feature] if feature else []
        result = gstack("save", "-", "--skill", skill, *named, "--json", "--timeout", 120, *flags, stdin=text)
        return result.json | {"exit": result.status, "stderr": result.err}

    return run


@pytest.fixture
def project(home, monkeypatch):
    """Moves into a git repository with this name, making it if need be."""

    def enter(name, remote=True):
        folder = home / name
        if not folder.exists():
            git("init", "-q", folder)
            git("commit", "-q", "--allow-empty", "-m", name, cwd=folder)
            if remote:
                git("remote", "add", "origin", f"https://example.com/acme/{name}.git", cwd=folder)
        monkeypatch.chdir(folder)
        return folder

    return enter


class State(NamedTuple):
    """How a save ended. pytest names the field in which two of these differ."""

    exit: int
    status: str
    reason: str | None


def state_of(result):
    return State(result["exit"], result["status"], result["reason"])


VERIFIED = State(0, "verified", None)
HELD_AS_EDITED = State(3, "held", "edited")
HELD_FOR_TRUST = State(3, "held", "trust")
LOCKED = State(4, "deferred", "locked")
REJECTED = State(4, "deferred", "rejected")
THROTTLED = State(4, "deferred", "throttled")
TIMED_OUT = State(4, "deferred", "timeout")
UNAVAILABLE = State(4, "deferred", "unavailable")
UNVERIFIED = State(4, "unverified", "unavailable")
