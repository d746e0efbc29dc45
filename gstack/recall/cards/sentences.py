"""A block of Markdown or reStructuredText as sentences, each with its line."""

import re
from collections.abc import Iterator

from gstack.records import markup
from gstack.records.outline import Block, Kind

LONGEST = 600  # Characters. A longer sentence is taken in parts
CODE = 300  # Characters that are kept of a block of code

_STOP = re.compile(r"""[.!?]["'”’)*_]*\s+(?=[^\sa-z])|[。！？][」』”）]*\s*""")
_NO_END = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|St|No|Fig|[A-Z])|^\W*\d+)$")
_TAG = re.compile(
    r"</?(?:a|b|i|p|br|div|span|img|em|strong|details|summary|table|t[rdh]|[uo]l|li|su[bp])\b[^<>]*>"
)


def of_block(block: Block) -> Iterator[tuple[int, str]]:
    """Yield each sentence on one line, as written but for pictures, the addresses of links and struck text."""
    if block.kind is Kind.CODE:
        code = re.sub(r"(?m)^\s*(?:```|~~~).*", "", block.text[: 4 * CODE])
        pieces = [(0, " ".join(code.split())[:CODE])]
    elif block.kind is Kind.ROW:
        pieces = [(0, _tidy(block.text[:LONGEST]))]
    else:
        text = re.sub(r"(?s)~~.{1,2000}?~~", lambda struck: "\n" * struck[0].count("\n"), block.text)
        pieces = [(offset, _tidy(piece)) for offset, piece in _split(text)]
    for offset, piece in pieces:
        if re.search(r"\w", piece):
            yield block.line + offset, piece


def _split(text: str) -> Iterator[tuple[int, str]]:
    """Yield the sentences of a paragraph, each with the number of line ends before it."""
    start = offset = 0
    for end in [*_ends(text), len(text)]:
        while start < end:
            cut = end
            if end - start > LONGEST:
                cut = text.rfind(" ", start + 1, start + LONGEST) + 1 or start + LONGEST
            yield offset, text[start:cut]
            offset += text.count("\n", start, cut)
            start = cut


def _ends(text: str) -> Iterator[int]:
    for stop in _STOP.finditer(text):
        if not (stop[0][0] == "." and _NO_END.search(text[max(0, stop.start() - 8) : stop.start()])):
            yield stop.end()


def _tidy(text: str) -> str:
    if "](" in text:
        text = re.sub(markup.LINK, r"\1", re.sub(f"!{markup.LINK}", "", text))
    if "<" in text:
        text = _TAG.sub(" ", re.sub(r"`([^`<]+?)\s+<[^`<>]*>`_+", r"\1", text))
    return " ".join(text.split())
