"""Reading one page or record, or a page's history. Only what is in scope is seen."""

import os
import posixpath
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gstack import plan, secrets
from gstack.api import listing
from gstack.brain.errors import BrainError
from gstack.delivery import draft, ownership
from gstack.errors import GstackError, nearest
from gstack.page import Page
from gstack.printable import printable, short
from gstack.recall import from_records
from gstack.recall.standing import Result
from gstack.records.record import Status
from gstack.states import Reason
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.workspace import files_of_pages, stale, visible
from gstack.workspace.workspace import Options, Workspace, open_workspace

LOOK_WIDER = "`--all-projects` also looks in other projects."


class Neighbours(NamedTuple):
    backlinks: list[str]
    timeline: list[dict[str, str]]


class Opened(NamedTuple):
    page: Page
    brain: str | None  # None for a record
    neighbours: Neighbours | None = None  # Only the built-in brain's are at hand
    path: str = ""  # The file in this project, if there is one
    standing: Status | None = None
    superseded_by: tuple[str, ...] = ()
    is_file: bool = False  # Whether the text is the file's, and not the brain's
    amended_by: tuple[str, ...] = ()
    absence: str = ""  # Why the page's file does not vouch for it, if it does not


class Version(NamedTuple):
    entry: Entry
    page: Page


class History(NamedTuple):
    versions: list[Version]  # Newest first
    standing: Status | None
    superseded_by: tuple[str, ...]


def get(name: str, options: Options) -> Opened:
    """Return the record at a path or the page at a slug, less its credentials.

    If the page was saved from a record that has changed since, the file wins.
    """
    with open_workspace("try", options, store_optional=True) as workspace:
        path = _record_file(workspace, name)
        if path:
            return _opened_record(workspace, path, path)
        _refuse_unreadable(workspace, name)
        slug = name.lower()
        try:
            page, brain = _find_page(workspace, slug)
        except BrainError:
            copy = workspace.copies.get(slug)
            path = files_of_pages.path_of(workspace, copy) if copy else ""
            if workspace.library.owner_of(path):
                return _opened_record(workspace, slug, path)
            raise
        return _opened_page(workspace, page, brain)


def _paths_meant(workspace: Workspace, name: str) -> list[str]:
    """Return a name as a path from here, as it stands, and with the `~` that a shell will have expanded."""
    from_here = workspace.project.path_of(os.path.normpath(workspace.cwd.resolve() / name))
    paths = [from_here, name]
    if Path(name).is_relative_to(Path.home()):
        paths.append(f"~/{Path(name).relative_to(Path.home())}")
    return [path for path in paths if path]


def _refuse_unreadable(workspace: Workspace, name: str) -> None:
    meant = _paths_meant(workspace, name)
    for path, cause in workspace.library.unreadable:
        if path in meant:
            raise GstackError(short(cause if path in cause else f"{path}: {cause}", 600))


def _record_file(workspace: Workspace, name: str) -> str:
    """Return the path from the root of the record's file or folder that a name means, here or from the root."""
    library = workspace.library
    for path in _paths_meant(workspace, name):
        if library.owner_of(path):
            return path
        for record in library.all():
            if len(record.files) > 1 and posixpath.dirname(record.path) == path.rstrip("/"):
                return record.path
    return ""


def _opened_record(workspace: Workspace, slug: str, path: str) -> Opened:
    """Return one of a record's files. The lead file comes with the record's other parts."""
    record = workspace.library.owner_of(path)
    assert record is not None
    texts = [workspace.library.text_of(path)]
    if path == record.path:
        texts += [f"=== {part} ===\n{workspace.library.text_of(part)}" for part in record.files[1:]]
    page = Page(slug, printable(record.title), body=printable("\n".join(texts)))
    return Opened(
        page,
        None,
        None,
        path,
        record.status,
        record.superseded_by,
        is_file=True,
        amended_by=record.amended_by,
    )


def _opened_page(workspace: Workspace, page: Page, brain: str) -> Opened:
    writer = workspace.entries.get(page.stamped("entry"))
    path = files_of_pages.path_of(workspace, page)
    result = _with_standing(workspace, page, path)
    record = result.record
    if record and (writer is None or workspace.entries.text(writer) != workspace.library.text_of(path)):
        return _opened_record(workspace, page.slug, path)
    page = workspace.scope.without_foreign_traces(page, workspace.copies)
    if writer is None or Reason.SECRET not in writer.approved:
        page = _masked(page)
    neighbours = _neighbours(workspace, page.slug) if brain == "builtin" else None
    return Opened(
        page,
        brain,
        neighbours,
        path,
        result.standing,
        result.superseded_by,
        amended_by=record.amended_by if record else (),
        absence=result.absence,
    )


