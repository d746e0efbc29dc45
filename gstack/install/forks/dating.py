"""Dating a copy: from its own text, from the other files in its folder, and from the skills beside it."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import fit, wording
from gstack.install.forks.carry import Local
from gstack.install.forks.discover import Match
from gstack.install.forks.fit import Cost, Fit
from gstack.install.forks.history import History, Revision, during
from gstack.install.forks.lineage import RELATED


@dataclass(frozen=True)
class Shortlist:
    """The bases that are left to choose from, best first."""

    likely: list[Fit]  # If these give different results, the user is asked
    unlikely: list[Fit]  # If one of these gives another result, a note says so
    by_siblings: bool = False


class Siblings:
    """The skills of one upgrade, as evidence of when they were copied. Most are copied together."""

    def __init__(self, history: History, skills: list[Match]) -> None:
        self.history = history
        self.skills = skills

    def shortlist(self, fork: Match, fits: list[Fit]) -> Shortlist:
        """Choose among one fork's fits. Siblings that disagree with each other have no say."""
        if len(fits) == 1:
            return Shortlist(fits, [])
        likely = fit.likely(fits)
        unlikely = [each for each in fits if each not in likely and _borrows_no_more(each, likely)]

        copied = self._copied(fork)
        dated, dated_unlikely = _within(likely, copied), _within(unlikely, copied)
        if dated_unlikely and not dated:  # The text says one thing and the siblings another
            return Shortlist(likely + dated_unlikely, [])
        if dated and dated != likely:
            overruled = [each for each in likely if each not in dated]
            return Shortlist(dated, overruled + dated_unlikely, by_siblings=True)

        # A banner may have been raised since the copy was made, so it can only confirm the best fit.
        confirmed = _within(likely, self._stated)
        if confirmed != likely and all(each in confirmed for each in fit.cheapest(fits)):
            return Shortlist(confirmed, _within(unlikely, self._stated), by_siblings=True)
        return Shortlist(likely, dated_unlikely if dated else unlikely)

    def _copied(self, fork: Match) -> set[int]:
        """Return the moments that suit the text of every other skill without a banner."""
        suited = []
        for skill in self.skills:
            if skill is fork or skill.banner:
                continue
            if fits := fit.near_fits(self.history, skill.text, skill.revisions):
                suited.append(_moments(each.revision.span for each in fit.likely(fits)))
        return _in_all(suited)

    @cached_property
    def _stated(self) -> set[int]:
        """The moments that suit every banner."""
        labels = {skill.banner.label for skill in self.skills if skill.banner}
        return _in_all([_moments(self.history.spans(label)) for label in labels])


def with_other_files(
    history: History, fits: list[Fit], folder: Path, companions: dict[str, list[Revision]]
) -> list[Fit]:
    """Narrow a skill's fits to the moments that its other files suit too, and add what those files cost.

    A file that suits none of them was copied at another time, and is passed over.
    """
    for name, revisions in sorted(companions.items()):
        combined = []
        for other in _fits_of_file(history, folder / name, revisions):
            for each in fits:
                overlap = during([each.revision], other.revision.span)
                combined += [Fit(revision, each.cost + other.cost) for revision in overlap]
        fits = combined or fits
    return sorted(fits, key=lambda each: (each.cost.total, each.revision.span.start))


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
            return fit.near_fits(history, local.text, revisions)
    return []


def _borrows_no_more(candidate: Fit, others: list[Fit]) -> bool:
    return candidate.cost.borrowed <= max(other.cost.borrowed for other in others)


def _within(fits: list[Fit], moments: set[int]) -> list[Fit]:
    return [each for each in fits if not moments.isdisjoint(each.revision.span)]


def _moments(spans: Iterable[range]) -> set[int]:
    return {moment for span in spans for moment in span}


def _in_all(sets: list[set[int]]) -> set[int]:
    return set.intersection(*sets) if sets else set()
