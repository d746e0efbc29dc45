"""The edges and timeline entries that tie a plan to the pages that it names."""

import contextlib
from collections.abc import Sequence
from typing import Any

from gstack.brain.errors import Rejected
from gstack.brain.gbrain import shapes
from gstack.brain.gbrain.replies import NotFound
from gstack.brain.gbrain.transport import Transport
from gstack.page import STUBS, Page

_LINK_TYPE = "mentions"
_OUR_CONTEXT = "Related, by gstack"  # Marks the edges that gstack may remove again


def outgoing(route: Transport, slug: str) -> list[dict[str, Any]]:
    """Return the edges that start at this page."""
    return shapes.records(route.call("get_links", {"slug": slug}), "to_slug")


def update(route: Transport, slug: str, targets: Sequence[str], edges: list[dict[str, Any]]) -> list[str]:
    """Bring the page's present `edges` in line with its targets, and return the targets that have an edge."""
    for edge in edges:  # gbrain keeps an added edge when a later version of the page drops its link
        if edge.get("context") == _OUR_CONTEXT and edge["to_slug"] not in targets:
            _remove(route, slug, edge["to_slug"], edge)
    linked = {edge["to_slug"] for edge in edges}
    if missing := set(targets) - linked:
        for target in sorted(missing):
            with contextlib.suppress(NotFound):
                add(route, slug, target, _OUR_CONTEXT)
        linked = {edge["to_slug"] for edge in outgoing(route, slug)}
    return [target for target in targets if target in linked]


def remove_between(route: Transport, plan: Page, dropped: Sequence[str]) -> None:
    """Remove the edges that saves made between a plan and these pages, both ways. Other people's edges stay."""
    # MCP hides a private page's edges, though it still removes them.
    leaving = route.call("get_links", {"slug": plan.slug}, prefer_cli=plan.private)
    arriving = route.call("get_backlinks", {"slug": plan.slug}, prefer_cli=plan.private)
    for edge in shapes.records(leaving, "to_slug"):
        if edge["to_slug"] in dropped and _is_from_earlier_save(edge, plan):
            _remove(route, plan.slug, edge["to_slug"], edge)
    for edge in shapes.records(arriving, "from_slug"):
        if edge["from_slug"] in dropped and _is_our_link_back(edge):
            _remove(route, edge["from_slug"], plan.slug, edge)


def _is_from_earlier_save(edge: dict[str, Any], plan: Page) -> bool:
    """Tell whether we added the edge, or gbrain made it from a link that is gone. A put over MCP leaves those."""
    if edge.get("link_source") == "markdown":
        return f"[[{edge['to_slug']}" not in plan.text
    return edge.get("context") == _OUR_CONTEXT


def _is_our_link_back(edge: dict[str, Any]) -> bool:
    """Tell whether the edge is as `add` makes one with no context. An untyped one is ours only on a stub."""
    if edge.get("link_source") != "manual" or edge.get("context"):
        return False
    if edge.get("link_type"):
        return bool(edge["link_type"] == _LINK_TYPE)
    return str(edge["from_slug"]).startswith(STUBS)


def _remove(route: Transport, slug: str, target: str, edge: dict[str, Any]) -> None:
    kind = {"link_type": edge.get("link_type", ""), "link_source": edge.get("link_source", "manual")}
    route.call("remove_link", {"from": slug, "to": target} | kind)


def add(route: Transport, slug: str, target: str, context: str = "") -> None:
    """Add a `mentions` edge. From 0.48.1 a schema pack that lacks the type refuses it, and gets an untyped edge."""
    edge = {"from": slug, "to": target, "context": context}
    try:
        route.call("add_link", edge | {"link_type": _LINK_TYPE})
    except Rejected as error:
        if "is not declared" not in str(error):
            raise
        route.call("add_link", edge)


def has_event(route: Transport, slug: str, summary: str, date: str = "") -> bool:
    """Return whether the page's timeline has this entry, on that day if one is given.

    With a repository attached, gbrain would add it twice.
    """
    events = shapes.records(route.call("get_timeline", {"slug": slug, "limit": 1000}), "summary", "date")
    return any(summary in str(event["summary"]) and str(event["date"]).startswith(date) for event in events)
