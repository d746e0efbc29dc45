"""gbrain's lock on a PGLite brain.

gbrain takes over any lock whose PID it cannot signal. From a container or sandbox a live server looks dead, and
taking its lock loses writes, so gbrain is not started unless the holder is visible or surely gone.
"""

import fcntl
import json
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import NamedTuple

from gstack.brain.errors import Locked
from gstack.store.db import Store

FRESH = 90  # Seconds; a live holder refreshes its lock every 30
_ONE_KERNEL = {
    "ext3",
    "ext4",
    "xfs",
    "btrfs",
    "zfs",
    "f2fs",
    "overlay",
    "tmpfs",
}  # Not shared with a VM or a network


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
    in_use = _in_use(data)
    # Either we saw this very process from here, or it had opened the database and nobody has it open now.
    ended = store.recall(f"holder {data}") == sighting or (in_use is False and _was_opened_by(held, data))
    if in_use or (not ended and time.time() - held.refreshed_at < FRESH):
        raise Locked(
            f"A gbrain that cannot be seen from here (PID {held.pid}) holds this PGLite brain. "
            f"If it has ended, its lock lapses within {FRESH} seconds."
        )


def _namespace() -> str:
    link = Path("/proc/self/ns/pid")
    return f"{os.uname().nodename} {link.readlink() if link.is_symlink() else ''}"


def _was_opened_by(held: Holder, data: Path) -> bool:
    marker = data / "postmaster.pid"
    return marker.exists() and 0 <= marker.stat().st_mtime - held.acquired_at / 1000 < 60


def _in_use(data: Path) -> bool | None:
    """Whether any process, in any namespace, has the database open. None where the kernel cannot tell.

    Linux grants a write lease only on a file that nobody else has open, and Postgres keeps pg_class open.
    """
    catalogs = list(data.glob("base/*/1259"))
    if sys.platform != "linux" or not catalogs:
        return None
    try:
        for catalog in catalogs:
            with catalog.open("rb") as file:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # Else a process that opens it now kills us
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        mounts = [
            line.split()[1:3] for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines()
        ]
    except BlockingIOError:
        return True
    except OSError:
        return None
    around = [
        mount for mount in reversed(mounts) if data.resolve().is_relative_to(mount[0].replace("\\040", " "))
    ]
    return False if around and max(around, key=lambda mount: len(mount[0]))[1] in _ONE_KERNEL else None


def held_by(data: Path, leader: int) -> Holder | None:
    """The lock, if this process or one in its group has it."""
    held = holder(data)
    try:
        return held if held and (held.pid == leader or os.getpgid(held.pid) == leader) else None
    except (OSError, OverflowError):
        return None


def clear(data: Path, ended: Holder) -> None:
    """Removes the lock of a child of ours that has ended, unless someone has taken it since."""
    if holder(data) == ended:
        shutil.rmtree(data / ".gbrain-lock", ignore_errors=True)
