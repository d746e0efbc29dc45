"""Merging one fork from one base, and the changes to files that follow from it. Writes nothing."""

from dataclasses import replace
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import banner, base, missing, record
from gstack.install.forks.banner import Banner, Place
from gstack.install.forks.base import Base
from gstack.install.forks.carry import Carried, Change, UnfinishedError, read, waiting_path
from gstack.install.forks.companions import Companions
from gstack.install.forks.discover import Match
from gstack.install.forks.history import Revision, at, during
from gstack.install.forks.lineage import closest
from gstack.install.forks.outcome import Goal, Outcome, Status
from gstack.install.forks.record import Record, Waiting
from gstack.install.merge import merge
from gstack.text import digest


def merge_put_in_place(goal: Goal, match: Match, stored: Record) -> Waiting | None:
    """Return the waiting merge if the user has made it the file itself, as its raised banner shows."""
    waiting = stored.waiting.get(match.local.path.name)
    if waiting is None:
        return None
    moment = goal.history.moments.get(waiting.commit)
    if moment is None or moment > goal.target:
        return None
    if match.label != waiting.label and match.label == goal.history.label(moment):
        return waiting
    return None


class ForkMerge:
    """Works out what one fork becomes if `start` is its base."""

    def __init__(self, goal: Goal, match: Match, stored: Record, start: Base) -> None:
        self.goal = goal
        self.history = goal.history
        self.match = match
        self.local = match.local
        self.record = stored
        self.start = start
        self.banner = match.banner
        self.outcome = Outcome(match.local.path, Status.CURRENT, match.lineage.path, start)
        self.outcome.moments = set(start.revision.span)

    def plan(self) -> Outcome:
        """Return the fork's status and the changes that --write would make."""
        new = at(self.match.revisions, self.goal.target)
        if self.start.moment > self.goal.target:
            self.outcome.status = Status.AHEAD
        elif new is None:
            gone = during(self.match.revisions, range(self.goal.target))[-1].span.stop
            self.outcome.status = Status.REMOVED
            self.outcome.notes.append(f"Upstream deleted it in {self.history.label(gone)}. Yours stays.")
        else:
            try:
                self._merge(new)
            except UnfinishedError as error:
                self.outcome.status = Status.CONFLICT
                self.outcome.waiting = {error.path: error.text}
        return self.outcome

    def _merge(self, new: Revision) -> None:
        outcome = self.outcome
        settlement = self._take_settlement()
        old, ours = settlement or (self.start.revision, self.match.text)
        theirs = self._upstream_text(new)
        merged = merge(self._upstream_text(old), ours, theirs, markdown=self.local.is_markdown)
        text = self._with_banner(merged.text)
        others = self._merge_other_files(merged.text)
        outcome.carried = [*others, Carried(self.local, self.local.encode(text), merged.clean)]
        if not all(each.clean for each in outcome.carried):
            outcome.status = Status.CONFLICT
            outcome.changes = self._put_merges_beside()
            return

        outcome.missing = self._missed_lines(merged.text, theirs)
        outcome.older = self._moment_left_behind(merged.text, theirs)
        if merged.text != self.match.text or settlement or any(each.is_changed for each in others):
            outcome.status = Status.BEHIND
        else:
            if outcome.older is None:
                outcome.older = self._moment_of_closer_text()
            if outcome.older is not None:
                outcome.status = Status.PARTIAL
                outcome.carried = []
                return
        # A record would make a doubtful base certain. An unedited shared file is known by its text.
        is_caught_up = settlement is not None or outcome.older is None
        needs_record = self.match.is_skill or merged.text != theirs
        outcome.changes = self._replace_files(text, keep_record=is_caught_up and needs_record)

    def _take_settlement(self) -> tuple[Revision, str] | None:
        """Return the base and the text of a clash that the user has settled, and adopt its banner."""
        waiting = self.record.waiting.get(self.local.path.name)
        if settled := self.local.settled_merge(waiting, self.history, self.goal.target):
            text, moment = settled
        elif in_place := merge_put_in_place(self.goal, self.match, self.record):
            text, moment = self.local.text, self.history.moments[in_place.commit]
        else:
            return None
        old = at(self.match.revisions, moment)
        if old is None:
            return None
        found, text = banner.take(text)
        self.banner = found or self.banner
        return old, text

    def _upstream_text(self, revision: Revision) -> str:
        if self.history.text(revision) is None:
            raise GstackError(f"This copy of upstream has no text for {revision.path}. Use a complete clone.")
        return self.history.text_without_banner(revision)

    def _with_banner(self, text: str) -> str:
        """Return the text with its banner raised to the target. A skill without one gets one."""
        label = self.history.label(self.goal.target)
        if self.banner is None:
            if self.match.is_skill:
                return banner.new(self.goal.name, label, text).put(text)
            return text
        raised = self.banner.raised(label)
        if raised.place == Place.ABOVE and text.startswith("---\n"):
            if not self.match.text.startswith("---\n"):  # Upstream brought the frontmatter
                return Banner(raised.line, Place.INSIDE).put(text)
            self.outcome.notes.append(
                "Its banner hides the frontmatter from hosts. Move it below the first ---."
            )
        return raised.put(text)

    def _merge_other_files(self, instructions: str) -> list[Carried]:
        if not self.match.is_skill:
            return []
        companions = Companions(self.history, self.goal.target, self.match.lineage, self.start, self.record)
        carried = companions.carry(self.local.path.parent, instructions)
        self.outcome.notes += companions.notes
        return carried

    def _missed_lines(self, text: str, theirs: str) -> list[str]:
        """Return the lines that the result lacks and that may not be the user's own deletions.

        Where the base is in doubt, that is any line but those of upstream's first text.
        """
        past = [self.history.text_without_banner(revision) for revision in self.match.revisions]
        settled = self._upstream_text(self.start.revision) if self.start.is_certain else past[0]
        return missing.missed_lines(text, theirs, settled, past)

    def _moment_left_behind(self, text: str, theirs: str) -> int | None:
        """Return an older base if the result keeps a line that upstream had replaced before this one."""
        if self.start.is_certain or not self.outcome.missing:
            return None
        revision = base.left_behind(self.history, self.match.revisions, text, self.start.revision, theirs)
        return revision.span.stop - 1 if revision else None

    def _moment_of_closer_text(self) -> int | None:
        """Return an older base if the fork is more like it than like the one that was named."""
        if self.start.is_guessed or not self.outcome.missing:
            return None
        revision = closest(
            self.history, self.match.text, during(self.match.revisions, range(self.start.moment + 1))
        )
        if revision.blob == self.start.revision.blob:
            return None
        return revision.span.stop - 1

    def _replace_files(self, text: str, *, keep_record: bool) -> list[Change]:
        """Return the changes of a clean merge.

        The main file goes after the others and before its record, so a broken-off run can be repeated.
        """
        changes = [each.change for each in self.outcome.carried if each.is_changed]
        changes += self._remove_waiting_merges()
        if not changes and not self.outcome.missing and self.goal.start is None:
            return []
        if not keep_record:
            return changes + self._store(Record())
        has_banner = self.match.is_skill or self.banner is not None
        label = self.history.label(self.goal.target) if has_banner else ""
        replaced = digest(self.local.text) if text != self.local.text else ""
        return changes + self._store(Record(self.history.commits[self.goal.target], label, replaced))

    def _put_merges_beside(self) -> list[Change]:
        """Return the changes of a clash: the fork stays as it is, with each marked merge beside its file."""
        waiting = dict(self.record.waiting)
        changes = []
        for each in self.outcome.carried:
            if each.clean:
                continue
            name, beside = self._name_in_record(each.local.path), waiting_path(each.local.path)
            present = read(beside)
            if name not in waiting and present not in (None, each.after):
                raise GstackError(f"{beside} is in the way of a marked merge. Move it away.")
            waiting[name] = Waiting(
                commit=self.history.commits[self.goal.target],
                fork=digest(each.local.text),
                merge=digest(each.text),
                base=self.history.commits[self.start.since],
                label=self.match.label,
            )
            self.outcome.waiting[beside] = each.text
            if present != each.after:
                # The merge holds the file's text, so it must be no more readable than the file.
                mode = each.local.path.stat().st_mode & 0o666 | 0o600
                changes.append(Change(beside, present, each.after, mode))
        return changes + self._store(replace(self.record, waiting=waiting))

    def _remove_waiting_merges(self) -> list[Change]:
        """Return the removal of each merge that has been taken or is no longer needed."""
        changes = []
        for each in self.outcome.carried:
            beside = waiting_path(each.local.path)
            if self._name_in_record(each.local.path) in self.record.waiting and beside.exists():
                changes.append(Change(beside, read(beside), None))
        return changes

    def _name_in_record(self, path: Path) -> str:
        return path.relative_to(self.local.path.parent).as_posix()

    def _store(self, new: Record) -> list[Change]:
        if new == self.record:
            return []
        path = record.path_of(self.local.path)
        return [Change(path, read(path), new.encode())]
