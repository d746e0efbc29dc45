"""The pages that the outbox's entries will become."""

from pathlib import Path

from gstack.brain import destination
from gstack.brain.errors import Rejected
from gstack.delivery import draft, ownership, placement
from gstack.page import Page
from gstack.printable import printable
from gstack.states import Reason, State
from gstack.store.entries import Entry
from gstack.workspace import policy
from gstack.workspace.workspace import Workspace


def searchable_pages(workspace: Workspace) -> list[Page]:
    """Return what waits for the current brain and source, less what may hold a credential or will land as private."""
    return [
        draft.stored_page(workspace.entries, entry)
        for entry in workspace.entries.waiting()
        if workspace.is_current(entry)
        and workspace.is_in_source(entry)
        and workspace.scope.has_project(entry.project)
        and Reason.SECRET not in entry.shown
        and not _replaces_private_page(workspace, entry)
    ]


def _replaces_private_page(workspace: Workspace, entry: Entry) -> bool:
    for version in ownership.versions(workspace.entries, entry):
        if version.status is State.VERIFIED:
            copy = workspace.copies.get(version.slug, version.source)
            if copy and copy.private:
                return True
    return False


def diff(workspace: Workspace, entry: Entry) -> str:
    """Return what approving an entry would change in the brain. An approval then covers this text of the brain's."""
    import difflib

    allowed = policy.for_project(entry.aliases)
    if not allowed.read:
        raise Rejected(allowed.why)
    address = destination.bound(entry.brain, Path(entry.folder))
    if address is None:
        raise Rejected(stranded_message(entry))
    place = placement.look(
        workspace.connections.connect(address, entry.source, Path(entry.folder)), entry.slug
    )
    entry.shown[entry.reason] = place.digest
    workspace.entries.record_delivery(entry)
    ours = _lines(draft.stored_page(workspace.entries, entry))
    lines: list[str] = []
    for copy in place.live or [Page(entry.slug)]:
        theirs = copy.file or f"brain: {entry.slug}"
        lines += difflib.unified_diff(_lines(copy), ours, theirs, f"entry {entry.id}", lineterm="")
    return "\n".join(lines)


def _lines(page: Page) -> list[str]:
    return printable(f"title: {page.title}\n\n{page.text.strip()}").split("\n")


def is_stranded(entry: Entry) -> bool:
    """Tell whether the settings no longer lead to the brain that an entry was made for."""
    return destination.bound(entry.brain, Path(entry.folder)) is None


def stranded_message(entry: Entry) -> str:
    return f"The settings no longer lead to its brain ({entry.brain}). Restore them, or save it again."
