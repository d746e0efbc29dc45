"""Changes a YAML or JSON document by splicing its text, so that every other byte stays as it was."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gstack.graph import dump
from gstack.graph.faults import Fault, FaultError, refusal
from gstack.graph.node import Node
from gstack.graph.source import Source
from gstack.graph.tree import Tree

Place = tuple[str | int, ...]

_REST_OF_LINE = re.compile(r"[^\r\n]*")
_REMARK = re.compile(r"[ \t]*(,?)[ \t]*#[^\r\n]*")


class Editor:
    def __init__(self, source: Source) -> None:
        self.root = source.parse()
        self._source = source
        self._newline = "\r\n" if "\r\n" in source.text else "\n"
        self._expected = self.root.plain()
        self._splices: list[tuple[int, int, str]] = []

    def put(self, place: Place, fields: dict[str, Any], after: str | None = None) -> None:
        """Sets fields of the mapping at `place`. New ones follow the key `after`, or else the last key."""
        mapping, expected = self._find(place, dict)
        new = {name: value for name, value in fields.items() if name not in mapping.fields}
        for name, value in fields.items():
            if name not in new and expected[name] != value:
                self._replace(mapping[name], value)
        expected.update(fields)
        if not new:
            return
        children = list(mapping.fields.values())
        previous = mapping.fields.get(after or "") or (children[-1] if children else None)
        if previous and mapping.style != "flow":
            self._insert_lines(previous, self._indent((previous.key or previous).start), dump.block(new))
        else:
            pairs = [f"{self._inline(name)}: {self._inline(value)}" for name, value in new.items()]
            self._insert_inline(mapping, previous, pairs)

    def append(self, place: Place, values: list[Any]) -> None:
        """Adds to the list at `place`, in the style of its last entry."""
        sequence, expected = self._find(place, list)
        expected.extend(values)
        last = sequence.items[-1] if sequence.items else None
        if last and sequence.style != "flow":
            entries = [[f"- {dump.inline(v)}"] if last.style == "flow" else dump.item(v) for v in values]
            dash = self._source.text.rfind("-", 0, last.start)
            self._insert_lines(last, self._indent(dash), [line for entry in entries for line in entry])
        elif values:
            self._insert_inline(sequence, last, [self._inline(value) for value in values])

    def result(self) -> Source:
        """The edited file, which is parsed again to prove that it says what was meant and nothing else."""
        pieces, done = [], 0
        for start, end, text in sorted(self._splices, key=lambda splice: splice[0]):
            pieces += [self._source.text[done:start], text]
            done = end
        edited = self._source._replace(text="".join(pieces) + self._source.text[done:])
        try:
            edited.encode()
            if _comparable(edited.parse().plain()) == _comparable(self._expected):
                return edited
        except (FaultError, UnicodeEncodeError) as error:
            raise self._refusal() from error
        raise self._refusal()

    def _find(self, place: Place, kind: type) -> tuple[Node, Any]:
        node, expected = self.root, self._expected
        for step in place:
            node, expected = node.value[step], expected[step]
        if not isinstance(node.value, kind):
            raise self._refusal()
        return node, expected

    def _replace(self, old: Node, value: Any) -> None:
        written = self._inline(value)
        if old.style in ("'", '"') and written == value and old.style not in value:
            written = f"{old.style}{value}{old.style}"
        end = old.start + len(self._source.text[old.start : old.end].rstrip())
        self._splices.append((old.start, end, written if end > old.start else f" {written}"))

    def _insert_lines(self, previous: Node, indent: str, lines: list[str]) -> None:
        text = self._source.text
        # A block scalar ends after its line break, and any other value before it
        end = previous.end - len(self._newline) if text.endswith("\n", 0, previous.end) else previous.end
        rest = _REST_OF_LINE.match(text, end)
        at = rest.end() if rest else end
        self._splices.append((at, at, "".join(f"{self._newline}{indent}{line}" for line in lines)))

    def _insert_inline(self, parent: Node, previous: Node | None, entries: list[str]) -> None:
        if previous is None:
            self._splices.append((parent.end - 1, parent.end - 1, ", ".join(entries)))
            return
        before = self._line_before((previous.key or previous).start)
        gap = self._newline + before if before.isspace() else " "
        at, added = previous.end, "".join(f",{gap}{entry}" for entry in entries)
        if before.isspace() and (remark := _REMARK.match(self._source.text, at)):  # It stays with its entry
            self._splices.append((at, at, "" if remark[1] else ","))
            at, added = remark.end(), added[1:] + remark[1]
        self._splices.append((at, at, added))

    def _line_before(self, offset: int) -> str:
        return self._source.text[self._source.text.rfind("\n", 0, offset) + 1 : offset]

    def _indent(self, offset: int) -> str:
        return " " * len(self._line_before(offset))

    def _inline(self, value: Any) -> str:
        return dump.inline(value, as_json=self._source.is_json)

    def _refusal(self) -> FaultError:
        message = (
            "gstack cannot edit this file safely. Write out its anchors and aliases, and save it as UTF-8."
        )
        return refusal(self._source.path, "edit-unsafe", message)


@contextlib.contextmanager
def editing(tree: Tree, path: Path, unsettled: list[Fault], *, markdown: bool = False) -> Iterator[Editor]:
    """Edits a file that is known to parse. After a FaultError it stays as it was, and the fault is listed."""
    editor = Editor(tree.source(path, markdown=markdown))
    try:
        yield editor
        tree.update(editor.result())
    except FaultError as error:
        unsettled += error.faults


def _comparable(value: Any) -> Any:
    """Scalars by their spelling, since NaN differs from itself and True equals 1."""
    if isinstance(value, dict):
        return {name: _comparable(child) for name, child in value.items()}
    return [_comparable(child) for child in value] if isinstance(value, list) else repr(value)
