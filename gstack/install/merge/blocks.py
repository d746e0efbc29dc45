"""Markdown as a flat row of blocks that compare equal however they are wrapped, and back to text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache

from markdown_it import MarkdownIt

from gstack.install.merge.lines import clash, split_lines

PROSE = ("paragraph", "item")
MAX_WRAPPED_WORDS = 2_000  # Aligning words takes quadratic time

_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_KINDS = {"paragraph_open": "paragraph", "heading_open": "heading", "tr_open": "row"}
_VERBATIM = ("fence", "code_block", "html_block", "hr")
_MARKER = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)])(?=\s)")
_SPACE = re.compile(r"(?<=\S)([ \t]*\n[ \t>]*|[ \t]+)")  # Between words, so not a list's indentation


@dataclass(frozen=True)
class Block:
    kind: str  # paragraph, item (a list item's first paragraph), heading, row or verbatim
    text: str
    gap: str = ""  # The blank lines above it, which suit it while it follows the same kind of block
    follows: str = ""
    level: int = 0  # Of a heading

    @cached_property
    def key(self) -> str:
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
        return found[0] if found and self.kind == "item" else ""


@dataclass(frozen=True)
class Clash:
    ours: Sequence[Block]
    theirs: Sequence[Block]


Piece = Block | Clash


@lru_cache(maxsize=64)  # An upgrade merges the same texts from several bases
def parse(text: str) -> list[Block]:
    """Every line that is not blank is in one block. `text` is empty or ends with a newline."""
    lines = split_lines(text)
    spans = {
        token.map[0]: (token.map[1], _KINDS.get(token.type, "verbatim"), token.tag)
        for token in _PARSER.parse(text)
        if token.map and (token.type in _KINDS or token.type in _VERBATIM)
    }
    blocks: list[Block] = []
    start, gap = 0, ""
    while start < len(lines):
        end, kind, tag = spans.get(start, (start + 1, "verbatim", ""))
        chunk = "".join(lines[start:end])
        if chunk.strip():
            kind = "item" if kind == "paragraph" and _MARKER.match(chunk) else kind
            level = int(tag[1]) if kind == "heading" else 0
            blocks.append(Block(kind, chunk, gap, blocks[-1].kind if blocks else "", level))
        gap = "" if chunk.strip() else gap + chunk
        start = end
    return blocks


def spell(pieces: Iterable[Piece], follows: str = "") -> str:
    return "".join(_spelled(pieces, follows))


def _spelled(pieces: Iterable[Piece], follows: str) -> Iterator[str]:
    for piece in pieces:
        if isinstance(piece, Clash):
            ours, theirs = spell(piece.ours, follows), spell(piece.theirs, follows)
            gap = "\n" if ours.startswith("\n") and theirs.startswith("\n") else ""
            yield gap + clash(ours.removeprefix(gap), theirs.removeprefix(gap)).text
            follows = [*piece.theirs, *piece.ours][-1].kind
            continue
        if piece.follows == follows:
            yield piece.gap
        elif not (piece.kind == follows and follows in ("item", "row")):
            yield "\n" if follows else piece.gap
        yield piece.text
        follows = piece.kind


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """The share of words in common, from 0 to 1."""
    return 2 * len(one & other) / (len(one) + len(other) or 1)


def wrap_like(text: str, model: str) -> str:
    """A paragraph with its lines broken where the model's are, as far as their words agree."""
    parts, model_parts = _SPACE.split(text[:-1]), _SPACE.split(model[:-1])
    if max(len(parts), len(model_parts)) > 2 * MAX_WRAPPED_WORDS:
        return text
    matcher = SequenceMatcher(None, parts[::2], model_parts[::2], autojunk=False)
    for start, model_start, size in matcher.get_matching_blocks():
        for offset in range(size):
            space, model_space = 2 * (start + offset) - 1, 2 * (model_start + offset) - 1
            if min(space, model_space) > 0 and (offset or "\n" in model_parts[model_space]):
                parts[space] = model_parts[model_space]
    return "".join(parts) + "\n"
