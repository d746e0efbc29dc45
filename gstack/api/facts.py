"""What the store can vouch for about a plan, whatever an agent claims."""

from pathlib import Path
from typing import Any, NamedTuple

from gstack.api import runs
from gstack.store.entries import WAITING, Entry
from gstack.store.pages import Pages
from gstack.text import identity
from gstack.workspace import workspace as sessions
from gstack.workspace.workspace import Session


class PlanFacts(NamedTuple):
    context_loaded: bool
    status: str | None = None
    reason: str | None = None
    slug: str | None = None
    entry: str | None = None

    def document(self) -> dict[str, Any]:
        save = {"status": self.status, "reason": self.reason, "slug": self.slug, "entry": self.entry}
        return {"context": {"loaded": self.context_loaded}, "save": save}


def plan_facts(cwd: Path, skill: str, file: Path | None = None, feature: str | None = None) -> PlanFacts:
    """Of the last save in this worktree's current run of the skill, for as long as that save stands."""
    with sessions.opened("read", cwd=cwd) as session:
        run = runs.current(session, skill)
        if run is None:
            return PlanFacts(False)
        saves = [
            entry
            for entry in session.entries.of_projects(session.project.aliases)
            if (entry.run, entry.skill) == (run.id, skill)
            and (feature is None or identity(entry.feature) == identity(feature))
            and (file is None or entry.digest == _digest(cwd / file))
        ]
        if not saves or not _stands(session, last := saves[-1]):
            return PlanFacts(bool(run.loaded))
    return PlanFacts(bool(run.loaded), last.status, last.reason or None, last.slug, last.id)


def _digest(file: Path) -> str | None:
    return runs.file_digest(file) if file.is_file() else None


def _stands(session: Session, entry: Entry) -> bool:
    if _digest(Path(entry.file)) not in (None, entry.digest):
        return False
    return entry.status in WAITING or (entry.status == "verified" and _still_on_its_page(session, entry))


def _still_on_its_page(session: Session, entry: Entry) -> bool:
    """By the page's last readback, and by later writes that may have got through without one."""
    page = Pages(session.store, entry.brain).get(entry.slug, entry.source)
    writer = session.entries.get(page.stamped("entry")) if page else None
    unread = [
        other
        for other in session.entries.at(entry.slug)
        if (other.status, other.brain, other.source) == ("unverified", entry.brain, entry.source)
    ]
    return writer is not None and all(other.digest == entry.digest for other in (writer, *unread))
