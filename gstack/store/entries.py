"""Entries: every version ever saved, with its delivery state. Those that still wait are the outbox."""

import json
import os
import sqlite3
from dataclasses import dataclass, field, replace
from typing import Any

from gstack.store.db import Store
from gstack.text import identity

LOCAL = "local/"  # Starts the name of a project that has no remote
WAITING = ("held", "deferred", "unverified")
_JSON = ("aliases", "options", "shown", "approved")


def _new_id() -> str:
    return os.urandom(5).hex()


@dataclass
class Entry:
    brain: str
    source: str  # Empty until the brain has said which
    project: str  # Empty for a page of no project
    aliases: frozenset[str]  # The names that the project had had by then
    folder: str  # Where the command ran, which gbrain's own rules depend on
    skill: str  # Empty for an import
    feature: str
    wanted: str
    slug: str  # `wanted`, or the slug beside it
    title: str
    options: dict[str, list[str]]  # tags, people, orgs and related
    file: str
    digest: str  # Of the file's bytes
    head: str  # The repository's commit
    run: int = 0
    id: str = field(default_factory=_new_id)
    saved_at: float = 0
    written_at: float = 0  # Earlier for an exported page, which keeps its date
    imported: bool = False
    named_source: str = ""  # The source that the user asked for, if any
    # Also: verified, superseded, dropped, and overwritten for a text from elsewhere that a save replaced.
    status: str = "deferred"
    reason: str = "unavailable"
    detail: str = "The save has not finished."
    shown: dict[str, str] = field(default_factory=dict)  # For each hold, a digest of what the user was told
    approved: dict[str, str] = field(default_factory=dict)
    not_before: float = 0
    placed: bool = False  # Whether `slug` is settled
    position: float = 0  # The order of saves, which holds whatever the clock does
    path: str = ""  # The file's path from the repository's root, if it is in the repository
    worktree: str = ""
    conversation: str = ""  # For a plan from a host's plan mode

    @property
    def is_export(self) -> bool:
        """Whether this brings in an exported page, which keeps the date that it had."""
        return bool(self.imported) and self.written_at != self.saved_at

    def is_later_than(self, other: "Entry") -> bool:
        if self.is_export or other.is_export:
            return self.written_at > other.written_at + 0.0005  # A stamp's time is rounded
        return self.position > other.position

    def overwritten(self, title: str) -> "Entry":
        """A history entry for the text that this one replaces."""
        kept = replace(self, id=_new_id(), title=title, status="overwritten", position=self.position - 0.5)
        return replace(
            kept, options={}, shown={}, approved={}, reason="", detail="", file="", digest="", run=0
        )


def _from_row(row: sqlite3.Row) -> Entry:
    values: dict[str, Any] = dict(row) | {column: json.loads(row[column]) for column in _JSON}
    values["aliases"] = frozenset(values["aliases"])
    return Entry(**values)


def _to_row(entry: Entry) -> dict[str, Any]:
    return vars(entry) | {column: json.dumps(getattr(entry, column), default=sorted) for column in _JSON}


class Entries:
    def __init__(self, store: Store) -> None:
        self.store = store

    def _where(self, condition: str, *values: Any) -> list[Entry]:
        """Oldest first."""
        rows = self.store.db.execute(f"SELECT * FROM entries WHERE {condition} ORDER BY position", values)
        return [_from_row(row) for row in rows]

    def add(self, entry: Entry, text: str) -> None:
        with self.store.transaction():
            self.store.insert("entries", _to_row(entry))
            self.store.insert("texts", {"entry": entry.id, "text": text})

    def update(self, entry: Entry) -> None:
        self.store.update("entries", _to_row(entry))

    def record(self, entry: Entry) -> None:
        """Stores how a delivery went. Only success revives an entry that was superseded or dropped meanwhile."""
        with self.store.transaction():
            now = self.get(entry.id)
            if now and (now.status in WAITING or entry.status == "verified"):
                self.update(entry)

    def next_position(self) -> float:
        (last,) = self.store.db.execute("SELECT coalesce(max(position), 0) FROM entries").fetchone()
        return float(last + 1)

    def namesakes(self, entry: Entry) -> list[Entry]:
        """Return the project's other saves of the same kind and feature, from whichever file."""
        return [
            other
            for other in self.wanting(entry.wanted, entry.brain)
            if other.id != entry.id
            and _same_project(entry, other)
            and identity(other.feature) == identity(entry.feature)
            and bool(other.skill) == bool(entry.skill)
            and _same_source(entry, other)
        ]

    def get(self, entry_id: str) -> Entry | None:
        return next(iter(self._where("id = ?", entry_id)), None)

    def text(self, entry: Entry) -> str:
        row = self.store.db.execute("SELECT text FROM texts WHERE entry = ?", (entry.id,)).fetchone()
        return str(row["text"]) if row else ""

    def set_text(self, entry: Entry, text: str) -> None:
        self.store.db.execute("UPDATE texts SET text = ? WHERE entry = ?", (text, entry.id))

    def delete(self, entry: Entry) -> None:
        self.store.db.execute("DELETE FROM entries WHERE id = ?", (entry.id,))

    def waiting(self) -> list[Entry]:
        return self._where("status IN (?, ?, ?)", *WAITING)

    def wanting(self, slug: str, brain: str) -> list[Entry]:
        return self._where("wanted = ? AND brain = ?", slug, brain)

    def at(self, slug: str) -> list[Entry]:
        return self._where("slug = ?", slug)

    def with_digest(self, digest: str) -> list[Entry]:
        return self._where("digest = ?", digest)

    def of_file(self, file: str, path: str) -> list[Entry]:
        """Return the entries that came from this file, or from this path in any repository."""
        return self._where("file = ? OR path = ?", file, path or None)

    def of_projects(self, names: frozenset[str]) -> list[Entry]:
        return self._where("project IN (SELECT value FROM json_each(?))", json.dumps(sorted(names)))

    def projects(self) -> list[str]:
        return [name for (name,) in self.store.db.execute("SELECT DISTINCT project FROM entries")]


def _same_project(one: Entry, other: Entry) -> bool:
    """Tell whether two entries have one owner. A global import keeps the names of the project that made it."""
    return one.project == other.project or other.project in one.aliases or one.project in other.aliases


def _same_source(one: Entry, other: Entry) -> bool:
    if one.source and other.source:
        return one.source == other.source
    # An unsettled source follows gbrain's own rules, so it is not one that the other entry asked for by name.
    return one.named_source == other.named_source
