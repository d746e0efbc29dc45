"""Runs, and the events that their summaries are counted from."""

import json
import time
from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from gstack.store.db import Store

LIFETIME = 12 * 3600  # Seconds. A run that is quiet for longer has ended
NO_RUN = 0


class Event(StrEnum):
    READ = "read"
    SAVED = "saved"
    STUB = "stub"
    THROTTLE = "throttle"
    REMINDED = "reminded"


class Run(NamedTuple):
    """One use of one skill in one worktree, from its context load on."""

    id: int
    project: str
    worktree: str
    skill: str
    loaded: bool  # Whether a context load opened it. A save without one is a run of its own
    started_at: float
    active_at: float


class Runs:
    def __init__(self, store: Store) -> None:
        self.store = store

    def open(self, project: str, worktree: str, skill: str, *, loaded: bool = True) -> Run:
        now = time.time()
        run = Run(NO_RUN, project, worktree, skill, loaded, now, now)
        run_id = self.store.insert("runs", run._asdict() | {"id": None})
        return run._replace(id=run_id)

    def latest(self, worktree: str, skill: str | None = None) -> Run | None:
        """Return the last run to be active. One that was opened without a skill serves any."""
        row = self.store.db.execute(
            "SELECT * FROM runs WHERE worktree = :worktree AND (:skill IS NULL OR skill IN (:skill, '')) "
            "AND active_at < :soon ORDER BY active_at DESC LIMIT 1",
            # A run that a wrong clock put in the future would stay the latest.
            {"worktree": worktree, "skill": skill, "soon": time.time() + 60},
        ).fetchone()
        return Run(**row) if row else None

    def current(self, worktree: str, skill: str | None = None) -> Run | None:
        """Return the latest run, unless it has ended."""
        run = self.latest(worktree, skill)
        if run and time.time() - run.active_at < LIFETIME:
            return run
        return None

    def join_or_open(self, project: str, worktree: str, skill: str) -> Run:
        """Return the run that a save belongs to: the one that a context load opened, else one of its own."""
        run = self.current(worktree, skill)
        if run is None or not run.loaded:
            return self.open(project, worktree, skill, loaded=False)
        self.store.update("runs", {"id": run.id, "skill": skill, "active_at": time.time()})
        return run

    def of_projects(self, names: frozenset[str]) -> list[Run]:
        rows = self.store.db.execute(
            "SELECT * FROM runs WHERE project IN (SELECT value FROM json_each(?))",
            (json.dumps(sorted(names)),),
        )
        return [Run(**row) for row in rows]

    def record(self, run: int, event: Event, subject: str = "") -> None:
        if run != NO_RUN:
            self.store.insert("events", {"run": run, "kind": event, "subject": subject})

    def subjects(self, run: int, event: Event) -> set[str]:
        rows = self.store.db.execute("SELECT subject FROM events WHERE run = ? AND kind = ?", (run, event))
        return {row["subject"] for row in rows}

    def counts(self, run: int) -> Counter[Event]:
        """Count a run's events. Each page counts once, and each throttle counts."""
        rows = self.store.db.execute(
            "SELECT kind, count(DISTINCT nullif(subject, '')) + sum(subject = '') FROM events "
            "WHERE run = ? GROUP BY kind",
            (run,),
        )
        return Counter({Event(kind): count for kind, count in rows})
