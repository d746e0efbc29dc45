"""Plans that were written during a run and never saved."""

import os
import shlex
from pathlib import Path
from typing import NamedTuple

from gstack import catalog, files, git, secrets
from gstack.delivery.gathering import MARKDOWN
from gstack.store.db import if_writable
from gstack.store.entries import Entry
from gstack.store.runs import LIFETIME, Event, Run
from gstack.text import digest, path_text
from gstack.workspace.project import Project
from gstack.workspace.workspace import Options, Workspace, open_workspace

_TICK = 0.005  # Seconds by which a file's clock may trail ours
_NAMED = 5  # Plans in one reminder


class Unsaved(NamedTuple):
    file: Path
    command: str  # The one that saves it, ready to run


def unsaved_plans(workspace: Workspace, runs: list[Run]) -> list[Unsaved]:
    """Return the files in `plans_dir` that changed during one of these runs and whose present text was never saved."""
    project = workspace.project
    runs = [run for run in runs if run.worktree == str(project.worktree)]
    if not runs or not workspace.policy.write:
        return []
    since = min(run.started_at for run in runs)
    skill = max(runs, key=lambda run: run.active_at).skill
    return [
        Unsaved(file, _save_command(workspace, file, skill))
        for file in sorted(project.plans_dir.rglob("*"))
        if file.suffix.lower() in MARKDOWN
        and _changed_in(file, runs)
        and not workspace.store.recall(_draft_key(file))
        and not _is_saved(workspace, file)
        and not _came_by_git(project, file, since)
    ]


def remind_once(cwd: Path) -> str | None:
    """Return a reminder of the current run's unsaved plans, once for each.

    There is none where it could not be recorded, lest it repeat for ever.
    """
    with open_workspace("try", Options(timeout=5, cwd=cwd)) as workspace, if_writable():
        run = workspace.runs.current(str(workspace.project.worktree))
        if run is None:
            return None
        told = workspace.runs.subjects(run.id, Event.REMINDED)
        missed = [plan for plan in unsaved_plans(workspace, [run]) if digest(bytes(plan.file)) not in told]
        for plan in missed:
            workspace.runs.record(run.id, Event.REMINDED, digest(bytes(plan.file)))
        if missed:
            commands = "; ".join(f"`{plan.command}`" for plan in missed[:_NAMED])
            return f"A plan was written in this run and never saved. If it is finished, run {commands}."
    return None


def note_draft(cwd: Path, name: str) -> None:
    """Store that the file of this name in `plans_dir` is the host's own draft, which only an approval saves."""
    with open_workspace("try", Options(timeout=2, cwd=cwd)) as workspace:
        run = workspace.runs.current(str(workspace.project.worktree))
        for plan in unsaved_plans(workspace, [run] if run else []):
            if plan.file.name == name:
                workspace.store.remember(_draft_key(plan.file), True)


def _draft_key(file: Path) -> str:
    return f"host-draft/{digest(bytes(file))}"


def _changed_in(file: Path, runs: list[Run]) -> bool:
    if not file.is_file() or not os.access(file, os.R_OK) or not file.stat().st_size:
        return False
    changed_at = file.stat().st_mtime
    return any(run.started_at - _TICK <= changed_at < run.active_at + LIFETIME for run in runs)


def _is_saved(workspace: Workspace, file: Path) -> bool:
    return any(map(workspace.scope.made_here, workspace.entries.with_digest(files.file_digest(file))))


def _came_by_git(project: Project, file: Path, since: float) -> bool:
    """Tell whether a pull or checkout wrote the file: it is as committed, and not by a commit made here since."""
    root = project.worktree
    if not project.head or not file.is_relative_to(root):
        return False
    if git.run(root, "--literal-pathspecs", "status", "--porcelain", "--ignored", "--", str(file)):
        return False
    last_commit = git.run(root, "--literal-pathspecs", "rev-list", "-1", "HEAD", "--", str(file)).strip()
    for line in git.run(root, "reflog", "--format=%H %ct %gs").splitlines():
        commit, moment, action = line.split(" ", 2)
        if commit == last_commit and action.startswith("commit") and int(moment) >= int(since):
            return False
    return True


def _save_command(workspace: Workspace, file: Path, run_skill: str) -> str:
    """Return the command that saves a file. A run may amend another skill's document, so its past comes first."""
    shown = file.relative_to(workspace.cwd) if file.is_relative_to(workspace.cwd) else file
    command = ["gstack", "save", str(shown), "--skill"]
    real = path_text(file.resolve())
    for entry in reversed(workspace.entries.of_file(real, workspace.project.path_of(real))):
        if entry.skill and not entry.conversation and workspace.scope.is_own(entry.project):
            return shlex.join([*command, entry.skill, "--feature", entry.feature, *_link_flags(entry)])
    for kind in catalog.kinds().values():
        if file.stem.endswith(f"-{kind.tag}"):
            return shlex.join([*command, kind.name])
    return shlex.join([*command, run_skill or "SKILL"])


def _link_flags(entry: Entry) -> list[str]:
    """Return the flags that keep an entry's links and tags, which a save without them would take off."""
    given = {
        "--person": entry.flags.people,
        "--org": entry.flags.orgs,
        "--related": entry.flags.related,
        "--tag": entry.flags.tags[2:],  # After the skill's and the feature's
    }
    return [
        word for flag, values in given.items() for value in values for word in (flag, secrets.mask(value))
    ]
