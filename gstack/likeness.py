"""Telling whether two texts are the same plan, so that its privacy can follow it from file to file."""

from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.text import digest


class Likeness(NamedTuple):
    """Hashes of a text, from which it cannot be read."""

    heading: str
    lines: frozenset[str]

    def is_revision_of(self, other: "Likeness") -> bool:
        """For two texts of one file: tell whether it was revised, and not used again for another plan."""
        return self._has_heading_of(other) or self.overlaps(other)

    def overlaps(self, other: "Likeness") -> bool:
        """Tell whether one text has all the other's lines, or each has over half of them."""
        return self.lines <= other.lines or other.lines <= self.lines or self._share(other) > 0.5

    def is_copy_of(self, other: "Likeness") -> bool:
        """For texts of any two files: tell whether this has all the other's lines, or its heading and over half.

        Half alone is too little here, since plans from one template can share that much.
        """
        if other.lines and other.lines <= self.lines:
            return True
        return self._has_heading_of(other) and self._share(other) > 0.5

    def _has_heading_of(self, other: "Likeness") -> bool:
        return bool(self.heading) and self.heading == other.heading

    def _share(self, other: "Likeness") -> float:
        """Return the part of the longer text's lines that both have."""
        return len(self.lines & other.lines) / max(len(self.lines), len(other.lines), 1)


def of(text: str) -> Likeness:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    heading = next((digest(line, 8) for line in lines if line.startswith("#")), "")
    prose = [line for line in lines if not line.startswith(("#", "---", "visibility:", "Related: [["))]
    return Likeness(heading, frozenset(digest(line, 8) for line in prose))


def rough_text(content: bytes) -> str:
    """Return enough of a file's text to see what it is, in whichever encoding. UTF-16 only pads ASCII with zeros."""
    return content.decode("utf-8-sig", "ignore").replace("\0", "").replace("\r\n", "\n")


def rough_text_at(file: Path) -> str:
    """Return the same for a path, and nothing if it is no file that can be read."""
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as stream:
            return rough_text(stream.read(files.MAX_BYTES))
    except OSError:
        return ""
