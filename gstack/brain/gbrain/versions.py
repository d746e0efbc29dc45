"""Finding the edits that a put replaced unseen. Before 0.51 the last writer wins, but gbrain keeps each version."""

import re
from dataclasses import replace
from typing import Any

from gstack import clock
from gstack.brain.gbrain import shapes
from gstack.brain.gbrain.transport import Call, Transport, page_read
from gstack.page import Page

_TABLE = re.compile(r"<!--- gbrain:(\w+):begin -->.*?<!--- gbrain:\1:end -->", re.S)


def displaced(route: Transport, written: Page, seen: Page | None) -> list[Page]:
    """Return the versions, oldest first, that came after the one we had `seen` and before the page was `written`.

    A version has text and frontmatter only, so the title is taken from the page that we saw.
    """
    by_cli = written.private  # MCP hides the versions of a private page
    history = Call("get_versions", {"slug": written.slug})
    route.expect([history, page_read(written.slug, route.source)])  # The readback comes next
    reply = route.call(*history, prefer_cli=by_cli)
    rows = shapes.records(reply, "page_id", "compiled_truth", "snapshot_at")
    # Each put takes a snapshot of the version that it replaces.
    seen_at = seen.updated_at if seen else 0
    rows = [row for row in reversed(rows) if clock.parse(row["snapshot_at"]) > seen_at]
    if not _unseen(rows, written, seen):
        return []
    # A credential that reads several sources gets the versions of each one's page at this slug.
    page = route.call(*page_read(written.slug, route.source), prefer_cli=by_cli)
    page_id = shapes.record(page, "id")["id"]
    return _unseen([row for row in rows if row["page_id"] == page_id], written, seen)


def _unseen(rows: list[dict[str, Any]], written: Page, seen: Page | None) -> list[Page]:
    known = {"slug": written.slug, "title": (seen or written).title}
    versions = [shapes.page(row | known, partial=False) for row in rows]
    if seen and versions and _is_version_of(versions[0], seen):
        del versions[0]
    # Our own page is among them if somebody has written after us.
    theirs = [version for version in versions if not _is_version_of(version, written)]
    return [replace(version, source=(seen or written).source) for version in theirs]


def _is_version_of(version: Page, page: Page) -> bool:
    """Compare what both have: a version lacks the type, and MCP cuts tables out of some replies."""
    header = {key: value for key, value in page.header.items() if key != "type"}
    return version.header == header and _words(version.body) == _words(page.body)


def _words(text: str) -> list[str]:
    return _TABLE.sub("", text).split()
