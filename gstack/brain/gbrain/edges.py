"""The edges and timeline entries that tie a plan to the pages that it names."""

import contextlib
from collections.abc import Sequence
from typing import Any

from gstack.brain.errors import Rejected
from gstack.brain.gbrain import shapes
from gstack.brain.gbrain.replies import NotFound
from gstack.brain.gbrain.transport import Transport

_LINK_TYPE = "mentions"
_OUR_CONTEXT = "Related, by gstack"  # Marks the edges that gstack may remove again


def outgoing(route: Transport, slug: str) -> list[dict[str, Any]]:
    """Return the edges that start at this page."""
    return shapes.records(route.call("get_links", {"slug": slug}), "to_slug")


def update(route: Transport, slug: str, targets: Sequence[str], edges: list[dict[str, Any]]) -> list[str]:
    """Bring the page's present `edges` in line with its targets, and return the targets that have an edge."""
    for edge in edges:  # gbrain keeps an added edge when a later version of the page drops its link
        if edge.get("context") == _OUR_CONTEXT and edge["to_slug"] not in targets:
            ours = {"link_type": edge.get("link_type", ""), "link_source": "manual"}
            route.call("remove_link", {"from": slug, "to": edge["to_slug"]} | ours)
    linked = {edge["to_slug"] for edge in edges}
    if missing := set(targets) - linked:
        for target in sorted(missing):
            with contextlib.suppress(NotFound):
                add(route, slug, target, _OUR_CONTEXT)
        linked = {edge["to_slug"] for edge in outgoing(route, slug)}
    return [target for target in targets if target in linked]


def add(route: Transport, slug: str, target: str, context: str = "") -> None:
    """Add a `mentions` edge. From 0.48.1 a schema pack that lacks the type refuses it, and gets an untyped edge."""
    edge = {"from": slug, "to": target, "context": context}
    try:
        route.call("add_link", edge | {"link_type": _LINK_TYPE})
    except Rejected as error:
        if "is not declared" not in str(error):
            raise
        route.call("add_link", edge)


def has_event(route: Transport, slug: str, summary: str) -> bool:
    """Return whether the page's timeline has this entry. With a repository attached, gbrain would add it twice."""
    events = shapes.records(route.call("get_timeline", {"slug": slug, "limit": 1000}), "summary")
    return any(summary in str(event["summary"]) for event in events)
