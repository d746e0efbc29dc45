"""gbrain's values and files as our own types. A value of another shape is an error, never an empty answer."""

from pathlib import Path
from typing import Any

import yaml

from gstack import clock, files, frontmatter
from gstack.brain.errors import Garbled
from gstack.errors import GstackError
from gstack.page import Page, as_list

# gbrain sets these itself.
_OWN_KEYS = {"quarantine", "content_flag", "embed_skip", "ingested_at", "ingested_via", "source_kind", "slug"}


def record(value: Any, *keys: str) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(key in value for key in keys):
        raise Garbled("gbrain's reply does not have the expected shape.")
    return value


def records(value: Any, *keys: str) -> list[dict[str, Any]]:
    if not isinstance(value, list):
        raise Garbled("gbrain's reply is not a list.")
    return [record(item, *keys) for item in value]


def page(value: Any, *, partial: bool) -> Page:
    fields = record(value, "slug", "title", "compiled_truth")
    header = {
        key: item for key, item in record(fields.get("frontmatter") or {}).items() if key not in _OWN_KEYS
    }
    return Page(
        str(fields.get("resolved_slug") or fields["slug"]),
        str(fields["title"]),
        tuple(as_list(fields.get("tags"))),
        str(fields["compiled_truth"]),
        ({"type": fields["type"]} if fields.get("type") else {}) | header,
        str(fields.get("source_id") or ""),
        str(fields.get("timeline") or ""),
        clock.parse(fields.get("updated_at")),
        clock.parse(fields.get("deleted_at")),
        str(fields.get("revision") or ""),
        str(fields.get("content_hash") or ""),
        partial,
    )


def page_in_file(slug: str, file: Path) -> Page:
    """A file that cannot be understood is still somebody's, so it comes back as a page without a stamp."""
    try:
        text = files.read_text(file)
    except (GstackError, OSError):
        return Page(slug, hidden=True, file=str(file))
    header, body = frontmatter.split(text)
    try:
        fields = dict(frontmatter.load(header or "", str(file)))
    except (GstackError, yaml.YAMLError, TypeError, ValueError):
        return Page(slug, body=text, file=str(file))
    kept = {key: value for key, value in fields.items() if key not in {*_OWN_KEYS, "title", "tags"}}
    return Page(
        slug, str(fields.get("title", "")), tuple(as_list(fields.get("tags"))), body, kept, file=str(file)
    )
