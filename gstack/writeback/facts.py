"""What the store can vouch for about a plan, whatever an agent claims."""

from pathlib import Path
from typing import NamedTuple

from gstack.store.entries import WAITING, Entry
from gstack.text import identity
from gstack.writeback import runs
from gstack.writeback import session as sessions


class PlanFacts(NamedTuple):
    context_loaded: bool
    status: str | None = None
    reason: str | None = None
    slug: str | None = None
    entry: str | None = None


def plan_facts(cwd: Path, skill: str, file: Path | None = None, feature: str | None = None) -> PlanFacts:
    """Of the last save in this worktree's current run of the skill, if its file has not changed since."""
    with sessions.opened("read", cwd=cwd) as session:
        run = runs.current(session, skill)
        if run is None:
            return PlanFacts(False)
        saves = [
            entry
            for entry in session.entries.of_project(session.project.aliases)
            if (entry.run, entry.skill) == (run.id, skill)
            and (feature is None or identity(entry.feature) == identity(feature))
            and (file is None or ((cwd / file).is_file() and entry.digest == runs.file_digest(cwd / file)))
        ]
    if not saves or saves[-1].status not in ("verified", *WAITING) or _outdated(saves[-1]):
        return PlanFacts(bool(run.loaded))
    last = saves[-1]
    return PlanFacts(bool(run.loaded), last.status, last.reason or None, last.slug, last.id)


def _outdated(entry: Entry) -> bool:
    return Path(entry.file).is_file() and runs.file_digest(Path(entry.file)) != entry.digest
