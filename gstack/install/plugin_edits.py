"""Carrying a user's edits to the plugin's skills over the plugin's updates.

A host puts each update in a new folder, and Codex deletes the old one at once. Claude Code loads no skill that is
a symbolic link. So each of the plugin's folders has a copy among our data, made of hard links: an edit that is
written in place is in the copy at once, and any other as soon as `keep` has run.

Nothing but a merge may be written into the plugin, since Codex stops its hooks when any of its files changes.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack import files, paths
from gstack.install import changes
from gstack.render import records
from gstack.render.templates import File
from gstack.text import digest

VERSION = 1  # It is part of the folder's name, so a newer gstack's copies are left untouched
SECONDS = 6  # For rendering the shipped text, or for another run to end

EDITABLE = ("plugin/skills", "plugin/agents")
_LANDMARK = "plugin/hooks.json"  # A file that users leave alone


class Unmerged(NamedTuple):
    file: Path  # In the latest plugin
    kept_at: Path  # The user's version


class Outcome(NamedTuple):
    merged: list[str]  # Files of the latest plugin that have gained an edit
    unmerged: list[Unmerged]
    sources: list[Path]  # While none of these changes, there is nothing more to keep


class _Copy:
    """One of the plugin's folders, with its files as shipped in `base` and as they last were in `yours`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.base = folder / "base"
        self.yours = folder / "yours"
        self.root = (folder / "root").readlink()

    def is_live(self) -> bool:
        """Tell whether the host still has the folder. Codex may have put another at the same path."""
        try:
            return _identity(self.root) == (self.folder / "identity").read_text("ascii")
        except FileNotFoundError:
            return False

    def refresh(self) -> None:
        """Bring `yours` up to date. The host may replace the folder at any moment, so that is checked last."""
        with tempfile.TemporaryDirectory(dir=self.folder) as draft:
            for name in _names(self.root):
                _link_or_copy(self.root / name, Path(draft, name))
            if self.is_live():
                shutil.rmtree(self.yours, ignore_errors=True)
                Path(draft).rename(self.yours)

    def sources(self) -> Iterator[Path]:
        yield self.root / _LANDMARK
        for part in EDITABLE:
            yield self.root / part
            yield from (self.root / part).rglob("*")

    def edits(self) -> list[str]:
        return [
            name
            for name in _names(self.yours)
            if (self.yours / name).read_bytes() != records.contents(self.base / name)
        ]


def folder_for(root: Path) -> Path:
    """Return the folder of the copies. A host keeps all versions of a plugin side by side."""
    return paths.data() / f"plugin-edits-{VERSION}" / digest(os.fsencode(root.parent), 8)


def keep(root: Path) -> Outcome:
    """Note the edits in the plugin at `root`, and merge those of its earlier versions into the latest."""
    paths.make_data()
    folder = paths.make_private(folder_for(root))
    with files.locked(folder, SECONDS):
        _add_unused_versions(folder, root)
        copies = _copies(folder)
        if not any(each.root == root and each.is_live() for each in copies) or not copies[-1].is_live():
            _add_copy(folder, root)

        *earlier, latest = _copies(folder)
        outcome = Outcome([], [], [])
        for copy in earlier:
            _carry(copy, latest, outcome)
        latest.refresh()
        for copy in _copies(folder):
            outcome.sources.extend(copy.sources())
        return outcome


def _copies(folder: Path) -> list[_Copy]:
    """Return the copies, the latest last."""
    return [_Copy(each) for each in sorted(folder.glob("[0-9]*"))]


def _add_unused_versions(folder: Path, root: Path) -> None:
    """Begin copies of the folders that Claude Code replaced before any conversation had used them."""
    known = {each.root for each in _copies(folder)}
    for sign in sorted(root.parent.glob("*/.orphaned_at"), key=lambda each: each.stat().st_mtime):
        if sign.parent not in known:
            # It may be half deleted.
            with contextlib.suppress(subprocess.CalledProcessError, FileNotFoundError):
                _add_copy(folder, sign.parent)


def _add_copy(folder: Path, root: Path) -> None:
    """Begin a copy. The files may be edited already, so the plugin's own code renders them as shipped."""
    number = max((int(each.folder.name) for each in _copies(folder)), default=0) + 1
    with tempfile.TemporaryDirectory(dir=folder) as draft, tempfile.TemporaryDirectory(dir=folder) as home:
        Path(draft, "identity").write_text(_identity(root), "ascii")
        Path(draft, "root").symlink_to(root)
        variables = {name: value for name, value in os.environ.items() if not name.startswith("GSTACK_")}
        subprocess.run(
            [sys.executable, "-B", "-m", "gstack.install.plugin_files", Path(draft, "base")],
            cwd=root,
            env=variables | {"PYTHONPATH": str(root), "GSTACK_HOME": home},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SECONDS,
            check=True,
        )
        Path(draft).rename(folder / f"{number:06}")


def _identity(root: Path) -> str:
    state = (root / _LANDMARK).stat()
    return f"{state.st_ino} {state.st_ctime_ns}"


def _carry(copy: _Copy, latest: _Copy, outcome: Outcome) -> None:
    """Merge a copy's edits into the latest plugin, each once, and drop the copy if the host has dropped its folder."""
    copy.refresh()
    for name in copy.edits():
        yours = File((copy.yours / name).read_bytes(), records.is_executable(copy.yours / name))
        base, new = records.contents(copy.base / name), records.contents(latest.root / name)
        merged, is_clean = yours.data, base is None  # A file of the user's own, or one that the update drops
        if new is not None:
            merged, is_clean = changes.combine(base or b"", yours.data, new, Path(name))
        if not is_clean:
            aside = copy.folder.with_name("unmerged") / copy.folder.name
            records.put(aside, name, yours)
            if merged not in (yours.data, new):
                records.put(aside, name + changes.MARKED, File(merged))
            outcome.unmerged.append(Unmerged(latest.root / name, aside / name))
        elif merged != new:
            records.put(latest.root, name, yours._replace(data=merged))
            latest.refresh()  # Before this copy lets go of the edit
            outcome.merged.append(name)
        records.put(copy.base, name, yours)
    if not copy.is_live():
        shutil.rmtree(copy.folder.replace(copy.folder.with_name(f"gone-{copy.folder.name}")))


def _names(root: Path) -> Iterator[str]:
    """Yield the files that a user may edit, less the hidden ones that editors leave."""
    for part in EDITABLE:
        for file in sorted((root / part).rglob("[!.]*")):
            if file.is_file():
                yield file.relative_to(root).as_posix()


def _link_or_copy(file: Path, copy: Path) -> None:
    copy.parent.mkdir(parents=True, exist_ok=True)
    try:
        copy.hardlink_to(file.resolve())
    except OSError:  # They are on different file systems
        shutil.copy(file, copy)
