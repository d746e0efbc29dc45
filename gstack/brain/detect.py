"""The state of gbrain on this machine, which decides whether skills get their brain blocks."""

import contextlib
import json
import shutil
import time
from pathlib import Path
from typing import Any

from gstack import clock, config, files, paths
from gstack.brain.errors import BrainError, Locked, Throttled, TimedOut
from gstack.brain.gbrain import locate
from gstack.store import db

DETECTED = ("ok", "engine-locked", "timeout", "thin-client")  # Busy is not absent
KEY = "gbrain_local_status"
PATIENCE = 10


def _file() -> Path:
    return paths.settings() / "gbrain-detection.json"


def probe(timeout: float = PATIENCE) -> str:
    """One of the eight states. Records nothing."""
    address = locate.address(Path.cwd())
    if address.engine == "http":
        return "thin-client"
    if not shutil.which("gbrain"):
        return "no-cli"
    if address.problem:
        return "broken-config"
    if address.endpoint_hash == "local" and not locate.config_file().exists():
        return "missing-config"
    from gstack.brain.gbrain.program import Program

    with db.opened("read") as store:
        program = Program(address, store, Path.cwd(), clock.Deadline(timeout))
        with contextlib.closing(program):
            try:
                program.run(["sources", "list", "--json"], "", {})
            except Locked:
                return "engine-locked"
            except (TimedOut, Throttled):
                return "timeout"
            except BrainError as error:
                return "broken-config" if "No brain configured" in str(error) else "broken-db"
    return "ok"


def _recorded() -> dict[str, Any]:
    try:
        return dict(json.loads(_file().read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def refresh(timeout: float = PATIENCE) -> str:
    """Probes and records. The TypeScript gstack's keys in the file stay."""
    state = probe(timeout)
    found = {KEY: state, "gbrain_on_path": bool(shutil.which("gbrain")), "checked_at": clock.iso(time.time())}
    paths.make_settings()
    files.write_atomic(_file(), json.dumps(_recorded() | found, indent=2) + "\n", 0o600)
    return state


def blocks_on(timeout: float = PATIENCE) -> bool:
    setting = config.get("brain")
    if setting in ("builtin", "off"):
        return setting == "builtin"
    return (_recorded().get(KEY) or probe(timeout)) in DETECTED
