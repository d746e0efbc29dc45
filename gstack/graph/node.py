"""A parsed YAML or JSON value that knows where it was written."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gstack.graph.faults import Fault


@dataclass(slots=True)
class Node:
    """Look-ups never fail: a value that is absent, or of another type, reads as empty."""

    file: Path
    line: int
    value: Any = None  # A scalar, a list of nodes, or a dict of them
    start: int = 0
    end: int = 0
    style: str = ""  # A scalar's quote, or "flow" for a collection in brackets
    key: "Node | None" = field(default=None, repr=False)
    present: bool = True
    sound: bool = True  # Cleared by the rule that finds fault with it

    def __getitem__(self, name: str) -> "Node":
        found = self.fields.get(name)
        return Node(self.file, self.line, present=False) if found is None else found

    @property
    def fields(self) -> dict[str, "Node"]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> list["Node"]:
        return self.value if isinstance(self.value, list) else []

    @property
    def text(self) -> str:
        return self.value if self.sound and isinstance(self.value, str) else ""

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {name: child.plain() for name, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value

    def fault(self, code: str, message: str) -> Fault:
        return Fault(self.file, (self.key or self).line, code, message)
