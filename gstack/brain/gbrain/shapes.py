"""Turning gbrain's values and files into our own types. A value of another shape is an error, never an empty answer."""

from pathlib import Path
from typing import Any

from gstack import clock, files
from gstack.brain.errors import Garbled
from gstack.brain.protocol import Take
from gstack.errors import GstackError
from gstack.page import Match, Page, as_list

# Frontmatter that gbrain sets itself, and which is therefore nobody's edit.
_GBRAINS_KEYS = {
    "quarantine",
    "content_flag",
    "embed_skip",
    "ingested_at",
    "ingested_via",
    "source_kind",
    "slug",
}


def record(value: Any, *keys: str) -> dict[str, Any]:
    """Return the value, which must be an object with these keys."""
    if not isinstance(value, dict) or not all(key in value for key in keys):
        raise Garbled("gbrain's reply does not have the expected shape.")
    return value


def records(value: Any, *keys: str) -> list[dict[str, Any]]:
    """Return the value, which must be a list of objects with these keys."""
    if not isinstance(value, list):
        raise Garbled("gbrain's reply is not a list.")
    return [record(item, *keys) for item in value]


def page(value: Any, *, partial: bool) -> Page:
    """Return the page in a reply of `get_page`. It is `partial` if it was read over MCP."""
    fields = record(value, "slug", "title", "compiled_truth")
    header = {"type": fields["type"]} if fields.get("type") else {}
    header |= _without(record(fields.get("frontmatter") or {}), _GBRAINS_KEYS)
    return Page(
        slug=str(fields.get("resolved_slug") or fields["slug"]),
        title=str(fields["title"]),
        tags=tuple(as_list(fields.get("tags"))),
        body=str(fields["compiled_truth"]),
        header=header,
        source=str(fields.get("source_id") or ""),
        timeline=str(fields.get("timeline") or ""),
        updated_at=clock.parse(fields.get("updated_at")),
        deleted_at=clock.parse(fields.get("deleted_at")),
        revision=str(fields.get("revision") or ""),
        fingerprint=str(fields.get("content_hash") or ""),
        partial=partial,
    )


def page_in_file(slug: str, file: Path) -> Page:
    """Return the page in a file. One that cannot be understood is still somebody's, so it has merely no stamp."""
    import yaml

    from gstack import frontmatter

    try:
        text = files.read_text(file)
    except (GstackError, OSError):
        return Page(slug, hidden=True, file=str(file))
    header, body = frontmatter.split(text)
    try:
        fields = dict(frontmatter.load(header or "", str(file)))
    except (GstackError, yaml.YAMLError, TypeError, ValueError):
        return Page(slug, body=text, file=str(file))
    return Page(
        slug=slug,
        title=str(fields.get("title", "")),
        tags=tuple(as_list(fields.get("tags"))),
        body=body,
        header=_without(fields, {*_GBRAINS_KEYS, "title", "tags"}),
        file=str(file),
    )


def match(row: dict[str, Any]) -> Match:
    """Return the match in a row of `search`. Later releases send fewer keys, so only the slug is required."""
    part = Page(
        slug=str(row["slug"]),
        title=str(row.get("title") or row["slug"]),
        body=str(row.get("chunk_text") or ""),
        source=str(row.get("source_id") or ""),
    )
    score = row.get("score")
    by_meaning = row.get("evidence") == "high_vector_match" or isinstance(row.get("cosine"), float)
    return Match(part, float(score) if isinstance(score, int | float) else 0, by_meaning=by_meaning)


def take(row: dict[str, Any]) -> Take:
    """Return the take in a row of `takes_list`."""
    return Take(row["row_num"], row["claim"], float(row["weight"]), row.get("resolved_quality") or "")


def _without(fields: dict[str, Any], keys: set[str]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in keys}
