"""A text as its reader sees it, without the escapes and invisible characters that could split a credential."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

_SIGNS = ("\\", "&", "\x1b", "\u200b", "\u200c", "\u200d", "\u2060", "\ufeff", "\xad")
_ESCAPE = (
    r"\x1b\[[0-9;]{0,40}[A-Za-z]|[\u200b-\u200d\u2060\ufeff\xad]"
    r"|\\{1,6}(?:[nrt\"/_]|u00[2-7][0-9a-fA-F])|&(?:amp|quot);"
)
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t", "&amp;": "&", "&quot;": '"'}


class Edit(NamedTuple):
    start: int
    end: int
    replacement: str


class Rewritten:
    """A text after some edits, and the way back from its positions to those of the original."""

    def __init__(self, original: str, edits: Iterable[Edit]) -> None:
        self.edit_ends: list[int] = []  # In the new text
        self._shifts = [0]
        pieces = []
        position = 0
        for start, end, replacement in edits:
            pieces += [original[position:start], replacement]
            position = end
            self._shifts.append(self._shifts[-1] + end - start - len(replacement))
            self.edit_ends.append(end - self._shifts[-1])
        self.text = "".join([*pieces, original[position:]])

    def original_position(self, position: int) -> int:
        return position + self._shifts[bisect_right(self.edit_ends, position)]

    def new_position(self, original: int) -> int:
        edits = bisect_right(range(len(self.edit_ends)), original, key=self._original_end)
        return original - self._shifts[edits]

    def _original_end(self, edit: int) -> int:
        return self.edit_ends[edit] + self._shifts[edit + 1]


def unescaped(text: str) -> Rewritten:
    """Return the text with its escapes undone."""
    if not any(sign in text for sign in _SIGNS):
        return Rewritten(text, [])
    return Rewritten(
        text, (Edit(*escape.span(), _meaning(escape[0])) for escape in re.finditer(_ESCAPE, text))
    )


def _meaning(escape: str) -> str:
    if escape[0] not in "\\&":
        return ""
    code = escape.lstrip("\\")
    if code.startswith("u"):
        return chr(int(code[1:], 16))
    if code == "n" and escape.count("\\") % 3 == 0:  # A line that ends in a backslash, in JSON once or twice
        return "\\\n"
    return _MEANINGS.get(code, code)
