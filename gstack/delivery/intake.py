"""Turning the files of an import into entries, such that one file has one page."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from gstack import clock, files, plan, secrets
from gstack.brain.address import Address
from gstack.brain.errors import BrainError
from gstack.delivery import draft, ownership, stamp
from gstack.delivery.gathering import DEFAULT_PREFIX, Wanted
from gstack.errors import GstackError
from gstack.page import STAMP, STUBS, Page
from gstack.states import State
from gstack.store.entries import NO_PROJECT, Entry
from gstack.text import digest, one_line, path_text
from gstack.workspace import privacy
from gstack.workspace.origins import Origins
from gstack.workspace.workspace import Workspace

_OUR_FOLDERS = (STUBS, "bets/")  # No search shows a page there


class Unchanged(NamedTuple):
    """A file whose text the brain already has."""

    slug: str


class Changed(NamedTuple):
    """A file that is to be sent."""

    wanted: Wanted
    source: plan.Source
    earlier: Entry | None  # The last save or import of the same file


class Intake:
    def __init__(self, workspace: Workspace, address: Address, *, globally: bool) -> None:
        self._workspace = workspace
        self._address = address
        self._project = NO_PROJECT if globally else workspace.project.name
        self._brain_answers = True
        self._origins = Origins(workspace)

    def read(self, wanted: Wanted) -> Changed | Unchanged:
        """Read a file, unless the brain has it as it is. Raise if it cannot be imported."""
        allowed = self._origins.policy_of(wanted.file)
        if not allowed.write:
            raise GstackError(
                f"{wanted.file} is in a repository that may not write to a brain. {allowed.why}"
            )
        earlier = self._last_entry_of(wanted.file)
        if earlier and privacy.by_slug(wanted.slug) and not privacy.by_slug(earlier.slug):
            raise GstackError(
                f"{wanted.file} is already the page {earlier.slug}, which is not private. "
                f"Run `gstack forget {earlier.slug}` first."
            )
        if same := self._entry_with_same_text(wanted, earlier):
            return Unchanged(same.slug)
        with wanted.file.open("rb") as stream:
            source = plan.read(stream, wanted.file, bare=True)
        is_exported_stub = wanted.slug.startswith(STUBS) and STAMP in source.plan.header
        if is_exported_stub and self._page(wanted.slug):
            return Unchanged(wanted.slug)  # The brain knows the name
        return Changed(wanted, source, earlier)

    def _is_replaceable(self, entry: Entry) -> bool:
        """Tell whether an entry stands for a page that this import could replace."""
        workspace = self._workspace
        return (
            workspace.is_current(entry)
            and workspace.is_in_source(entry)
            and (entry.status is State.VERIFIED or entry.status.is_waiting)
            and (entry.project == NO_PROJECT or workspace.scope.is_own(entry.project) or entry.is_export)
        )

    def _last_entry_of(self, file: Path) -> Entry | None:
        """Return the last save or import of this file, from whichever worktree."""
        workspace = self._workspace
        real = path_text(Path(os.path.realpath(file)))
        for entry in reversed(workspace.entries.of_file(real, workspace.project.path_of(real))):
            if self._is_replaceable(entry) and (entry.file == real or workspace.scope.made_here(entry)):
                return entry
        return None

    def _entry_with_same_text(self, wanted: Wanted, earlier: Entry | None) -> Entry | None:
        """Return the entry whose page already has this file's text, if the brain still has that page."""
        if earlier:
            candidates = [earlier]
        else:  # The file may have been moved
            at_slug = self._workspace.entries.wanting(wanted.slug, self._address.key)
            candidates = [entry for entry in at_slug if not (entry.path and Path(entry.file).exists())]
        if not candidates:
            return None
        file_digest = files.file_digest(wanted.file)
        for entry in reversed(candidates):
            if entry.digest == file_digest and entry.status is State.VERIFIED and self._is_replaceable(entry):
                if self._changes_hands(entry) or not self._is_still_the_page(entry):
                    return None
                return entry
        return None

    def _changes_hands(self, entry: Entry) -> bool:
        """Tell whether this import would make a project's page global, or a global page the project's."""
        return not entry.skill and not entry.is_export and bool(entry.project) != bool(self._project)

    def _is_still_the_page(self, entry: Entry) -> bool:
        page = self._page(entry.slug)
        if page is None:  # A quick read misses a private page
            copy = self._workspace.copies.get(entry.slug, entry.source)
            page = copy if copy and copy.private else None
        return page is not None and page.stamped("entry") == entry.id

    def _page(self, slug: str) -> Page | None:
        """Return the brain's page. A brain that has failed once is not asked for every file."""
        if self._brain_answers:
            try:
                return self._workspace.brain.get(slug)
            except BrainError:
                self._brain_answers = False
        return None

    def entry_for(self, changed: Changed) -> Entry:
        """Return the entry for a file. One that was saved or imported before keeps its page."""
        (file, slug), source, earlier = changed
        exported = Page(slug, header=source.plan.header)
        is_export = exported.stamped("format") == stamp.FORMAT
        if self._project and slug.startswith(_OUR_FOLDERS) and not is_export:
            slug = f"{DEFAULT_PREFIX}/{slug}"
        if earlier and earlier.skill and not is_export:
            entry = self._new_entry(source, earlier.wanted, earlier.title, earlier.feature)
            entry.skill = earlier.skill
            entry.flags = earlier.flags
            entry.conversation = earlier.conversation
            return entry
        if earlier:
            entry = self._new_entry(source, earlier.wanted, _title(file, source), earlier.feature)
        else:
            entry = self._new_entry(source, slug, _title(file, source), self._feature(slug, source))
        entry.project = self._project
        entry.imported = True
        entry.head = ""  # The file may be far older than this commit
        if is_export:
            self._restore_stamp(entry, exported)
        return entry

    def _new_entry(self, source: plan.Source, slug: str, title: str, feature: str) -> Entry:
        return draft.new_entry(
            self._workspace, self._address, source, slug=slug, title=title or slug, feature=feature
        )

    def _restore_stamp(self, entry: Entry, exported: Page) -> None:
        """Give an exported page's entry the project, file and date that the page had."""
        entry.project = one_line(self._workspace.scope.project_of(exported))
        entry.skill = one_line(exported.stamped("skill"))
        entry.feature = one_line(exported.stamped("feature"))
        entry.head = one_line(exported.stamped("commit"))
        entry.written_at = clock.parse(exported.stamped("saved_at"))
        origin = ownership.origin_of_page(exported, self._workspace.entries)
        entry.path = one_line(origin.path)
        entry.conversation = one_line(origin.conversation)
        entry.worktree = origin.worktree or entry.worktree
        if entry.project != NO_PROJECT and entry.project not in entry.aliases:
            entry.aliases = frozenset({entry.project})
        if not entry.path and not exported.stamped("labels"):
            # gstack 0.1.0 stamped neither. It kept one page for each feature, so this is a version of that page.
            for other in self._workspace.entries.namesakes(entry):
                if other.slug == entry.slug:
                    entry.path = other.path

    def _feature(self, slug: str, source: plan.Source) -> str:
        """Return what makes two imports versions of one page. Two living files that share a slug are two pages."""
        name = slug.rpartition("/")[2]
        for other in filter(self._is_replaceable, self._workspace.entries.wanting(slug, self._address.key)):
            is_other_file = other.file != source.file and other.digest != source.digest
            if self._changes_hands(other) or (is_other_file and Path(other.file).is_file()):
                return f"{name} {digest(source.file, 6)}"
        return name


def _title(file: Path, source: plan.Source) -> str:
    """Return the frontmatter's title, else a first heading that says something, else the file's name."""
    if source.plan.title:
        return secrets.mask(source.plan.title)
    heading = plan.first_heading(source.plan.body)
    if plan.says_something(heading):
        return secrets.mask(heading)
    return one_line(re.sub(r"[-_]+", " ", secrets.mask(file.stem)))
