"""gbrain's lock on a PGLite brain.

gbrain takes over any lock whose PID it cannot signal. From a container or sandbox a live server looks dead, and
taking its lock loses writes, so gbrain is not started unless the holder is visible or surely gone.
"""

import fcntl
import json
import os
import re
import shutil
import signal
import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from gstack.brain.errors import Locked
from gstack.store.db import Store

FRESH_SECONDS = 90  # A live holder refreshes its lock every 30
_LOCK_FOLDER = ".gbrain-lock"
# File systems that are not shared with a virtual machine or a network, so that our kernel knows every user.
_UNSHARED_FILE_SYSTEMS = {"ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "overlay", "tmpfs"}


class Database(StrEnum):
    """Whether any process, in any namespace, has the database open."""

    OPEN = "open"
    CLOSED = "closed"
    UNKNOWN = "unknown"


class Holder(NamedTuple):
    """The process that the lock names."""

    pid: int
    acquired_at_ms: float
    refreshed_at: float
    serving: bool  # Whether it is a `gbrain serve`

    @property
    def visible(self) -> bool:
        """Whether a process with this PID can be seen from here."""
        try:
            os.kill(self.pid, 0)
        except (ProcessLookupError, OverflowError):
            return False
        except PermissionError:
            pass
        return True


def holder(data_folder: Path) -> Holder | None:
    """Return the holder of the brain's lock, or None if there is no lock that can be read."""
    try:
        lock = json.loads((data_folder / _LOCK_FOLDER / "lock").read_bytes())
        acquired_at_ms = float(lock.get("acquired_at", 0))
        refreshed_at = float(lock.get("refreshed_at", acquired_at_ms)) / 1000
        return Holder(int(lock["pid"]), acquired_at_ms, refreshed_at, lock.get("subcommand") == "serve")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return None


def refuse_if_held_unseen(data_folder: Path, store: Store) -> None:
    """Raise Locked if starting gbrain could take the lock from a live holder that it cannot see."""
    held = holder(data_folder)
    if held is None:
        return
    key = f"holder {data_folder}"
    sighting = [held.pid, held.acquired_at_ms, _pid_namespace()]
    seen_before = store.recall(key) == sighting
    if held.visible:  # gbrain sees it too, and will leave its lock alone
        if not seen_before:
            store.remember(key, sighting)
        return

    database = _state_of_database(data_folder)
    closed_by_holder = database is Database.CLOSED and _was_opened_by(held, data_folder)
    lapsed = time.time() - held.refreshed_at >= FRESH_SECONDS
    holder_is_gone = seen_before or closed_by_holder or lapsed
    if database is Database.OPEN or not holder_is_gone:
        raise Locked(
            f"A gbrain that cannot be seen from here (PID {held.pid}) holds this PGLite brain. "
            f"If it has ended, its lock lapses within {FRESH_SECONDS} seconds."
        )


def _pid_namespace() -> str:
    """Return a name for the set of processes that can be seen from here."""
    link = Path("/proc/self/ns/pid")
    namespace = link.readlink() if link.is_symlink() else ""
    return f"{os.uname().nodename} {namespace}"


def _was_opened_by(held: Holder, data_folder: Path) -> bool:
    """Return whether the holder got as far as opening the database. Postgres writes a marker when it does."""
    marker = data_folder / "postmaster.pid"
    return marker.exists() and 0 <= marker.stat().st_mtime - held.acquired_at_ms / 1000 < 60


def _state_of_database(data_folder: Path) -> Database:
    """Ask the kernel whether the database is open.

    Linux grants a write lease only on a file that nobody else has open, and Postgres keeps pg_class (1259) open.
    """
    catalogs = list(data_folder.glob("base/*/1259"))
    if sys.platform != "linux" or not catalogs:
        return Database.UNKNOWN
    try:
        for catalog in catalogs:
            with catalog.open("rb") as file:
                fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # Else a process that opens it now kills us
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        file_system = _file_system_of(data_folder.resolve())
    except BlockingIOError:
        return Database.OPEN
    except OSError:
        return Database.UNKNOWN
    return Database.CLOSED if file_system in _UNSHARED_FILE_SYSTEMS else Database.UNKNOWN


def _file_system_of(folder: Path) -> str:
    """Return the type of the innermost mount around the folder, or "". Of two at one place, the later counts."""
    innermost, file_system = "", ""
    for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines():
        _, mount_point, kind, *_ = line.split()
        if len(mount_point) >= len(innermost) and folder.is_relative_to(mount_point.replace("\\040", " ")):
            innermost, file_system = mount_point, kind
    return file_system


def held_by_group(data_folder: Path, leader: int) -> Holder | None:
    """Return the holder of the lock if it is this process or one in its group, else None."""
    held = holder(data_folder)
    return held if held and _is_in_group(held.pid, leader) else None


def _is_in_group(pid: int, leader: int) -> bool:
    try:
        return pid == leader or os.getpgid(pid) == leader
    except (OSError, OverflowError):
        return False


def have_others_wait(data_folder: Path, leader: int) -> bool:
    """Relabel the lock of a server of ours as a short command's. Return False while it has not taken the lock.

    A gbrain that finds a server's lock gives up at once, which leaves an agent without one for its whole conversation.
    Behind any other command it waits for 30 seconds. The label is overwritten in place, and keeps its length, so that
    the file is valid at every moment and a lock that replaced it is never touched.
    """
    try:
        with (data_folder / _LOCK_FOLDER / "lock").open("r+b") as file:
            text = file.read()
            if not _is_in_group(int(json.loads(text)["pid"]), leader):
                return False
            if label := re.search(rb'"subcommand":\s*"(serve)"', text):
                os.pwrite(file.fileno(), b"brief", label.start(1))
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return True


def clear(data_folder: Path, ended: Holder) -> None:
    """Remove the lock of a child of ours that has ended, unless someone has taken it since."""
    if holder(data_folder) == ended:
        shutil.rmtree(data_folder / _LOCK_FOLDER, ignore_errors=True)
