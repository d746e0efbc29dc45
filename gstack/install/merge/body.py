"""Markdown below the frontmatter: the line merge where it is clean and above doubt, else by structure."""

from functools import lru_cache

from gstack.install.merge.blocks import Block, parse, spell
from gstack.install.merge.doubts import mark_doubts
from gstack.install.merge.lines import Merged, changed_side, clash, merge_lines
from gstack.install.merge.structure import merge_structure


@lru_cache(maxsize=16)  # Several bases of a fork often share a text
def merge_body(base: str, ours: str, theirs: str) -> Merged:
    texts = (base, ours, theirs)
    by_line = merge_lines(*texts)
    if base in (ours, theirs) or not base.strip():  # Two texts with no past in common are rivals
        return by_line
    rows = [parse(text) for text in texts]
    if by_line.clean and mark_doubts(blocks := parse(by_line.text), *rows) == blocks:
        return by_line
    pieces = mark_doubts(merge_structure(*rows), *rows)
    ending = changed_side(*(text[len(spell(row)) :] for text, row in zip(texts, rows, strict=True)))
    text = spell(pieces) + ending
    keys = [piece.key for piece in pieces if isinstance(piece, Block)]
    if len(keys) < len(pieces):
        return Merged(text, False)
    if keys == [block.key for block in parse(text)]:
        return Merged(text, True)
    # Put together, the blocks read differently: one side left a code fence open, say.
    return clash(ours, theirs) if by_line.clean else by_line
