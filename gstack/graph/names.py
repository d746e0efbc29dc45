"""Ids, reason codes and catalog entries made from people's words."""

import re

from gstack import secrets
from gstack.errors import UsageError
from gstack.graph import formats
from gstack.graph.faults import quoted, shortened
from gstack.graph.terms import CodeKind
from gstack.text import digest, fold, one_line

_HASH_LENGTH = 8


def slug(name: str) -> str:
    """Return a name's slug, which can be empty.

    It is Agent Graph's own slug, except that an accented letter becomes a plain one instead of a hyphen.
    """
    hyphenated = re.sub(r"[^a-z0-9._-]+", "-", fold(name))
    return re.sub(r"\.{2,}", "-", hyphenated).strip("._-")


def chosen_id(name: str, option: str) -> str:
    """Return the id for a name that the user gave to an option, or raise UsageError if it makes none."""
    identifier = slug(name)
    if not identifier or len(identifier) > formats.MAX_ID:
        raise UsageError(
            f"id-invalid: {option} {quoted(name)} makes no id. "
            f"Use 1 to {formats.MAX_ID} characters, with an ASCII letter or a digit among them."
        )
    return identifier


def derived_id(name: str, noun: str) -> str:
    """Return an id for any name, such as a folder's. A name without a slug gets the noun and a hash."""
    if identifier := slug(name):
        return fitted_id(identifier)
    return f"{noun}-{digest(name.encode(errors='replace'), _HASH_LENGTH)}"


def fitted_id(identifier: str) -> str:
    """Return an id within the length limit. A longer one ends in a hash, so that it stays distinct."""
    if len(identifier) <= formats.MAX_ID:
        return identifier
    ending = f"-{digest(identifier, _HASH_LENGTH)}"
    return identifier[: formats.MAX_ID - len(ending)] + ending


def reason_code(graph: str, node: str) -> str:
    """Return the code that says why an agent is sent to this node."""
    return fitted_id(f"route.{graph}.{node}")


def catalog_entry(code: str, summary: str) -> dict[str, str]:
    """Return the entry that explains a reason code in a Provider's catalog, without credentials."""
    return {
        "code": code,
        "kind": CodeKind.ROUTE_REASON,
        "summary": shortened(one_line(secrets.mask(summary)), formats.MAX_SUMMARY),
    }
