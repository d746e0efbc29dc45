"""Carrying one file to a newer upstream text: its encoding, its line ends, and a merge that waits beside it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from gstack import files
from gstack.errors import GstackError
from gstack.install.forks.history import History
from gstack.install.forks.record import Waiting
from gstack.install.merge import has_markers
from gstack.text import digest


class UnfinishedError(Exception):
    """The user is part-way through a waiting merge, which must not be written over."""

    def __init__(self, path: Path) -> None:
        self.path = path


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None  # None: there is no such file
    after: bytes | None
    executable: bool = False


def read(path: Path) -> bytes | None:
    if not path.exists():
        return None
    with path.open("rb") as stream:
        return files.read_bytes(stream, str(path))


def waiting_path(path: Path) -> Path:
    """Not a Markdown name, so that no host loads it."""
    return path.with_name(f"{path.name}.merge")


class Local:
    """One of the user's files, as it is on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = read(path)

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
        """As this file is saved; in UTF-8 if its encoding lacks a character that upstream brings."""
        data = self.data or b""
        if text == self.text:
            return data
        encoding = files.encoding_of(data, str(self.path))
        saved = data.decode(encoding)
        pairs = saved.count("\r\n")
        ends = {"\n": saved.count("\n") - pairs, "\r\n": pairs, "\r": saved.count("\r") - pairs}
        text = text.replace("\n", max(ends, key=ends.__getitem__))
        try:
            return text.encode(encoding)
        except UnicodeEncodeError:
            return text.encode()

    def settled(self, waiting: Waiting | None, history: History, target: int) -> tuple[str, int] | None:
        """The merge that waits beside this file, if the user has settled it, and the moment that it is at."""
        beside = Local(waiting_path(self.path))
        if waiting is None or beside.data is None or digest(beside.text) == waiting.merge:
            return None
        if digest(self.text) != waiting.fork and self.text != beside.text:
            raise GstackError(
                f"Both {self.path} and {beside.path.name} have been edited since the clash. "
                f"Move {beside.path.name} away to merge afresh."
            )
        if has_markers(beside.text) or not beside.text.strip():
            raise UnfinishedError(beside.path)
        moment = history.moments.get(waiting.commit)
        if moment is None or moment > target:
            raise GstackError(
                f"{beside.path} is a merge with another version. Use --to {waiting.commit[:12]}."
            )
        return beside.text, moment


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
