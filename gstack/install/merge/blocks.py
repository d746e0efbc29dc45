"""Markdown as a flat list of blocks that compare equal however they are wrapped, and back to text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from gstack.install.merge.lines import clash, split_lines


class Kind(StrEnum):
    PARAGRAPH = "paragraph"
    ITEM = "item"  # A list item's first paragraph
    HEADING = "heading"
    ROW = "row"  # Of a table
    VERBATIM = "verbatim"  # Code, HTML, and any line that is none of the others


PROSE = (Kind.PARAGRAPH, Kind.ITEM)
MAX_WRAPPED_WORDS = 2_000  # Aligning words takes quadratic time

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_KIND_OF_TOKEN = {
    "paragraph_open": Kind.PARAGRAPH,
    "heading_open": Kind.HEADING,
    "tr_open": Kind.ROW,
    "fence": Kind.VERBATIM,
    "code_block": Kind.VERBATIM,
    "html_block": Kind.VERBATIM,
    "hr": Kind.VERBATIM,
}
_MARKER = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)])(?=\s)")
# The space between words, which leaves out a list's indentation. Splitting gives word, space, word...
_SPACE = re.compile(r"(?<=\S)([ \t]*\n[ \t>]*|[ \t]+)")


@dataclass(frozen=True)
class Block:
    """A paragraph, list item, heading, table row or piece of code."""

    kind: Kind
    text: str
    gap: str = ""  # The blank lines above it, which suit it while it follows the same kind of block
    follows: Kind | None = None  # The kind of the block above it
    level: int = 0  # Of a heading

    @cached_property
    def key(self) -> str:
        """Its text without the differences of wrapping and trailing spaces."""
        if self.kind in PROSE:
            return " ".join(_SPACE.split(self.text.rstrip())[::2])
        return "\n".join(line.rstrip() for line in self.text.split("\n"))

    @cached_property
    def words(self) -> list[str]:
        return re.findall(r"\w+", self.text.lower())

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.words)

    @cached_property
    def marker(self) -> str:
        """A list item's bullet or number, with its indentation."""
        found = _MARKER.match(self.text)
        return found[0] if found and self.kind == Kind.ITEM else ""


@dataclass(frozen=True)
class Clash:
    """Blocks of both sides that the user must choose between."""

    ours: Sequence[Block]
    theirs: Sequence[Block]


Piece = Block | Clash


class _Extent(NamedTuple):
    """What the parser says of the block that starts at some line."""

    end: int
    kind: Kind
    level: int = 0


@lru_cache(maxsize=64)  # An upgrade merges the same texts from several bases
def parse(text: str) -> list[Block]:
    """Split a text so that every line that is not blank is in one block. Callers must not change the list.

    `text` must be empty or end with a newline.
    """
    lines = split_lines(text)
    extents = _extents(text)
    blocks: list[Block] = []
    start, gap = 0, ""
    while start < len(lines):
        end, kind, level = extents.get(start, _Extent(start + 1, Kind.VERBATIM))
        chunk = "".join(lines[start:end])
        start = end
        if not chunk.strip():
            gap += chunk
            continue
        if kind == Kind.PARAGRAPH and _MARKER.match(chunk):
            kind = Kind.ITEM
        follows = blocks[-1].kind if blocks else None
        blocks.append(Block(kind, chunk, gap, follows, level))
        gap = ""
    return blocks


def _extents(text: str) -> dict[int, _Extent]:
    """Return each block that the parser finds, by its first line."""
    extents = {}
    for token in _PARSER.parse(text):
        if token.map and (kind := _KIND_OF_TOKEN.get(token.type)):
            level = int(token.tag.removeprefix("h")) if kind == Kind.HEADING else 0
            extents[token.map[0]] = _Extent(token.map[1], kind, level)
    return extents


def to_text(pieces: Iterable[Piece], follows: Kind | None = None) -> str:
    """Join pieces into Markdown, with markers around each clash. `follows` is the kind of block above."""
    parts = []
    for piece in pieces:
        if isinstance(piece, Clash):
            parts.append(_marked(piece, follows))
            follows = [*piece.theirs, *piece.ours][-1].kind
        else:
            parts.append(_gap_above(piece, follows) + piece.text)
            follows = piece.kind
    return "".join(parts)


def _marked(piece: Clash, follows: Kind | None) -> str:
    """Return a clash as text. A blank line that both sides start with goes above the markers."""
    ours, theirs = to_text(piece.ours, follows), to_text(piece.theirs, follows)
    gap = "\n" if ours.startswith("\n") and theirs.startswith("\n") else ""
    return gap + clash(ours.removeprefix(gap), theirs.removeprefix(gap)).text


def _gap_above(block: Block, follows: Kind | None) -> str:
    """Return the blank lines that a block needs now that it comes after a block of this kind."""
    if follows is None or follows == block.follows:
        return block.gap
    if block.kind == follows and follows in (Kind.ITEM, Kind.ROW):
        return ""
    return "\n"


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """Return the share of words in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def wrap_like(text: str, model: str) -> str:
    """Return a paragraph with its lines broken where the model's are, as far as their words agree."""
    parts, model_parts = _SPACE.split(text[:-1]), _SPACE.split(model[:-1])
    if max(len(parts), len(model_parts)) > 2 * MAX_WRAPPED_WORDS:
        return text
    matcher = SequenceMatcher(None, parts[::2], model_parts[::2], autojunk=False)
    for start, model_start, size in matcher.get_matching_blocks():
        for offset in range(size):
            # The index of the space before this word, in each list of parts
            space, model_space = 2 * (start + offset) - 1, 2 * (model_start + offset) - 1
            if space < 0 or model_space < 0:
                continue
            # Before the first word of a match, only a line break is worth copying.
            if offset > 0 or "\n" in model_parts[model_space]:
                parts[space] = model_parts[model_space]
    return "".join(parts) + "\n"
