"""Moving our data from the settings' folder, where gstack 0.1.0 kept it, to the platform's data folder.

A file is copied to a staging folder, noted with its digest in the move's record, and renamed into place.
That rename is its move: a kill before it leaves the old file in use. The old file is removed afterwards, and
only while it has the noted digest. The record stays, so that no file is taken twice.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from gstack import files, paths
from gstack.errors import GstackError
from gstack.paths import INSTALLS, MOVE_RECORD, PRIVATE_FILES, STORE, UPGRADES, UPSTREAMS

FORMAT = 1
STAGING = "moving"
JOURNAL = f"{STORE}-journal"
WAIT_FOR_MOVE = 60  # Seconds, for another command that is moving the same data
WAIT_FOR_WRITER = 1  # Seconds, for a command that uses the old place. After that, the move is left for later.


def move(old: Path, new: Path) -> Path:
    """Move what can be moved now, and return the folder to use."""
    if old.resolve() == new.resolve():
        return new
    with contextlib.suppress(OSError, sqlite3.OperationalError):  # A sandbox, a full disk or a busy store
        if _has_work(old, new):
            paths.make_private(new)
            (new / "moving.lock").touch(0o600)
            with files.locked(new / "moving.lock", WAIT_FOR_MOVE):
                _move(old, new)
    unmoved = _unmoved(old, new)
    if STORE in unmoved or (unmoved and not os.path.lexists(new / STORE)):
        return old
    return new


def left_behind(old: Path, new: Path) -> list[str]:
    """Return the files in the old place that are neither due to move nor copies of what has moved."""
    record, unmoved = _read_record(new), _unmoved(old, new)
    left = []
    for name in _our_files(old, new):
        if name not in unmoved:
            with (old / name).open("rb") as stream:
                if _digest(stream) not in record.get(name, []):
                    left.append(name)
    return left


def _our_files(old: Path, new: Path) -> list[str]:
    """Return our files in the old place, with the store last. One that the new place links to must stay."""
    backups = [path.relative_to(old).as_posix() for path in sorted(old.glob(f"{UPGRADES}/*/[0-9]*.json"))]
    present = [name for name in (*backups, INSTALLS, PRIVATE_FILES, STORE) if os.access(old / name, os.F_OK)]
    return [name for name in present if (new / name).resolve() != old.resolve() / name]


def _unmoved(old: Path, new: Path) -> list[str]:
    moved = _moved(new)
    return [name for name in _our_files(old, new) if name not in moved and not os.path.lexists(new / name)]


def _moved(new: Path) -> dict[str, list[str]]:
    """Return the record, less the files that a killed move noted and did not put in place."""
    record = _read_record(new)
    return {name: digests for name, digests in record.items() if not os.path.lexists(new / STAGING / name)}


def _has_work(old: Path, new: Path) -> bool:
    return bool(_unmoved(old, new)) or paths.can_write(old)


def _move(old: Path, new: Path) -> None:
    record = _moved(new)
    if (new / STAGING).exists():
        _write_record(new, record)
        shutil.rmtree(new / STAGING)
    with _held_still(old, _our_files(old, new)) as streams:
        if unmoved := [name for name in _unmoved(old, new) if name in streams]:
            for name in unmoved:
                _stage(old, new / STAGING, name, streams[name])
                record[name] = _digests(streams[name], new / STAGING / name)
            _write_record(new, record)
            _put_in_place(new, unmoved)
        for name, stream in streams.items():
            if name in record and _digest(stream) in record[name]:
                _remove(old, name)
    _remove_empty_shelves(old)
    _move_upstreams(old, new)


@contextlib.contextmanager
def _held_still(old: Path, names: list[str]) -> Iterator[dict[str, BinaryIO]]:
    """Open the files, and keep other commands from writing them, by the locks that gstack 0.1.0 takes.

    Closing any descriptor of a file frees this process's SQLite locks on it, so the files are closed last.
    A command that had the store open before gets an error from SQLite when it next writes.
    """
    with contextlib.ExitStack() as held:
        if INSTALLS in names:
            held.enter_context(files.locked(old, WAIT_FOR_WRITER))
        streams: dict[str, BinaryIO] = {name: held.enter_context((old / name).open("rb")) for name in names}
        if STORE in names:
            with contextlib.suppress(FileNotFoundError):  # Each running save holds one byte of this file
                saving = held.enter_context((old / "saving.lock").open("rb"))
                fcntl.lockf(saving, fcntl.LOCK_SH | fcntl.LOCK_NB)
            db = held.enter_context(contextlib.closing(_connect(old / STORE)))
            _lock_store(db)
        yield streams


def _connect(store: Path) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{store.as_uri()}?mode=rw", timeout=WAIT_FOR_WRITER, isolation_level=None, uri=True
    )


def _lock_store(db: sqlite3.Connection) -> None:
    """Take the write lock, else a read lock. A damaged store takes neither, and is moved as it is."""
    for statement in ("BEGIN IMMEDIATE", "BEGIN", "SELECT count(*) FROM sqlite_master"):
        try:
            db.execute(statement).fetchall()
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                raise


def _stage(old: Path, staging: Path, name: str, stream: BinaryIO) -> None:
    copy = staging / name
    copy.parent.mkdir(parents=True, exist_ok=True)
    if (old / name).is_symlink():  # The user keeps the file somewhere else
        copy.symlink_to((old / name).resolve())
        return
    _copy(stream, copy)
    if name == STORE and (old / JOURNAL).exists():  # A killed writer's, which could not be undone in place
        with (old / JOURNAL).open("rb") as journal:
            _copy(journal, staging / JOURNAL)
        with contextlib.closing(_connect(copy)) as db:
            db.execute("PRAGMA user_version")
    _flush(copy.parent)


def _copy(stream: BinaryIO, target: Path) -> None:
    stream.seek(0)
    with os.fdopen(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        os.fsync(copy.fileno())


def _put_in_place(new: Path, names: list[str]) -> None:
    if STORE in names:
        (new / JOURNAL).unlink(
            missing_ok=True
        )  # It belongs to a store that is gone, and would damage this one
    for name in names:
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        (new / STAGING / name).rename(new / name)
        _flush((new / name).parent)
    shutil.rmtree(new / STAGING)


def _flush(folder: Path) -> None:
    """Put a folder's entries on the disk, so that a power cut cannot keep a removal and lose the copy."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # Not every file system can
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _remove(old: Path, name: str) -> None:
    (old / name).unlink()
    if name == STORE:
        for file in (old / JOURNAL, old / "saving.lock", *old.glob("writing-????????.lock")):
            file.unlink(missing_ok=True)


