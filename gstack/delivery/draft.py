"""The page that an entry stands for."""

import re
from collections.abc import Sequence
from typing import Any

from gstack import clock
from gstack.delivery import stamp
from gstack.page import STAMP, Page, as_list
from gstack.plan import Plan
from gstack.store.entries import Entry

_RELATED = re.compile(r"Related: \[\[[^\[\]\n]+\]\](?:, \[\[[^\[\]\n]+\]\])*")


def linked_in(body: str) -> list[str]:
    """The slugs in a last line of our own form, which an exported or fetched page has."""
    last = body.rpartition("\n")[2]
    return re.findall(r"\[\[(.+?)\]\]", last) if _RELATED.fullmatch(last) else []


def page(entry: Entry, plan: Plan, related: Sequence[str] = ()) -> Page:
    body, present = plan.body, linked_in(plan.body)
    if links := ", ".join(f"[[{slug}]]" for slug in related if slug not in present):
        body += f", {links}" if present else f"\n\nRelated: {links}"
    tags = tuple(dict.fromkeys([*entry.options.get("tags", []), *plan.tags]))
    return stamp.stamped(
        Page(entry.slug, entry.title, tags, body, _header(entry, plan), entry.source),
        project=entry.project,
        skill=entry.skill,
        feature=entry.feature,
        saved_at=clock.iso(entry.written_at),
        commit=entry.head,
        entry=entry.id,
        path=entry.path,
        conversation=entry.conversation,
    )


def _header(entry: Entry, plan: Plan) -> dict[str, Any]:
    own = {
        key: value
        for key, value in plan.header.items()
        if (key != "tags" or not plan.tags) and str(key).lower() != "visibility"
    }
    # Some types make gbrain send the page to a model.
    header: dict[str, Any] = {"type": "concept"} | (
        {"visibility": plan.visibility} if plan.visibility else {}
    )
    if entry.imported and "aliases" in own:  # So that a later --person finds the page
        header["aliases"] = as_list(own.pop("aliases"))
    if entry.imported and own.get("type") in ("person", "company"):
        header["type"] = own.pop("type")
    if isinstance(own.get(STAMP), dict):  # An exported page, whose header is ours
        inner = own.get(stamp.OWN_HEADER)
        own = {
            key: value
            for key, value in own.items()
            if key not in (STAMP, stamp.OWN_HEADER, "title", "type", "tags")
        }
        own |= inner if isinstance(inner, dict) else {}
    return header | ({stamp.OWN_HEADER: own} if own else {})
