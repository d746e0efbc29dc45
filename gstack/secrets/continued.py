"""Values that are continued over lines: by a backslash, as adjacent string literals, or as a block in YAML."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator

from gstack.secrets.plain import Edit, Rewritten
from gstack.secrets.values import Span

_BREAK = r"\r?\n[ \t>]{0,80}+"
_BACKSLASH = rf"\\(?<=[^\s\\]\\){_BREAK}"
_BETWEEN_LITERALS = rf"(?: ?[+.\\]?{_BREAK}(?:[+.] ?)?| ?\+ ?)"
_LITERALS = [rf"{quote}(?<=[^\s{quote}]{quote}){_BETWEEN_LITERALS}{quote}(?=[^\s{quote}])" for quote in "\"'"]
_BLOCK_START = r":(?: [|>][0-9+-]{0,2})?\r?\n([ \t>]{0,80}(?:  |\t))(?=\S)"
_BLOCK_LINE = r"(?:[^\s:=]++=*+|[a-z]++(?: [a-z]++)++)(?=\r?\n|\Z)"
_NAME_DISTANCE = 160  # How far before a seam a value's name may stand


def find(text: str, find_in: Callable[[str], list[Span]]) -> Iterator[Span]:
    """Yield the credentials that run across a seam, by searching the text around the seams with those closed.

    The text is searched as it stands too, since lines that look continued may be apart.
    """
    seams = _seams(text)
    if not seams:
        return
    joined = Rewritten(text, seams)
    for start, end in _surroundings(joined.text, joined.edit_ends):
        for span in find_in(joined.text[start:end]):
            first, last = start + span.start, start + span.end
            if bisect_left(joined.edit_ends, first) < bisect_left(joined.edit_ends, last):
                yield span._replace(
                    start=joined.original_position(first), end=joined.original_position(last - 1) + 1
                )


def _seams(text: str) -> list[Edit]:
    """Return the edits that put each continued value on one line, in order."""
    edits = list(_in_blocks(text))
    for pattern in (_BACKSLASH, *_LITERALS):
        edits += [Edit(*seam.span(), "") for seam in re.finditer(pattern, text)]
    apart: list[Edit] = []
    for edit in sorted(edits):
        if not apart or edit.start >= apart[-1].end:
            apart.append(edit)
    return apart


def _in_blocks(text: str) -> Iterator[Edit]:
    """Yield the line breaks within each indented block that holds only pieces of a value, or only words."""
    for block in re.finditer(_BLOCK_START, text):
        indent = block[1]
        line = re.compile(_BLOCK_LINE).match(text, block.end())
        while line:
            position = text.find("\n", line.end()) + 1
            if not position or not text.startswith(indent, position):
                break
            above, line = line, re.compile(_BLOCK_LINE).match(text, position + len(indent))
            if line:
                yield Edit(above.end(), line.start(), " " if " " in above[0] + line[0] else "")


def _surroundings(text: str, seams: list[int]) -> list[tuple[int, int]]:
    """Return stretches that do not overlap, each from before a seam to the end of a seam's line."""
    stretches: list[tuple[int, int]] = []
    for seam in seams:
        if stretches and seam <= stretches[-1][1]:
            continue
        start = max(0, seam - _NAME_DISTANCE)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, text.find("\n", seam) + 1 or len(text)))
    return stretches
