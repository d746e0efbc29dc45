"""Which of the store's entries a command may see."""

from gstack import plan
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.workspace.scope import is_in_private_folder
from gstack.workspace.workspace import Workspace


def is_visible(workspace: Workspace, entry: Entry) -> bool:
    """Tell whether an entry is in scope. A private one is seen only in the project that made it."""
    if workspace.scope.made_here(entry):
        return True
    if not workspace.scope.has_project(entry.project) or is_in_private_folder(entry.slug, entry.project):
        return False
    copy = Pages(workspace.store, entry.brain).get(entry.slug, entry.source)
    if entry.flags.private or (copy and copy.private):
        return False
    if copy and entry.placed and not workspace.scope.may_open(copy):  # As when a global import was taken back
        return False
    if copy and copy.stamped("entry") == entry.id:
        return True
    return plan.parse(workspace.entries.text(entry)).visibility != "private"


def waiting_entries(workspace: Workspace) -> list[Entry]:
    """Return the part of the outbox that is in scope."""
    return [entry for entry in workspace.entries.waiting() if is_visible(workspace, entry)]
