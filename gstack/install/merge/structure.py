"""What may be merged in Markdown where a line merge gives up: the rules for blocks and for sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gstack.install.merge.blocks import PROSE, Block, Clash, Piece, likeness, wrap_like
from gstack.install.merge.lines import changed_side, merge_lines
from gstack.install.merge.weave import ALIKE, Weaver

_RELEASE = re.compile(r"\(v\d+(?:\.\d+)+\+?\)")  # As in "Note (v0.12.0)": when, not what
_NUMBERING = re.compile(r"^[#\s]*(?:\w+ )?\d[\w.]*[:.)]?\s+")  # As in "### Phase 2.5: "


def merge_structure(base: list[Block], ours: list[Block], theirs: list[Block]) -> list[Piece]:
    return _Sections().weave(*map(_sections, (base, ours, theirs)))


class _Blocks(Weaver[Block]):
    def blocks(self, row: Sequence[Block]) -> list[Block]:
        return list(row)

    def likeness(self, one: Block, other: Block) -> float:
        if one.kind != other.kind or _indent(one) != _indent(other):
            return 0
        score = likeness(one.vocabulary, other.vocabulary)
        return max(score, ALIKE) if one.kind == "heading" else score  # A section has one heading

    def twins(self, ours: Block, theirs: Block) -> bool:
        return _RELEASE.sub("", ours.key) == _RELEASE.sub("", theirs.key)

    def merge_one(self, base: Block | None, ours: Block, theirs: Block) -> list[Piece]:
        if base is None:
            return [ours]
        text = _merge_text(base, ours, theirs)
        if text is None:
            return [Clash([ours], [theirs])]
        gap, follows = changed_side(*((block.gap, block.follows) for block in (base, ours, theirs)))
        return [replace(ours, text=text, gap=gap, follows=follows)]

    def side_by_side(
        self, base: Sequence[Block], ours: Sequence[Block], theirs: Sequence[Block]
    ) -> list[Block] | None:
        """Only new bullets of one list, or new rows of one table: their order says little."""
        added = [*theirs, *ours]
        first = added[0]
        same = all((block.kind, block.marker) == (first.kind, first.marker) for block in added)
        unordered = first.kind == "row" or first.marker.endswith(("-", "*", "+"))
        if base or not (same and unordered):
            return None
        rivals = (
            _subject(mine) == _subject(new) or self.likeness(mine, new) >= ALIKE
            for mine in ours
            for new in theirs
        )
        return None if any(rivals) else added


def _subject(block: Block) -> str:
    """A row's first cell, or what a bullet has before a colon."""
    return re.split("[|:]", block.key.lstrip("| "))[0]


def _indent(block: Block) -> int:
    return len(block.text) - len(block.text.lstrip())


def _merge_text(base: Block, ours: Block, theirs: Block) -> str | None:
    """Wrapping gives way to words. Two changes to one line, or to neighbours in a block, are a clash."""
    if ours.key == theirs.key:
        return changed_side(base.text, ours.text, theirs.text)
    if base.key in (ours.key, theirs.key):
        return theirs.text if ours.key == base.key else ours.text
    merged = merge_lines(base.text, ours.text, theirs.text)
    if not merged.clean and base.kind in PROSE:
        merged = merge_lines(base.text, wrap_like(ours.text, base.text), wrap_like(theirs.text, base.text))
    return merged.text if merged.clean else None


@dataclass(frozen=True)
class _Section:
    """A heading and the blocks up to the next one of any level. The first section has no heading."""

    blocks: list[Block]

    @property
    def level(self) -> int:
        return self.blocks[0].level if self.blocks else 0

    @cached_property
    def title(self) -> str:
        """Without its number, which moves when a step is added."""
        heading = self.blocks[0].text if self.level else ""
        return (_NUMBERING.sub("", heading) or heading).strip("# \n").lower()

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(word for block in self.blocks for word in block.words)


def _sections(blocks: list[Block]) -> list[_Section]:
    sections = [_Section([])]
    for block in blocks:
        if block.level:
            sections.append(_Section([]))
        sections[-1].blocks.append(block)
    return sections


class _Sections(Weaver[_Section]):
    def blocks(self, row: Sequence[_Section]) -> list[Block]:
        return [block for section in row for block in section.blocks]

    def likeness(self, one: _Section, other: _Section) -> float:
        if bool(one.level) != bool(other.level):
            return 0
        return (one.title == other.title) + likeness(one.vocabulary, other.vocabulary)

    def twins(self, ours: _Section, theirs: _Section) -> bool:
        return ours.title == theirs.title

    def merge_one(self, base: _Section | None, ours: _Section, theirs: _Section) -> list[Piece]:
        rows = (base.blocks if base else [], ours.blocks, theirs.blocks)
        pieces = _Blocks().weave(*rows)
        if _repeats(pieces) > max(_repeats(ours.blocks), _repeats(theirs.blocks)):
            return [Clash(ours.blocks, theirs.blocks)]
        return pieces

    def side_by_side(
        self, base: Sequence[_Section], ours: Sequence[_Section], theirs: Sequence[_Section]
    ) -> list[_Section] | None:
        """One side only added sections, next to an anchor, and none would end up under another heading."""
        old = self.keys(base)
        for adder, other in ((ours, theirs), (theirs, ours)):
            keys = self.keys(adder)
            start = next((i for i in range(len(keys) + 1) if keys[i : i + len(old)] == old), None)
            if start is None:
                continue
            before, after = adder[:start], adder[start + len(old) :]
            if _may_follow(before, other) and _may_follow([*base, *other], after):
                return [*before, *other, *after]
        return None


def _may_follow(first: Sequence[_Section], second: Sequence[_Section]) -> bool:
    return not second or all(section.level >= second[0].level for section in first)


def _repeats(pieces: Sequence[Piece]) -> int:
    """How many numbered items have the number of the one before, as when both sides added a step."""
    numbers = [p.marker for p in pieces if isinstance(p, Block) and p.marker.endswith((".", ")"))]
    last: dict[int, str] = {}
    count = 0
    for number in numbers:
        depth = len(number) - len(number.lstrip())
        count += last.get(depth) == number
        last[depth] = number
    return count
