"""The paths that a record says it governs."""

import re
from collections.abc import Iterator
from typing import Any

from gstack.records import fields
from gstack.records.fields import Field

MAX_GLOBS = 100
_KEYS = ("affects", "affectedpaths", "affectedareas")


def find(data: dict[str, Any], header: list[Field]) -> tuple[str, ...]:
    """Return the globs of `Affects:`, with those that start with `!` last. `data` is the YAML header."""
    structured = next((value for key, value in data.items() if fields.key_of(str(key)) in _KEYS), None)
    if isinstance(structured, list):
        written = [glob for entry in structured[:MAX_GLOBS] for glob in _of_entry(entry)]
    else:
        written = [glob for field in header if field.key in _KEYS for glob in _of_line(field.value)]
    globs = [
        re.sub(r"^(!?)\./", r"\1/", each) for glob in written[:MAX_GLOBS] for each in _without_braces(glob)
    ]
    return tuple(sorted(dict.fromkeys(globs[:MAX_GLOBS]), key=lambda glob: glob.startswith("!")))


def _of_entry(entry: Any) -> Iterator[str]:
    """Return the glob of one item of a YAML list. adrkit's items may name other things than paths."""
    if isinstance(entry, str) and entry:
        yield entry
    elif isinstance(entry, dict) and entry.get("type", "path") == "path" and not entry.get("repo"):
        pattern = entry.get("pattern")
        if isinstance(pattern, str) and pattern:
            yield f"!{pattern}" if str(entry.get("negate")).lower() == "true" else pattern


def _of_line(value: str) -> list[str]:
    if quoted := re.findall(r"`([^`]+)`", value):
        return quoted
    if re.match(r"\W*(?:$|none\b|nothing\b|n/a\b)|<", value, re.I) and "*" not in value:
        return []
    globs = []
    for piece in re.split(r"[,;\n](?![^{}]*\})", value):
        words = [word.strip("\"'") for word in piece.split()]
        globs += [word for word in words if len(words) == 1 or re.search(r"[/*]|\.\w", word)]
    return globs


def _without_braces(glob: str) -> list[str]:
    """Return `*.{js,ts}` as two globs, since .gitignore's syntax has no such choice."""
    match = re.search(r"\{([^{}]*,[^{}]*)\}", glob)
    if not match:
        return [glob]
    return [glob[: match.start()] + choice.strip() + glob[match.end() :] for choice in match[1].split(",")]
