"""A file of a Provider as text, exactly as it was saved, and as a parsed document."""

import re
from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.errors import GstackError
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, FaultError, Severity, refusal
from gstack.graph.node import Node
from gstack.graph.parse import parse

_FENCE = re.compile(r"^---\r?\n", re.MULTILINE)


def has_data_suffix(path: Path) -> bool:
    """Tell whether a file is named as YAML or JSON."""
    return path.suffix.lower() in (".yaml", ".yml", ".json")


class Source(NamedTuple):
    path: Path
    text: str  # With its own line ends
    encoding: str = "utf-8"
    markdown: bool = False  # If so, its document is its frontmatter

    @classmethod
    def decode(cls, path: Path, data: bytes, *, markdown: bool = False) -> "Source":
        """Return the file with these bytes, or raise FaultError if they are no text."""
        try:
            encoding = files.encoding_of(data, path.name)
            return cls(path, data.decode(encoding), encoding, markdown)
        except (GstackError, UnicodeDecodeError) as error:
            raise refusal(path, _unreadable_code(markdown), str(error)) from error

    @property
    def is_json(self) -> bool:
        return self.path.suffix.lower() == ".json" and not self.markdown

    def encode(self) -> bytes:
        return self.text.encode(self.encoding)

    def parse(self) -> Node:
        """Return the document, or raise FaultError."""
        if self.markdown:
            return self._parse_frontmatter()
        return parse(self.text, self.path, as_json=self.is_json)

    def _parse_frontmatter(self) -> Node:
        # Stricter than gstack.frontmatter, since Agent Graph allows nothing above or beside the fences
        opening = _FENCE.match(self.text)
        if not opening:
            message = "Line 1 is not '---'. Put frontmatter at the very top of the file."
            raise refusal(self.path, Code.FRONTMATTER_MISSING, message)
        closing = _FENCE.search(self.text, opening.end())
        if not closing:
            message = "The frontmatter is not closed. End it with a line '---' and a line break."
            raise refusal(self.path, Code.FRONTMATTER_INVALID, message)
        try:
            # The opening fence is YAML too, and keeping it makes offsets and lines those of the file
            header = parse(self.text[: closing.start()], self.path, as_json=False)
        except FaultError as error:
            raise FaultError(error.faults[0]._replace(code=Code.FRONTMATTER_INVALID)) from error
        if not isinstance(header.value, dict):
            message = "The frontmatter is not a mapping. Give it lines of 'key: value'."
            raise refusal(self.path, Code.FRONTMATTER_INVALID, message)
        return header

    def encoding_faults(self) -> list[Fault]:
        """Return what is wrong with the way the file was saved, since Agent Graph reads only plain UTF-8."""
        encoding = self.encoding.lower()
        code = _unreadable_code(self.markdown)
        for wide in ("UTF-16", "UTF-32"):
            if encoding.startswith(wide.lower()):
                return [Fault(self.path, 1, code, f"Agent Graph cannot read {wide}. Save the file as UTF-8.")]
        if encoding == "utf-8-sig" and (self.markdown or self.is_json):
            return [Fault(self.path, 1, code, "Agent Graph cannot read past the BOM. Save it without one.")]
        if "\r" in self.text and "\n" not in self.text and not self.is_json:
            return [Fault(self.path, 1, code, "Agent Graph cannot read CR line ends. Save it with LF.")]
        if not encoding.startswith("utf"):
            message = (
                "This is not UTF-8, so Agent Graph garbles its accents and other scripts. Save it as UTF-8."
            )
            return [Fault(self.path, 1, Code.FILE_ENCODING, message, Severity.WARNING)]
        return []


def _unreadable_code(markdown: bool) -> Code:
    """Return the code that Agent Graph gives to a file whose bytes it cannot make sense of."""
    if markdown:
        return Code.FRONTMATTER_MISSING
    return Code.PARSE_FAILED
