"""Which pages a search may come back with."""

from gstack.page import Page
from gstack.workspace import stale
from gstack.workspace.workspace import Workspace


def is_wanted(workspace: Workspace, page: Page) -> bool:
    """Tell whether a page may be shown: it is in scope and in the named source, and is no stub, bet or twin.

    A match from gbrain has no frontmatter, so it must be asked about again once it has been read.
    """
    in_another_source = bool(page.source) and workspace.source not in ("", page.source)
    if page.stub or page.slug.startswith("bets/") or page.deleted_at or in_another_source:
        return False
    if not workspace.scope.may_search(page):
        return False
    is_import = bool(page.stamped("entry")) and not page.stamped("skill")
    if is_import:
        return not stale.is_outdated_import(workspace.entries, workspace.entries.get(page.stamped("entry")))
    return True
