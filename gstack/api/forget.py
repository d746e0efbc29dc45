"""Wiping a page and its versions from the store."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from gstack.api import pages
from gstack.errors import GstackError
from gstack.page import Page
from gstack.store import wipe
from gstack.store.entries import NO_PROJECT, Entry
from gstack.store.pages import Pages
from gstack.workspace import stale
from gstack.workspace.workspace import Options, Workspace, open_workspace


class Forgotten(NamedTuple):
    slug: str
    project: str
    versions: int
    commands: list[str]  # Those that delete the page in gbrain, where gstack deletes nothing
    other_pages: list[str]  # Those that came from the same file, and stay


def forget(slug: str, options: Options, confirm: Callable[[Forgotten], None]) -> Forgotten:
    """Wipe a page that is in scope. `confirm` is told first what would go, and may raise to stop it."""
    slug = slug.lower()
    with open_workspace("write", options) as workspace:
        entries = pages.versions_at(workspace, slug)
        if not entries and not _stored_pages(workspace, slug, entries):
            raise GstackError(
                f"The store has no page {slug} for this project. See `gstack list`. {pages.LOOK_WIDER}"
            )
        if not options.all_projects and _is_linked_from_other_projects(workspace, slug):
            raise GstackError(
                f"Plans of other projects link to {slug}, and would lose that link. "
                "Add --all-projects to wipe it all the same."
            )
        project = entries[0].project if entries else ""
        versions = {slug: entries} | _outdated_imports(workspace, entries)
        commands = [command for each in versions for command in _gbrain_commands(each, versions[each])]
        others = sorted(_slugs_of_same_files(workspace, entries) - versions.keys())
        forgotten = Forgotten(slug, project, sum(map(len, versions.values())), commands, others)
        confirm(forgotten)
        for each in reversed(versions):  # The imports first, so that a kill never brings one back into sight
            wipe.wipe(workspace.store, each, versions[each], _stored_pages(workspace, each, versions[each]))
        return forgotten


def _is_linked_from_other_projects(workspace: Workspace, slug: str) -> bool:
    """Tell whether a page that every project sees, such as a person's, is in use out of sight."""
    scope = workspace.scope
    for brain, page in Pages.everywhere(workspace.store, slug):
        if scope.project_of(page) == NO_PROJECT:
            stored = Pages(workspace.store, brain)
            linking = filter(None, map(stored.get, stored.backlinks(slug)))
            if not all(scope.has_project(scope.project_of(other)) for other in linking):
                return True
    return False


def _slugs_of_same_files(workspace: Workspace, entries: list[Entry]) -> set[str]:
    files = {(entry.file, entry.path) for entry in entries if entry.file}
    saves = [other for file, path in files for other in workspace.entries.of_file(file, path)]
    return {other.slug for other in saves if workspace.scope.made_here(other)}


def _outdated_imports(workspace: Workspace, entries: list[Entry]) -> dict[str, list[Entry]]:
    """Return, by slug, the imports that these saves took the place of, which would else come back into sight."""
    found = {}
    owners = {name for entry in entries for name in entry.aliases}
    for file, path in {(entry.file, entry.path) for entry in entries if entry.skill and entry.path}:
        of_file = workspace.entries.of_file(file, path)
        for slug in {other.slug for other in of_file if not other.skill and other.project in owners}:
            versions = pages.versions_at(workspace, slug)
            is_twin = bool(versions) and versions[0].path == path and versions[0].project in owners
            if is_twin and stale.is_outdated_import(workspace.entries, versions[0]):
                found[slug] = versions
    return found


def _stored_pages(workspace: Workspace, slug: str, entries: list[Entry]) -> list[tuple[str, Page]]:
    """Return the pages, each with its brain, that go with these versions. Without any versions, those in scope."""
    projects = {entry.project for entry in entries}
    chosen = []
    for brain, page in Pages.everywhere(workspace.store, slug):
        owners = {workspace.scope.project_of(page), page.stamped("project")}
        if workspace.scope.may_open(page) and (not entries or owners & projects):
            chosen.append((brain, page))
    return chosen


def _gbrain_commands(slug: str, entries: list[Entry]) -> list[str]:
    commands = []
    for source in sorted({entry.source for entry in entries if entry.brain != "builtin" and entry.placed}):
        flags = ["--source", source] if source else []
        commands.append(shlex.join(["gbrain", "delete", slug, *flags]))
    return commands
