"""What may be merged in Markdown where a line merge gives up: the rules for blocks and for sections."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gstack.install.merge.blocks import PROSE, Block, Clash, Kind, Piece, likeness, wrap_like
from gstack.install.merge.lines import changed_side, merge_lines
from gstack.install.merge.weave import ALIKE, Weaver

_RELEASE = re.compile(r"\(v\d+(?:\.\d+)+\+?\)")  # As in "Note (v0.12.0)": when, not what
_NUMBERING = re.compile(r"^[#\s]*(?:\w+ )?\d[\w.]*[:.)]?\s+")  # As in "### Phase 2.5: "


def merge_structure(base: list[Block], ours: list[Block], theirs: list[Block]) -> list[Piece]:
    """Merge three texts section by section, and block by block within each section."""
    return _Sections().weave(*map(_sections, (base, ours, theirs)))


class _Blocks(Weaver[Block]):
    """The rules for the blocks of one section."""

    def blocks(self, parts: Sequence[Block]) -> list[Block]:
        return list(parts)

    def likeness(self, one: Block, other: Block) -> float:
        if one.kind != other.kind or _indent(one) != _indent(other):
            return 0
        score = likeness(one.vocabulary, other.vocabulary)
        if one.kind == Kind.HEADING:  # A section has only one, so these two belong together
            return max(score, ALIKE)
        return score

    def are_twins(self, ours: Block, theirs: Block) -> bool:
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
        """Keep both if they are new bullets of one list or new rows of one table, whose order says little."""
        added = [*theirs, *ours]
        first = added[0]
        is_one_list = all((block.kind, block.marker) == (first.kind, first.marker) for block in added)
        is_unordered = first.kind == Kind.ROW or first.marker.endswith(("-", "*", "+"))
        if base or not is_one_list or not is_unordered:
            return None
        if any(self._are_rivals(mine, new) for mine in ours for new in theirs):
            return None
        return added

    def _are_rivals(self, ours: Block, theirs: Block) -> bool:
        """Return whether two additions speak of the same thing."""
        return _subject(ours) == _subject(theirs) or self.likeness(ours, theirs) >= ALIKE


def _subject(block: Block) -> str:
    """Return a row's first cell, or what a bullet has before a colon."""
    return re.split("[|:]", block.key.lstrip("| "))[0]


def _indent(block: Block) -> int:
    return len(block.text) - len(block.text.lstrip())


def _merge_text(base: Block, ours: Block, theirs: Block) -> str | None:
    """Return one block's merged text, or None if both sides changed one line or neighbouring lines.

    A change of words wins over a change of wrapping.
    """
    if ours.key == theirs.key:
        return changed_side(base.text, ours.text, theirs.text)
    if ours.key == base.key:
        return theirs.text
    if theirs.key == base.key:
        return ours.text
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
        """The heading in lower case and without its number, which moves when a step is added."""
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
    """The rules for the sections of one text."""

    def blocks(self, parts: Sequence[_Section]) -> list[Block]:
        return [block for section in parts for block in section.blocks]

    def likeness(self, one: _Section, other: _Section) -> float:
        if bool(one.level) != bool(other.level):
            return 0
        score = likeness(one.vocabulary, other.vocabulary)
        if one.title == other.title:  # This outweighs any likeness of words
            return score + 1
        return score

    def are_twins(self, ours: _Section, theirs: _Section) -> bool:
        return ours.title == theirs.title

    def merge_one(self, base: _Section | None, ours: _Section, theirs: _Section) -> list[Piece]:
        pieces = _Blocks().weave(base.blocks if base else [], ours.blocks, theirs.blocks)
        if _repeated_numbers(pieces) > max(_repeated_numbers(ours.blocks), _repeated_numbers(theirs.blocks)):
            return [Clash(ours.blocks, theirs.blocks)]
        return pieces

    def side_by_side(
        self, base: Sequence[_Section], ours: Sequence[_Section], theirs: Sequence[_Section]
    ) -> list[_Section] | None:
        """Keep both if one side only added sections, and none would end up under another heading."""
        for adder, other in ((ours, theirs), (theirs, ours)):
            start = _find_run(self.keys(base), self.keys(adder))
            if start is None:
                continue
            before, after = adder[:start], adder[start + len(base) :]
            if _may_follow(before, other) and _may_follow([*base, *other], after):
                return [*before, *other, *after]
        return None


def _find_run(run: list[Hashable], keys: list[Hashable]) -> int | None:
    """Return the index at which `keys` holds the whole of `run` unbroken, or None."""
    for start in range(len(keys) + 1):
        if keys[start : start + len(run)] == run:
            return start
    return None


def _may_follow(first: Sequence[_Section], second: Sequence[_Section]) -> bool:
    """Return whether `second` can come after `first` without becoming a subsection of it."""
    return not second or all(section.level >= second[0].level for section in first)


def _repeated_numbers(pieces: Sequence[Piece]) -> int:
    """Count the numbered items that have the number of the one before, as when both sides added a step."""
    last_at_depth: dict[int, str] = {}
    count = 0
    for piece in pieces:
        if isinstance(piece, Block) and piece.marker.endswith((".", ")")):
            depth = _indent(piece)
            if last_at_depth.get(depth) == piece.marker:
                count += 1
            last_at_depth[depth] = piece.marker
    return count
