"""gbrain's lock on a PGLite brain.

gbrain takes over any lock whose PID it cannot signal. From a container or sandbox a live server looks dead, and
taking its lock loses writes, so gbrain is not started unless the holder is visible or surely gone.
"""

import json
import os
import shutil
import socket
import time
from pathlib import Path
from typing import NamedTuple

from gstack.brain.errors import Locked
from gstack.store.db import Store

FRESH = 90  # Seconds; a live holder refreshes its lock every 30


class Holder(NamedTuple):
    pid: int
    acquired_at: float
    refreshed_at: float
    serving: bool

    @property
    def visible(self) -> bool:
        try:
            os.kill(self.pid, 0)
        except (ProcessLookupError, OverflowError):
            return False
        except PermissionError:
            pass
        return True


def holder(data: Path) -> Holder | None:
    try:
        lock = json.loads((data / ".gbrain-lock" / "lock").read_bytes())
        acquired = float(lock.get("acquired_at", 0))
        refreshed = float(lock.get("refreshed_at", acquired)) / 1000
        return Holder(int(lock["pid"]), acquired, refreshed, lock.get("subcommand") == "serve")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def guard(data: Path, store: Store) -> None:
    """Raises Locked if starting gbrain could take a live holder's lock."""
    held = holder(data)
    if held is None:
        return
    sighting = [held.pid, held.acquired_at, _namespace()]
    if held.visible:
        if store.recall(f"holder {data}") != sighting:
            store.remember(f"holder {data}", sighting)
        return
    gone = store.recall(f"holder {data}") == sighting  # We saw this very process from here, so it has ended
    if _listening(data) or (not gone and time.time() - held.refreshed_at < FRESH):
        raise Locked(
            f"A gbrain that cannot be seen from here (PID {held.pid}) holds this PGLite brain. "
            f"If it has ended, its lock lapses within {FRESH} seconds."
        )


def _namespace() -> str:
    link = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {link.readlink() if link.is_symlink() else ''}"


def _listening(data: Path) -> bool:
    """Whether a server answers on the brain's socket, which crosses PID namespaces."""
    path = data / ".gbrain-resolve.sock"
    try:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(0.5)
            probe.connect(str(path))
    except OSError:
        return False
    return True


def held_by_group(data: Path, group: int) -> Holder | None:
    held = holder(data)
    try:
        return held if held and os.getpgid(held.pid) == group else None
    except (OSError, OverflowError):
        return None


def clear(data: Path, killed: Holder) -> None:
    """Removes the lock of a child that we killed, unless someone has taken it since."""
    if holder(data) == killed:
        shutil.rmtree(data / ".gbrain-lock", ignore_errors=True)
