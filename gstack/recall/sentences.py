"""Cutting a page into sentences, table rows and blocks of code.

Markdown is read by line and not parsed, since loading a parser would cost a context load more than all the rest.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

LONGEST = 700  # Characters. A longer sentence is taken in parts

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_ITEM = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|\||>)")
# Blank lines, link definitions, comments, rules and our own last line.
_NOISE = re.compile(r"|\[[^\]]+\]: *\S+|<!--.*-->|[-=*_|: ]{3,}|Related: \[\[.*")
_STOP = re.compile(r"""[.!?]["'”’)*_]*\s+(?=[^\sa-z])|[。！？][」』”）]*\s*""")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|St|No|Fig|[A-Z])|^\s*\d+)$")


class Unit(NamedTuple):
    """The least that is printed of a page."""

    text: str  # A sentence with the space after it, a table row, or a block of code
    heading: str  # The one that it stands under
    block: int  # The number of its paragraph, list item or table row

    @property
    def is_row(self) -> bool:
        return self.text.startswith("|")


class _Kind(Enum):
    HEADING = auto()
    CODE = auto()
    PROSE = auto()


def units(text: str) -> list[Unit]:
    """Return a page's units, in order."""
    found: list[Unit] = []
    heading = ""
    for number, (kind, block) in enumerate(_blocks(text)):
        is_title = number == 0 and block.startswith("# ")  # It is printed anyway
        if kind is not _Kind.HEADING:
            found += [Unit(piece, heading, number) for piece in _pieces(kind, block)]
        elif not is_title:
            heading = block[:120]
    return found


def _blocks(text: str) -> Iterator[tuple[_Kind, str]]:
    """Yield each heading, block of code, paragraph, list item and table row."""
    lines: list[str] = []
    fence = ""
    for line in [*text.split("\n"), ""]:
        if fence:
            lines.append(line)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                yield _Kind.CODE, "\n".join(lines)
                lines, fence = [], ""
            continue
        opening = _FENCE.match(line)
        is_heading = _HEADING.match(line)
        is_noise = _NOISE.fullmatch(line.strip())
        if lines and (opening or is_heading or is_noise or _ITEM.match(line)):
            yield _Kind.PROSE, " ".join(lines)
            lines = []
        if opening:
            fence = opening[1]
        if is_heading:
            yield _Kind.HEADING, line.strip()
        elif not is_noise:
            lines.append(line.strip())
    if lines:  # A fence that is never closed
        yield _Kind.CODE, "\n".join(lines)


def _pieces(kind: _Kind, block: str) -> Iterator[str]:
    if kind is _Kind.CODE and len(block) > LONGEST:
        pieces = [f"{line}\n" for line in block.split("\n")[1:]]
    elif kind is _Kind.CODE or block.startswith("|"):
        pieces = [block]
    else:
        pieces = list(_sentences(block))
    for piece in filter(str.strip, pieces):
        if len(piece) <= LONGEST:
            yield piece
        else:
            yield from re.findall(rf"(?s).{{1,{LONGEST // 3}}}(?:\s|$)|.{{{LONGEST // 3}}}", piece)


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for stop in _STOP.finditer(text):
        before = text[max(start, stop.start() - 8) : stop.start()]
        if not (stop[0][0] == "." and _ABBREVIATION.search(before)):
            yield text[start : stop.end()]
            start = stop.end()
    if text[start:]:
        yield text[start:]
