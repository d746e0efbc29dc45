"""Entries: every version ever saved, with its delivery state. Those that still wait are the outbox."""

import json
import os
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gstack.states import Reason, State
from gstack.store.db import Store
from gstack.text import identity

LOCAL = "local/"  # Starts the name of a project that has no remote
NO_PROJECT = ""
STAMP_ROUNDING = 0.0005  # Seconds by which a stamp's time may differ from its entry's


def _new_id() -> str:
    return os.urandom(5).hex()


class Flags(NamedTuple):
    """The tags and links that a save was given."""

    tags: Sequence[str] = ()
    people: Sequence[str] = ()
    orgs: Sequence[str] = ()
    related: Sequence[str] = ()
    withheld: Sequence[str] = ()  # The flags whose value held a credential, and so was not stored
    private: Sequence[str] = ()  # What makes it private though its text does not: a tag, or another page


@dataclass(kw_only=True)
class Entry:
    """One version of one page: a row of the table `entries`. Its text is in the table `texts`."""

    id: str = field(default_factory=_new_id)

    # What it is
    title: str
    feature: str
    skill: str = ""  # Empty for an import
    imported: bool = False
    flags: Flags = field(default_factory=Flags)

    # Where it came from
    project: str
    aliases: frozenset[str]  # The names that the project had had by then
    folder: str  # Where the command ran, which gbrain's own rules depend on
    worktree: str
    head: str  # The commit that was checked out
    file: str  # Empty for standard input
    path: str  # The file's path from the repository's root, if it is in the repository
    digest: str  # Of the file's bytes
    conversation: str = ""  # For a plan from a host's plan mode
    run: int = 0

    # When
    position: float = 0  # The order of saves, which holds whatever the clock does
    saved_at: float = 0
    written_at: float = 0  # The page's date, which is earlier for an exported page

    # Where it goes
    brain: str
    source: str  # Empty until the brain has said which
    named_source: str = ""  # The source that the user asked for, if any
    wanted: str  # The slug that its skill and feature make
    slug: str  # `wanted`, or the slug beside it
    placed: bool = False  # Whether `slug` is settled

    # How far it has come
    status: State = State.DEFERRED
    reason: Reason = Reason.UNAVAILABLE
    detail: str = "The save has not finished."
    shown: dict[Reason, str] = field(
        default_factory=dict
    )  # For each hold, a digest of what the user was told
    approved: dict[Reason, str] = field(default_factory=dict)  # The same, for the holds that the user lifted
    not_before: float = 0  # From the brain's Retry-After

    @property
    def brain_name(self) -> str:
        return "builtin" if self.brain == "builtin" else "gbrain"

    @property
    def is_export(self) -> bool:
        """Whether this brings in an exported page, which keeps the date that it had."""
        return self.imported and self.written_at != self.saved_at

    def is_later_than(self, other: "Entry") -> bool:
        if self.is_export or other.is_export:
            return self.written_at > other.written_at + STAMP_ROUNDING
        return self.position > other.position

    def to_send_again(self) -> "Entry":
        """Return a waiting entry that stands just after this one in the history."""
        return replace(
            self,
            id=_new_id(),
            run=0,
            position=self.position + 0.25,
            status=State.DEFERRED,
            reason=Reason.UNAVAILABLE,
            detail="It has not been sent yet.",
        )

    def for_overwritten_text(self, title: str) -> "Entry":
        """Return an entry that keeps, just before this one in the history, a text that this one replaces."""
        return replace(
            self,
            id=_new_id(),
            title=title,
            flags=Flags(),
            file="",
            digest="",
            run=0,
            position=self.position - 0.5,
            status=State.OVERWRITTEN,
            reason=Reason.NONE,
            detail="",
            shown={},
            approved={},
        )


def _from_row(row: sqlite3.Row) -> Entry:
    values: dict[str, Any] = dict(row)
    flags = json.loads(values.pop("options"))
    values["flags"] = Flags(**{name: tuple(given) for name, given in flags.items()})
    values["aliases"] = frozenset(json.loads(row["aliases"]))
    values["status"] = State(row["status"])
    values["reason"] = Reason(row["reason"])
    for column in ("imported", "placed"):
        values[column] = bool(row[column])
    for column in ("shown", "approved"):
        values[column] = {Reason(reason): seen for reason, seen in json.loads(row[column]).items()}
    return Entry(**values)


def _to_row(entry: Entry) -> dict[str, Any]:
    row = dict(vars(entry))
    row["options"] = json.dumps(row.pop("flags")._asdict())
    row["aliases"] = json.dumps(sorted(entry.aliases))
    row["shown"] = json.dumps(entry.shown)
    row["approved"] = json.dumps(entry.approved)
    return row


class Entries:
    """Reading and writing entries. Every list is oldest first."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def _where(self, condition: str, *values: Any) -> list[Entry]:
        rows = self.store.db.execute(f"SELECT * FROM entries WHERE {condition} ORDER BY position", values)
        return [_from_row(row) for row in rows]

    def add(self, entry: Entry, text: str) -> None:
        with self.store.transaction():
            self.store.insert("entries", _to_row(entry))
            self.store.insert("texts", {"entry": entry.id, "text": text})

    def update(self, entry: Entry) -> None:
        self.store.update("entries", _to_row(entry))

    def record_delivery(self, entry: Entry) -> None:
        """Store how a delivery went. Only success revives an entry that was superseded or dropped meanwhile."""
        with self.store.transaction():
            stored = self.get(entry.id)
            if stored and (stored.status.is_waiting or entry.status is State.VERIFIED):
                self.update(entry)

    def delete(self, entry: Entry) -> None:
        self.store.db.execute("DELETE FROM entries WHERE id = ?", (entry.id,))

    def next_position(self) -> float:
        (last,) = self.store.db.execute("SELECT coalesce(max(position), 0) FROM entries").fetchone()
        return float(last + 1)

    def get(self, entry_id: str) -> Entry | None:
        return next(iter(self._where("id = ?", entry_id)), None)

    def text(self, entry: Entry) -> str:
        row = self.store.db.execute("SELECT text FROM texts WHERE entry = ?", (entry.id,)).fetchone()
        return str(row["text"]) if row else ""

    def set_text(self, entry: Entry, text: str) -> None:
        self.store.db.execute("UPDATE texts SET text = ? WHERE entry = ?", (text, entry.id))

    def waiting(self) -> list[Entry]:
        """Return the outbox of every project."""
        return self._where("status IN (?, ?, ?)", State.HELD, State.DEFERRED, State.UNVERIFIED)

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


def _same_project(one: Entry, other: Entry) -> bool:
    """Tell whether two entries have one owner. A global import keeps the names of the project that made it."""
    return one.project == other.project or other.project in one.aliases or one.project in other.aliases


def _same_source(one: Entry, other: Entry) -> bool:
    if one.source and other.source:
        return one.source == other.source
    # An unsettled source follows gbrain's own rules, so it is not one that the other entry asked for by name.
    return one.named_source == other.named_source
