"""A file of a Provider as text, exactly as it was saved, and as a parsed document."""

import re
from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.errors import GstackError
from gstack.graph.faults import Fault, FaultError, refusal
from gstack.graph.node import Node
from gstack.graph.parse import parse

DATA_SUFFIXES = (".yaml", ".yml", ".json")


class Source(NamedTuple):
    path: Path
    text: str  # With its own line ends
    encoding: str = "utf-8"
    markdown: bool = False

    @classmethod
    def decode(cls, path: Path, data: bytes, *, markdown: bool = False) -> "Source":
        try:
            encoding = files.encoding_of(data, path.name)
            return cls(path, data.decode(encoding), encoding, markdown)
        except (GstackError, UnicodeDecodeError) as error:
            raise refusal(path, "frontmatter-missing" if markdown else "parse-failed", str(error)) from error

    @property
    def is_json(self) -> bool:
        return self.path.suffix.lower() == ".json" and not self.markdown

    def encode(self) -> bytes:
        return self.text.encode(self.encoding)

    def parse(self) -> Node:
        """The document, or a Markdown file's frontmatter."""
        return self._frontmatter() if self.markdown else parse(self.text, self.path, as_json=self.is_json)

    def _frontmatter(self) -> Node:
        # Stricter than gstack.frontmatter, since Agent Graph allows nothing above or beside the fences
        if not re.match(r"---\r?\n", self.text):
            message = "Line 1 is not '---'. Put frontmatter at the very top of the file."
            raise refusal(self.path, "frontmatter-missing", message)
        fence = re.search(r"^---\r?\n", self.text[4:], re.M)
        if not fence:
            message = "The frontmatter is not closed. End it with a line '---' and a line break."
            raise refusal(self.path, "frontmatter-invalid", message)
        try:
            header = parse(self.text[: 4 + fence.start()], self.path, as_json=False)
        except FaultError as error:
            raise FaultError(error.faults[0]._replace(code="frontmatter-invalid")) from error
        if not isinstance(header.value, dict):
            message = "The frontmatter is not a mapping. Give it lines of 'key: value'."
            raise refusal(self.path, "frontmatter-invalid", message)
        return header

    def encoding_faults(self) -> list[Fault]:
        """gstack can read the file, but Agent Graph reads only UTF-8."""
        code = "frontmatter-missing" if self.markdown else "parse-failed"
        if self.encoding.lower().startswith("utf-16"):
            return [Fault(self.path, 1, code, "Agent Graph cannot read UTF-16. Save the file as UTF-8.")]
        if self.encoding.lower() == "utf-8-sig" and (self.markdown or self.is_json):
            return [Fault(self.path, 1, code, "Agent Graph cannot read past the BOM. Save it without one.")]
        if "\r" in self.text and "\n" not in self.text and not self.is_json:
            return [Fault(self.path, 1, code, "Agent Graph cannot read CR line ends. Save it with LF.")]
        if not self.encoding.lower().startswith("utf"):
            message = "Agent Graph garbles the accents of Windows-1252. Save the file as UTF-8."
            return [Fault(self.path, 1, "file-encoding", message, "warning")]
        return []
