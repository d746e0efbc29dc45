"""Markdown in, guarded and read back like a save."""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gstack import clock, plan, secrets
from gstack.api import outbox, runs
from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Locked
from gstack.delivery import ownership, stamp
from gstack.delivery.gathering import Wanted
from gstack.errors import GstackError
from gstack.page import STAMP, STUBS, Page
from gstack.store.entries import WAITING, Entry
from gstack.text import digest, one_line, path_text
from gstack.workspace import privacy
from gstack.workspace.scope import NO_PROJECT
from gstack.workspace.workspace import Session

BATCH = 50  # Files to a transaction


class Item(NamedTuple):
    file: Path
    slug: str
    status: str = ""  # An entry's, or unchanged or failed
    detail: str = ""
    entry: Entry | None = None
    replaced: bool = False

    def document(self) -> dict[str, Any]:
        fields = {"file": str(self.file), "slug": self.slug, "status": self.status, "detail": self.detail}
        entry = {"entry": self.entry and self.entry.id, "reason": (self.entry and self.entry.reason) or None}
        return fields | entry | {"replaced": self.replaced}


class _Read(NamedTuple):
    """A file that is to be sent."""

    wanted: Wanted
    source: plan.Source
    earlier: Entry | None  # The last save or import of the same file


def take_in(
    session: Session, address: Address, files: list[Wanted], *, globally: bool = False
) -> Iterator[Item]:
    """Yield each file's result. Every file is in the store before the first is sent."""
    with contextlib.suppress(Locked):  # Each entry then records it
        session.take_turn(address)
    intake = _Intake(session, address, globally=globally or not session.project.in_repository)
    accepted: list[Item] = []
    for start in range(0, len(files), BATCH):
        results = [intake.read(wanted) for wanted in files[start : start + BATCH]]
        with session.store.transaction():
            accepted += [intake.commit(result) for result in results if isinstance(result, _Read)]
        yield from (result for result in results if isinstance(result, Item))
    yield from _send(session, accepted)


def _send(session: Session, accepted: list[Item]) -> Iterator[Item]:
    items = {item.entry.id: item for item in accepted if item.entry}
    queue = [item.entry for item in accepted if item.entry]
    # A link needs its target to be there first.
    queue.sort(key=lambda entry: (not entry.slug.startswith(STUBS), entry.written_at))
    unlinked = []
    outcomes = zip(queue, outbox.flush(session, queue), strict=True)
    for _ in range(0, len(queue), BATCH):
        with session.batch():
            batch = list(itertools.islice(outcomes, BATCH))
        for sent, outcome in batch:
            entry = outcome.entry
            if outcome.unresolved and entry.status == "verified":
                unlinked.append(outcome)
            yield Item(items[sent.id].file, entry.slug, entry.status, entry.detail, entry, outcome.replaced)
    with contextlib.suppress(BrainError):
        for outcome in unlinked:
            session.brain.link(outcome.entry.slug, outcome.linked + outcome.unresolved)


