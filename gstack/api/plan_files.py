"""An approved plan's file in the repository, for `keep_plans: repo`."""

import contextlib
import itertools
import os
from pathlib import Path

from gstack import files
from gstack.errors import GstackError
from gstack.workspace.workspace import Workspace


def with_same_text(workspace: Workspace, text: str, draft: str) -> Path | None:
    """Return the record that holds this very plan already: the host's draft, or a file in plans_dir."""
    for each in (workspace.project.worktree / draft, *sorted(workspace.project.plans_dir.glob("*.md"))):
        if _holds(each, text):
            file = Path(os.path.realpath(each))
            path = workspace.project.path_of(str(file))
            if path and workspace.library.owner_of(path):
                return file
    return None


def write(workspace: Workspace, name: str, text: str) -> Path | None:
    """Write a plan to a new file in plans_dir, and return it. Return None where that must not or cannot be done."""
    folder = _plans_folder(workspace)
    if folder is None:
        return None
    with contextlib.suppress(OSError):  # The brain still gets the plan
        folder.mkdir(parents=True, exist_ok=True)
        for number in itertools.count(1):
            file = folder / (f"{name}.md" if number == 1 else f"{name}-{number}.md")
            if not file.is_symlink() and _holds(file, text):  # git may ignore it, and then it is no record
                return file
            with contextlib.suppress(FileExistsError):
                _create(file, text)
                return file
    return None


def _plans_folder(workspace: Workspace) -> Path | None:
    """Return plans_dir, unless it is outside the tree, or a link in the repository aims it at a dot-folder."""
    root, named = workspace.project.worktree, workspace.project.plans_dir
    folder = Path(os.path.realpath(named))
    if not root.is_dir() or not folder.is_relative_to(root):
        return None
    is_linked = folder != Path(os.path.normpath(named))
    if is_linked and any(part.startswith(".") for part in folder.relative_to(root).parts):
        return None
    return folder


def _holds(file: Path, text: str) -> bool:
    """Tell whether a file has this text. One of a very different size is not read."""
    try:
        if not file.is_file() or abs(file.stat().st_size - len(text.encode())) > text.count("\n") + 10:
            return False
        return files.read_text(file).strip() == text.strip()
    except (GstackError, OSError):
        return False


def _create(file: Path, text: str) -> None:
    """Write a file that must not exist yet, and leave none if it cannot be written whole."""
    with file.open("xb", buffering=0) as stream:
        try:
            data = text.encode()
            while data:
                data = data[stream.write(data) :]
            os.fsync(stream.fileno())
        except BaseException:
            file.unlink()
            raise
