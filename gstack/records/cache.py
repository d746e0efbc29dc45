"""The SQLite file in which one worktree's records are indexed. Nothing in it is lost if it is deleted."""

import contextlib
import functools
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from gstack import paths
from gstack.fulltext import ranking
from gstack.text import digest

VERSION = 1  # Of the tables. It is part of the file's name, so a newer cache is left untouched
BUSY_SECONDS = 5  # After waiting so long for another command, this one works in memory

SCHEMA = (
    # What each possible record says. `stamp` is from its files' sizes and times, `digest` from their bytes.
    "CREATE TABLE readings (path TEXT PRIMARY KEY, stamp TEXT, digest TEXT, facts TEXT)",
    # The records that may be shown. `id` is the row in `words`, and is never given to another path.
    # `is_cut` says that only the start of its text is there.
    "CREATE TABLE records (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT UNIQUE, digest TEXT, is_cut INTEGER)",
    # Their files. These rows are made afresh whenever a record changes, so a table of what is derived
    # from a file can refer to them ON DELETE CASCADE. `encoding` holds for the bytes that have `digest`.
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, record INTEGER REFERENCES records ON DELETE CASCADE, path TEXT,
        digest TEXT, encoding TEXT)""",
    "CREATE INDEX files_by_record ON files (record)",
    # From git. An empty day is asked for again once `history` has changed.
    "CREATE TABLE days (path TEXT PRIMARY KEY, day TEXT, history TEXT)",
    # One row, if git failed when it was last asked for days. It is not asked again before `retry_at`.
    "CREATE TABLE days_failure (cause TEXT, retry_at REAL)",
    "CREATE TABLE reader (digest TEXT)",
    ranking.TABLE,
)
FULL_TEXT_TABLES = ("words",)


class Outdated(sqlite3.DatabaseError):
    """The file was made by another release, which may read records differently."""


def file_for(root: Path) -> Path:
    return paths.cache() / "records" / f"{digest(bytes(root))}-{VERSION}.sqlite"


def on_disk(file: Path) -> sqlite3.Connection:
    """Open the cache, making it if need be. Raise OSError or sqlite3.Error where that cannot be done."""
    if not file.exists():
        for folder in reversed(file.parents[:3]):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.close(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600))
    return _prepared(sqlite3.connect(file, timeout=BUSY_SECONDS, isolation_level=None))


def in_memory(copy_of: Path | None = None) -> sqlite3.Connection:
    """Return a cache in memory. It starts as a copy of a file, if that can be read."""
    db = sqlite3.connect(":memory:", isolation_level=None)
    if copy_of is None:
        return _prepared(db)
    try:
        with contextlib.closing(
            sqlite3.connect(f"{copy_of.as_uri()}?mode=ro", uri=True, timeout=0)
        ) as source:
            source.execute("BEGIN")
            source.execute("SELECT * FROM reader").fetchall()  # Takes the lock, for which backup() would wait
            source.backup(db)
        return _prepared(db)
    except sqlite3.Error:
        db.close()
        return in_memory()


def discard(file: Path) -> None:
    for name in (file.with_name(f"{file.name}-journal"), file):
        with contextlib.suppress(OSError):
            name.unlink()


def cannot_write(error: Exception) -> bool:
    """Return whether an error comes from the cache's place, such as a lock or a sandbox, and not from damage."""
    if isinstance(error, OSError):
        return True
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(
        ("SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR")
    )


@contextlib.contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    """Hold the write lock, and commit unless an exception is raised."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def scrub(db: sqlite3.Connection) -> None:
    """Drop the words of deleted rows, which a full-text index otherwise keeps."""
    for table in FULL_TEXT_TABLES:
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('rebuild')")


def _prepared(db: sqlite3.Connection) -> sqlite3.Connection:
    try:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA temp_store = MEMORY")
        if _version(db) == 0:
            _make_tables(db)
        if _version(db) != VERSION or db.execute("SELECT digest FROM reader").fetchall() != [(_reader(),)]:
            raise Outdated
    except sqlite3.Error:
        db.close()
        raise
    return db


@functools.cache
def _reader() -> str:
    """Return a digest of the code that reads records, so that an upgrade reads every record again."""
    package = Path(__file__).parent
    helpers = [package.parent / f"{name}.py" for name in ("files", "frontmatter", "wishes", "yaml_repair")]
    return digest(b"".join(file.read_bytes() for file in [*sorted(package.glob("*.py")), *helpers]))


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _make_tables(db: sqlite3.Connection) -> None:
    with writing(db):
        if _version(db) == 0:  # Another command may have been quicker
            for statement in SCHEMA:
                db.execute(statement)
            db.execute("INSERT INTO reader VALUES (?)", (_reader(),))
            db.execute(f"PRAGMA user_version = {VERSION}")