def _with_standing(workspace: Workspace, page: Page, path: str) -> Result:
    """Return a page with what the records say of the file that it came from."""
    if not path:
        return Result(page)
    if files_of_pages.holds_another_plan(workspace, page, path):
        return Result(page, absence=from_records.HOLDS_ANOTHER_PLAN)
    if record := workspace.library.owner_of(path):
        return Result(page, record)
    return from_records.without_record(workspace, page, path)


def _find_page(workspace: Workspace, slug: str) -> tuple[Page, str]:
    """Return a page in scope and the name of its brain: the current one, else the built-in one that it replaced."""
    scope = workspace.scope
    try:
        page = workspace.brain.get_whole(slug)
    except BrainError as error:
        raise BrainError(f"{error} `gstack get {slug} --history` prints any local copy.") from error
    if page and scope.may_open(page):
        return page, workspace.brain_name
    earlier = Pages(workspace.store, "builtin").get(slug)
    if earlier and stale.is_left_behind(workspace, earlier) and scope.may_open(earlier):
        return earlier, "builtin"
    if page and page.private and scope.has_project(scope.project_of(page)):
        raise GstackError(f"{slug} is private and not this project's, so it is not shown.")
    # A page that is out of scope reads just like one that is not there.
    raise GstackError(f"The brain has no page {slug} for this project. {_next_step(workspace, slug)}")


def _next_step(workspace: Workspace, slug: str) -> str:
    waiting = [entry for entry in visible.waiting_entries(workspace) if entry.slug == slug]
    if waiting:
        return f"It waits in the outbox: `gstack outbox show {waiting[-1].id}`."
    known = {entry.slug for entry in listing.latest_versions(workspace) if workspace.is_current(entry)}
    if close := nearest(slug, known - {slug}, 0.7):
        return f"Did you mean {close}?"
    return f"See `gstack list` and `gstack decisions`. {LOOK_WIDER}"


def _masked(page: Page) -> Page:
    """Return the page without credentials, which it has if a weaker scan, or somebody else, let them in."""
    return replace(
        page,
        title=secrets.mask(page.title),
        tags=tuple(map(secrets.mask, page.tags)),
        body=secrets.mask(page.body),
        timeline=secrets.mask(page.timeline),
        header={key: _masked_value(key, value) for key, value in page.header.items()},
    )


def _masked_value(key: object, value: object) -> object:
    """Mask a frontmatter value. Its key goes along, since a name such as `password` is what gives it away."""
    if isinstance(value, dict):
        return {inner: _masked_value(inner, item) for inner, item in value.items()}
    if isinstance(value, list):
        return [_masked_value(key, item) for item in value]
    if isinstance(value, str):
        return secrets.mask(f"{key}: {value}").removeprefix(f"{key}: ")
    return value


def _neighbours(workspace: Workspace, slug: str) -> Neighbours:
    pages, scope = Pages(workspace.store, "builtin"), workspace.scope
    return Neighbours(
        backlinks=[other for other in pages.backlinks(slug) if scope.may_name(other, pages)],
        timeline=[event for event in pages.events(slug) if scope.may_show_line(event["summary"], pages)],
    )


def history(slug: str, options: Options) -> History:
    """Return every version of a page that the store has. No brain is needed."""
    with open_workspace("try", options) as workspace:
        versions = [
            Version(entry, _page_of(workspace, entry)) for entry in versions_at(workspace, slug.lower())
        ]
        if not versions:
            raise GstackError(f"The store has no version of {slug}. See `gstack list`. {LOOK_WIDER}")
        latest = versions[0].page
        result = _with_standing(workspace, latest, files_of_pages.path_of(workspace, latest))
        return History(versions, result.standing, result.superseded_by)


def _page_of(workspace: Workspace, entry: Entry) -> Page:
    """Return a version as a page. Credentials are masked unless the user approved them."""
    text = workspace.entries.text(entry)
    if Reason.SECRET not in entry.approved:
        text = secrets.mask(text)
    return draft.page(entry, plan.parse(text))


def versions_at(workspace: Workspace, slug: str) -> list[Entry]:
    """Return the versions of one page, newest first. If several projects have wanted its slug, ours is meant."""
    at_slug = list(filter(workspace.is_in_source, workspace.entries.at(slug)))
    chosen = list(filter(workspace.scope.made_here, at_slug))
    if not chosen:
        chosen = [entry for entry in at_slug if entry.placed and visible.is_visible(workspace, entry)]
    found = {entry.id: entry for entry in chosen}
    # A version that was superseded while it waited still bears the wanted slug, wherever the page went.
    last_in_each_brain = {
        (entry.brain, entry.source, entry.project): entry for entry in chosen if entry.placed
    }
    for last in last_in_each_brain.values():
        for other in ownership.versions(workspace.entries, last):
            if not other.placed and visible.is_visible(workspace, other):
                found[other.id] = other
    return sorted(found.values(), key=lambda entry: -entry.position)
