"""How gbrain divides a page's text, so that two texts can be compared as it would store them."""

import functools
import re
from typing import NamedTuple

from gstack.page import Page

# What JavaScript trims, which differs from Python's idea of whitespace.
_SPACE = " \t\n\r\v\f\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)
_S = f"[{_SPACE}]"
_MARKER = re.compile(rf"<!-- timeline -->|<!--timeline-->|(?ai:---{_S}+timeline{_S}+---)")
_HEADING = re.compile(rf"##{_S}+(timeline|history)\b", re.I | re.A)
_DATED = re.compile(rf"{_S}*[-*+]{_S}+\**\d{{4}}\b", re.A)
_TABLE = re.compile(
    r"(?:^## (?:Takes|Facts)\n+)?<!--- gbrain:(takes|facts):begin -->(?:(?!<!--- gbrain:).)*<!--- gbrain:\1:end -->",
    re.S | re.M,
)


class Sections(NamedTuple):
    main: str
    timeline: str


def of(page: Page) -> Sections:
    """Return a page's sections, whether or not gbrain has split it already."""
    if page.timeline:
        return Sections(page.body.strip(_SPACE), page.timeline.strip(_SPACE))
    return split(page.body)


@functools.lru_cache(maxsize=2)  # A save asks about one text many times
def split(text: str) -> Sections:
    """Divide a text as gbrain does: at its marker, else around a section of dated bullets."""
    if "timeline" not in text.lower() and "history" not in text.lower():
        return Sections(text.strip(_SPACE), "")
    lines = text.split("\n")
    trimmed = [line.strip(_SPACE) for line in lines]
    if (marker := _marker(trimmed)) is not None:
        main, timeline = lines[:marker], lines[marker + 1 :]
    else:
        start, end = _dated_section(lines, trimmed)
        main, timeline = lines[:start] + lines[end:], lines[start:end]
    return Sections("\n".join(main).strip(_SPACE), "\n".join(timeline).strip(_SPACE))


def _marker(trimmed: list[str]) -> int | None:
    """Return the line at which the timeline starts: a marker, or a rule above a Timeline or History heading."""
    filled = [index for index, line in enumerate(trimmed) if line]
    for place, index in enumerate(filled):
        if _MARKER.fullmatch(trimmed[index]):
            return index
        if (
            trimmed[index] == "---"
            and 0 < place < len(filled) - 1
            and _HEADING.match(trimmed[filled[place + 1]])
        ):
            return index
    return None


def _dated_section(lines: list[str], trimmed: list[str]) -> tuple[int, int]:
    """Return the lines of the first Timeline or History section that holds only dated bullets."""
    fenced = begun = False
    for index, line in enumerate(trimmed):
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        elif (
            begun
            and not fenced
            and _HEADING.match(line)
            and (end := _end_of_bullets(lines, trimmed, index + 1))
        ):
            return index, end
        begun = begun or bool(line)
    return 0, 0


def _end_of_bullets(lines: list[str], trimmed: list[str], start: int) -> int:
    """Return the line at which a section of dated bullets ends, or 0 if it holds anything else."""
    dated = False
    for index in range(start, len(lines)):
        if re.match(rf"##{_S}+.", trimmed[index], re.S):
            return index if dated else 0
        if _DATED.match(lines[index]):
            dated = True
        elif trimmed[index] and not (dated and re.match(rf"{_S}{{2}}", lines[index])):
            return 0
    return len(lines) if dated else 0


def tables(text: str) -> list[str]:
    """Return gbrain's takes and facts tables, with their headings."""
    return [match[0] for match in _TABLE.finditer(text)] if "<!--- gbrain:" in text else []


def without_tables(text: str) -> str:
    """Return the text less its tables, and less the headings and blank lines that cutting a table leaves behind."""
    lines = (_TABLE.sub("", text) if tables(text) else text).split("\n")
    return "\n".join(line for line in lines if line.strip() and line not in ("## Takes", "## Facts")).strip(
        _SPACE
    )
