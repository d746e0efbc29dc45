"""Changes a YAML or JSON document by splicing its text, so that every other byte stays as it was."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gstack.graph import dump
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, FaultError, refusal
from gstack.graph.node import QUOTED_STYLES, Node, Style
from gstack.graph.source import Source
from gstack.graph.tree import Tree

Place = tuple[str | int, ...]  # The keys and indexes that lead from the root to a value

_LINE_END = re.compile(r"[\r\n]|\Z")
_TRAILING_COMMENT = re.compile(r"[ \t]*(?P<comma>,?)[ \t]*#[^\r\n]*")


class _Splice(NamedTuple):
    """Text that takes the place of the source's text between two offsets."""

    start: int
    end: int
    text: str


class Editor:
    """Collects edits to one document, which `result` then applies."""

    def __init__(self, source: Source) -> None:
        self.root = source.parse()
        self._source = source
        self._text = source.text
        self._newline = "\r\n" if "\r\n" in source.text else "\n"
        self._expected = self.root.plain()  # What the edited text must parse to
        self._splices: list[_Splice] = []

    def put(self, place: Place, fields: dict[str, Any], after: str | None = None) -> None:
        """Set fields of the mapping at `place`. New ones follow the key `after`, or else the last key."""
        mapping, expected = self._find(place, dict)
        new_fields = {}
        for name, value in fields.items():
            if name not in mapping.fields:
                new_fields[name] = value
            elif expected[name] != value:
                self._replace_value(mapping[name], value)
        expected.update(fields)
        if new_fields:
            self._add_fields(mapping, new_fields, after)

    def append(self, place: Place, values: list[Any]) -> None:
        """Add values to the list at `place`, in the style of its last entry."""
        sequence, expected = self._find(place, list)
        expected.extend(values)
        if not values:
            return
        if not sequence.items:
            self._fill_empty_brackets(sequence, [self._inline(value) for value in values])
        elif sequence.style is Style.FLOW:
            self._insert_in_brackets(sequence.items[-1], [self._inline(value) for value in values])
        else:
            self._add_dashed_entries(sequence.items[-1], values)

    def result(self) -> Source:
        """Return the edited file, or raise FaultError with the code `edit-unsafe`.

        The text is parsed again, to prove that it says what was meant and nothing else.
        """
        edited = self._source._replace(text=self._spliced_text())
        try:
            edited.encode()
            found = edited.parse().plain()
        except (FaultError, UnicodeEncodeError) as error:
            raise self._refusal() from error
        if _comparable(found) != _comparable(self._expected):
            raise self._refusal()
        return edited

    def _spliced_text(self) -> str:
        pieces = []
        position = 0
        for splice in sorted(self._splices, key=lambda splice: splice.start):
            pieces += [self._text[position : splice.start], splice.text]
            position = splice.end
        return "".join(pieces) + self._text[position:]

    def _find(self, place: Place, kind: type) -> tuple[Node, Any]:
        """Return the collection at `place`, as it is written and as it is expected to become."""
        node, expected = self.root, self._expected
        for step in place:
            node, expected = node.value[step], expected[step]
        if not isinstance(node.value, kind):
            raise self._refusal()
        return node, expected

    def _replace_value(self, old: Node, value: Any) -> None:
        written = self._inline(value)
        needs_no_quotes = written == value
        if old.style in QUOTED_STYLES and needs_no_quotes and old.style not in value:
            written = f"{old.style}{value}{old.style}"  # Keep the author's quotes
        old_text = self._text[old.start : old.end].rstrip()
        if not old_text:  # The key's colon had nothing after it
            written = f" {written}"
        self._splices.append(_Splice(old.start, old.start + len(old_text), written))

    def _add_fields(self, mapping: Node, fields: dict[str, Any], after: str | None) -> None:
        pairs = [f"{self._inline(name)}: {self._inline(value)}" for name, value in fields.items()]
        if not mapping.fields:
            self._fill_empty_brackets(mapping, pairs)
            return
        if after is None or after not in mapping.fields:
            after = list(mapping.fields)[-1]
        previous = mapping[after]
        if mapping.style is Style.FLOW:
            self._insert_in_brackets(previous, pairs)
        else:
            self._insert_lines(previous, dump.mapping_lines(fields), aligned_with=previous.head.start)

    def _add_dashed_entries(self, last: Node, values: list[Any]) -> None:
        lines = []
        for value in values:
            if last.style is Style.FLOW:
                lines.append(f"- {dump.inline(value)}")
            else:
                lines += dump.entry_lines(value)
        last_dash = self._text.rfind("-", 0, last.start)
        self._insert_lines(last, lines, aligned_with=last_dash)

    def _insert_lines(self, previous: Node, lines: list[str], aligned_with: int) -> None:
        """Insert lines below a value, in the column of the offset `aligned_with`."""
        value_end = previous.end
        if self._text.endswith("\n", 0, value_end):  # Only a block scalar ends after its line break
            value_end -= len(self._newline)
        line_end = _LINE_END.search(self._text, value_end)
        assert line_end  # The end of the text matches too
        indent = " " * len(self._line_before(aligned_with))
        self._insert(line_end.start(), "".join(f"{self._newline}{indent}{line}" for line in lines))

    def _fill_empty_brackets(self, collection: Node, entries: list[str]) -> None:
        self._insert(collection.end - 1, ", ".join(entries))

    def _insert_in_brackets(self, previous: Node, entries: list[str]) -> None:
        """Insert entries after another in brackets, each on its own line if that one is."""
        indent = self._line_before(previous.head.start)
        if not indent.isspace():
            self._insert(previous.end, "".join(f", {entry}" for entry in entries))
            return
        new_lines = ",".join(f"{self._newline}{indent}{entry}" for entry in entries)
        # A comment stays on the line of the entry that it speaks of
        comment = _TRAILING_COMMENT.match(self._text, previous.end)
        if comment is None:
            self._insert(previous.end, f",{new_lines}")
        elif comment["comma"]:
            self._insert(comment.end(), f"{new_lines},")
        else:
            self._insert(previous.end, ",")
            self._insert(comment.end(), new_lines)

    def _insert(self, offset: int, text: str) -> None:
        self._splices.append(_Splice(offset, offset, text))

    def _line_before(self, offset: int) -> str:
        """Return the text from the start of a line up to this offset."""
        line_start = self._text.rfind("\n", 0, offset) + 1
        return self._text[line_start:offset]

    def _inline(self, value: Any) -> str:
        if self._source.is_json:
            return dump.inline_json(value)
        return dump.inline(value)

    def _refusal(self) -> FaultError:
        message = (
            "gstack cannot edit this file safely. Write out its anchors and aliases, and save it as UTF-8."
        )
        return refusal(self._source.path, Code.EDIT_UNSAFE, message)


@contextlib.contextmanager
def editing(tree: Tree, path: Path, unsettled: list[Fault], *, markdown: bool = False) -> Iterator[Editor]:
    """Edit a file of the tree that is known to parse.

    After a FaultError the file stays as it was and the faults join `unsettled`, so other files can go on.
    """
    editor = Editor(tree.source(path, markdown=markdown))
    try:
        yield editor
        tree.update(editor.result())
    except FaultError as error:
        unsettled += error.faults


def _comparable(value: Any) -> Any:
    """Return the value with each scalar spelled out, since NaN differs from itself and True equals 1."""
    if isinstance(value, dict):
        return {name: _comparable(child) for name, child in value.items()}
    if isinstance(value, list):
        return [_comparable(child) for child in value]
    if isinstance(value, str):
        return repr(str(value))  # A StrEnum is written as its text
    return repr(value)
