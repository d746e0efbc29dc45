"""Opening the store, and transactions on it.

It keeps a rollback journal, not a write-ahead log: only so can a sandbox that may write nothing still read it.
"""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from gstack import paths
from gstack.errors import GstackError
from gstack.store.schema import STEPS

# "try" writes where it may and reads elsewhere.
Mode = Literal["write", "try", "read"]

_CANNOT_WRITE = (
    "SQLITE_READONLY",
    "SQLITE_CANTOPEN",
    "SQLITE_PERM",
    "SQLITE_FULL",
    "SQLITE_IOERR",
    "SQLITE_BUSY",
    "SQLITE_LOCKED",
)


class StoreError(GstackError):
    pass


def path() -> Path:
    return paths.data() / "store.sqlite"


@contextlib.contextmanager
def if_writable() -> Iterator[None]:
    """Skip a write that no command should fail for, as in a sandbox or on a full disk. Bad SQL still raises."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(_CANNOT_WRITE):
            raise


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the block's writes all or nothing. An inner transaction joins the outer."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.commit()
        finally:
            self.db.rollback()

    def insert(self, table: str, row: dict[str, Any]) -> int:
        marks = ", ".join(f":{column}" for column in row)
        return self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", row).lastrowid or 0

    def update(self, table: str, row: dict[str, Any]) -> None:
        changes = ", ".join(f"{column} = :{column}" for column in row if column != "id")
        self.db.execute(f"UPDATE {table} SET {changes} WHERE id = :id", row)

    def recall(self, key: str) -> Any:
        """Return what an earlier command remembered under a key, or None."""
        row = self.db.execute("SELECT value FROM memos WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def remember(self, key: str, value: Any) -> None:
        """Keep a value for later commands, where that is possible."""
        with if_writable():
            self.db.execute("REPLACE INTO memos VALUES (?, ?)", (key, json.dumps(value)))


@contextlib.contextmanager
def opened(mode: Mode = "write", patience: float = 30) -> Iterator[Store]:
    """Open the store for the length of a command. SQLite's errors become StoreError here."""
    try:
        store = _open(mode, patience)
        with contextlib.closing(store.db):
            yield store
    except sqlite3.Error as error:
        raise StoreError(f"Cannot use {path()}: {error}. {_advice(error)}") from error


def _advice(error: sqlite3.Error) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return "Restore it from a backup, or move it aside to start afresh, without its plans or which were private."
    if name.startswith("SQLITE_BUSY"):
        return "Another gstack command has it: try again."
    if name.startswith(_CANNOT_WRITE):
        return "Free some disk space, or allow writing there."
    return "It may be damaged: `gstack doctor` checks it."


def _open(mode: Mode, patience: float) -> Store:
    if mode == "read":
        return _for_reading(patience)
    try:
        return _for_writing(patience)
    except (OSError, sqlite3.OperationalError) as error:
        if mode == "try":
            return _for_reading(patience)
        if isinstance(error, OSError):
            cause = f"Cannot write {error.filename or path()}: {error.strerror}."
            raise StoreError(f"{cause} Allow writing there, or set GSTACK_HOME.") from error
        raise


def blank() -> sqlite3.Connection:
    """Return a new store in memory, to compare a real one with."""
    return _migrated(_connect(":memory:", 0)).db


def _connect(target: str, patience: float) -> sqlite3.Connection:
    db = sqlite3.connect(target, timeout=patience, isolation_level=None, uri=True)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA secure_delete = ON")
    return db


def _for_writing(patience: float) -> Store:
    paths.make_data()
    os.close(os.open(path(), os.O_RDWR | os.O_CREAT, 0o600))
    return _migrated(_connect(path().as_uri(), patience))


def _for_reading(patience: float) -> Store:
    # "rw" opens a protected file for reading, and elsewhere can undo what a killed writer left.
    db = _connect(f"{path().as_uri()}?mode=rw" if path().exists() else ":memory:", patience)
    if _version(db) < len(STEPS):
        with contextlib.closing(db):
            copy = _connect(":memory:", patience)
            db.backup(copy)
        db = _migrated(copy).db
    db.execute("PRAGMA query_only = ON")
    return Store(db)


def _version(db: sqlite3.Connection) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(STEPS):
        db.close()
        raise StoreError(
            f"{path()} has format {version}, newer than this gstack's {len(STEPS)}, and was left untouched. "
            "Upgrade gstack."
        )
    return version


def _migrated(db: sqlite3.Connection) -> Store:
    store = Store(db)
    if _version(db) < len(STEPS):
        with store.transaction():
            for step in STEPS[_version(db) :]:
                step(db)
            db.execute(f"PRAGMA user_version = {len(STEPS)}")
    return store