def _remove_empty_shelves(old: Path) -> None:
    for folder in (*old.glob(f"{UPGRADES}/*"), old / UPGRADES):
        with contextlib.suppress(OSError):
            folder.rmdir()


def _move_upstreams(old: Path, new: Path) -> None:
    """Move the fetched repositories, or drop them where that would take a long copy. They are fetched again."""
    removed = old / f"{UPSTREAMS}.removed"
    shutil.rmtree(removed, ignore_errors=True)
    if not (old / UPSTREAMS).exists():
        return
    try:
        (old / UPSTREAMS).rename(new / UPSTREAMS)
    except OSError:
        (old / UPSTREAMS).rename(removed)  # So that half a repository is never taken for a whole one
        shutil.rmtree(removed)


def _digests(original: BinaryIO, copy: Path) -> list[str]:
    """Return a file's digest, and its copy's, which differs where a journal was undone."""
    if copy.is_symlink():  # To open and close the original again would free its lock
        return [_digest(original)]
    with copy.open("rb") as stream:
        return sorted({_digest(original), _digest(stream)})


def _digest(stream: BinaryIO) -> str:
    stream.seek(0)
    digest = hashlib.sha256()
    while block := stream.read(1 << 20):
        digest.update(block)
    return digest.hexdigest()


def _read_record(new: Path) -> dict[str, list[str]]:
    """Return the digests that each moved file had, by its name."""
    path = new / MOVE_RECORD
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT:
            raise GstackError(f"{path} was written by a newer gstack. Update gstack.")
        return dict(document["files"])
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return {}
    except (ValueError, LookupError, TypeError):
        raise GstackError(f"{path} is damaged. Delete it: it only lists files that were moved.") from None


def _write_record(new: Path, record: dict[str, list[str]]) -> None:
    files.write_atomic(new / MOVE_RECORD, json.dumps({"format": FORMAT, "files": record}, indent=2), 0o600)
    _flush(new)
