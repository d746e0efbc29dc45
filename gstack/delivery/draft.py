"""Making the entry for a text, and the page that an entry stands for."""

import re
from collections.abc import Sequence
from typing import Any

from gstack import clock, plan
from gstack.brain.address import Address
from gstack.delivery import sections, stamp
from gstack.page import OWN_HEADER, STAMP, Page, as_list
from gstack.store.entries import Entries, Entry
from gstack.text import path_text
from gstack.workspace.workspace import Workspace

_RELATED = re.compile(r"Related: \[\[[^\[\]\n]+\]\](?:, \[\[[^\[\]\n]+\]\])*")
_KEYS_OF_AN_EXPORT = (STAMP, OWN_HEADER, "title", "type", "tags")


def new_entry(
    workspace: Workspace, address: Address, source: plan.Source, *, slug: str, title: str, feature: str
) -> Entry:
    """Return an entry that is bound to this brain, source and project."""
    project = workspace.project
    return Entry(
        title=title,
        feature=feature,
        project=project.name,
        aliases=project.aliases,
        folder=str(workspace.cwd),
        worktree=path_text(project.worktree),
        head=project.head,
        file=source.file,
        path=project.path_of(source.file),
        digest=source.digest,
        brain=address.key,
        source=workspace.source,
        named_source=workspace.source,
        wanted=slug,
        slug=slug,
    )


def linked_in(body: str) -> list[str]:
    """Return the slugs in a last line of our own form, which an exported or fetched page has."""
    last_line = body.rpartition("\n")[2]
    if not _RELATED.fullmatch(last_line):
        return []
    return re.findall(r"\[\[(.+?)\]\]", last_line)


def related_in(text: str) -> list[str]:
    """Return the slugs in a stored page's last `Related:` line, below which others may have added more."""
    for line in reversed(text.splitlines()):
        if slugs := linked_in(line):
            return slugs
    return []


def own_lines(main: str) -> list[str]:
    """Return the lines of a page's main section, less what a save and gbrain add to it."""
    return [line for line in sections.without_tables(main).split("\n") if not linked_in(line)]


def page(entry: Entry, parsed: plan.Plan, related: Sequence[str] = ()) -> Page:
    """Return the stamped page for an entry, with a last line that links to `related`."""
    tags = tuple(dict.fromkeys([*entry.flags.tags, *parsed.tags]))
    body = _with_links(parsed.body, related)
    return stamp.stamped(
        Page(entry.slug, entry.title, tags, body, _header(entry, parsed), entry.source),
        project=entry.project,
        skill=entry.skill,
        feature=entry.feature,
        saved_at=clock.iso(entry.written_at),
        commit=entry.head,
        entry=entry.id,
        path=entry.path,
        conversation=entry.conversation,
    )


def stored_page(entries: Entries, entry: Entry) -> Page:
    """Return the page for an entry's stored text, without links."""
    return page(entry, plan.parse(entries.text(entry)))


def _with_links(body: str, related: Sequence[str]) -> str:
    present = linked_in(body)
    links = ", ".join(f"[[{slug}]]" for slug in related if slug not in present)
    if not links:
        return body
    if present:
        return f"{body}, {links}"
    return f"{body}\n\nRelated: {links}"


def _header(entry: Entry, parsed: plan.Plan) -> dict[str, Any]:
    """Return the page's frontmatter. The file's own keys go under one of ours, where gbrain does not act on them."""
    own = {key: value for key, value in parsed.header.items() if str(key).lower() != "visibility"}
    if parsed.tags:
        own.pop("tags", None)
    header: dict[str, Any] = {"type": "concept"}  # Some types make gbrain send the page to a model
    if entry.flags.private:
        header["visibility"] = "private"
    elif parsed.visibility:
        header["visibility"] = parsed.visibility
    if entry.imported and "aliases" in own:  # So that a later --person finds the page
        header["aliases"] = as_list(own.pop("aliases"))
    if entry.imported and own.get("type") in ("person", "company"):
        header["type"] = own.pop("type")
    if isinstance(own.get(STAMP), dict):
        own = _own_keys_of_export(own)
    if own:
        header[OWN_HEADER] = own
    return header


def _own_keys_of_export(header: dict[str, Any]) -> dict[str, Any]:
    """Return the writer's keys from an exported page, whose header is ours."""
    own = {key: value for key, value in header.items() if key not in _KEYS_OF_AN_EXPORT}
    nested = header.get(OWN_HEADER)
    if isinstance(nested, dict):
        own |= nested
    return own
