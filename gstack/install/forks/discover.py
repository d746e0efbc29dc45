"""Which files in a folder are forks, and of what."""

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from gstack import files
from gstack.errors import GstackError
from gstack.install.forks import record
from gstack.install.forks.banner import Banner
from gstack.install.forks.history import History, Revision
from gstack.install.forks.lineage import RELATED, SKILL, Lineage, holds, likeness
from gstack.render.hosts import real_path

_NOT_SKILLS = {".git", "node_modules", ".venv"}


def skill_files(folder: Path, upstream: Path) -> list[Path]:
    """Follows links, since skills are often linked in, but leaves an upstream checkout alone."""
    found, seen = [], {upstream} - {folder.resolve()}
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        folders[:] = [] if real in seen else sorted(set(folders) - _NOT_SKILLS)
        file = Path(parent, SKILL)
        if real not in seen and SKILL in names and file.exists():
            if file.resolve() not in seen and not leads_upstream(file, folder, upstream):
                found.append(file)
            seen.add(file.resolve())
        seen.add(real)
    return found


def leads_upstream(path: Path, folder: Path, upstream: Path) -> bool:
    """Whether a path in the user's folder is really in the upstream checkout, which git keeps up to date."""
    return real_path(path).is_relative_to(upstream) and not folder.resolve().is_relative_to(upstream)


def origin(
    history: History, skills: list[Lineage], file: Path, text: str, banner: Banner | None
) -> Lineage | None:
    """A skill of the same name if the text or a banner bears that out, else the one most like it."""
    declared = re.search(r"^name:[ \t]*[\"']?([\w-]+)", text, re.M)
    names = {file.absolute().parent.name, declared and declared[1], banner and banner.skill}
    named = [skill for skill in skills if skill.names & names]
    related = [s for s in named if any(holds(text, history.text(r)) >= RELATED for r in s.revisions)]
    if related:
        return max(related, key=lambda skill: _likeness(history, text, skill.revisions))
    # Every revision of every skill would be slow to read, so take a few from across each one's life.
    scores = [_likeness(history, text, s.revisions[:: -(1 + len(s.revisions) // 6)]) for s in skills]
    if scores and max(scores) >= RELATED:
        return skills[scores.index(max(scores))]
    return named[0] if named and banner else None


def _likeness(history: History, text: str, revisions: list[Revision]) -> float:
    return max(likeness(text, history.text(revision)) for revision in revisions)


def shared_paths(history: History, root: str) -> Iterator[str]:
    """Upstream's files below `root`, relative to it, that belong to no skill further down."""
    below = [path.removeprefix(root) for path in history.files if path.startswith(root)]
    others = tuple(path.removesuffix(SKILL) for path in below if path.endswith(f"/{SKILL}"))
    plain = (path for path in below if path != SKILL and not path.endswith(record.SUFFIX))
    return (path for path in plain if not path.startswith(others))


def shared_files(history: History, local: Path, root: str) -> Iterator[tuple[Path, Lineage]]:
    """The user's copies of files that lie beside upstream's skills, such as conventions."""
    for path in shared_paths(history, root):
        if (local / path).is_file() and not leads_upstream(local / path, local, history.repository.folder):
            with contextlib.suppress(GstackError):  # Not text, so not a copy that we can merge
                text, revisions = files.read_text(local / path), history.files[root + path]
                if any(holds(text, history.text(revision)) >= RELATED for revision in revisions):
                    yield local / path, Lineage(revisions)
