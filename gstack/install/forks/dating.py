"""Dating a copy: from its own text, from the other files in its folder, and from the skills beside it."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import fit, wording
from gstack.install.forks.carry import Local
from gstack.install.forks.discover import Match
from gstack.install.forks.fit import Cost, Fit
from gstack.install.forks.history import History, Revision, at, during
from gstack.install.forks.lineage import RELATED


@dataclass(frozen=True)
class Shortlist:
    """The bases that are left to choose from, best first."""

    likely: list[Fit]  # If these give different results, the user is asked
    unlikely: list[Fit] = field(default_factory=list)  # Newer ones, from which lines would have been deleted
    copied: set[int] = field(default_factory=set)  # When the skills beside the fork were copied


class Siblings:
    """The skills of one upgrade, as evidence of when they were copied.

    Most are copied together, but not all. So they can raise a question and suggest its answer, never settle it.
    """

    def __init__(self, history: History, skills: list[Match]) -> None:
        self.history = history
        self.skills = skills

    def shortlist(self, fork: Match, fits: list[Fit]) -> Shortlist:
        """Sort one fork's fits. Siblings that disagree with each other have no say."""
        if len(fits) == 1:
            return Shortlist(fits)
        likely, copied = fit.likely(fits), self._copied(fork)
        others = [each for each in fits if each not in likely and _borrows_no_more(each, likely)]
        # To pass over an older base would drop upstream's changes since then, for good.
        oldest = min(each.revision.span.start for each in likely)
        likely += [each for each in others if each.revision.span.start < oldest]
        if not _within(likely, copied):  # The text says one thing and the siblings another
            likely += _within(others, copied)
        likely.sort(key=lambda each: copied.isdisjoint(each.revision.span))
        return Shortlist(likely, [each for each in others if each not in likely], copied)

    def _copied(self, fork: Match) -> set[int]:
        """Return the moments that suit the text of every other skill without a banner."""
        suited = []
        for skill in self.skills:
            if skill is fork or skill.banner:
                continue
            if fits := fit.find(self.history, skill.text, skill.revisions):
                suited.append(_moments(each.revision.span for each in fit.likely(fits)))
        return set.intersection(*suited) if suited else set()


def with_other_files(
    history: History, fits: list[Fit], folder: Path, companions: dict[str, list[Revision]]
) -> list[Fit]:
    """Narrow a skill's fits to the moments that its other files suit too, and add what those files cost.

    A file that suits none of them was copied at another time, and is passed over. So may any file have
    been, so they never rule out an older text that fits best: that would drop upstream's changes for good.
    """
    closest = min(fits, key=lambda each: each.cost.total)
    for name, revisions in sorted(companions.items()):
        of_file = _fits_of_file(history, folder / name, revisions)
        if _combined(fit.near(fits), fit.near(of_file)):
            fits = _combined(fits, of_file)
    fits = sorted(fits, key=lambda each: (each.cost.total, each.revision.span.start))
    if all(closest.revision.span.stop <= each.revision.span.start for each in fits):
        fits.insert(1, Fit(closest.revision, fits[0].cost))
    return fits


def _combined(fits: list[Fit], others: list[Fit]) -> list[Fit]:
    return [
        Fit(revision, each.cost + other.cost)
        for other in others
        for each in fits
        for revision in during([each.revision], other.revision.span)
    ]


def split_at_absent_files(
    fits: list[Fit], folder: Path, companions: dict[str, list[Revision]], target: int
) -> list[Fit]:
    """Split each fit wherever upstream gained or lost a file that the fork lacks and the target has.

    A copy from before the file should get it. One from after it has had it deleted.
    """
    cuts: set[int] = set()
    for name, revisions in companions.items():
        if at(revisions, target) and not (folder / name).exists():
            cuts |= {each.span.start for each in revisions} ^ {each.span.stop for each in revisions}
    pieces = []
    for each in fits:
        span = each.revision.span
        for start, stop in pairwise(sorted({span.start, span.stop, *cuts.intersection(span)})):
            pieces.append(Fit(replace(each.revision, span=range(start, stop)), each.cost))
    return pieces


def _fits_of_file(history: History, path: Path, revisions: list[Revision]) -> list[Fit]:
    """Return no fits for a file that is absent, unreadable, or the user's own under upstream's name."""
    with contextlib.suppress(GstackError, OSError):
        local = Local(path)
        if local.data is None:
            return []
        copies = [revision for revision in revisions if history.repository.blob(revision.blob) == local.data]
        if copies and (len(revisions) == 1 or not local.is_markdown):
            return [Fit(revision, Cost()) for revision in copies]
        if any(wording.share_kept(local.text, history.text(each) or "") >= RELATED for each in revisions):
            return fit.find(history, local.text, revisions)
    return []


def _borrows_no_more(candidate: Fit, others: list[Fit]) -> bool:
    return candidate.cost.borrowed <= max(other.cost.borrowed for other in others)


def _within(fits: list[Fit], moments: set[int]) -> list[Fit]:
    return [each for each in fits if not moments.isdisjoint(each.revision.span)]


def _moments(spans: Iterable[range]) -> set[int]:
    return {moment for span in spans for moment in span}
