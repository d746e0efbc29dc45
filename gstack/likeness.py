"""Telling whether two texts are the same plan, so that its privacy can follow it from file to file."""

from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.text import digest

TELLING = 25  # Characters. Shorter lines, such as `Status: accepted`, are shared by chance


class Likeness(NamedTuple):
    """Hashes of a text, from which it cannot be read."""

    heading: str
    lines: frozenset[str]

    def is_revision_of(self, other: "Likeness") -> bool:
        """For two texts of one file: tell whether it was revised, and not used again for another plan."""
        has_same_heading = bool(self.heading) and self.heading == other.heading
        return has_same_heading or self.overlaps(other)

    def overlaps(self, other: "Likeness") -> bool:
        """Tell whether half of the shorter text's lines are in the other."""
        return 2 * len(self.lines & other.lines) >= min(len(self.lines), len(other.lines))

    def is_copy_of(self, other: "Likeness") -> bool:
        """For texts of any two files: tell whether most lines of each are in the other."""
        return 2 * len(self.lines & other.lines) > max(len(self.lines), len(other.lines))


def of(text: str) -> Likeness:
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    heading = next((digest(line, 8) for line in lines if line.startswith("#")), "")
    prose = [line for line in lines if not line.startswith(("#", "---", "visibility:", "Related: [["))]
    telling = [line for line in prose if len(line) >= TELLING]
    return Likeness(heading, frozenset(digest(line, 8) for line in telling or prose))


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
