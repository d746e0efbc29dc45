"""Upstream's skills through time, and how closely a local text resembles their revisions."""

import posixpath
import re
from dataclasses import dataclass
from functools import lru_cache

from gstack.install.forks.history import History, Revision

SKILL = "SKILL.md"
RELATED = 0.3  # An edited fork scores above this against its base, and another skill below
MOVED = 0.5
ABSENCE_WEIGHT = 0.25  # Users delete text freely, but never write upstream's by chance


@dataclass(frozen=True)
class Lineage:
    """One upstream file, oldest revision first, under every path that it has had."""

    revisions: list[Revision]

    @property
    def path(self) -> str:
        return self.revisions[-1].path

    @property
    def folders(self) -> list[str]:
        """Each ends with a slash, except the repository's top, which is empty."""
        return list(dict.fromkeys(folder_of(revision) for revision in self.revisions))

    @property
    def names(self) -> set[str]:
        return {posixpath.basename(folder[:-1]) for folder in self.folders}


def folder_of(revision: Revision) -> str:
    return revision.path[: revision.path.rfind("/") + 1]


def skills(history: History) -> list[Lineage]:
    """Oldest first. A skill that vanishes in the commit where a like one appears has moved."""
    found: list[Lineage] = []
    paths = (path for path in history.files if posixpath.basename(path) == SKILL)
    for path in sorted(paths, key=lambda path: (history.files[path][0].span.start, len(path))):
        revisions = history.files[path]
        ended = [skill for skill in found if skill.revisions[-1].span.stop == revisions[0].span.start]
        scores = [likeness(history.text(revisions[0]), history.text(old.revisions[-1])) for old in ended]
        if scores and max(scores) >= MOVED:
            ended[scores.index(max(scores))].revisions.extend(revisions)
        else:
            found.append(Lineage(list(revisions)))
    return found


@lru_cache(maxsize=512)
def _triples(text: str | None) -> frozenset[int]:
    """Runs of three words, which survive re-wrapping. A bullet is no word: any new item would share it."""
    words = re.findall(r"\w+", text or "")
    return frozenset(map(hash, zip(words, words[1:], words[2:], strict=False)))


def likeness(one: str | None, other: str | None) -> float:
    ones, others = _triples(one), _triples(other)
    shared = len(ones & others)
    return shared / (len(ones) + len(others) - shared or 1)


def holds(text: str, upstream: str | None) -> float:
    """How much of an upstream text is in `text`, however much else is."""
    return len(_triples(text) & _triples(upstream)) / (len(_triples(upstream)) or 1)


def closest(history: History, text: str, revisions: list[Revision]) -> Revision:
    """Of equals the oldest, since a base that is too new hides upstream's changes."""
    mine = _triples(text)

    def score(revision: Revision) -> tuple[bool, float]:
        upstream = history.text(revision)
        shared = len(mine & _triples(upstream))
        return upstream == text, shared - ABSENCE_WEIGHT * (len(_triples(upstream)) - shared)

    return max(revisions, key=score)
