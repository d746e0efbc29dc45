"""The disk with planned changes laid over it, so that a result can be validated before it is written."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.errors import GstackError
from gstack.graph.codes import Code
from gstack.graph.faults import Fault, FaultError, refusal
from gstack.graph.source import Source

TOOL_FOLDERS = {".git", ".hg", ".svn", "node_modules", ".venv", "venv", "__pycache__"}
# The permissions that a new file or folder asks for. The user's umask then takes its share
FILE_MODE = 0o666
FOLDER_MODE = 0o777
_LOCK_WAIT_SECONDS = 10


class Change(NamedTuple):
    old: bytes | None  # None for a new file
    new: bytes
    mode: int = FILE_MODE  # For a new file. An existing one keeps its own


class Tree:
    """Reads files as they will be once `write` has been called. Every path is absolute."""

    def __init__(self) -> None:
        self.changes: dict[Path, Change] = {}
        self._new_folders: dict[Path, int] = {}  # With the mode of each

    def is_file(self, path: Path) -> bool:
        return path in self.changes or os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises on odd names)

    def exists(self, path: Path) -> bool:
        return path in self.changes or path in self._new_folders or os.path.exists(path)  # noqa: PTH110

    def read(self, path: Path) -> bytes:
        """Return a file's bytes, or raise FaultError."""
        if path in self.changes:
            return self.changes[path].new
        if os.path.isdir(path):  # noqa: PTH112
            raise refusal(path, Code.FILE_MISSING, "This is a folder, not a file. Check the path.")
        if not self.is_file(path):
            raise refusal(path, Code.FILE_MISSING, "There is no such file. Check the path.")
        try:
            with path.open("rb") as stream:
                return files.read_bytes(stream, path.name)
        except OSError as error:
            raise refusal(path, Code.FILE_READ_FAILED, f"{error.strerror}. Make it readable.") from error
        except GstackError as error:
            raise refusal(path, Code.FILE_READ_FAILED, str(error)) from error

    def source(self, path: Path, *, markdown: bool = False) -> Source:
        """Return a file's text, or raise FaultError."""
        return Source.decode(path, self.read(path), markdown=markdown)

    def walk(self, top: Path) -> list[Path]:
        """Return the files below a folder, without those of dependencies, version control and bundles."""
        found = {path for path in self.changes if path.is_relative_to(top)}
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if self._is_authored(Path(folder, name))]
            found.update(Path(folder, name) for name in names)
        return sorted(path for path in found if self.is_file(path))

    def mentions(self, path: Path, word: str) -> bool:
        """Tell, without decoding or parsing, whether a file holds an ASCII word. An unreadable one does not."""
        try:
            data = self.read(path)
        except FaultError:
            return False
        return word.encode() in _without_nuls(data)

    def _is_authored(self, folder: Path) -> bool:
        return folder.name not in TOOL_FOLDERS and not self._is_bundle(folder)

    def _is_bundle(self, folder: Path) -> bool:
        """Tell whether `agent-graph build` made this folder."""
        return self.mentions(folder / "manifest.json", "agent-graph.bundle.v1")

    def create(self, path: Path, data: str | bytes, mode: int = FILE_MODE) -> None:
        """Plan a new file."""
        if isinstance(data, str):
            data = data.encode()
        self.changes[path] = Change(None, data, mode)

    def create_folder(self, path: Path, mode: int = FOLDER_MODE) -> None:
        """Plan a new folder, which may stay empty."""
        self._new_folders[path] = mode

    def update(self, source: Source) -> None:
        """Plan to give a file this text, unless it has it already."""
        path = source.path
        new = source.encode()
        current = self.read(path)
        if new == current:
            return
        if any(self._is_bundle(folder) for folder in path.parents):
            message = "This is part of a built bundle, whose digests an edit would break. Change its source."
            raise refusal(path, Code.EDIT_UNSAFE, message)
        if path in self.changes:
            self.changes[path] = self.changes[path]._replace(new=new)
        else:
            self.changes[path] = Change(current, new)

    def refuse_existing(self, code: Code, *, may_resume: bool) -> None:
        """Raise FaultError if anything is already where a new file or folder is planned.

        With `may_resume`, what is exactly as planned is taken for the work of a run that was cut short.
        """
        new_files = [path for path, change in self.changes.items() if change.old is None]
        taken = {path for path in [*self._new_folders, *new_files] if os.path.lexists(path)}
        if may_resume:
            taken = {path for path in taken if not self._is_as_planned(path)}
        outermost = sorted(path for path in taken if taken.isdisjoint(path.parents))
        if outermost:
            message = "This exists already, and is never replaced. Move it, or choose another name."
            raise FaultError(*(Fault(path, 1, code, message) for path in outermost))

    def _is_as_planned(self, path: Path) -> bool:
        """Tell whether a file has its planned bytes, or a folder holds nothing but what is planned."""
        if path in self.changes:
            return has_bytes(path, self.changes[path].new)
        if path.is_symlink() or not path.is_dir():
            return False
        is_planned = path in self._new_folders or any(file.is_relative_to(path) for file in self.changes)
        entries = [entry for entry in path.iterdir() if not entry.match(files.DRAFTS)]
        return is_planned and all(map(self._is_as_planned, entries))

    def write(self) -> None:
        """Write all the changes or, after any error or signal, none.

        New files go first, since the edited ones refer to them, and each kind goes in the order planned. A file
        is whole and on the disk before the next is begun, so a kill or a power cut leaves the first few changes.
        """
        for folder in {path.resolve().parent for path in self.changes}:
            for draft in folder.glob(files.DRAFTS):
                draft.unlink(missing_ok=True)
        with contextlib.ExitStack() as undo:
            for folder, mode in self._new_folders.items():
                _make_folder(folder, undo, mode)
            for path, change in self.changes.items():
                if change.old is None:
                    _make_file(path, change, undo)
            for path, change in self.changes.items():
                if change.old is not None:
                    _replace_file(path, change.old, change.new, undo)
            undo.pop_all()


