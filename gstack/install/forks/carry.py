"""One of the user's files: its text, how it is saved, and what an upgrade would make of it."""

import codecs
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gstack import files
from gstack.errors import GstackError
from gstack.install.forks.history import History
from gstack.install.forks.record import Waiting
from gstack.install.merge import has_markers
from gstack.text import digest

PLAIN_MODE, EXECUTABLE_MODE = 0o666, 0o777  # Before the umask


class UnfinishedError(Exception):
    """The user is part-way through a waiting merge, which must not be written over."""

    def __init__(self, path: Path, text: str) -> None:
        self.path = path
        self.text = text


@dataclass(frozen=True)
class Change:
    """A file to write or remove. None stands for a file that does not exist."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int = PLAIN_MODE  # For a new file; an existing one keeps its own


def read(path: Path) -> bytes | None:
    """Return a file's contents, or None if there is no such file."""
    if not path.exists():
        return None
    with path.open("rb") as stream:
        return files.read_bytes(stream, str(path))


def waiting_path(path: Path) -> Path:
    """Return where a file's marked merge waits. It is not a Markdown name, so that no host loads it."""
    return path.with_name(f"{path.name}.merge")


class Local:
    """One of the user's files, as it is on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = read(path)
        self.is_markdown = path.suffix == ".md"

    @cached_property
    def text(self) -> str:
        return files.decode(self.data or b"", str(self.path))

    @cached_property
    def is_text(self) -> bool:
        try:
            return self.text is not None
        except GstackError:
            return False

    def encode(self, text: str) -> bytes:
        """Return `text` with this file's encoding and line ends, or in UTF-8 if that encoding cannot hold it."""
        data = self.data or b""
        if text == self.text:
            return data
        encoding = files.encoding_of(data, str(self.path))
        text = text.replace("\n", _usual_line_end(data.decode(encoding)))
        if data.startswith(codecs.BOM_UTF16_BE):  # Plain UTF-16 is written in the machine's byte order
            return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
        try:
            return text.encode(encoding)
        except UnicodeEncodeError:
            return text.encode()

    def settled_merge(self, waiting: Waiting | None, history: History, target: int) -> tuple[str, int] | None:
        """Return the text and the moment of the merge beside this file, if the user has settled it."""
        beside = Local(waiting_path(self.path))
        if waiting is None or beside.data is None or digest(beside.text) == waiting.merge:
            return None
        if digest(self.text) != waiting.fork and self.text != beside.text:
            raise GstackError(
                f"Both {self.path} and {beside.path.name} have been edited since the clash. "
                f"Move {beside.path.name} away to merge afresh."
            )
        if has_markers(beside.text) or not beside.text.strip():
            raise UnfinishedError(beside.path, beside.text)
        moment = history.moments.get(waiting.commit)
        if moment is None or moment > target:
            raise GstackError(
                f"{beside.path} is a merge with another version. Use --to {waiting.commit[:12]}."
            )
        return beside.text, moment


def _usual_line_end(text: str) -> str:
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


@dataclass(frozen=True)
class Carried:
    """What one file would become."""

    local: Local
    after: bytes | None
    clean: bool = True  # If not, `after` holds conflict markers
    executable: bool = False

    @property
    def text(self) -> str:
        return files.decode(self.after or b"", str(self.local.path))

    @property
    def is_changed(self) -> bool:
        return self.after != self.local.data

    @property
    def change(self) -> Change:
        mode = EXECUTABLE_MODE if self.executable else PLAIN_MODE
        return Change(self.local.path, self.local.data, self.after, mode)
