"""Runs, and the events that their summaries are counted from."""

import time
from collections import Counter
from typing import NamedTuple

from gstack.store.db import Store

LIFETIME = 12 * 3600  # A run that is quiet for longer has ended


class Run(NamedTuple):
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
        run = Run(0, project, worktree, skill, loaded, time.time(), time.time())
        return run._replace(id=self.store.insert("runs", run._asdict() | {"id": None}))

    def latest(self, worktree: str, skill: str | None = None) -> Run | None:
        """The last run to be active. One that was opened without a skill serves any."""
        row = self.store.db.execute(
            "SELECT * FROM runs WHERE worktree = :worktree AND (:skill IS NULL OR skill IN (:skill, '')) "
            "AND active_at < :soon ORDER BY active_at DESC LIMIT 1",
            # A run that a wrong clock put in the future would stay the latest.
            {"worktree": worktree, "skill": skill, "soon": time.time() + 60},
        ).fetchone()
        return Run(**row) if row else None

    def of_project(self, aliases: frozenset[str]) -> list[Run]:
        marks = ", ".join("?" * len(aliases))
        return [
            Run(**r)
            for r in self.store.db.execute(f"SELECT * FROM runs WHERE project IN ({marks})", [*aliases])
        ]

    def touch(self, run: Run, skill: str) -> None:
        self.store.update("runs", {"id": run.id, "skill": skill, "active_at": time.time()})

    def record(self, run: int, kind: str, subject: str = "") -> None:
        """`kind` is read, saved, stub, throttle or reminded. Run 0 stands for none."""
        if run:
            self.store.insert("events", {"run": run, "kind": kind, "subject": subject})

    def subjects(self, run: int, kind: str) -> set[str]:
        rows = self.store.db.execute("SELECT subject FROM events WHERE run = ? AND kind = ?", (run, kind))
        return {row["subject"] for row in rows}

    def counts(self, run: int) -> Counter[str]:
        """Each page counts once in a run; each throttle counts."""
        rows = self.store.db.execute(
            "SELECT kind, count(DISTINCT nullif(subject, '')) + sum(subject = '') FROM events "
            "WHERE run = ? GROUP BY kind",
            (run,),
        )
        return Counter(dict(map(tuple, rows)))