def has_bytes(path: Path, data: bytes) -> bool:
    """Tell whether the path is a file, and no link, with just these bytes."""
    if path.is_symlink() or not path.is_file():
        return False
    return path.stat().st_size == len(data) and path.read_bytes() == data


def _make_folder(folder: Path, undo: contextlib.ExitStack, mode: int = FOLDER_MODE) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent, undo)
        folder.mkdir(mode)
        undo.callback(folder.rmdir)
        _sync(folder.parent)


def _make_file(path: Path, change: Change, undo: contextlib.ExitStack) -> None:
    if has_bytes(path, change.new):  # From a run that was cut short
        return
    if os.path.lexists(path):
        raise _changed_meanwhile(path)
    _make_folder(path.parent, undo)
    undo.callback(path.unlink, missing_ok=True)
    files.write_atomic(path, change.new, change.mode)
    _sync(path.parent)


def _replace_file(path: Path, old: bytes, new: bytes, undo: contextlib.ExitStack) -> None:
    if path.read_bytes() not in (old, new):  # It is new already if it was also reached through a link
        raise _changed_meanwhile(path)
    undo.callback(_restore, path, old, new)
    files.write_atomic(path, new)
    _sync(path.resolve().parent)


def _restore(path: Path, old: bytes, new: bytes) -> None:
    if path.read_bytes() == new:
        files.write_atomic(path, old)


def _changed_meanwhile(path: Path) -> FaultError:
    return refusal(path, Code.FILE_CHANGED, "This changed while gstack was at work. Run the command again.")


def _sync(folder: Path) -> None:
    """Put a folder's names on the disk, where its file system can be told to."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def searchable_text(data: bytes) -> str:
    """Return any file's bytes as text in which ASCII words can be found. Other characters may be garbled."""
    return _without_nuls(data).decode(errors="replace")


def _without_nuls(data: bytes) -> bytes:
    """Return the bytes without NULs, which makes the ASCII in UTF-16 text readable."""
    return data.replace(b"\0", b"")


def absolute(path: Path) -> Path:
    """Return an absolute path without `..`. Links stay as they are, as when Agent Graph resolves a path."""
    return Path(os.path.normpath(path.absolute()))


@contextlib.contextmanager
def locked_tree(folder: Path) -> Iterator[Tree]:
    """Give a tree to change, while no other gstack command holds this folder."""
    with files.locked(folder, _LOCK_WAIT_SECONDS):
        yield Tree()