class _Intake:
    """Reads files, skips those that the brain already has, and commits the rest to the store."""

    def __init__(self, session: Session, address: Address, *, globally: bool) -> None:
        self._session = session
        self._address = address
        self._project = NO_PROJECT if globally else session.project.name
        self._brain_answers = True

    def read(self, wanted: Wanted) -> _Read | Item:
        """Return a file to send, or the result for one that need not or cannot be sent."""
        if not self._session.deadline.left:
            return Item(*wanted, "failed", f"The time ran out before {wanted.file} was read.")
        try:
            earlier = self._last_entry_of(wanted.file)
            if earlier and privacy.by_slug(wanted.slug) and not privacy.by_slug(earlier.slug):
                raise GstackError(
                    f"{wanted.file} is already the page {earlier.slug}, which is not private. "
                    f"Run `gstack forget {earlier.slug}` first."
                )
            if unchanged := self._unchanged(wanted, earlier):
                return Item(wanted.file, unchanged.slug, "unchanged")
            with wanted.file.open("rb") as stream:
                source = plan.read(stream, wanted.file, bare=True)
        except OSError as error:
            return Item(*wanted, "failed", f"{wanted.file}: {error.strerror}.")
        except GstackError as error:
            return Item(*wanted, "failed", str(error))
        if wanted.slug.startswith(STUBS) and STAMP in source.plan.header and self._page(wanted.slug):
            return Item(*wanted, "unchanged")  # An exported stub, and the brain knows the name
        return _Read(wanted, source, earlier)

    def _is_relevant(self, entry: Entry) -> bool:
        """Tell whether an entry stands for a page that this import could replace."""
        session = self._session
        return (
            entry.brain == self._address.key
            and entry.status in ("verified", *WAITING)
            and session.source in ("", entry.source)
            and (entry.project == NO_PROJECT or session.scope.is_own(entry.project) or entry.is_export)
        )

    def _last_entry_of(self, file: Path) -> Entry | None:
        """Return the last save or import of this file, from whichever worktree. One file has one page."""
        session = self._session
        real = path_text(Path(os.path.realpath(file)))
        for entry in reversed(session.entries.of_file(real, session.project.path_of(real))):
            if self._is_relevant(entry) and (entry.file == real or session.scope.made_here(entry)):
                return entry
        return None

    def _unchanged(self, wanted: Wanted, earlier: Entry | None) -> Entry | None:
        """Return the entry whose page already has this file's text, if the brain still has that page."""
        if earlier:
            candidates = [earlier]
        else:  # The file may have been moved
            candidates = self._session.entries.wanting(wanted.slug, self._address.key)
        if not candidates:
            return None
        file_digest = runs.file_digest(wanted.file)
        for entry in reversed(candidates):
            if entry.digest == file_digest and entry.status == "verified" and self._is_relevant(entry):
                changes_hands = (
                    not entry.skill and not entry.is_export and bool(entry.project) != bool(self._project)
                )
                is_a_copy = entry is not earlier and bool(entry.path) and Path(entry.file).exists()
                page = self._page(entry.slug) or self._private_copy(entry)
                still_there = page is not None and page.stamped("entry") == entry.id
                return entry if still_there and not changes_hands and not is_a_copy else None
        return None

    def _page(self, slug: str) -> Page | None:
        """Return the brain's page. A brain that has failed once is not asked for every file."""
        try:
            return self._session.brain.get(slug) if self._brain_answers else None
        except BrainError:
            self._brain_answers = False
            return None

    def _private_copy(self, entry: Entry) -> Page | None:
        """Return our copy of a private page, which a quick read misses."""
        copy = self._session.copies.get(entry.slug, entry.source)
        return copy if copy and copy.private else None

    def commit(self, read: _Read) -> Item:
        (file, slug), source, earlier = read
        session = self._session
        exported = Page(slug, header=source.plan.header)
        is_export = exported.stamped("format") == stamp.FORMAT
        if earlier and earlier.skill and not is_export:  # A plan that a skill saved keeps its page and links
            entry = session.new_entry(
                self._address, source, earlier.wanted, earlier.title, earlier.feature, earlier.options
            )
            entry.skill, entry.conversation = earlier.skill, earlier.conversation
        else:
            slug = earlier.wanted if earlier else slug
            feature = earlier.feature if earlier else self._feature(slug, source)
            entry = session.new_entry(self._address, source, slug, _title(file, slug, source), feature, {})
            entry.project, entry.imported = self._project, True
            entry.head = ""  # The file may be far older than this commit
        if is_export:
            self._restore_stamp(entry, exported)
        session.commit(entry, source.text)
        return Item(file, entry.slug, entry=entry)

    def _restore_stamp(self, entry: Entry, exported: Page) -> None:
        """Give an exported page's entry the project, file and date that the page had."""
        entry.project = one_line(self._session.scope.project_of(exported))
        entry.skill = one_line(exported.stamped("skill"))
        entry.feature = one_line(exported.stamped("feature"))
        entry.head = one_line(exported.stamped("commit"))
        entry.written_at = clock.parse(exported.stamped("saved_at"))
        origin = ownership.origin_of_page(exported, self._session.entries)
        entry.path, entry.conversation = one_line(origin.path), one_line(origin.conversation)
        entry.worktree = origin.worktree or entry.worktree
        if entry.project and entry.project not in entry.aliases:
            entry.aliases = frozenset({entry.project})

    def _feature(self, slug: str, source: plan.Source) -> str:
        """Return what makes two imports versions of one page. Two living files that share a slug are two pages."""
        name = slug.rpartition("/")[2]
        for other in self._session.entries.wanting(slug, self._address.key):
            is_other_file = other.file != source.file and other.digest != source.digest
            changes_hands = bool(other.project) != bool(self._project)
            if self._is_relevant(other) and (changes_hands or (is_other_file and Path(other.file).is_file())):
                return f"{name} {digest(source.file, 6)}"
        return name


def _title(file: Path, slug: str, source: plan.Source) -> str:
    """Return the frontmatter's title, else a first heading that says something, else the file's name."""
    title = source.plan.title
    if not title:
        heading = plan.first_heading(source.plan.body)
        stem = one_line(re.sub(r"[-_]+", " ", secrets.mask(file.stem)))
        title = heading if plan.says_something(heading) else stem or slug
    return secrets.mask(title)
