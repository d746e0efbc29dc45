"""Editing JSON as text, so that every byte outside the edit stays as the user wrote it."""

import codecs
import json
import re
from typing import Any, NamedTuple

Pointer = tuple[str | int, ...]  # The keys and indexes that lead to a value

_BETWEEN = re.compile(r"[\s\ufeff,:]*")
_DECODER = json.JSONDecoder()
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class _Member(NamedTuple):
    """An item of a list, or a key with its value, by its offsets in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """A JSON file. Call `value` first: the edits take the text to be valid."""

    def __init__(self, data: bytes) -> None:
        self._encoding = _UTF_16.get(data[:2], "utf-8")
        self.text = data.decode(self._encoding, "surrogateescape")

    def to_bytes(self) -> bytes:
        return self.text.encode(self._encoding, "surrogateescape")

    def is_blank(self) -> bool:
        return not self.text.removeprefix("\ufeff").strip()

    def value(self, pointer: Pointer = ()) -> Any:
        found = json.loads(self.text.removeprefix("\ufeff"))
        for key in pointer:
            found = found[key]
        return found

    def inside(self, pointer: Pointer) -> str:
        """Return the text between the brackets of a list or object."""
        start, end = self._span(pointer)
        return self.text[start + 1 : end - 1]

    def set_inside(self, pointer: Pointer, text: str) -> None:
        start, end = self._span(pointer)
        self._splice(start + 1, end - 1, text)

    def replace(self, pointer: Pointer, value: str) -> None:
        self._splice(*self._span(pointer), json.dumps(value, ensure_ascii=False))

    def append(self, pointer: Pointer, value: Any, key: str | None = None) -> None:
        """Add an item to a list, or a key to an object, laid out like its neighbours."""
        start, _ = self._span(pointer)
        members = self._members(start)
        if members:
            last = members[-1]
            gap = self.text[len(self.text[: last.start].rstrip()) : last.start]
            self._splice(last.end, last.end, f",{gap}{self._format(key, value, gap)}")
        elif pointer and "\n" not in self.text.strip():
            self.set_inside(pointer, self._format(key, value, ""))
        else:
            line = self.text[:start].rpartition("\n")[2]
            closing_gap = self._newline() + line[: len(line) - len(line.lstrip(" \t"))]
            gap = closing_gap + self._indent()
            self.set_inside(pointer, gap + self._format(key, value, gap) + closing_gap)

    def remove(self, pointer: Pointer) -> None:
        """Take out a member with its comma. This undoes `append`, except in what was empty before."""
        members = self._members(self._span(pointer[:-1])[0])
        member = _find(members, pointer[-1])
        index = members.index(member)
        if index > 0:
            self._splice(members[index - 1].end, member.end, "")
        elif len(members) > 1:
            self._splice(member.start, members[1].start, "")
        else:
            self.set_inside(pointer[:-1], "")

    def _format(self, key: str | None, value: Any, gap: str) -> str:
        """Return a member's text: on one line, unless the gap before it starts a new line."""
        if "\n" in gap:
            line_start = self._newline() + gap.rpartition("\n")[2]
            text = json.dumps(value, indent=self._indent(), ensure_ascii=False).replace("\n", line_start)
        else:
            text = json.dumps(value, ensure_ascii=False)
        return text if key is None else f"{json.dumps(key)}: {text}"

    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def _indent(self) -> str:
        found = re.search(r'(?m)^[ \t]+(?=")', self.text)
        return found[0] if found else "  "

    def _splice(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]

    def _span(self, pointer: Pointer) -> tuple[int, int]:
        start = self._next_token(0)
        for key in pointer:
            start = _find(self._members(start), key).value_start
        return start, _DECODER.raw_decode(self.text, start)[1]

    def _members(self, opening: int) -> list[_Member]:
        """Return the members of the list or object whose bracket is at this offset."""
        members: list[_Member] = []
        start = self._next_token(opening + 1)
        while self.text[start] not in "]}":
            key, value_start = len(members), start
            if self.text[opening] == "{":
                key, key_end = _DECODER.raw_decode(self.text, start)
                value_start = self._next_token(key_end)
            end = _DECODER.raw_decode(self.text, value_start)[1]
            members.append(_Member(key, start, value_start, end))
            start = self._next_token(end)
        return members

    def _next_token(self, offset: int) -> int:
        between = _BETWEEN.match(self.text, offset)
        return between.end() if between else offset


def _find(members: list[_Member], key: str | int) -> _Member:
    """Return the last member with this key, which is the one that counts when a key is repeated."""
    return [member for member in members if member.key == key][-1]
