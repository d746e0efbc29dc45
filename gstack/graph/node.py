"""A parsed YAML or JSON value that knows where it was written."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from gstack.graph.codes import Code
from gstack.graph.faults import Fault


class Style(StrEnum):
    """How a value is written. A scalar's style is the character that opens it."""

    PLAIN = ""  # A bare scalar, or a collection that is laid out by indentation
    FLOW = "flow"  # A collection in brackets
    SINGLE_QUOTED = "'"
    DOUBLE_QUOTED = '"'
    LITERAL = "|"
    FOLDED = ">"


QUOTED_STYLES = (Style.SINGLE_QUOTED, Style.DOUBLE_QUOTED)


@dataclass(slots=True)
class Node:
    """A value and its place in a file.

    Look-ups never fail: a value that is absent, or of another type, reads as empty. Checks can therefore
    walk a broken document, and find all its faults in one pass.
    """

    file: Path
    line: int
    value: Any = None  # A scalar, a list of nodes, or a dict of them
    start: int = 0  # Offsets into the file's text
    end: int = 0
    style: Style = Style.PLAIN
    key: "Node | None" = field(default=None, repr=False)  # Set for a field of a mapping
    present: bool = True
    valid: bool = True  # Cleared by the rule that finds fault with it

    def __getitem__(self, name: str) -> "Node":
        """Return a field of this mapping, or an empty node that is not `present`."""
        if name in self.fields:
            return self.fields[name]
        return Node(self.file, self.line, present=False)

    @property
    def fields(self) -> dict[str, "Node"]:
        """The fields, if this is a mapping."""
        if isinstance(self.value, dict):
            return self.value
        return {}

    @property
    def items(self) -> list["Node"]:
        """The entries, if this is a list."""
        if isinstance(self.value, list):
            return self.value
        return []

    @property
    def text(self) -> str:
        """The string, if this is one and no rule has found fault with it."""
        if self.valid and isinstance(self.value, str):
            return self.value
        return ""

    @property
    def head(self) -> "Node":
        """The node where a reader sees this one begin: its key, if it has one, or else itself."""
        return self.key or self

    def plain(self) -> Any:
        """Return the value as ordinary dicts, lists and scalars."""
        if isinstance(self.value, dict):
            return {name: child.plain() for name, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value

    def fault(self, code: Code, message: str) -> Fault:
        """Return a fault that points at this value."""
        return Fault(self.file, self.head.line, code, message)
