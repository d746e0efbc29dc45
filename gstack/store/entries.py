"""Entries: every version ever saved, with its delivery state. Those that still wait are the outbox."""

import json
import os
import sqlite3
import time
from dataclasses import dataclass, field, replace
from typing import Any

from gstack.store.db import Store
from gstack.text import identity

WAITING = ("held", "deferred", "unverified")
_JSON = ("aliases", "options", "shown", "approved")


def _new_id() -> str:
    return os.urandom(5).hex()


@dataclass
class Entry:
    brain: str
    source: str  # Empty until the brain has said which
    project: str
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

    def overwritten(self, title: str) -> "Entry":
        """A history entry for the text that this one replaces."""
        kept = replace(self, id=_new_id(), title=title, status="overwritten", saved_at=self.saved_at - 0.0001)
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
        rows = self.store.db.execute(f"SELECT * FROM entries WHERE {condition} ORDER BY saved_at", values)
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

    def next_moment(self) -> float:
        """Later than every entry, even if the clock went back."""
        (latest,) = self.store.db.execute("SELECT coalesce(max(saved_at), 0) FROM entries").fetchone()
        return float(round(max(time.time(), latest + 0.001), 3))

    def versions(self, entry: Entry) -> list[Entry]:
        """The other saves of the same page."""
        return [
            other
            for other in self.wanting(entry.wanted, entry.brain)
            if other.id != entry.id
            and (other.project in entry.aliases or entry.project in other.aliases)
            and (identity(other.feature), bool(other.skill)) == (identity(entry.feature), bool(entry.skill))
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

    def of_project(self, aliases: frozenset[str]) -> list[Entry]:
        return self._where(f"project IN ({', '.join('?' * len(aliases))})", *aliases)


def _same_source(one: Entry, other: Entry) -> bool:
    if one.source and other.source:
        return one.source == other.source
    # An unsettled source follows gbrain's own rules, so it is not one that the other entry asked for by name.
    return one.named_source == other.named_source
