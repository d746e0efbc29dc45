"""The small JSON files in which one run of the hook leaves word for the next. They may be deleted at any time."""

import contextlib
import fcntl
import json
import os
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

VERSION = 1  # It is part of the folder's name, so a newer gstack's notes are left untouched
KEPT_DAYS = 30
PATIENCE = 6  # Seconds that a run waits for another. It leaves time to keep an approved plan

Note = dict[str, Any]


def folder() -> Path:
    """Return our folder in the cache. `paths.cache` loads platformdirs, for which the hook has no time."""
    chosen = Path(os.environ.get("GSTACK_HOME", "")).expanduser()
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    if chosen.is_absolute():
        return chosen / "cache" / f"hooks-{VERSION}"
    if not cache.is_absolute():
        cache = Path.home() / ".cache"
    return cache / "gstack" / f"hooks-{VERSION}"


def checksum(text: str) -> str:
    """Return a short name for a text. It guards against chance only: hashlib is slow to import."""
    data = text.encode(errors="backslashreplace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def file_for(kind: str, subject: str) -> Path:
    return folder() / f"{kind}-{checksum(subject)}.json"


def read(file: Path) -> Note:
    """Return a note, or an empty one if it is missing or damaged."""
    try:
        note = json.loads(file.read_bytes())
    except (OSError, ValueError):
        return {}
    return note if isinstance(note, dict) else {}


@contextlib.contextmanager
def locked(file: Path) -> Iterator[bool]:
    """Hold a note against other runs of the hook, and yield whether it is held and can be written.

    With both the plugin and `setup --hook`, two runs get each event at once. The second waits here, and then
    finds that everything has been said.
    """
    try:
        descriptor = _open(file)
    except OSError:
        descriptor = None
    if descriptor is None:
        yield False
        return
    try:
        yield _take_lock(descriptor)
    finally:
        os.close(descriptor)


def write(file: Path, note: Note) -> None:
    """Store a note that is locked. It is written in place, since the lock is on the file itself."""
    file.write_text(json.dumps(note, separators=(",", ":")), "ascii")


def _open(file: Path) -> int:
    if not file.exists():
        for each in reversed(file.parents[:3]):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        _remove_old_notes()
    return os.open(file, os.O_RDWR | os.O_CREAT, 0o600)


def _take_lock(descriptor: int) -> bool:
    end = time.monotonic() + PATIENCE
    while time.monotonic() < end:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(0.01)
    return False


def _remove_old_notes() -> None:
    oldest = time.time() - KEPT_DAYS * 24 * 3600
    with os.scandir(folder()) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.stat().st_mtime < oldest:
                    Path(entry).unlink()
