"""YAML 1.2 and JSON, read as Agent Graph reads them.

libyaml supplies the syntax. Its types are those of YAML 1.1, where `yes` is true and a key may repeat, so the
values are built here.
"""

import bisect
import dataclasses
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from gstack.graph.faults import FaultError, quoted, refusal
from gstack.graph.node import Node

MAX_DEPTH = 64
MAX_VALUES = 200_000  # With aliases expanded
MAX_ALIAS_USES = 99  # Agent Graph's own limit

_CORE_TYPES: list[tuple[re.Pattern[str], Callable[[str], Any]]] = [
    (re.compile(r"|~|null|Null|NULL"), lambda _: None),
    (re.compile(r"true|True|TRUE|false|False|FALSE"), lambda text: text.lower() == "true"),
    (re.compile(r"[-+]?[0-9]{1,300}"), int),
    (re.compile(r"0o[0-7]{1,300}|0x[0-9a-fA-F]{1,300}"), lambda text: int(text, 0)),
    (re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?"), float),
    (re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)"), lambda text: float(text.replace(".", ""))),
]
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}

# Text to Agent Graph, but line breaks or errors to libyaml, which sees private-use characters in their place
_ODD = [*range(1, 9), 11, 12, *range(14, 32), *range(0x7F, 0xA0), 0x2028, 0x2029]
_HIDE = {code: 0x100000 + code for code in _ODD}
_SHOW = {hidden: code for code, hidden in _HIDE.items()}

_TABBED = re.compile(r"^\t[ \t]*(?=(#)|\r?$)", re.M)  # Blank and comment lines, which libyaml refuses

_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}"]+')


class _Event(NamedTuple):
    kind: str  # open, close, scalar or alias
    start: int
    end: int
    value: Any = None
    style: str = ""
    anchor: str | None = None


def resolve(text: str) -> Any:
    """The value of an unquoted YAML scalar."""
    return next((convert(text) for form, convert in _CORE_TYPES if form.fullmatch(text)), text)


def parse(text: str, file: Path, *, as_json: bool) -> Node:
    """The file's one document; FaultError with `parse-failed` if it is none."""
    builder = _Builder(text, file, keys_may_repeat=as_json)
    try:
        for event in _json_events(text) if as_json else _yaml_events(text, builder.line_starts):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = " ".join(part for part in (error.problem, error.context) if part)
        raise refusal(file, "parse-failed", f"Not YAML: {problem}. Mend the syntax.", line) from error
    except json.JSONDecodeError as error:
        raise refusal(file, "parse-failed", f"Not JSON: {error.msg}. Mend it.", error.lineno) from error
    except (yaml.YAMLError, ValueError) as error:
        raise refusal(file, "parse-failed", f"Cannot be parsed: {error}. Mend it.") from error
    return builder.root or Node(file, 1)


def _json_events(text: str) -> Iterator[_Event]:
    """Tokens first, so that the limits apply before `json` checks the grammar."""
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in ("[", "{"):
            yield _Event("open", *token.span(), [] if token[0] == "[" else {}, "flow")
        elif token[0] in ("]", "}"):
            yield _Event("close", *token.span())
        else:
            yield _Event("scalar", *token.span(), _json_scalar(token), '"')
    json.loads(text)


def _json_scalar(token: re.Match[str]) -> Any:
    if token[0].lstrip("-") in ("NaN", "Infinity"):
        raise json.JSONDecodeError(f"{token[0]} is no JSON value", token.string, token.start())
    try:
        return json.loads(token[0])
    except json.JSONDecodeError as error:
        raise json.JSONDecodeError(error.msg, token.string, token.start() + error.pos) from error


