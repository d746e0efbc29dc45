"""Builds a document from YAML 1.2 or JSON, and refuses what Agent Graph's parser refuses."""

import bisect
import dataclasses
import json
from pathlib import Path

import yaml

from gstack.graph import events
from gstack.graph.codes import Code
from gstack.graph.events import Event, EventKind
from gstack.graph.faults import FaultError, quoted, refusal
from gstack.graph.node import QUOTED_STYLES, Node, Style

MAX_DEPTH = 64
MAX_VALUES = 200_000  # Keys among them, and with aliases expanded
MAX_ALIAS_USES = 99  # Agent Graph's own limit


def parse(text: str, file: Path, *, as_json: bool) -> Node:
    """Return the text's one document, or raise FaultError with the code `parse-failed`."""
    builder = _Builder(text, file, keys_may_repeat=as_json)
    read_events = events.from_json if as_json else events.from_yaml
    try:
        for event in read_events(text):
            builder.take(event)
    except yaml.MarkedYAMLError as error:
        raise _yaml_refusal(file, error) from error
    except json.JSONDecodeError as error:
        raise refusal(file, Code.PARSE_FAILED, f"Not JSON: {error.msg}. Mend it.", error.lineno) from error
    except (yaml.YAMLError, ValueError) as error:
        raise refusal(file, Code.PARSE_FAILED, f"Cannot be parsed: {error}. Mend it.") from error
    return builder.root or Node(file, 1)


def _yaml_refusal(file: Path, error: yaml.MarkedYAMLError) -> FaultError:
    line = 1
    if error.problem_mark:
        line = error.problem_mark.line + 1
    problem = " ".join(part for part in (error.problem, error.context) if part)
    return refusal(file, Code.PARSE_FAILED, f"Not YAML: {problem}. Mend the syntax.", line)


def _merge(mapping: Node) -> None:
    """Replace the key `<<` by the fields that it brings in and the mapping lacks."""
    merged = mapping.fields.pop("<<")
    for other in [merged, *merged.items]:
        for name, value in other.fields.items():
            mapping.fields.setdefault(name, value)


@dataclasses.dataclass
class _OpenCollection:
    """A list or a mapping that is being read."""

    node: Node
    anchor: str | None
    values_before: int
    pending_key: Node | None = None  # A mapping's key whose value comes next


@dataclasses.dataclass
class _Anchor:
    """A value that aliases may repeat."""

    node: Node
    size: int  # How many values each alias adds to the document
    uses: int = 0


