"""The files of a skill beside SKILL.md: merged, added and removed as upstream's were."""

from collections.abc import Iterator
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import discover
from gstack.install.forks.base import Base, left_behind
from gstack.install.forks.carry import Carried, Local
from gstack.install.forks.history import History, Revision, at, during
from gstack.install.forks.lineage import RELATED, Lineage, closest, folder_of, holds
from gstack.install.forks.record import Record
from gstack.install.merge import merge


class Companions:
    def __init__(self, history: History, target: int, skill: Lineage, base: Base, record: Record) -> None:
        self.history, self.target, self.base, self.record = history, target, base, record
        self.notes: list[str] = []
        self.revisions: dict[str, list[Revision]] = {}
        for root in skill.folders:
            spans = [revision.span for revision in skill.revisions if folder_of(revision) == root]
            for name in discover.shared_paths(history, root):
                found = during(history.files[root + name], range(spans[0].start, spans[-1].stop))
                self.revisions.setdefault(name, []).extend(found)

    def carry(self, folder: Path, instructions: str) -> Iterator[Carried]:
        """Someone who left most of the files behind gets only the new ones that the instructions name."""
        had = [name for name, revisions in self.revisions.items() if at(revisions, self.base.moment)]
        whole = 2 * sum((folder / name).exists() for name in had) >= len(had)
        for name, revisions in sorted(self.revisions.items()):
            path, new = folder / name, at(revisions, self.target)
            if discover.leads_upstream(path, folder, self.history.repository.folder):
                continue
            if path.exists():
                if len(revisions) > 1 or not new or name not in had:
                    yield from self._update(name, Local(path), new)
            elif new and name not in had and (whole or name in instructions):
                yield Carried(Local(path), self._data(new), executable=new.executable)

    def _update(self, name: str, local: Local, new: Revision | None) -> Iterator[Carried]:
        if settled := local.settled(self.record.waiting.get(name), self.history, self.target):
            text, moment = settled
            yield self._merge(local, text, at(self.revisions[name], moment), new)
            return
        old, edited = self._base_of(self.revisions[name], local)
        if (old and old.blob) == (new and new.blob) or (old and old.span.start > self.target):
            return
        if new is None:
            if edited:
                self.notes.append(f"Upstream removed {name}. You have edited it, so it stays.")
            else:
                yield Carried(local, None)
        elif local.is_text and self.history.text(new) is not None:
            yield self._merge(local, local.text, old, new)
        elif not edited:
            yield Carried(local, self._data(new))
        else:
            self.notes.append(f"You and upstream both changed {name}, which is not text. Yours stays.")

    def _base_of(self, revisions: list[Revision], local: Local) -> tuple[Revision | None, bool]:
        """The revision that a file comes from, and whether the user has edited it."""
        same = [revision for revision in revisions if self._is_copy(local, revision)]
        if same:
            return at(same, self.target) or same[0], False
        near = during(revisions, self.base.revision.span)
        if not (near and local.is_text):
            return at(near, self.base.moment), True
        old = closest(self.history, local.text, near)
        if not self.base.certain:  # The banner may have been raised without this file
            old = left_behind(self.history, revisions, local.text, old) or old
        copied = at(near, self.base.moment) or holds(local.text, self.history.text(old)) >= RELATED
        return (old if copied else None), True  # Else the user's own file, whose name upstream took later

    def _is_copy(self, local: Local, revision: Revision) -> bool:
        if local.is_text:
            return local.text == self.history.text(revision)
        return local.data == self.history.repository.blob(revision.blob)

    def _merge(self, local: Local, ours: str, old: Revision | None, new: Revision | None) -> Carried:
        base, theirs = ((self.history.text(revision) or "") if revision else "" for revision in (old, new))
        merged = merge(base, ours, theirs if new else base, markdown=local.path.suffix == ".md")
        return Carried(local, local.encode(merged.text), merged.clean)

    def _data(self, revision: Revision) -> bytes:
        data = self.history.repository.blob(revision.blob)
        if data is None:
            raise GstackError(f"This copy of upstream lacks {revision.path}. Use a complete clone.")
        return data
