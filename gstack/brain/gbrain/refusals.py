"""Questions that gbrain has no operation for, answered by how it refuses a call.

Every call here is built so that it cannot succeed, and so it never changes the brain.
"""

import re
import uuid
from typing import Any

from gstack.brain.errors import Rejected, Unavailable, Unsupported
from gstack.brain.gbrain import locate
from gstack.brain.gbrain.replies import NotFound
from gstack.brain.gbrain.transport import Call, Transport

# The database admits only lower-case words and hyphens as a link's provenance.
_INVALID_PROVENANCE = "NOT A LINK"
# 0.46 words it the first way, and later releases the second.
_SOURCE_IN_REFUSAL = re.compile(rf'(?:\(source=|writable source ")({locate.ID})[)"]')


def page_probe(slug: str) -> Call:
    """Return the call that `has_page` makes.

    `add_link` looks for its two pages before the database rejects the link, so the error tells which step failed.
    """
    return Call("add_link", {"from": slug, "to": slug, "link_source": _INVALID_PROVENANCE})


def has_page(route: Transport, slug: str) -> bool | None:
    """Return whether the source has a page at this slug, even a private one, or None if gbrain will not say."""
    try:
        route.call(*page_probe(slug))
    except NotFound:
        return False
    except Rejected:
        return None
    except Unavailable as error:
        if "links_link_source_check" not in str(error):
            raise
    return True


def has_private_page_on_0_46(route: Transport, slug: str) -> bool | None:
    """Return whether a private page is at this slug, or None if gbrain will not say. Needs no `add_link`.

    On 0.46 `traverse_graph` answers for a private page before it asks the database, which rejects a depth of 1.5.
    Later releases ask the database either way, so there a private page would pass for a free slug.
    """
    try:
        route.call("traverse_graph", {"slug": slug, "depth": 1.5})
    except Rejected:
        return None
    except Unavailable as error:
        if "invalid input syntax" not in str(error):
            raise
        return False
    return True


def source_of_links(route: Transport) -> str:
    """Return the source that `add_link` writes to, or "" if its refusal names none."""
    slug = _missing_slug()
    return _source_in_refusal(route, "add_link", {"from": slug, "to": slug})


def source_of_timeline(route: Transport) -> str:
    """Return the source that `add_timeline_entry` writes to, or "". A narrow surface still has this tool."""
    entry = {"slug": _missing_slug(), "date": "2000-01-01", "summary": "None"}
    return _source_in_refusal(route, "add_timeline_entry", entry)


def _source_in_refusal(route: Transport, operation: str, arguments: dict[str, Any]) -> str:
    try:
        route.call(operation, arguments)
    except NotFound as error:
        if named := _SOURCE_IN_REFUSAL.search(str(error)):
            return named[1]
    except Unsupported:
        return ""
    return ""


def may_have_repo(route: Transport) -> bool:
    """Return False if the brain surely has no `sync.repo_path`. Takes need that setting, and say so first."""
    try:
        route.call("takes_resolve", {"slug": _missing_slug(), "row_num": 1, "quality": "correct"})
    except (Rejected, Unavailable) as error:
        return "no writable markdown repo" not in str(error)
    return True


def _missing_slug() -> str:
    return f"gstack/no-such-page-{uuid.uuid4().hex}"
