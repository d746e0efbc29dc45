"""Reads YAML 1.2 or JSON as one kind of event stream, from which `parse` builds a document.

libyaml supplies YAML's syntax. Its types are those of YAML 1.1, where `yes` is true, so scalars get their
types here.
"""

import json
import re
from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from typing import Any, NamedTuple

import yaml

from gstack.graph.node import Style

# YAML 1.2's core schema: each form of unquoted scalar that is not text, and how to get its value
_CORE_TYPES: list[tuple[re.Pattern[str], Callable[[str], Any]]] = [
    (re.compile(r"|~|null|Null|NULL"), lambda _: None),
    (re.compile(r"true|True|TRUE|false|False|FALSE"), lambda text: text.lower() == "true"),
    (re.compile(r"[-+]?[0-9]{1,300}"), int),
    (re.compile(r"0o[0-7]{1,300}|0x[0-9a-fA-F]{1,300}"), lambda text: int(text, 0)),
    (re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"), float),
    (re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"), lambda text: float(text.replace(".", ""))),
]
_CORE_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}

# These characters are text to Agent Graph, but line breaks or errors to libyaml.
# While libyaml reads, a private-use character stands in for each.
_CONTROL_CHARACTERS = [*range(1, 9), 11, 12, *range(14, 32), *range(0x7F, 0xA0), 0x2028, 0x2029]
_TO_STAND_INS = {character: 0x100000 + character for character in _CONTROL_CHARACTERS}
_FROM_STAND_INS = {stand_in: character for character, stand_in in _TO_STAND_INS.items()}

# libyaml refuses an emoji that is written as two `\u` escapes, as JSON has it. Their backslashes get a stand-in
_BACKSLASH = "\U0010005c"
_SURROGATE_ESCAPE = re.compile(r"(\\\\)|\\(?=u[dD][89a-fA-F][0-9a-fA-F]{2})")
# Where libyaml lets a comment begin with no space before it: after a value, a comma, a colon or a block's indicator
_COMMENT_AFTER_VALUE = re.compile(r"(?<=\S)(?: *[,:])?#")
_COMMENT_AFTER_INDICATOR = re.compile(r"[|>][0-9+-]*#")

_TAB_ON_IDLE_LINE = re.compile(r"^\t[ \t]*(?=(?P<comment>#)|\r?$)", re.MULTILINE)
# A string, a bracket or a bare word. Commas and colons are left for `json` to check
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+')


class EventKind(StrEnum):
    OPEN = auto()
    CLOSE = auto()
    SCALAR = auto()
    ALIAS = auto()


class MergeKey(str):
    """The key `<<` in a document that declares YAML 1.1, where it brings in the fields of other mappings."""

    __slots__ = ()


class Event(NamedTuple):
    kind: EventKind
    start: int  # Offsets into the text
    end: int
    value: Any = None  # A scalar, the empty collection that opens, or the anchor that an alias names
    style: Style = Style.PLAIN
    anchor: str | None = None


def plain_scalar(text: str) -> Any:
    """Return the value of an unquoted YAML 1.2 scalar."""
    for form, convert in _CORE_TYPES:
        if form.fullmatch(text):
            return convert(text)
    return text


def _plain_scalar_of_1_1(text: str) -> Any:
    if text == "<<":
        return MergeKey(text)
    if text in ("y", "Y", "n", "N"):  # PyYAML leaves these out
        return text in "yY"
    loader = yaml.SafeLoader("")
    tag = loader.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
    if tag.endswith((":str", ":value")):
        return text if text.startswith("0o") else plain_scalar(text)
    return loader.construct_document(yaml.ScalarNode(tag, text))


def line_starts(text: str) -> list[int]:
    """Return the offset at which each line begins."""
    return [0, *(line_break.end() for line_break in re.finditer(r"\r\n?|\n", text))]


def from_json(text: str) -> Iterator[Event]:
    """Yield the events of a JSON text, or raise JSONDecodeError.

    The grammar is checked last, so that the reader can refuse a text that is too deep before `json` sees it.
    """
    for token in _JSON_TOKEN.finditer(text):
        start, end = token.span()
        if token[0] == "[":
            yield Event(EventKind.OPEN, start, end, [], Style.FLOW)
        elif token[0] == "{":
            yield Event(EventKind.OPEN, start, end, {}, Style.FLOW)
        elif token[0] in ("]", "}"):
            yield Event(EventKind.CLOSE, start, end)
        else:
            yield Event(EventKind.SCALAR, start, end, _json_scalar(token), Style.DOUBLE_QUOTED)
    json.loads(text)


def _json_scalar(token: re.Match[str]) -> Any:
    """Return a token's value. An error gives its position in the whole text."""
    if token[0].lstrip("-") in ("NaN", "Infinity"):  # Python accepts these, and JavaScript does not
        raise json.JSONDecodeError(f"{token[0]} is no JSON value", token.string, token.start())
    try:
        return json.loads(token[0])
    except json.JSONDecodeError as error:
        raise json.JSONDecodeError(error.msg, token.string, token.start() + error.pos) from error


def from_yaml(text: str) -> Iterator[Event]:
    """Yield the events of a YAML text, or raise YAMLError."""
    starts = line_starts(text)

    def offset(mark: Any) -> int:
        if mark.line >= len(starts):
            return len(text)
        return int(starts[mark.line] + mark.column)

    read_plain = plain_scalar
    for event in yaml.parse(_acceptable_to_libyaml(text), yaml.CBaseLoader):
        start, end = offset(event.start_mark), offset(event.end_mark)
        if _COMMENT_AFTER_VALUE.match(text, end) or _COMMENT_AFTER_INDICATOR.match(text, start):
            mark = yaml.Mark("", start, text.count("\n", 0, start), 0, None, 0)
            raise yaml.MarkedYAMLError(problem="a comment needs a space before its '#'", problem_mark=mark)
        if isinstance(event, yaml.DocumentStartEvent) and event.version == (1, 1):
            read_plain = _plain_scalar_of_1_1
        elif isinstance(event, yaml.ScalarEvent):
            style = Style(event.style or Style.PLAIN)
            yield Event(EventKind.SCALAR, start, end, _yaml_scalar(event, read_plain), style, event.anchor)
        elif isinstance(event, yaml.AliasEvent):
            yield Event(EventKind.ALIAS, start, end, event.anchor)
        elif isinstance(event, yaml.MappingStartEvent):
            yield Event(EventKind.OPEN, start, end, {}, _collection_style(event), event.anchor)
        elif isinstance(event, yaml.SequenceStartEvent):
            yield Event(EventKind.OPEN, start, end, [], _collection_style(event), event.anchor)
        elif isinstance(event, yaml.CollectionEndEvent):
            yield Event(EventKind.CLOSE, start, end)


def _acceptable_to_libyaml(text: str) -> str:
    """Return a text of the same length, without what YAML 1.2 allows and libyaml refuses.

    That is control characters, escaped surrogates, and a tab that opens a blank line or a comment line.
    """

    def without_tabs(indent: re.Match[str]) -> str:
        filler = indent["comment"] or " "
        return filler * len(indent[0])

    text = _SURROGATE_ESCAPE.sub(lambda escape: escape[1] or _BACKSLASH, text)
    return _TAB_ON_IDLE_LINE.sub(without_tabs, text).translate(_TO_STAND_INS)


def _yaml_scalar(event: yaml.ScalarEvent, read_plain: Callable[[str], Any]) -> Any:
    text = event.value.translate(_FROM_STAND_INS)
    if event.style == Style.DOUBLE_QUOTED and _BACKSLASH in text:
        halves = re.sub(f"{_BACKSLASH}u(....)", lambda escape: chr(int(escape[1], 16)), text)
        text = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = text.replace(_BACKSLASH, "\\")
    is_bare = not event.tag and not event.style
    if is_bare or event.tag in _CORE_TAGS:
        return read_plain(text)
    return text


def _collection_style(event: yaml.CollectionStartEvent) -> Style:
    if event.flow_style:
        return Style.FLOW
    return Style.PLAIN
