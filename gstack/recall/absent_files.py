"""What became of the files that pages were saved from, where those are not at their paths in this checkout."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from gstack import files, git, wishes
from gstack.recall.file_history import History


class Absent(NamedTuple):
    moved_to: str = ""
    is_private: bool = False


def trace(root: Path, paths: set[str]) -> dict[str, Absent]:
    """Return what git knows of these files. Moving a file, or leaving its branch, must not expose its page."""
    found = dict.fromkeys(paths, Absent())
    if not paths or git.repository_root(root) is None:
        return found
    with contextlib.suppress(git.GitError):
        for path, blob in _latest_blobs(root, paths).items():
            found[path] = Absent(is_private=_wishes_privacy(git.call(root, "cat-file", "blob", blob).stdout))
        for path, fate in History(root).fates(paths).items():
            if fate.now:
                found[path] = Absent(fate.now, is_private(root / fate.now))
    return found


def is_private(file: Path) -> bool:
    """Tell whether a file is there and asks to be private."""
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return _wishes_privacy(stream.read(files.MAX_BYTES))


def _wishes_privacy(content: bytes) -> bool:
    # The words of a wish are ASCII, which UTF-16 and UTF-32 only pad with zeros.
    return wishes.wishes_privacy(content.decode(errors="ignore").replace("\0", "").replace("\r\n", "\n"))


def _latest_blobs(root: Path, paths: set[str]) -> dict[str, str]:
    """Return each file's latest committed version, on whichever branch."""
    log = ["log", "--all", "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=AM", "--format="]
    fields = git.run(root, "--literal-pathspecs", *log, "--", *paths).split("\0")
    blobs: dict[str, str] = {}
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        blobs.setdefault(
            path, change.split()[3]
        )  # A change reads `:old-mode new-mode old-blob new-blob status`
    return blobs
