"""Wiping a page and its versions from the store."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from gstack.api import pages
from gstack.errors import GstackError
from gstack.page import Page
from gstack.store import wipe
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.workspace.workspace import Options, Workspace, open_workspace


class Forgotten(NamedTuple):
    slug: str
    project: str
    versions: int
    commands: list[str]  # Those that delete the page in gbrain, where gstack deletes nothing


def forget(slug: str, options: Options, confirm: Callable[[Forgotten], None]) -> Forgotten:
    """Wipe a page that is in scope. `confirm` is told first what would go, and may raise to stop it."""
    slug = slug.lower()
    with open_workspace("write", options) as workspace:
        entries = pages.versions_at(workspace, slug)
        stored = _stored_pages(workspace, slug, entries)
        if not entries and not stored:
            raise GstackError(
                f"The store has no page {slug} for this project. See `gstack list`. {pages.LOOK_WIDER}"
            )
        project = entries[0].project if entries else ""
        forgotten = Forgotten(slug, project, len(entries), _gbrain_commands(slug, entries))
        confirm(forgotten)
        wipe.wipe(workspace.store, slug, entries, stored)
        return forgotten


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
