"""Ids, reason codes and catalog entries made from people's words."""

import re

from gstack.errors import UsageError
from gstack.graph import formats
from gstack.graph.faults import quoted
from gstack.text import digest, fold, one_line


def slug(name: str) -> str:
    """Agent Graph's own slug, but for keeping accented letters as plain ones. It can be empty."""
    return re.sub(r"\.{2,}", "-", re.sub(r"[^a-z0-9._-]+", "-", fold(name))).strip("._-")


def chosen_id(name: str, option: str) -> str:
    """The id for a name that the user gave as one."""
    if not 0 < len(slug(name)) <= formats.MAX_ID:
        raise UsageError(
            f"id-invalid: {option} {quoted(name)} makes no id. "
            f"Use 1 to {formats.MAX_ID} characters, with an ASCII letter or a digit among them."
        )
    return slug(name)


def derived_id(name: str, noun: str) -> str:
    """The id for a name that was not meant as one, and may be in any script."""
    return fitted(slug(name)) or f"{noun}-{digest(name.encode(errors='replace'), 8)}"


def fitted(identifier: str) -> str:
    if len(identifier) <= formats.MAX_ID:
        return identifier
    return f"{identifier[: formats.MAX_ID - 9]}-{digest(identifier, 8)}"


def reason_code(graph: str, node: str) -> str:
    return fitted(f"route.{graph}.{node}")


def catalog_entry(code: str, summary: str) -> dict[str, str]:
    return {
        "code": code,
        "kind": "route-reason",
        "summary": shortened(one_line(summary), formats.MAX_SUMMARY),
    }


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
