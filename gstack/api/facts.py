"""What the store can vouch for about a plan, whatever an agent claims."""

from pathlib import Path
from typing import Any, NamedTuple

from gstack import files
from gstack.states import Reason, State
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.text import identity
from gstack.workspace.workspace import Options, Workspace, open_workspace


class PlanFacts(NamedTuple):
    context_loaded: bool
    status: State | None = None
    reason: Reason | None = None
    slug: str | None = None
    entry: str | None = None

    def document(self) -> dict[str, Any]:
        save = {"status": self.status, "reason": self.reason, "slug": self.slug, "entry": self.entry}
        return {"context": {"loaded": self.context_loaded}, "save": save}


def plan_facts(cwd: Path, skill: str, file: Path | None = None, feature: str | None = None) -> PlanFacts:
    """Return the facts of the last save in this worktree's current run of a skill, for as long as that save stands."""
    with open_workspace("read", Options(cwd=cwd)) as workspace:
        run = workspace.runs.current(str(workspace.project.worktree), skill)
        if run is None:
            return PlanFacts(False)
        entries = workspace.entries.of_projects(workspace.project.aliases)
        saves = [entry for entry in entries if entry.run == run.id and entry.skill == skill]
        if feature is not None:
            saves = [entry for entry in saves if identity(entry.feature) == identity(feature)]
        if file is not None:
            saves = [entry for entry in saves if entry.digest == _digest(cwd / file)]
        if not saves or not _stands(workspace, saves[-1]):
            return PlanFacts(bool(run.loaded))
        last = saves[-1]
        return PlanFacts(bool(run.loaded), last.status, last.reason or None, last.slug, last.id)


def _digest(file: Path) -> str | None:
    return files.file_digest(file) if file.is_file() else None


def _stands(workspace: Workspace, entry: Entry) -> bool:
    """Tell whether neither the save's file nor its page has changed since."""
    if _digest(Path(entry.file)) not in (None, entry.digest):
        return False
    if entry.status is State.VERIFIED:
        return _is_still_on_its_page(workspace, entry)
    return entry.status.is_waiting


def _is_still_on_its_page(workspace: Workspace, entry: Entry) -> bool:
    """Go by the page's last readback, and by later writes that may have got through without one."""
    page = Pages(workspace.store, entry.brain).get(entry.slug, entry.source)
    writer = workspace.entries.get(page.stamped("entry")) if page else None
    if writer is None:
        return False
    unread = [
        other
        for other in workspace.entries.at(entry.slug)
        if other.status is State.UNVERIFIED and other.brain == entry.brain and other.source == entry.source
    ]
    return all(other.digest == entry.digest for other in (writer, *unread))