def _yaml_events(text: str, line_starts: list[int]) -> Iterator[_Event]:
    def offset(mark: Any) -> int:
        return int(line_starts[mark.line] + mark.column) if mark.line < len(line_starts) else len(text)

    untabbed = _TABBED.sub(lambda indent: (indent[1] or " ") * len(indent[0]), text)
    for event in yaml.parse(untabbed.translate(_HIDE), yaml.CBaseLoader):
        span = offset(event.start_mark), offset(event.end_mark)
        if isinstance(event, yaml.ScalarEvent):
            value = event.value.translate(_SHOW)
            typed = event.tag in _TYPED_TAGS or (not event.tag and not event.style)
            yield _Event("scalar", *span, resolve(value) if typed else value, event.style or "", event.anchor)
        elif isinstance(event, yaml.AliasEvent):
            yield _Event("alias", *span, event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            empty: object = {} if isinstance(event, yaml.MappingStartEvent) else []
            yield _Event("open", *span, empty, "flow" if event.flow_style else "", event.anchor)
        elif isinstance(event, yaml.CollectionEndEvent):
            yield _Event("close", *span)


@dataclasses.dataclass
class _Frame:
    """A collection that is being read."""

    node: Node
    anchor: str | None
    values_before: int
    key: Node | None = None


@dataclasses.dataclass
class _Anchor:
    node: Node
    size: int
    uses: int = 0


class _Builder:
    def __init__(self, text: str, file: Path, *, keys_may_repeat: bool) -> None:
        self.text, self.file, self.keys_may_repeat = text, file, keys_may_repeat
        self.line_starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
        self.root: Node | None = None
        self._open: list[_Frame] = []
        self._anchors: dict[str, _Anchor] = {}
        self._values = 0

    def take(self, event: _Event) -> None:
        line = bisect.bisect_right(self.line_starts, event.start)
        node = Node(self.file, line, event.value, event.start, event.end, event.style)
        self._values += 1
        if event.kind == "open":
            self._open.append(_Frame(node, event.anchor, self._values))
        elif event.kind == "close":
            self._close(node)
        elif event.kind == "alias":
            self._add(self._aliased(node))
        else:
            self._add(node, event.anchor)
        if len(self._open) > MAX_DEPTH:
            raise self._refusal(node, f"This nests deeper than the limit of {MAX_DEPTH}. Flatten it.")
        if self._values > MAX_VALUES:
            raise self._refusal(node, f"The file is over the limit of {MAX_VALUES:,} values. Split it.")

    def _close(self, bracket: Node) -> None:
        if not self._open:
            raise self._refusal(bracket, "This bracket closes nothing. Remove it.")
        frame = self._open.pop()
        node = frame.node
        node.end = bracket.end if node.style == "flow" else [*node.items, *node.fields.values()][-1].end
        self._add(node, frame.anchor, self._values - frame.values_before)

    def _aliased(self, alias: Node) -> Node:
        anchor = self._anchors.get(alias.value)
        if anchor is None:
            raise self._refusal(alias, f"No complete value above has the anchor &{alias.value}. Add it.")
        anchor.uses += 1
        if anchor.uses > MAX_ALIAS_USES:
            raise self._refusal(alias, f"An anchor has at most {MAX_ALIAS_USES} uses. Write the value out.")
        self._values += anchor.size
        return dataclasses.replace(anchor.node, line=alias.line, start=alias.start, end=alias.end, key=None)

    def _add(self, node: Node, anchor: str | None = None, size: int = 1) -> None:
        if anchor:
            self._anchors[anchor] = _Anchor(node, size)
        if self._open and not self._open[-1].node.style and node.style in ("flow", "'", '"'):
            self._check_indentation(node, self._open[-1].key)
        if not self._open:
            if self.root:
                raise self._refusal(node, "A second document starts here. Keep one to a file.")
            self.root = node
        elif isinstance((frame := self._open[-1]).node.value, list):
            frame.node.value.append(node)
        elif frame.key is None:
            frame.key = node
        else:
            frame.node.value[self._name(frame.key, frame.node)] = node
            node.key, frame.key = frame.key, None

    def _check_indentation(self, node: Node, key: Node | None) -> None:
        """In YAML 1.2 a value that runs on stays right of its key or dash. libyaml lets that pass."""
        rest = self.text[node.start : node.end].split("\n")[1:]
        before = self.text[self.line_starts[node.line - 1] : node.start] if rest else ""
        column = key.start - self.line_starts[key.line - 1] if key else before.rfind("-")
        for number, line in enumerate(rest, node.line + 1):
            content = line.lstrip(" ")
            in_brackets = node.style == "flow"
            closing = in_brackets and number == node.line + len(rest) and content in ("]", "}")
            ignored = not content.strip() or (in_brackets and content.lstrip().startswith("#"))
            if not ignored and len(line) - len(content) + closing <= column:
                message = "This line continues the value above it. Indent it further."
                raise refusal(self.file, "parse-failed", message, number)

    def _name(self, key: Node, mapping: Node) -> str:
        name = key.value if isinstance(key.value, str) else self.text[key.start : key.end]
        if name in mapping.fields and not self.keys_may_repeat:
            raise self._refusal(key, f"The key {quoted(name)} is repeated. Keep one.")
        return name

    def _refusal(self, node: Node, message: str) -> FaultError:
        return refusal(self.file, "parse-failed", message, node.line)
