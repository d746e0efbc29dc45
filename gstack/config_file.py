"""The lines of config.yaml, read as people type them.

It is not given to a YAML parser: the TypeScript gstack writes values unquoted, and one that is no valid
YAML must not hide the other settings.
"""

import json
import re
from typing import NamedTuple

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[“”„][^“”]*[“”]|[‘’][^‘’]*[‘’]"""
_VALUE = rf"(?:[ \t]*(?P<value>{_QUOTED}|.*?))??(?P<comment>[ \t]+#.*)?\s*"
_KEY_LINE = re.compile(rf"""\s*["']?(?P<key>\w[\w@.-]*(?: \w+)?)["']?\s*[:=：](?!//){_VALUE}""")
_FURTHER_LINE = re.compile(rf"\s*(?:[-*•](?=\s)|-)?{_VALUE}")
_STARTS_A_KEY = re.compile(r"""["']?\w[\w@.-]*(?: \w+)?["']?\s*[:=：]|\s+[\w@-]+\s*:(\s|$)|---""")
_ITEM = re.compile(rf"\s*({_QUOTED}|[^,]*?)\s*(?:,|$)")
_BLOCK_MARK = re.compile(r"[|>][+-]?")


class Assignment(NamedTuple):
    key: str  # As typed
    value: str  # A list of several lines is given as `a, b`
    comment: str
    lines: list[int]  # The indexes of the key's line, and of those that carry on its value


def assignments(lines: list[str]) -> list[Assignment]:
    """Return each key with its value, in the order of the file."""
    found = []
    index = 0
    while index < len(lines):
        match = _KEY_LINE.fullmatch(lines[index])
        if not match:
            index += 1
            continue
        further = _further_lines(lines, index)
        value = _whole_value(match["value"] or "", [lines[at] for at in further])
        found.append(Assignment(match["key"], value, (match["comment"] or "").rstrip(), [index, *further]))
        index = found[-1].lines[-1] + 1
    return found


def _further_lines(lines: list[str], key_index: int) -> list[int]:
    """Return the indexes of the list items and indented lines that follow a key."""
    further = []
    for index in range(key_index + 1, len(lines)):
        line = lines[index]
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if _STARTS_A_KEY.match(line) or not (line[0].isspace() or line[0] in "-*•[]"):
            break
        further.append(index)
    return further


def _whole_value(first: str, lines: list[str]) -> str:
    if not lines:
        return _unquote(first)
    parts = [] if _BLOCK_MARK.fullmatch(first) else [first]
    for line in lines:
        if match := _FURTHER_LINE.fullmatch(line):
            parts.append(match["value"] or "")
    listed = items(",".join(part for part in parts if part))
    return ", ".join(json.dumps(item, ensure_ascii=False) if "," in item else item for item in listed)


def _unquote(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return value
    if value[0] == '"':
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value[1:-1].replace("''", "'")


def items(value: str) -> list[str]:
    """Return the items of `a, b` or `[a, "b"]`."""
    if value.startswith("["):
        value = value[1:].removesuffix("]")
    unquoted = (_unquote(item) for item in _ITEM.findall(value))
    return [item for item in unquoted if item]


def quoted(value: str) -> str:
    """Return the value as it must be written to come back the same."""
    if re.fullmatch(r"[\w/~.][^#'\"]*", value) and not re.search(r": |[: ]$", value):
        return value
    return json.dumps(value, ensure_ascii=False)


def with_line(lines: list[str], line: str, replaced: Assignment | None) -> list[str]:
    """Return the lines with this one in place of an assignment, or at the end. Comment lines stay."""
    end = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    if replaced is None:
        return [*(kept.rstrip("\r\n") + end for kept in lines), line + end]
    first = replaced.lines[0]
    after = [kept for index, kept in enumerate(lines) if index > first and index not in replaced.lines]
    return [*lines[:first], line + replaced.comment + end, *after]
