"""The upstream text that a fork started from, and the ways to find it that need no choosing."""

from dataclasses import dataclass, replace
from enum import StrEnum

from gstack.install.forks import missing, wording
from gstack.install.forks.history import History, Revision, during
from gstack.install.forks.lineage import Lineage, closest
from gstack.install.merge import merge


class FoundBy(StrEnum):
    OPTION = "--from"
    RECORD = "record"
    BANNER = "banner"
    TEXT = "closest text"


@dataclass(frozen=True)
class Base:
    """What a merge starts from."""

    revision: Revision  # Its span is cut to the moments at which the fork may have been made
    found_by: FoundBy
    since: int  # Where new files and other steps start, however far the text was carried by hand

    @property
    def moment(self) -> int:
        return self.revision.span.start

    @property
    def is_certain(self) -> bool:
        return self.found_by in (FoundBy.OPTION, FoundBy.RECORD)

    @property
    def is_guessed(self) -> bool:
        return self.found_by == FoundBy.TEXT


def of(revision: Revision, found_by: FoundBy) -> Base:
    """Return the base at the start of a revision's span."""
    return Base(revision, found_by, revision.span.start)


def at_moment(lineage: Lineage, moment: int | None, found_by: FoundBy) -> Base | None:
    """Return the base at one commit, or None if the commit is unknown or did not have the file."""
    if moment is None:
        return None
    revisions = during(lineage.revisions, range(moment, moment + 1))
    return of(revisions[0], found_by) if revisions else None


def of_mixed_text(history: History, revisions: list[Revision], text: str) -> Revision:
    """Return the base of a text that mixes revisions: the oldest that it still has a line from."""
    revision = closest(history, text, revisions)
    return left_behind(history, revisions, text, revision) or revision


def past_pasted_text(history: History, lineage: Lineage, text: str, base: Base) -> Base:
    """Move a banner's base up to a later text that the user has carried in whole.

    Merging that text in again could only clash.
    """
    later = closest(history, text, during(lineage.revisions, range(base.moment, len(history.commits))))
    old, new = history.text_without_banner(base.revision), history.text_without_banner(later)
    if later.blob == base.revision.blob or missing.absent_lines(text, new, old):
        return base
    merged = merge(old, text, new, markdown=True)
    if merged.clean and merged.text == text:
        return replace(base, revision=later)
    return base


def left_behind(
    history: History, revisions: list[Revision], text: str, base: Revision, newer: str = ""
) -> Revision | None:
    """Return the oldest revision that `text` still has a line from, which upstream replaced before `base`.

    A line that upstream brought back in `newer` proves nothing.
    """
    explained = f"{history.text_without_banner(base)}\n{newer}"
    seen = wording.lines_of(explained)
    oldest = None
    for revision in reversed(during(revisions, range(base.span.start))):
        dropped = wording.lines_of(history.text_without_banner(revision)) - seen
        seen |= dropped
        kept = [line for line in dropped if wording.is_telling(line) and wording.contains(text, line)]
        if unexplained := [line for line in kept if not wording.contains(explained, line)]:
            oldest = revision
            explained = "\n".join([explained, *unexplained])
    return oldest
