"""Listing the pages that were saved or imported on this machine."""

from typing import NamedTuple

from gstack.page import Page
from gstack.states import State
from gstack.store.entries import Entry
from gstack.text import identity
from gstack.workspace import stale, visible
from gstack.workspace.scope import is_private
from gstack.workspace.workspace import Options, Workspace, open_workspace


class Listed(NamedTuple):
    entry: Entry
    is_this_projects: bool
    is_in_current_brain: bool


def list_plans(options: Options) -> list[Listed]:
    """Return the latest version of each page in scope, newest first."""
    with open_workspace("read", options) as workspace:
        return [
            Listed(entry, workspace.scope.is_own(entry.project), workspace.is_current(entry))
            for entry in latest_versions(workspace)
        ]


def latest_versions(workspace: Workspace) -> list[Entry]:
    """Return the latest entry of each plan in scope, newest first. One in the current brain outranks others."""
    projects = frozenset(filter(workspace.scope.has_project, workspace.entries.projects()))
    entries = [
        entry for entry in workspace.entries.of_projects(projects) if _is_a_live_plan(workspace, entry)
    ]
    entries.sort(key=workspace.is_current)
    # Later entries win twice: at their page, which another file may have taken over, and for their plan.
    by_page = {_page_key(entry): entry.id for entry in entries}
    by_plan = {
        _plan_key(workspace, entry): entry for entry in entries if by_page[_page_key(entry)] == entry.id
    }
    shown = [entry for entry in by_plan.values() if _may_be_listed(workspace, entry)]
    return sorted(shown, key=lambda entry: (entry.written_at, entry.position), reverse=True)


def _is_a_live_plan(workspace: Workspace, entry: Entry) -> bool:
    is_live = entry.status is State.VERIFIED or entry.status.is_waiting
    return is_live and workspace.is_in_source(entry) and not Page(entry.slug).stub


def _page_key(entry: Entry) -> tuple[str, ...]:
    if entry.placed:
        return (entry.slug, entry.brain, entry.source)
    return (entry.id,)


def _plan_key(workspace: Workspace, entry: Entry) -> tuple[str, ...]:
    """Return what is equal for the versions of one plan, in whichever brain."""
    project = workspace.project.name if workspace.scope.is_own(entry.project) else entry.project
    kind = entry.skill or entry.wanted
    return (project, kind, identity(entry.feature), entry.named_source, entry.path, entry.conversation)


def _may_be_listed(workspace: Workspace, entry: Entry) -> bool:
    if stale.is_outdated_import(workspace.entries, entry):
        return False
    if workspace.scope.made_here(entry):
        return True
    return visible.is_visible(workspace, entry) and not is_private(Page(entry.slug))
