"""Which files in a folder are forks, and of what."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import banner, record, wording
from gstack.install.forks.banner import Banner
from gstack.install.forks.carry import Local
from gstack.install.forks.history import History, Revision
from gstack.install.forks.lineage import RELATED, SKILL, Lineage
from gstack.render.hosts import real_path

SAMPLED_REVISIONS = 6  # Of each skill, when looking for the origin of a renamed fork
EXCERPT_SHARE = 0.5  # A fork that was cut down to a small part is still at least this much upstream's
EXCERPT_TRIPLES = 15  # Two skills of one name may share fewer runs of three words by chance

_NOT_SKILLS = {".git", "node_modules", ".venv"}
_DECLARED_NAME = re.compile(r"^name:[ \t]*[\"']?([\w-]+)", re.M)


@dataclass(frozen=True)
class Match:
    """One of the user's files, and the upstream file that it is a fork of."""

    local: Local
    lineage: Lineage
    banner: Banner | None
    text: str  # Without the banner

    @property
    def is_skill(self) -> bool:
        return self.local.path.name == SKILL

    @property
    def label(self) -> str:
        """The version in the banner, or "" without one."""
        return self.banner.label if self.banner else ""

    @property
    def revisions(self) -> list[Revision]:
        return self.lineage.revisions


def skill_files(folder: Path, upstream: Path) -> list[Path]:
    """Return each SKILL.md below a folder once.

    Links are followed, since skills are often linked in, but an upstream checkout is left alone.
    """
    found = []
    seen = {upstream} - {folder.resolve()}
    for parent, subfolders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(set(subfolders) - _NOT_SKILLS)
        file = Path(parent, SKILL)
        if SKILL in names and file.exists():
            if file.resolve() not in seen and not leads_upstream(file, folder, upstream):
                found.append(file)
            seen.add(file.resolve())
    return found


def leads_upstream(path: Path, folder: Path, upstream: Path) -> bool:
    """Return whether a path in the user's folder is really in the upstream checkout, which is git's to change."""
    return real_path(path).is_relative_to(upstream) and not folder.resolve().is_relative_to(upstream)


def match_skill(history: History, skills: list[Lineage], file: Path) -> Match | None:
    """Match a file with the upstream skill that it is a fork of, or return None for the user's own.

    That is a skill of the same name if the text or a banner bears it out, and else the one most like it.
    """
    local = Local(file)
    found, text = banner.take(local.text)
    names = _names(file, text, found)
    named = [skill for skill in skills if skill.names & names]
    if related := [skill for skill in named if _is_related(history, text, skill.revisions)]:
        origin = max(related, key=lambda skill: _best_likeness(history, text, skill.revisions))
    elif similar := _most_similar(history, text, skills):
        origin = similar
    elif excerpted := [skill for skill in named if _is_excerpt(history, text, skill.revisions)]:
        origin = excerpted[0]
    elif named and found:
        origin = named[0]
    else:
        return None
    return Match(local, origin, found, text)


def _names(file: Path, text: str, found: Banner | None) -> set[str]:
    """Return the names that a skill goes by: its folder's, its frontmatter's and its banner's."""
    names = {file.absolute().parent.name}
    if declared := _DECLARED_NAME.search(text):
        names.add(declared[1])
    if found and found.skill:
        names.add(found.skill)
    return names


def _most_similar(history: History, text: str, skills: list[Lineage]) -> Lineage | None:
    """Compare with a few revisions from across each skill's life, since reading them all would be slow."""
    scores = []
    for skill in skills:
        step = 1 + len(skill.revisions) // SAMPLED_REVISIONS
        scores.append(_best_likeness(history, text, skill.revisions[::-step]))
    if not scores or max(scores) < RELATED:
        return None
    return skills[scores.index(max(scores))]


def _best_likeness(history: History, text: str, revisions: list[Revision]) -> float:
    return max(wording.likeness(text, history.text(revision) or "") for revision in revisions)


def _is_related(history: History, text: str, revisions: list[Revision]) -> bool:
    return any(wording.share_kept(text, history.text(revision) or "") >= RELATED for revision in revisions)


def _is_excerpt(history: History, text: str, revisions: list[Revision]) -> bool:
    """Return whether `text` is mostly upstream's, however little of upstream's it keeps."""
    own = wording.triples(text)
    shared = max(len(own & wording.triples(history.text(revision) or "")) for revision in revisions)
    return shared >= max(EXCERPT_TRIPLES, EXCERPT_SHARE * len(own))


def paths_below(history: History, root: str) -> list[str]:
    """Return upstream's files below `root`, relative to it, that belong to no skill further down."""
    below = [path.removeprefix(root) for path in history.files if path.startswith(root)]
    inner_skills = tuple(path.removesuffix(SKILL) for path in below if path.endswith(f"/{SKILL}"))
    return [
        path
        for path in below
        if path != SKILL and not path.endswith(record.SUFFIX) and not path.startswith(inner_skills)
    ]


def match_shared_files(history: History, folder: Path, root: str) -> list[Match]:
    """Match the user's copies of files that lie beside upstream's skills, such as conventions."""
    matches = []
    for path in paths_below(history, root):
        file, revisions = folder / path, history.files[root + path]
        if not file.is_file() or leads_upstream(file, folder, history.repository.folder):
            continue
        try:
            local = Local(file)
            found, text = banner.take(local.text)
        except GstackError:  # Not text, so not a copy that can be merged
            continue
        if _is_related(history, text, revisions):
            matches.append(Match(local, Lineage(revisions), found, text))
    return matches
