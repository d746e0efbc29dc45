"""A run's summary line, and the plans that it wrote and never saved."""

import os
import shlex
import time
from collections import Counter
from pathlib import Path

from gstack import catalog, files, git, secrets
from gstack.store.db import if_writable
from gstack.store.entries import Entry
from gstack.store.runs import LIFETIME, Run
from gstack.text import digest, path_text, plural
from gstack.workspace import workspace as sessions
from gstack.workspace.workspace import Session


def current(session: Session, skill: str | None = None) -> Run | None:
    run = session.runs.latest(str(session.project.worktree), skill)
    return run if run and time.time() - run.active_at < LIFETIME else None


def for_save(session: Session, skill: str) -> Run:
    run = current(session, skill)
    if run is None or not run.loaded:
        return session.runs.open(session.project.name, str(session.project.worktree), skill, loaded=False)
    session.runs.touch(run, skill)
    return run


def line(counts: Counter[str]) -> str:
    return (
        f"Brain: read {plural(counts['read'], 'page')}, saved and read back {plural(counts['saved'], 'page')}, "
        f"enriched {plural(counts['stub'], 'entity stub')}, {plural(counts['throttle'], 'throttle')}."
    )


def unsaved(session: Session, runs: list[Run]) -> list[Path]:
    """Files in `plans_dir` that changed during one of these runs, and whose present text was never saved."""
    if not runs or not session.policy.write:
        return []
    folder = session.project.plans_dir
    changed = [file for file in sorted(folder.rglob("*.md")) if _changed_in(file, runs)]
    since = min(run.started_at for run in runs)
    return [file for file in changed if not _saved(session, file) and not _came_by_git(session, file, since)]


def _came_by_git(session: Session, file: Path, since: float) -> bool:
    """Tell whether a pull or checkout wrote the file: it is as committed, and not by a commit made here since."""
    root = session.project.worktree
    if not session.project.head or not file.is_relative_to(root):
        return False
    path = ["--", str(file)]
    if git.run(root, "--literal-pathspecs", "status", "--porcelain", "--ignored", *path):
        return False
    last_commit = git.run(root, "--literal-pathspecs", "rev-list", "-1", "HEAD", *path).strip()
    for line in git.run(root, "reflog", "--format=%H %ct %gs").splitlines():
        commit, moment, action = line.split(" ", 2)
        if commit == last_commit and action.startswith("commit") and int(moment) >= int(since):
            return False
    return True


def _changed_in(file: Path, runs: list[Run]) -> bool:
    # A file's clock may trail ours by a tick.
    changed = (
        file.stat().st_mtime if file.is_file() and os.access(file, os.R_OK) and file.stat().st_size else 0
    )
    return any(run.started_at - 0.005 <= changed < run.active_at + LIFETIME for run in runs)


def file_digest(file: Path) -> str:
    with file.open("rb") as stream:
        return digest(stream.read(files.MAX_BYTES + 1))


def _saved(session: Session, file: Path) -> bool:
    return any(
        entry.project in session.project.aliases for entry in session.entries.with_digest(file_digest(file))
    )


def save_command(session: Session, file: Path, skill: str) -> str:
    """Ready to run. A run may amend another skill's document, so the file's own history and name come first."""
    shown = str(file.relative_to(session.cwd) if file.is_relative_to(session.cwd) else file)
    real = path_text(file.resolve())
    path = session.project.path_of(real)
    for entry in reversed(session.entries.of_projects(session.project.aliases)):
        if entry.skill and (entry.file == real or (path and entry.path == path)):
            command = ["gstack", "save", shown, "--skill", entry.skill, "--feature", entry.feature]
            return shlex.join([*command, *_link_flags(entry)])
    named = (kind.name for kind in catalog.kinds().values() if file.stem.endswith(f"-{kind.tag}"))
    return shlex.join(["gstack", "save", shown, "--skill", next(named, skill or "SKILL")])


def _link_flags(entry: Entry) -> list[str]:
    """Return the flags that keep an entry's links and tags, which a save without them would take off."""
    values = {
        "--person": entry.options.get("people", []),
        "--org": entry.options.get("orgs", []),
        "--related": entry.options.get("related", []),
        "--tag": entry.options.get("tags", [])[2:],  # After the skill's and the feature's
    }
    return [word for flag, given in values.items() for value in given for word in (flag, secrets.mask(value))]


def remind_once(cwd: Path) -> str | None:
    """For a host's Stop hook. Silent where the reminder could not be recorded, lest it repeat for ever."""
    with sessions.opened("try", timeout=5, cwd=cwd) as session, if_writable():
        run = current(session)
        if run is None:
            return None
        told = session.runs.subjects(run.id, "reminded")
        missed = [file for file in unsaved(session, [run]) if digest(bytes(file)) not in told]
        for file in missed:
            session.runs.record(run.id, "reminded", digest(bytes(file)))
        commands = "; ".join(f"`{save_command(session, file, run.skill)}`" for file in missed[:5])
        return (
            f"A plan was written in this run and never saved. If it is finished, run {commands}."
            if missed
            else None
        )
    return None
