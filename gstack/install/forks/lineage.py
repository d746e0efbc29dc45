"""Upstream's skills through time, followed from one path to the next when they move."""

import posixpath
from dataclasses import dataclass

from gstack.install.forks import wording
from gstack.install.forks.history import History, Revision

SKILL = "SKILL.md"
RELATED = 0.3  # An edited fork scores above this against its base, and another skill below
MOVED = 0.5  # A new skill that is this like one that vanished is the same skill
ABSENCE_WEIGHT = 0.25  # Users delete text freely, but never write upstream's by chance


@dataclass(frozen=True)
class Lineage:
    """One upstream file, oldest revision first, under every path that it has had."""

    revisions: list[Revision]

    @property
    def path(self) -> str:
        """Its last path."""
        return self.revisions[-1].path

    @property
    def folders(self) -> list[str]:
        """Every folder that it has been in."""
        return list(dict.fromkeys(folder_of(revision) for revision in self.revisions))

    @property
    def names(self) -> set[str]:
        """Every name that the skill has had."""
        return {posixpath.basename(folder.removesuffix("/")) for folder in self.folders}


def folder_of(revision: Revision) -> str:
    """Return a revision's folder with a final slash, or "" for the repository's top."""
    return revision.path[: revision.path.rfind("/") + 1]


def skills(history: History) -> list[Lineage]:
    """Return every skill that upstream has had, oldest first."""
    paths = [path for path in history.files if posixpath.basename(path) == SKILL]
    paths.sort(key=lambda path: (history.files[path][0].span.start, len(path)))
    found: list[Lineage] = []
    for path in paths:
        revisions = history.files[path]
        if earlier := _moved_from(history, revisions[0], found):
            earlier.revisions.extend(revisions)
        else:
            found.append(Lineage(list(revisions)))
    return found


def _moved_from(history: History, first: Revision, known: list[Lineage]) -> Lineage | None:
    """Return the skill that vanished in the commit that added `first`, if it is much like it."""

    def likeness(skill: Lineage) -> float:
        return wording.likeness(history.text(first) or "", history.text(skill.revisions[-1]) or "")

    vanished = [skill for skill in known if skill.revisions[-1].span.stop == first.span.start]
    return max((skill for skill in vanished if likeness(skill) >= MOVED), key=likeness, default=None)


def closest(history: History, text: str, revisions: list[Revision]) -> Revision:
    """Return the revision most like `text`. Of equals it is the oldest: too new a base hides changes."""

    def score(revision: Revision) -> tuple[bool, float]:
        upstream = history.text(revision) or ""
        shared = len(wording.triples(text) & wording.triples(upstream))
        absent = len(wording.triples(upstream)) - shared
        return upstream == text, shared - ABSENCE_WEIGHT * absent

    return max(revisions, key=score)
