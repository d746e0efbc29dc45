"""The state of gbrain on this machine, which decides whether skills get their brain blocks."""

import contextlib
import json
import shutil
import time
from enum import StrEnum
from pathlib import Path
from typing import Any

from gstack import clock, config, files, paths
from gstack.brain.address import OWN_ENDPOINT, Address, Engine
from gstack.brain.errors import BrainError, Locked, Throttled, TimedOut
from gstack.brain.gbrain import locate
from gstack.store import db


class GbrainState(StrEnum):
    """The values are those of the TypeScript gstack, which reads the same file."""

    OK = "ok"
    ENGINE_LOCKED = "engine-locked"
    TIMEOUT = "timeout"
    THIN_CLIENT = "thin-client"
    NO_CLI = "no-cli"
    MISSING_CONFIG = "missing-config"
    BROKEN_CONFIG = "broken-config"
    BROKEN_DB = "broken-db"


# The states in which gbrain counts as present. One that is busy is not absent.
DETECTED = (GbrainState.OK, GbrainState.ENGINE_LOCKED, GbrainState.TIMEOUT, GbrainState.THIN_CLIENT)
KEY = "gbrain_local_status"  # Of the state, in the file
PATIENCE = 10  # Seconds


def probe(timeout: float = PATIENCE) -> GbrainState:
    """Return gbrain's state now, without recording it."""
    address = locate.address(Path.cwd())
    if address.engine == Engine.HTTP:
        return GbrainState.THIN_CLIENT
    if not shutil.which("gbrain"):
        return GbrainState.NO_CLI
    if address.problem:
        return GbrainState.BROKEN_CONFIG
    if address.endpoint_hash == OWN_ENDPOINT and not locate.config_file().exists():
        return GbrainState.MISSING_CONFIG
    try:
        _list_sources(address, timeout)
    except Locked:
        return GbrainState.ENGINE_LOCKED
    except (TimedOut, Throttled):
        return GbrainState.TIMEOUT
    except BrainError as error:
        if "No brain configured" in str(error):
            return GbrainState.BROKEN_CONFIG
        return GbrainState.BROKEN_DB
    return GbrainState.OK


def _list_sources(address: Address, timeout: float) -> None:
    """Run the cheapest command that opens the database."""
    from gstack.brain.gbrain.program import Program

    with db.opened("read") as store:
        program = Program(address, store, Path.cwd(), clock.Deadline(timeout))
        with contextlib.closing(program):
            program.run(["sources", "list", "--json"])


def refresh(timeout: float = PATIENCE) -> GbrainState:
    """Probe gbrain, record its state, and return it. The TypeScript gstack's other keys in the file stay."""
    state = probe(timeout)
    found = {KEY: state, "gbrain_on_path": bool(shutil.which("gbrain")), "checked_at": clock.iso(time.time())}
    paths.make_settings()
    files.write_atomic(_file(), json.dumps(_recorded() | found, indent=2) + "\n", 0o600)
    return state


def blocks_on(timeout: float = PATIENCE) -> bool:
    """Return whether skills should load and save plans. gbrain is probed only if no state is recorded."""
    setting = config.get("brain")
    if setting in ("builtin", "off"):
        return setting == "builtin"
    return (_recorded().get(KEY) or probe(timeout)) in DETECTED


def _file() -> Path:
    return paths.settings() / "gbrain-detection.json"


def _recorded() -> dict[str, Any]:
    try:
        return dict(json.loads(_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