class _Builder:
    """Takes events one by one, and leaves the document in `root`."""

    def __init__(self, text: str, file: Path, *, keys_may_repeat: bool) -> None:
        self.root: Node | None = None
        self._text = text
        self._file = file
        self._keys_may_repeat = keys_may_repeat
        self._line_starts = events.line_starts(text)
        self._open: list[_OpenCollection] = []  # The innermost is last
        self._anchors: dict[str, _Anchor] = {}
        self._value_count = 0

    def take(self, event: Event) -> None:
        line = bisect.bisect_right(self._line_starts, event.start)
        node = Node(self._file, line, event.value, event.start, event.end, event.style)
        if event.kind in (EventKind.OPEN, EventKind.SCALAR):
            self._value_count += 1
        match event.kind:
            case EventKind.OPEN:
                self._open.append(_OpenCollection(node, event.anchor, self._value_count - 1))
            case EventKind.CLOSE:
                self._close_collection(node)
            case EventKind.ALIAS:
                self._attach(self._expand_alias(node))
            case EventKind.SCALAR:
                self._remember_anchor(event.anchor, node, size=1)
                self._attach(node)
        if len(self._open) > MAX_DEPTH:
            raise self._refusal(line, f"This nests deeper than the limit of {MAX_DEPTH}. Flatten it.")
        if self._value_count > MAX_VALUES:
            raise self._refusal(line, f"The file is over the limit of {MAX_VALUES:,} values. Split it.")

    def _close_collection(self, closer: Node) -> None:
        if not self._open:
            raise self._refusal(closer.line, "This bracket closes nothing. Remove it.")
        collection = self._open.pop()
        node = collection.node
        if node.style is Style.FLOW:
            node.end = closer.end
        else:  # libyaml puts the end after any comments that follow, so take that of the last child
            children = [*node.items, *node.fields.values()]
            node.end = children[-1].end
        if isinstance(node["<<"].head.value, events.MergeKey):
            _merge(node)
        self._remember_anchor(collection.anchor, node, size=self._value_count - collection.values_before)
        self._attach(node)

    def _remember_anchor(self, name: str | None, node: Node, size: int) -> None:
        if name:
            self._anchors[name] = _Anchor(node, size)

    def _expand_alias(self, alias: Node) -> Node:
        """Return the anchored value, placed where the alias stands."""
        anchor = self._anchors.get(alias.value)
        if anchor is None:
            # The name is not shown, since an unquoted password that starts with `*` reads as an alias
            message = "No complete value above has this alias's anchor. Add it, or put the value in quotes."
            raise self._refusal(alias.line, message)
        anchor.uses += 1
        if anchor.uses > MAX_ALIAS_USES:
            message = f"An anchor has at most {MAX_ALIAS_USES} uses. Write the value out."
            raise self._refusal(alias.line, message)
        self._value_count += anchor.size
        return dataclasses.replace(anchor.node, line=alias.line, start=alias.start, end=alias.end, key=None)

    def _attach(self, node: Node) -> None:
        """Make a finished value the root, or a part of the innermost open collection."""
        if not self._open:
            if self.root:
                raise self._refusal(node.line, "A second document starts here. Keep one to a file.")
            self.root = node
            return
        parent = self._open[-1]
        if parent.node.style is Style.PLAIN and node.style in (Style.FLOW, *QUOTED_STYLES):
            self._check_continuation_lines(node, parent.pending_key)
        if isinstance(parent.node.value, list):
            parent.node.value.append(node)
        elif parent.pending_key is None:
            parent.pending_key = node
        else:
            self._add_field(parent.node, parent.pending_key, node)
            parent.pending_key = None

    def _add_field(self, mapping: Node, key: Node, value: Node) -> None:
        name = key.value
        if not isinstance(name, str):  # A key such as 1 or true counts as it is spelled
            name = self._text[key.start : key.end]
        if name in mapping.fields and not self._keys_may_repeat:
            raise self._refusal(key.line, f"The key {quoted(name)} is repeated. Keep one.")
        value.key = key
        mapping.value[name] = value

    def _check_continuation_lines(self, node: Node, key: Node | None) -> None:
        """Refuse a value in quotes or brackets whose later lines are not right of its key or dash.

        YAML 1.2 demands this, and libyaml lets it pass.
        """
        later_lines = self._text[node.start : node.end].split("\n")[1:]
        if not later_lines:
            return
        owner_column = self._owner_column(node, key)
        in_brackets = node.style is Style.FLOW
        last_number = node.line + len(later_lines)
        for number, line in enumerate(later_lines, node.line + 1):
            content = line.lstrip(" ")
            is_comment = in_brackets and content.lstrip().startswith("#")
            if is_comment or not content.strip():
                continue
            least_indent = owner_column + 1
            if in_brackets and number == last_number and content in ("]", "}"):
                least_indent = owner_column  # The closing bracket may stand right below the key
            if len(line) - len(content) < least_indent:
                raise self._refusal(number, "This line continues the value above it. Indent it further.")

    def _owner_column(self, node: Node, key: Node | None) -> int:
        """Return the column of the key or the dash that a value belongs to."""
        if key:
            return key.start - self._line_starts[key.line - 1]
        before_value = self._text[self._line_starts[node.line - 1] : node.start]
        return before_value.rfind("-")

    def _refusal(self, line: int, message: str) -> FaultError:
        return refusal(self._file, Code.PARSE_FAILED, message, line)
