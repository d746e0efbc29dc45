"""Choosing the base of one fork: a skill with its other files, or one file that skills share."""

import contextlib
from dataclasses import replace

from gstack.errors import GstackError
from gstack.install.forks import base, companions, dating, fit, record, versions
from gstack.install.forks.base import Base, FoundBy
from gstack.install.forks.dating import Shortlist, Siblings
from gstack.install.forks.discover import Match
from gstack.install.forks.fit import Cost, Fit
from gstack.install.forks.fork_merge import ForkMerge, merge_put_in_place
from gstack.install.forks.history import Revision, during
from gstack.install.forks.outcome import Goal, Outcome, Status
from gstack.install.merge import has_markers
from gstack.text import digest


class Fork:
    """Plans the upgrade of one fork. Writes nothing."""

    def __init__(self, goal: Goal, match: Match, siblings: Siblings) -> None:
        self.goal = goal
        self.history = goal.history
        self.match = match
        self.siblings = siblings
        self.record = record.read(match.local.path)
        self.notes: list[str] = []

    def plan(self) -> Outcome:
        """Find the base and merge from it, or say that the user must name it."""
        if has_markers(self.match.local.text):
            raise GstackError(f"{self.match.local.path} holds conflict markers. Settle them first.")
        if self._is_newer_than_upstream():
            self.notes.append("Its banner is newer than all of this upstream. Update the checkout.")
            outcome = Outcome(self.match.local.path, Status.AHEAD, self.match.lineage.path)
        elif known := self._given_base() or self._recorded_base():
            outcome = self._merge_from(known)
        elif named := self._revisions_of_banner():
            outcome = self._plan_by_banner(named)
        else:
            outcome = self._plan_by_text()
        outcome.notes = self.notes + outcome.notes
        return outcome

    def _is_newer_than_upstream(self) -> bool:
        if self.goal.start is not None:
            return False
        version, releases = versions.parse(self.match.label), self.history.releases
        if version is None or not releases:
            return False
        return all(release.version < version for release in releases)

    def _given_base(self) -> Base | None:
        """Return the base that --from names."""
        found = base.at_moment(self.match.lineage, self.goal.start, FoundBy.OPTION)
        if found is None and self.goal.start is not None:
            self.notes.append(f"Upstream did not have it at {self.history.label(self.goal.start)}.")
        return found

    def _recorded_base(self) -> Base | None:
        """Return the base in the record, unless the user has changed the banner or put the old text back."""
        lineage, moments = self.match.lineage, self.history.moments
        # The skill's other files have yet to follow a merge that the user moved into place.
        waiting = merge_put_in_place(self.goal, self.match, self.record)
        if waiting and (found := base.at_moment(lineage, moments.get(waiting.base), FoundBy.RECORD)):
            return found
        if self.record.label != self.match.label or digest(self.match.local.text) == self.record.replaced:
            return None
        return base.at_moment(lineage, moments.get(self.record.commit), FoundBy.RECORD)

    def _revisions_of_banner(self) -> list[Revision]:
        """Return the texts that upstream had at the version in the banner."""
        if self.match.banner is None:
            return []
        spans = self.history.spans(self.match.label)
        named = [revision for span in spans for revision in during(self.match.revisions, span)]
        if not named:
            self.notes.append(f"Upstream has no text of it for {self.match.label}, as its banner says.")
        return named

    def _plan_by_banner(self, named: list[Revision]) -> Outcome:
        """Merge from the text that the version was released with, unless only its later texts fit."""
        likely = fit.likely(self._fits(named))
        released = min(revision.span.start for revision in named)
        as_released = [each for each in likely if released in each.revision.span]
        return self._choose(Shortlist(self._as_before(likely) or as_released or likely), FoundBy.BANNER)

    def _plan_by_text(self) -> Outcome:
        fits = self._fits(self.match.revisions)
        if as_before := self._as_before(fits):
            return self._choose(Shortlist(as_before), FoundBy.TEXT)
        return self._choose(self.siblings.shortlist(self.match, fits), FoundBy.TEXT)

    def _fits(self, revisions: list[Revision]) -> list[Fit]:
        """Return the revisions that the fork may come from, best first. There is at least one."""
        folder = self.match.local.path.parent
        others = companions.revisions_by_name(self.history, self.match.lineage) if self.match.is_skill else {}
        if fits := fit.find(self.history, self.match.text, revisions):
            fits = dating.with_other_files(self.history, fits, folder, others)
        else:
            fits = [Fit(base.of_mixed_text(self.history, revisions, self.match.text), Cost())]
        return dating.split_at_absent_files(fits, folder, others, self.goal.target)

    def _as_before(self, fits: list[Fit]) -> list[Fit]:
        """Return the fit that a waiting merge started from. The siblings that dated it have moved on."""
        moments = {self.history.moments.get(waiting.base, -1) for waiting in self.record.waiting.values()}
        return [each for each in fits if not moments.isdisjoint(each.revision.span)]

    def _choose(self, shortlist: Shortlist, found_by: FoundBy) -> Outcome:
        """Merge from each base. Return the result if the likely ones agree, and else leave the fork alone."""
        likely = _distinct([self._merge_from(base.of(each.revision, found_by)) for each in shortlist.likely])
        outcome = likely[0]
        unlikely = self._as_if_named([base.of(each.revision, found_by) for each in shortlist.unlikely])
        # To delete a file with the lines that name it is an ordinary edit, unlike deleting just those lines.
        if len(likely) > 1 or any(other.new_files != outcome.new_files for other in unlikely):
            file, upstream, choices = outcome.file, outcome.upstream, _distinct(likely + unlikely)
            return Outcome(file, Status.UNSURE, upstream, rivals=choices, copied=shortlist.copied)
        if outcome.base and len(outcome.carried) > 1:  # Another file may have been taken for an older copy
            unlikely = self._as_if_named([outcome.base]) + unlikely
        if outcome.status in (Status.BEHIND, Status.CONFLICT):
            outcome.rivals = [other for other in _distinct(unlikely) if other.result != outcome.result]
        return outcome

    def _as_if_named(self, starts: list[Base]) -> list[Outcome]:
        """Return what --from gives for each of these bases."""
        outcomes = []
        for start in starts:
            with contextlib.suppress(GstackError):  # An unlikely base must not stop the upgrade
                outcomes.append(self._merge_from(replace(start, found_by=FoundBy.OPTION)))
        return outcomes

    def _merge_from(self, start: Base) -> Outcome:
        if start.found_by == FoundBy.BANNER:
            start = base.past_pasted_text(self.history, self.match.lineage, self.match.text, start)
        self._require_enough_history(start)
        return ForkMerge(self.goal, self.match, self.record, start).plan()

    def _require_enough_history(self, start: Base) -> None:
        """Refuse a base that may be too new because older commits are missing.

        Upstream's changes since the true base would pass for the user's own reversals.
        """
        if start.is_certain or self.match.text == self.history.text_without_banner(start.revision):
            return
        banner_is_older = start.is_guessed and self.history.begins_after(self.match.label)
        if banner_is_older or (start.moment == 0 and self.history.is_shallow):
            raise GstackError(
                f"This copy of upstream begins at {self.history.label(0)}, and the fork may be older. "
                "Fetch its history (git fetch --unshallow), or name the base with --from."
            )


def _distinct(outcomes: list[Outcome]) -> list[Outcome]:
    """Return the first outcome with each result. It takes on the moments of those that agree with it."""
    distinct: list[Outcome] = []
    for outcome in outcomes:
        if same := next((other for other in distinct if outcome.agrees_with(other)), None):
            same.moments |= outcome.moments
        else:
            distinct.append(outcome)
    return distinct
