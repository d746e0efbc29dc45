"""Which of this checkout's files a page came from, and which page a file has."""

from gstack.page import Page
from gstack.states import State
from gstack.store.entries import Entry
from gstack.text import identity, path_text
from gstack.workspace.workspace import Workspace


def path_of(workspace: Workspace, page: Page) -> str:
    """Return the path of the file in this project that a page was saved or imported from, if there was one."""
    writer = workspace.entries.get(page.stamped("entry"))
    if writer:
        return writer.path if workspace.scope.made_here(writer) else ""
    return page.stamped("path") if workspace.scope.is_own(page.stamped("project")) else ""


def last_entry(workspace: Workspace, path: str) -> Entry | None:
    """Return the entry that last took a file to the current brain, if it is still that file's page."""
    file = path_text(workspace.project.worktree / path)
    for entry in reversed(workspace.entries.of_file(file, path)):
        is_here = (
            workspace.scope.made_here(entry) and workspace.is_current(entry) and workspace.is_in_source(entry)
        )
        if is_here and entry.status is State.VERIFIED:
            page = workspace.copies.get(entry.slug, entry.source)
            return entry if page and path_of(workspace, page) == path else None
    return None


def saved_as(workspace: Workspace, feature: str) -> set[str]:
    """Return the paths of this project's files that a skill last saved under a feature's name."""
    saves = workspace.entries.of_projects(workspace.project.aliases)
    last = {entry.path: entry.feature for entry in saves if entry.path and entry.skill}
    return {path for path, name in last.items() if identity(name) == identity(feature)}


def holds_another_plan(workspace: Workspace, page: Page, path: str) -> bool:
    """Tell whether a page's file has since been used again, and saved as another feature."""
    last = last_entry(workspace, path)
    if last is None or not page.stamped("skill") or last.slug == page.slug:
        return False
    return identity(last.feature) != identity(page.stamped("feature"))
