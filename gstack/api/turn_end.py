"""What there is to say when an agent's turn ends. Each thing is said once."""

from pathlib import Path
from typing import NamedTuple

from gstack import config, repository_settings
from gstack.api import approval_spool, unsaved
from gstack.states import State
from gstack.store import db
from gstack.workspace.workspace import Options, open_workspace

SECONDS = 2  # Half of it may be spent on a busy store


class HeldPlan(NamedTuple):
    entry: str
    slug: str
    detail: str


def sources(folder: Path) -> tuple[list[Path], list[Path]]:
    """Return the files and the folders of documents without a change to which there is nothing new to say."""
    with open_workspace("try", Options(timeout=SECONDS, cwd=folder)) as workspace:
        project = workspace.project
        files = [
            db.path(),
            approval_spool.folder(),
            config.path(),
            project.worktree / repository_settings.FILE,
        ]
        if workspace.runs.current(str(project.worktree)) is None:
            return files, []
        return files, [project.plans_dir, *filter(Path.is_dir, project.plans_dir.rglob("*"))]


def unsaved_once(folder: Path, draft: str = "") -> str | None:
    """Return the reminder of a skill's unsaved plans. A file named `draft` is the host's own, and is none."""
    if draft:
        unsaved.note_draft(folder, draft)
    return unsaved.remind_once(folder)


def held_once(folder: Path) -> list[HeldPlan]:
    """Return the project's plans from plan mode that are held, and that have not been returned before."""
    with open_workspace("try", Options(timeout=SECONDS, cwd=folder)) as workspace:
        held = []
        for entry in workspace.entries.waiting():
            key = f"told-held/{entry.id}"
            is_ours = entry.conversation and workspace.scope.is_own(entry.project)
            if is_ours and entry.status is State.HELD and not workspace.store.recall(key):
                workspace.store.remember(key, True)
                if workspace.store.recall(key):  # Where that cannot be stored, it would be said for ever
                    held.append(HeldPlan(entry.id, entry.slug, entry.detail))
        return held
