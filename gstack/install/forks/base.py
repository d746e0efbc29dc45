"""Finding the upstream text that a fork started from, and the upstream lines that it went on to miss."""

import re
from dataclasses import dataclass
from typing import Literal

from gstack.install.forks import banner
from gstack.install.forks.history import History, Revision, during
from gstack.install.forks.lineage import Lineage, closest
from gstack.install.merge import merge

LEFTOVER_WORDS = 5  # A shorter line is in a fork by chance


@dataclass(frozen=True)
class Base:
    revision: Revision  # Cut to the moments at which the fork may have been made
    found_by: Literal["--from", "record", "banner", "closest text"]
    since: int  # Where the steps that are not text start, however far the text was carried by hand

    @property
    def moment(self) -> int:
        return self.revision.span.start

    @property
    def certain(self) -> bool:
        return self.found_by in ("--from", "record")


def upstream_text(history: History, revision: Revision) -> str:
    """Without a banner, which upstream has if it is itself a fork."""
    return banner.take(history.text(revision) or "")[1]


def at_moment(lineage: Lineage, moment: int, found_by: Literal["--from", "record"]) -> Base | None:
    revisions = during(lineage.revisions, range(moment, moment + 1))
    return Base(revisions[0], found_by, moment) if revisions else None


def by_banner(history: History, lineage: Lineage, text: str, label: str) -> Base | None:
    named = [revision for span in history.spans(label) for revision in during(lineage.revisions, span)]
    if not named:
        return None
    base = _not_too_new(history, named, text)
    since = base.span.start
    # If the user carried in a later text whole and left the banner, merging it again can only clash.
    later = closest(history, text, during(lineage.revisions, range(since, len(history.commits))))
    if later.blob != base.blob and not lacking(
        text, upstream_text(history, later), upstream_text(history, base)
    ):
        merged = merge(upstream_text(history, base), text, upstream_text(history, later), markdown=True)
        base = later if merged == (text, True) else base
    return Base(base, "banner", since)


def by_text(history: History, lineage: Lineage, text: str) -> Base:
    base = _not_too_new(history, lineage.revisions, text)
    return Base(base, "closest text", base.span.start)


def _not_too_new(history: History, revisions: list[Revision], text: str) -> Revision:
    revision = closest(history, text, revisions)
    return left_behind(history, revisions, text, revision) or revision


def left_behind(
    history: History, revisions: list[Revision], text: str, base: Revision, newer: str = ""
) -> Revision | None:
    """The oldest revision that `text` still has a line from, which upstream had replaced before `base`.

    A line that upstream brought back in `newer` proves nothing.
    """
    known = f"{upstream_text(history, base)}\n{newer}"
    mine, explained, seen, oldest = _flat(text), _flat(known), set(known.split("\n")), None
    for revision in reversed(during(revisions, range(base.span.start))):
        dropped = set(upstream_text(history, revision).split("\n")) - seen
        seen |= dropped
        lines = (_flat(line) for line in dropped if len(line.split()) >= LEFTOVER_WORDS)
        if left := [line for line in lines if line in mine and line not in explained]:
            oldest = revision
            explained += "".join(left)
    return oldest


def lacking(text: str, upstream: str, settled: str) -> list[str]:
    """Upstream's lines that `text` lacks, however wrapped. To lack one of `settled` is the user's own edit."""
    mine, old = _flat(text), _flat(settled)
    lines = (line for line in upstream.split("\n") if re.search(r"\w", line))
    return [line for line in lines if _flat(line) not in mine and _flat(line) not in old]


def _flat(text: str) -> str:
    return f" {' '.join(text.split())} "
