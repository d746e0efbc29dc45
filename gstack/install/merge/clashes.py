"""Where the open clashes of a marked merge are, so that a report can name them."""

from dataclasses import dataclass

from gstack import frontmatter
from gstack.install.merge.blocks import Block, parse
from gstack.install.merge.lines import MIDDLE, OURS, THEIRS, split_lines
from gstack.text import one_line

FRONTMATTER = "frontmatter"


@dataclass(frozen=True)
class Location:
    line: int  # Of the opening marker, from 1
    section: str | None  # A heading's words or FRONTMATTER. None above the first heading, or in plain text


def locate(text: str, *, markdown: bool) -> list[Location]:
    """Return the line and the section of each clash."""
    lines = split_lines(text)
    starts = [index for index, line in enumerate(lines) if line == OURS]
    return [Location(start + 1, _section(lines, start) if markdown else None) for start in starts]


def _section(lines: list[str], start: int) -> str | None:
    """Return the heading that a side of the clash opens with, or else the last one above it."""
    above = _without_markers(lines[:start])
    header, body = frontmatter.split(above)
    if header is None and above.startswith("---\n"):
        return FRONTMATTER
    blocks_above = parse(body)
    middle = _find(lines, MIDDLE, start)
    for side in (lines[start + 1 : middle], lines[middle + 1 : _find(lines, THEIRS, middle)]):
        # Parsed with what is above it, since a comment in a code block looks like a heading.
        added = parse(body + "".join(side))[len(blocks_above) :]
        if added and added[0].level:
            return _title(added[0])
    return next((_title(block) for block in reversed(blocks_above) if block.level), None)


def _without_markers(lines: list[str]) -> str:
    """Return the text with the user's side of each clash."""
    kept = []
    last_marker = THEIRS
    for line in lines:
        if line in (OURS, THEIRS) or (line == MIDDLE and last_marker == OURS):
            last_marker = line
        elif last_marker != MIDDLE:
            kept.append(line)
    return "".join(kept)


def _find(lines: list[str], marker: str, start: int) -> int:
    """Return the index of the next marker, or the end if the user has taken it out."""
    return next((index for index in range(start, len(lines)) if lines[index] == marker), len(lines))


def _title(heading: Block) -> str:
    return one_line(heading.text.split("\n")[0]).lstrip("#").strip()
