"""Writing an upgrade, after saving what it replaces, and taking it back."""

import base64
import json
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gstack import files, paths
from gstack.errors import GstackError
from gstack.install.forks.carry import EXECUTABLE_MODE, PLAIN_MODE, Change, read
from gstack.text import digest

FORMAT = 1  # A backup may lack the keys "mode", "link" and "folders"


@dataclass(frozen=True)
class _Saved:
    """One file as it was before an upgrade."""

    path: Path
    data: bytes | None  # None: there was no such file
    written: str | None  # The digest of what the upgrade put there
    executable: bool
    mode: int | None
    link: str | None  # Where it led, if it was a link that the upgrade removed
    folders: dict[Path, int]  # The modes of the folders that may have gone with it


def write(folder: Path, changes: list[Change]) -> Path | None:
    """Back up the files and then change them. Return the backup, or None if there is nothing to change."""
    if not changes:
        return None
    for change in changes:
        if read(change.path) != change.before:
            raise GstackError(f"{change.path} changed during the upgrade. Nothing was written; run it again.")
    backup = _back_up(folder, changes)
    for change in changes:
        if change.after is None:
            _remove(change.path, folder)
        else:
            files.write_atomic(change.path, change.after, change.mode)
    return backup


def undo(folder: Path) -> list[Path]:
    """Take back the last write, even an interrupted one, unless that would lose a later edit."""
    backups = _backups(folder)
    if not backups:
        raise GstackError(f"No upgrade of {folder} is left to undo. Name the folder that you gave --write.")
    saved = _load(backups[-1], folder)
    for each in saved:
        # Upstream may have brought a file that is over the limit of `read`.
        present = each.path.read_bytes() if each.path.is_file() else read(each.path)
        if present not in (None, each.data) and _digest(present) != each.written:
            raise GstackError(
                f"{each.path} has been edited since the upgrade, so nothing was undone. "
                "Move it away and run --undo again."
            )
    for each in reversed(saved):
        _restore(each, folder)
    backups[-1].unlink()
    return [each.path for each in saved]


def _backup_folder(folder: Path) -> Path:
    return paths.data() / "upgrades" / digest(bytes(folder.resolve()))


def _backups(folder: Path) -> list[Path]:
    """Return a folder's backups, oldest first."""
    return sorted(_backup_folder(folder).glob("[0-9]*.json"))


def _back_up(folder: Path, changes: list[Change]) -> Path:
    paths.make_data()
    earlier = _backups(folder)
    number = int(earlier[-1].stem) + 1 if earlier else 1
    backup = _backup_folder(folder) / f"{number:06}.json"
    entries = [_entry(change, folder) for change in changes]
    document = {"format": FORMAT, "folder": str(folder.resolve()), "files": entries}
    files.write_atomic(backup, json.dumps(document, indent=2), 0o600)
    return backup


def _entry(change: Change, folder: Path) -> dict[str, Any]:
    """Return what a backup keeps of one file."""
    name = change.path.relative_to(folder)
    entry: dict[str, Any] = {
        "path": name.as_posix(),
        "before": None,
        "executable": False,
        "written": _digest(change.after),
    }
    if change.before is not None:
        entry["before"] = base64.b64encode(change.before).decode()
        entry["mode"] = _mode(change.path)
        entry["executable"] = bool(entry["mode"] & stat.S_IXUSR)
    if change.after is None:
        entry["folders"] = {parent.as_posix(): _mode(folder / parent) for parent in name.parents[:-1]}
        if change.path.is_symlink():
            entry["link"] = str(change.path.readlink())
    return entry


def _load(backup: Path, folder: Path) -> list[_Saved]:
    try:
        document = json.loads(backup.read_bytes())
        if document["format"] > FORMAT:
            raise GstackError(f"{backup} was written by a newer gstack. Update gstack.")
        return [_saved(entry, folder) for entry in document["files"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise GstackError(
            f"The backup {backup} is damaged. Delete it to undo the upgrade before it."
        ) from None


def _saved(entry: dict[str, Any], folder: Path) -> _Saved:
    return _Saved(
        path=folder / entry["path"],
        data=None if entry["before"] is None else base64.b64decode(entry["before"]),
        written=entry["written"],
        executable=entry["executable"],
        mode=int(entry["mode"]) if "mode" in entry else None,
        link=entry.get("link"),
        folders={folder / name: int(mode) for name, mode in entry.get("folders", {}).items()},
    )


def _restore(saved: _Saved, folder: Path) -> None:
    """Put one file back, with its mode and the folders that held it."""
    if saved.data is None:
        _remove(saved.path, folder)
        return
    for parent, mode in sorted(saved.folders.items()):
        if not parent.exists():
            parent.mkdir(mode)
            parent.chmod(mode)
    if saved.link is not None:
        if not os.path.lexists(saved.path):
            saved.path.symlink_to(saved.link)
    elif saved.mode is None:
        files.write_atomic(saved.path, saved.data, EXECUTABLE_MODE if saved.executable else PLAIN_MODE)
    else:
        files.write_atomic(saved.path, saved.data, saved.mode)
        saved.path.chmod(saved.mode)  # The umask may have taken bits off


def _remove(path: Path, folder: Path) -> None:
    """Remove a file, and each folder above it that this leaves empty."""
    path.unlink(missing_ok=True)
    for parent in path.parents:
        if parent == folder or parent.is_symlink() or not parent.is_dir() or any(parent.iterdir()):
            break
        parent.rmdir()


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


def _digest(data: bytes | None) -> str | None:
    return None if data is None else digest(data)
