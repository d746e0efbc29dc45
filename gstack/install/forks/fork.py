"""The upgrade of one fork: a skill with its other files, or one file that skills share. Writes nothing."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from gstack.errors import GstackError
from gstack.install.forks import banner, base, record, versions
from gstack.install.forks.base import Base
from gstack.install.forks.carry import Carried, Change, Local, UnfinishedError, read, waiting_path
from gstack.install.forks.companions import Companions
from gstack.install.forks.history import History, Revision, at, during
from gstack.install.forks.lineage import SKILL, Lineage, closest
from gstack.install.forks.record import Record, Waiting
from gstack.install.merge import has_markers, merge
from gstack.text import digest

Status = Literal["current", "behind", "conflict", "partial", "ahead", "removed", "own", "error"]


@dataclass
class Outcome:
    file: Path
    status: Status
    upstream: str | None = None
    base: Base | None = None
    carried: list[Carried] = field(default_factory=list)  # What the merge gives
    changes: list[Change] = field(default_factory=list)  # What --write does about it
    waiting: list[Path] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # Upstream's lines that the result lacks
    older: int | None = None  # A base that would bring those in
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Goal:
    history: History
    target: int
    name: str  # Of upstream, for new banners
    start: int | None  # The base that the user gave


class Fork:
    def __init__(self, goal: Goal, local: Local, lineage: Lineage) -> None:
        self.goal, self.history, self.local, self.lineage = goal, goal.history, local, lineage
        self.is_skill = local.path.name == SKILL
        self.record = record.read(local.path)
        self.banner, self.text = banner.take(local.text)
        self.outcome = Outcome(local.path, "current", lineage.path)

    def plan(self) -> Outcome:
        if has_markers(self.local.text):
            raise GstackError(f"{self.local.path} holds conflict markers. Settle them first.")
        if self._newer_than_upstream():
            return self._leave("ahead", "Its banner is newer than all of this upstream. Update the checkout.")
        self.outcome.base = start = self._find_base()
        self._check_reach(start)
        new = at(self.lineage.revisions, self.goal.target)
        if start.moment > self.goal.target:
            return self._leave("ahead")
        if new is None:
            gone = during(self.lineage.revisions, range(self.goal.target))[-1].span.stop
            return self._leave("removed", f"Upstream deleted it in {self.history.label(gone)}. Yours stays.")
        try:
            self._carry(start, new)
        except UnfinishedError as error:
            self.outcome.status, self.outcome.waiting = "conflict", [error.path]
        return self.outcome

    def _leave(self, status: Status, *notes: str) -> Outcome:
        self.outcome.status = status
        self.outcome.notes += notes
        return self.outcome

    def _newer_than_upstream(self) -> bool:
        version = self.banner and self.goal.start is None and versions.parse(self.banner.label)
        releases = self.history.releases
        return bool(version and releases and all(release.version < version for release in releases))

    def _find_base(self) -> Base:
        if self.goal.start is not None:
            if found := base.at_moment(self.lineage, self.goal.start, "--from"):
                return found
            self.outcome.notes.append(f"Upstream did not have it at {self.history.label(self.goal.start)}.")
        if waiting := self._put_in_place():  # Its other files have yet to follow
            moment = self.history.moments.get(waiting.base)
            if moment is not None and (found := base.at_moment(self.lineage, moment, "record")):
                return found
        moment = self.history.moments.get(self.record.commit)
        if (
            moment is not None
            and self._record_holds()
            and (found := base.at_moment(self.lineage, moment, "record"))
        ):
            return found
        if self.banner:
            if found := base.by_banner(self.history, self.lineage, self.text, self.banner.label):
                return found
            self.outcome.notes.append(
                f"Upstream has no text of it for {self.banner.label}, as its banner says."
            )
        return base.by_text(self.history, self.lineage, self.text)

    def _put_in_place(self) -> Waiting | None:
        """The waiting merge, if the user has made it the file itself, as its raised banner shows."""
        waiting = self.record.waiting.get(self.local.path.name)
        moment = self.history.moments.get(waiting.commit) if waiting else None
        if waiting is None or moment is None or moment > self.goal.target:
            return None
        return waiting if waiting.label != self._label() == self.history.label(moment) else None

    def _label(self) -> str:
        """As the file on disk has it."""
        found = banner.take(self.local.text)[0]
        return found.label if found else ""

    def _check_reach(self, start: Base) -> None:
        """With the true base cut off, upstream's later changes would pass for the user's own reversals."""
        if start.certain or self.text == self._upstream(start.revision):
            return
        before = self.banner and start.found_by != "banner" and self.history.begins_after(self.banner.label)
        if before or (start.moment == 0 and self.history.is_shallow):
            raise GstackError(
                f"This copy of upstream begins at {self.history.label(0)}, and the fork may be older. "
                "Fetch its history (git fetch --unshallow), or name the base with --from."
            )

    def _record_holds(self) -> bool:
        """Not once the user has changed the banner, or put the old text back."""
        return self.record.label == self._label() and digest(self.local.text) != self.record.replaced

    def _carry(self, start: Base, new: Revision) -> None:
        outcome = self.outcome
        old, mine, resolved = self._ours(start)
        theirs = self._upstream(new)
        merged = merge(self._upstream(old), mine, theirs, markdown=self.local.path.suffix == ".md")
        text = self._with_banner(merged.text)
        main = Carried(self.local, self.local.encode(text), merged.clean)
        outcome.carried = [*self._companions(start, merged.text), main]
        if not all(each.clean for each in outcome.carried):
            outcome.status = "conflict"
            outcome.changes = self._hold(start)
            return
        outcome.missing = self._missing(start, merged.text, theirs)
        leftover = not start.certain and self._leftover(start, merged.text, theirs)
        if merged.text != self.text or resolved or any(c.after != c.local.data for c in outcome.carried[:-1]):
            outcome.status = "behind"
        elif outcome.missing and (leftover or self._closer_to_older(start)):
            outcome.status, outcome.carried = "partial", []
            return
        outcome.changes = self._apply(text, settled=resolved or not leftover, edited=merged.text != theirs)

    def _ours(self, start: Base) -> tuple[Revision, str, bool]:
        """The base and the user's text. Once they have settled a clash, their settlement is their text."""
        waiting = self.record.waiting.get(self.local.path.name)
        settled = self.local.settled(waiting, self.history, self.goal.target)
        if not settled and (taken := self._put_in_place()):
            settled = self.local.text, self.history.moments[taken.commit]
        old = settled and at(self.lineage.revisions, settled[1])
        if not (settled and old):
            return start.revision, self.text, False
        found, text = banner.take(settled[0])
        self.banner = found or self.banner
        return old, text, True

    def _upstream(self, revision: Revision) -> str:
        if self.history.text(revision) is None:
            raise GstackError(f"This copy of upstream has no text for {revision.path}. Use a complete clone.")
        return base.upstream_text(self.history, revision)

    def _with_banner(self, text: str) -> str:
        label = self.history.label(self.goal.target)
        if self.banner is None:
            return banner.new(self.goal.name, label, text).put(text) if self.is_skill else text
        if self.banner.place == "above" and text.startswith("---\n"):
            if not self.text.startswith("---\n"):  # Upstream brought the frontmatter
                return banner.Banner(self.banner.raised(label).line, "inside").put(text)
            self.outcome.notes.append(
                "Its banner hides the frontmatter from hosts. Move it below the first ---."
            )
        return self.banner.raised(label).put(text)

    def _companions(self, start: Base, instructions: str) -> list[Carried]:
        if not self.is_skill:
            return []
        companions = Companions(self.history, self.goal.target, self.lineage, start, self.record)
        carried = list(companions.carry(self.local.path.parent, instructions))
        self.outcome.notes += companions.notes
        return carried

    def _missing(self, start: Base, text: str, theirs: str) -> list[str]:
        """Where the base is in doubt, any line but those of upstream's first text may be a missed change."""
        settled = start.revision if start.certain else self.lineage.revisions[0]
        return base.lacking(text, theirs, base.upstream_text(self.history, settled))

    def _leftover(self, start: Base, text: str, theirs: str) -> bool:
        """Whether the result keeps a line that upstream had replaced before the fork's supposed base."""
        revision = base.left_behind(self.history, self.lineage.revisions, text, start.revision, theirs)
        if revision and self.outcome.missing:
            self.outcome.older = revision.span.stop - 1
        return self.outcome.older is not None

    def _closer_to_older(self, start: Base) -> bool:
        revision = closest(self.history, self.text, during(self.lineage.revisions, range(start.moment + 1)))
        if revision.blob != start.revision.blob:
            self.outcome.older = revision.span.stop - 1
        return self.outcome.older is not None

    def _apply(self, text: str, *, settled: bool, edited: bool) -> list[Change]:
        """The main file goes after the others and before its record, so a broken-off run can be repeated."""
        changes = _changed(
            [Change(c.local.path, c.local.data, c.after, c.executable) for c in self.outcome.carried]
        )
        changes += self._clear()
        if not (changes or self.outcome.missing or self.goal.start is not None):
            return []
        label = self.history.label(self.goal.target) if self.is_skill or self.banner else ""
        replaced = digest(self.local.text) if text != self.local.text else ""
        stamp = Record(self.history.commits[self.goal.target], label, replaced)
        return changes + self._store(stamp if settled and (edited or self.is_skill) else Record())

    def _hold(self, start: Base) -> list[Change]:
        """Leaves the whole fork as it is, and puts each marked merge beside its file."""
        folder, waiting, changes = self.local.path.parent, dict(self.record.waiting), []
        for each in self.outcome.carried:
            if not each.clean:
                name, beside = each.local.path.relative_to(folder).as_posix(), waiting_path(each.local.path)
                if name not in waiting and read(beside) not in (None, each.after):
                    raise GstackError(f"{beside} is in the way of a marked merge. Move it away.")
                new, old = (self.history.commits[moment] for moment in (self.goal.target, start.moment))
                waiting[name] = Waiting(new, digest(each.local.text), digest(each.text), old, self._label())
                changes.append(Change(beside, read(beside), each.after))
                self.outcome.waiting.append(beside)
        return _changed(changes) + self._store(replace(self.record, waiting=waiting))

    def _clear(self) -> list[Change]:
        """Removes merges that have been taken or are no longer needed."""
        carried = (each.local.path for each in self.outcome.carried)
        folder, waiting = self.local.path.parent, self.record.waiting
        beside = [waiting_path(path) for path in carried if path.relative_to(folder).as_posix() in waiting]
        return _changed([Change(path, read(path), None) for path in beside])

    def _store(self, stamp: Record) -> list[Change]:
        path = record.path_of(self.local.path)
        return [] if stamp == self.record else [Change(path, read(path), stamp.encode())]


def _changed(changes: list[Change]) -> list[Change]:
    return [change for change in changes if change.before != change.after]
