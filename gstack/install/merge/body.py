"""Merging the Markdown below the frontmatter."""

from functools import lru_cache

from gstack.install.merge.blocks import Block, parse, to_text
from gstack.install.merge.doubts import mark_doubts
from gstack.install.merge.lines import Merged, changed_side, clash, merge_lines
from gstack.install.merge.structure import merge_structure


@lru_cache(maxsize=16)  # Several bases of a fork often share a text
def merge_body(base: str, ours: str, theirs: str) -> Merged:
    """Return the line merge where it is clean and above doubt, and else merge by section and block."""
    by_line = merge_lines(base, ours, theirs)
    if base in (ours, theirs) or not base.strip():  # Two texts with no past in common are rivals
        return by_line
    sides = [parse(text) for text in (base, ours, theirs)]
    if by_line.clean:
        merged_blocks = parse(by_line.text)
        if mark_doubts(merged_blocks, *sides) == merged_blocks:
            return by_line

    pieces = mark_doubts(merge_structure(*sides), *sides)
    text = to_text(pieces) + changed_side(*map(_blank_lines_at_end, (base, ours, theirs)))
    blocks = [piece for piece in pieces if isinstance(piece, Block)]
    if len(blocks) < len(pieces):
        return Merged(text, clean=False)
    if [block.key for block in blocks] == [block.key for block in parse(text)]:
        return Merged(text, clean=True)
    # Put together, the blocks read differently: one side left a code fence open, say.
    return clash(ours, theirs) if by_line.clean else by_line


def _blank_lines_at_end(text: str) -> str:
    return text[len(to_text(parse(text))) :]
