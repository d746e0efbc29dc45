"""What became of the files that pages were saved from, where those are not at their paths in this checkout."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from gstack import git, likeness, wishes
from gstack.workspace import privacy


class Absent(NamedTuple):
    moved_to: str = ""
    is_private: bool = False


def trace(root: Path, paths: set[str]) -> dict[str, Absent]:
    """Return what git knows of these files. Moving a file, or leaving its branch, must not expose its page."""
    found = dict.fromkeys(paths, Absent())
    if not paths or git.repository_root(root) is None:
        return found

    from gstack.recall.file_history import History  # Seldom needed, and slow to import

    with contextlib.suppress(git.GitError):
        for path, blob in _latest_blobs(root, paths).items():
            text = likeness.rough_text(git.call(root, "cat-file", "blob", blob).stdout)
            found[path] = Absent(is_private=wishes.wishes_privacy(text))
        for path, fate in History(root).fates(paths).items():
            if fate.now:
                found[path] = Absent(fate.now, privacy.by_wish_of(root / fate.now))
    return found


def _latest_blobs(root: Path, paths: set[str]) -> dict[str, str]:
    """Return each file's latest committed version, on whichever branch."""
    log = ["log", "--all", "--raw", "-z", "--no-abbrev", "--no-renames", "--diff-filter=AM", "--format="]
    fields = git.run(root, "--literal-pathspecs", *log, "--", *paths).split("\0")
    blobs: dict[str, str] = {}
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        # A change reads `:old-mode new-mode old-blob new-blob status`.
        blobs.setdefault(path, change.split()[3])
    return blobs
