"""The files of a skill beside SKILL.md: merged, added and removed as upstream's were."""

from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import discover, fit, wording
from gstack.install.forks.base import Base, left_behind
from gstack.install.forks.carry import Carried, Local
from gstack.install.forks.history import History, Revision, at, during
from gstack.install.forks.lineage import RELATED, Lineage, closest, folder_of
from gstack.install.forks.record import Record
from gstack.install.merge import merge


def revisions_by_name(history: History, skill: Lineage) -> dict[str, list[Revision]]:
    """Return the revisions of each file that a skill has had beside SKILL.md, by its path in the skill."""
    found: dict[str, list[Revision]] = {}
    for folder in skill.folders:
        spans = [revision.span for revision in skill.revisions if folder_of(revision) == folder]
        stay = range(spans[0].start, spans[-1].stop)
        for name in discover.paths_below(history, folder):
            if revisions := during(history.files[folder + name], stay):
                found.setdefault(name, []).extend(revisions)
    return found


class Companions:
    """Carries one skill's other files from a base to the target."""

    def __init__(self, history: History, target: int, skill: Lineage, base: Base, record: Record) -> None:
        self.history = history
        self.target = target
        self.base = base
        self.record = record
        self.revisions = revisions_by_name(history, skill)
        self.first_moment = skill.revisions[0].span.start
        self.notes: list[str] = []

    def carry(self, folder: Path, instructions: str) -> list[Carried]:
        """Return what each file that upstream changed would become.

        Someone who left most of the files behind gets only the new ones that the instructions name.
        """
        at_base = [name for name, revisions in self.revisions.items() if at(revisions, self.base.since)]
        copied_most = 2 * sum((folder / name).exists() for name in at_base) >= len(at_base)
        carried = []
        for name, revisions in sorted(self.revisions.items()):
            path, new = folder / name, at(revisions, self.target)
            never_changed = len(revisions) == 1 and new is not None and name in at_base
            if never_changed or discover.leads_upstream(path, folder, self.history.repository.folder):
                continue
            if path.exists():
                if updated := self._update(name, Local(path), new):
                    carried.append(updated)
            elif new and name not in at_base and (copied_most or name in instructions):
                carried.append(Carried(Local(path), self._data(new), executable=new.executable))
        self._note_lacking([name for name in at_base if name in instructions], folder)
        return carried

    def _note_lacking(self, names: list[str], folder: Path) -> None:
        """Name the files that pass for deleted, but that an upgrade by hand may have left out."""
        if self.base.is_certain:
            return
        for name in names:
            revisions = self.revisions[name]
            came_later = revisions[0].span.start > self.first_moment
            if came_later and at(revisions, self.target) and not (folder / name).exists():
                self.notes.append(f"It names upstream's {name}, which you lack and may have deleted.")

    def _update(self, name: str, local: Local, new: Revision | None) -> Carried | None:
        """Return what a file that the user has would become, or None if it stays."""
        if settled := local.settled_merge(self.record.waiting.get(name), self.history, self.target):
            text, moment = settled
            return self._merge(local, text, at(self.revisions[name], moment), new)
        old = self._base_of(self.revisions[name], local)
        if _blob(old) == _blob(new) or (old and old.span.start > self.target):
            return None
        is_edited = old is None or not self._is_copy(local, old)
        if new is None:
            if not is_edited:
                return Carried(local, None)
            self.notes.append(f"Upstream removed {name}. You have edited it, so it stays.")
            return None
        if local.is_text and self.history.text(new) is not None:
            return self._merge(local, local.text, old, new)
        if not is_edited:
            return Carried(local, self._data(new))
        self.notes.append(f"You and upstream both changed {name}, which is not text. Yours stays.")
        return None

    def _base_of(self, revisions: list[Revision], local: Local) -> Revision | None:
        """Return the revision that a file comes from, or None if it is the user's own under upstream's name."""
        copies = [revision for revision in revisions if self._is_copy(local, revision)]
        if already_new := at(copies, self.target):
            return already_new
        with_skill = at(revisions, self.base.moment)
        if with_skill and (with_skill in copies or self._may_come_from(with_skill, revisions, local)):
            return with_skill
        if copies:
            return copies[0]
        near = during(revisions, self.base.revision.span)
        if not near or not local.is_text:
            return with_skill
        old = closest(self.history, local.text, near)
        if not self.base.is_certain:  # The banner may have been raised without this file
            old = left_behind(self.history, revisions, local.text, old) or old
        if with_skill or wording.share_kept(local.text, self.history.text(old) or "") >= RELATED:
            return old
        return None

    def _may_come_from(self, revision: Revision, revisions: list[Revision], local: Local) -> bool:
        """Return whether the file may be this revision, edited, even if it now equals an older one."""
        if not local.is_text:
            return False
        fits = fit.find(self.history, local.text, revisions)
        if fits and not self.base.is_certain:
            fits = fit.likely(fits)
        return any(each.revision == revision for each in fits)

    def _is_copy(self, local: Local, revision: Revision) -> bool:
        if local.is_text:
            return local.text == self.history.text(revision)
        return local.data == self.history.repository.blob(revision.blob)

    def _merge(self, local: Local, ours: str, old: Revision | None, new: Revision | None) -> Carried:
        base = self._text(old)
        theirs = self._text(new) if new else base
        merged = merge(base, ours, theirs, markdown=local.is_markdown)
        return Carried(local, local.encode(merged.text), merged.clean)

    def _text(self, revision: Revision | None) -> str:
        if revision is None:
            return ""
        return self.history.text(revision) or ""

    def _data(self, revision: Revision) -> bytes:
        data = self.history.repository.blob(revision.blob)
        if data is None:
            raise GstackError(f"This copy of upstream lacks {revision.path}. Use a complete clone.")
        return data


def _blob(revision: Revision | None) -> str | None:
    return revision.blob if revision else None
