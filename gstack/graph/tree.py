"""The disk with planned changes laid over it, so that a result can be validated before it is written."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.errors import GstackError
from gstack.graph.faults import Fault, FaultError, refusal
from gstack.graph.source import Source

FOREIGN_FOLDERS = {".git", ".hg", ".svn", "node_modules", ".venv", "venv", "__pycache__"}


class Change(NamedTuple):
    old: bytes | None  # None for a new file
    new: bytes
    executable: bool = False


class Tree:
    """Paths are absolute."""

    def __init__(self) -> None:
        self.changes: dict[Path, Change] = {}
        self._folders: list[Path] = []

    def is_file(self, path: Path) -> bool:
        return path in self.changes or os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on odd names)

    def read(self, path: Path) -> bytes:
        if path in self.changes:
            return self.changes[path].new
        if not self.is_file(path):
            found = "This is a folder, not a file" if os.path.isdir(path) else "There is no such file"  # noqa: PTH112
            raise refusal(path, "file-missing", f"{found}. Check the path.")
        try:
            with path.open("rb") as stream:
                return files.read_bytes(stream, path.name)
        except OSError as error:
            raise refusal(path, "file-read-failed", f"{error.strerror}. Make it readable.") from error
        except GstackError as error:
            raise refusal(path, "file-read-failed", str(error)) from error

    def source(self, path: Path, *, markdown: bool = False) -> Source:
        return Source.decode(path, self.read(path), markdown=markdown)

    def walk(self, top: Path) -> list[Path]:
        """The files below a folder, without those of dependencies, version control and built bundles."""
        found = {path for path in self.changes if path.is_relative_to(top)}
        for name, folders, names in os.walk(top):
            folder = Path(name)
            folders[:] = [f for f in folders if f not in FOREIGN_FOLDERS and not self.is_bundle(folder / f)]
            found.update(folder / file for file in names)
        return sorted(path for path in found if self.is_file(path))

    def is_bundle(self, folder: Path) -> bool:
        return self.mentions(folder / "manifest.json", "agent-graph.bundle.v1")

    def mentions(self, path: Path, word: str) -> bool:
        """A quick look, without decoding. Dropping NULs lets it see into UTF-16."""
        try:
            return word.encode() in self.read(path).replace(b"\0", b"")
        except FaultError:
            return False

    def create(self, path: Path, data: str | bytes, *, executable: bool = False) -> None:
        self.changes[path] = Change(None, data.encode() if isinstance(data, str) else data, executable)

    def create_folder(self, path: Path) -> None:
        self._folders.append(path)

    def update(self, source: Source) -> None:
        path, data = source.path, source.encode()
        if data != (current := self.read(path)):
            if any(map(self.is_bundle, path.parents)):
                message = (
                    "This is part of a built bundle, whose digests an edit would break. Change its source."
                )
                raise refusal(path, "edit-unsafe", message)
            self.changes[path] = self.changes.get(path, Change(current, data))._replace(new=data)

    def refuse_existing(self, code: str) -> None:
        """Raises if anything is already where a new file or folder is planned."""
        new = [*self._folders, *(path for path, change in self.changes.items() if change.old is None)]
        taken = [path for path in new if os.path.lexists(path)]
        outermost = [path for path in taken if not any(parent in taken for parent in path.parents)]
        if outermost:
            message = "This exists already, and is never replaced. Move it, or choose another name."
            raise FaultError(*(Fault(path, 1, code, message) for path in outermost))

    def write(self) -> None:
        """All changes or, after any error or signal, none. New files go first, since edits refer to them."""
        with contextlib.ExitStack() as undo:
            for folder in self._folders:
                _make_folder(folder, undo)
            for path, change in sorted(self.changes.items(), key=lambda pair: pair[1].old is not None):
                if change.old is None:
                    _make_file(path, change, undo)
                else:
                    _replace_file(path, change.old, change.new, undo)
            undo.pop_all()


def _make_folder(folder: Path, undo: contextlib.ExitStack) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir()
        undo.callback(folder.rmdir)


def _make_file(path: Path, change: Change, undo: contextlib.ExitStack) -> None:
    _make_folder(path.parent, undo)
    path.touch(0o777 if change.executable else 0o666, exist_ok=False)
    undo.callback(path.unlink)
    path.write_bytes(change.new)


def _replace_file(path: Path, old: bytes, new: bytes, undo: contextlib.ExitStack) -> None:
    if path.read_bytes() not in (old, new):  # Already new if it was also reached through a link
        raise refusal(path, "file-changed", "This changed while gstack was at work. Run the command again.")
    files.write_atomic(path, new)
    undo.callback(files.write_atomic, path, old)


def absolute(path: Path) -> Path:
    """Without `..`, and with links left as they are, as Agent Graph resolves paths."""
    return Path(os.path.normpath(path.absolute()))


@contextlib.contextmanager
def exclusive(folder: Path) -> Iterator[Tree]:
    """A tree to change, while no other gstack command changes this folder."""
    with files.locked(folder, 10):
        yield Tree()
