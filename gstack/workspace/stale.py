"""Pages that something later has taken the place of, and pages that a change of brain left behind."""

from gstack.page import Page
from gstack.states import State
from gstack.store.entries import Entries, Entry
from gstack.workspace.workspace import Workspace


def is_outdated_import(entries: Entries, entry: Entry | None) -> bool:
    """Tell whether a skill has since saved the file that this entry imported, which makes the import a twin."""
    if entry is None or entry.skill or not entry.path or not entry.project:
        return False
    return any(
        later.skill
        and later.status is State.VERIFIED
        and later.position > entry.position
        and later.brain == entry.brain
        and entry.project in later.aliases
        for later in entries.of_file(entry.file, entry.path)
    )


def is_left_behind(workspace: Workspace, page: Page) -> bool:
    """Tell whether a page of the built-in brain has not been moved to, or saved again in, the brain now in use."""
    if workspace.address is None or workspace.address.name == "builtin" or workspace.source or page.stub:
        return False
    project = workspace.scope.project_of(page)
    return not any(
        entry.status is State.VERIFIED and (entry.project == project or project in entry.aliases)
        for entry in workspace.entries.wanting(page.slug, workspace.address.key)
    )
