"""A text as its reader sees it, without the escapes and invisible characters that could split a credential."""

import re
from bisect import bisect_right

_SIGNS = ("\\", "&", "\x1b", "\u200b", "\u200c", "\u200d", "\u2060", "\ufeff", "\xad")
_ESCAPE = (
    r"\x1b\[[0-9;]{0,40}[A-Za-z]|[\u200b-\u200d\u2060\ufeff\xad]"
    r"|\\{1,4}(?:[nrt\"/_]|u00[2-7][0-9a-fA-F])|&(?:amp|quot);"
)
_MEANINGS = {"n": "\n", "r": "\r", "t": "\t", "&amp;": "&", "&quot;": '"'}


class PlainText:
    """The text with escapes undone, and the way back from its positions to those of the original."""

    def __init__(self, original: str) -> None:
        self.text = original
        self._positions = [0]
        self._shifts = [0]
        if any(sign in original for sign in _SIGNS):
            self.text = re.sub(_ESCAPE, self._undo, original)

    def original_position(self, position: int) -> int:
        return position + self._shifts[bisect_right(self._positions, position) - 1]

    def _undo(self, escape: re.Match[str]) -> str:
        meaning = _meaning(escape[0])
        shift = self._shifts[-1] + len(escape[0]) - len(meaning)
        self._positions.append(escape.end() - shift)
        self._shifts.append(shift)
        return meaning


def _meaning(escape: str) -> str:
    if escape[0] not in "\\&":
        return ""
    code = escape.lstrip("\\")
    if code.startswith("u"):
        return chr(int(code[1:], 16))
    return _MEANINGS.get(code, code)
