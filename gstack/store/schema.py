"""The store's format. Its version is the number of steps applied, kept in `PRAGMA user_version`.

A released step never changes: append a new one.
"""

import sqlite3
from collections.abc import Callable

from gstack.store import index

_FORMAT_1 = [
    """CREATE TABLE entries (
            id TEXT PRIMARY KEY, brain TEXT NOT NULL, source TEXT NOT NULL, project TEXT NOT NULL,
            folder TEXT NOT NULL, skill TEXT NOT NULL, feature TEXT NOT NULL, wanted TEXT NOT NULL,
            slug TEXT NOT NULL, title TEXT NOT NULL, options TEXT NOT NULL, file TEXT NOT NULL,
            digest TEXT NOT NULL, head TEXT NOT NULL, saved_at REAL NOT NULL, run INTEGER NOT NULL,
            status TEXT NOT NULL, reason TEXT NOT NULL, detail TEXT NOT NULL, shown TEXT NOT NULL,
            approved TEXT NOT NULL, not_before REAL NOT NULL, placed INTEGER NOT NULL,
            aliases TEXT NOT NULL, written_at REAL NOT NULL, imported INTEGER NOT NULL, named_source TEXT NOT NULL)""",
    "CREATE TABLE texts (entry TEXT PRIMARY KEY REFERENCES entries ON DELETE CASCADE, text TEXT NOT NULL)",
    "CREATE INDEX entries_by_wanted ON entries (wanted)",
    "CREATE INDEX entries_by_slug ON entries (slug)",
    "CREATE INDEX entries_by_status ON entries (status)",
    "CREATE INDEX entries_by_digest ON entries (digest)",
    "CREATE INDEX entries_by_time ON entries (saved_at)",
    """CREATE TABLE pages (
            id INTEGER PRIMARY KEY, brain TEXT NOT NULL, source TEXT NOT NULL, slug TEXT NOT NULL,
            project TEXT NOT NULL, private INTEGER NOT NULL, updated_at REAL NOT NULL, fingerprint TEXT NOT NULL,
            title TEXT NOT NULL, tags TEXT NOT NULL, header TEXT NOT NULL, body TEXT NOT NULL,
            UNIQUE (slug, brain, source))""",
    """CREATE TABLE names (
            name TEXT NOT NULL, page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, PRIMARY KEY (page, name))""",
    "CREATE INDEX names_by_name ON names (name)",
    """CREATE TABLE links (
            page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
            target INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, PRIMARY KEY (page, target))""",
    "CREATE INDEX links_by_target ON links (target)",
    """CREATE TABLE timeline (
            page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, date TEXT NOT NULL, summary TEXT NOT NULL,
            PRIMARY KEY (page, summary))""",
    """CREATE TABLE runs (
            id INTEGER PRIMARY KEY, project TEXT NOT NULL, worktree TEXT NOT NULL, skill TEXT NOT NULL,
            loaded INTEGER NOT NULL, started_at REAL NOT NULL, active_at REAL NOT NULL)""",
    "CREATE INDEX runs_by_worktree ON runs (worktree, active_at)",
    "CREATE TABLE events (run INTEGER NOT NULL REFERENCES runs, kind TEXT NOT NULL, subject TEXT NOT NULL)",
    "CREATE INDEX events_by_run ON events (run)",
    """CREATE TABLE projects (
            folder TEXT NOT NULL, name TEXT NOT NULL, root_commit TEXT NOT NULL, PRIMARY KEY (folder, name))""",
    """CREATE TABLE bets (
            id TEXT PRIMARY KEY, project TEXT NOT NULL, folder TEXT NOT NULL, skill TEXT NOT NULL,
            feature TEXT NOT NULL, claim TEXT NOT NULL, weight REAL NOT NULL, due TEXT NOT NULL,
            made_at REAL NOT NULL, outcome TEXT NOT NULL, brain TEXT NOT NULL, source TEXT NOT NULL,
            copy TEXT NOT NULL, waiting INTEGER NOT NULL)""",
    "CREATE TABLE memos (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    *index.SCHEMA,
]


def _create(db: sqlite3.Connection) -> None:
    for statement in _FORMAT_1:
        db.execute(statement)


def _to_format_2(db: sqlite3.Connection) -> None:
    from gstack.store import format_2

    format_2.migrate(db)


STEPS: list[Callable[[sqlite3.Connection], None]] = [_create, _to_format_2]
