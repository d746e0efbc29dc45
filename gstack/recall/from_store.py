"""Pages that the store can give without the current brain: local copies, waiting plans, and an earlier brain's."""

from collections.abc import Callable
from dataclasses import replace

from gstack.fulltext import ranking
from gstack.page import Page
from gstack.recall.request import Request
from gstack.recall.wanted import is_wanted
from gstack.store import index
from gstack.store.pages import Pages
from gstack.workspace import stale
from gstack.workspace.workspace import Workspace


def _best(pages: Pages, request: Request, limit: int, wanted: Callable[[Page], bool]) -> list[Page]:
    matches = index.search(pages.store.db, pages.brain, request.text, ranking.SHORTLIST, wanted)
    heads = request.best_of(matches)[:limit]
    return [page for head in heads if (page := pages.get(head.slug, head.source))]


def copies(workspace: Workspace, request: Request, limit: int) -> list[Page]:
    """Return the best of our copies of the current brain's pages."""
    return _best(workspace.copies, request, limit, lambda head: is_wanted(workspace, head))


def note_withdrawal(workspace: Workspace, read: Page, *, is_withdrawn: bool) -> None:
    """Remember whether the brain has deleted or hidden a page, so that our copy of it does not stand in later."""
    copy = workspace.copies.get(read.slug, read.source)
    if copy and _was_withdrawn(workspace, copy) != is_withdrawn:
        workspace.store.remember(f"withdrawn {copy.stamped('entry')}", is_withdrawn)


def _was_withdrawn(workspace: Workspace, copy: Page) -> bool:
    return bool(workspace.store.recall(f"withdrawn {copy.stamped('entry')}"))


def instead_of_brain(workspace: Workspace, request: Request, limit: int, waiting: list[Page]) -> list[Page]:
    """Return the best of our copies and of the pages that wait in the outbox, which are their newer versions."""
    standing = [copy for copy in copies(workspace, request, limit) if not _was_withdrawn(workspace, copy)]
    latest = {(page.slug, page.stamped("project")): page for page in [*standing, *waiting]}
    matches = request.score([page for page in latest.values() if is_wanted(workspace, page)])
    return request.best_of([match for match in matches if match.score])[:limit]


def left_behind(workspace: Workspace, request: Request, limit: int) -> list[Page]:
    """Return the best of the built-in brain's pages that were never moved to the brain now in use."""
    if workspace.brain_name == "builtin":
        return []

    def wanted(head: Page) -> bool:
        return is_wanted(workspace, head) and stale.is_left_behind(workspace, head)

    pages = _best(Pages(workspace.store, "builtin"), request, limit, wanted)
    return [replace(page, source="builtin") for page in pages]
