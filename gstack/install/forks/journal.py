"""Writing an upgrade, after saving what it replaces, and taking it back."""

import base64
import json
from pathlib import Path

from gstack import files, paths
from gstack.errors import GstackError
from gstack.install.forks.carry import Change, read
from gstack.text import digest

FORMAT = 1


def _entries(folder: Path) -> tuple[Path, list[Path]]:
    """Where this folder's backups are kept, and those backups, oldest first."""
    shelf = paths.data() / "upgrades" / digest(bytes(folder.resolve()))
    return shelf, sorted(shelf.glob("[0-9]*.json"))


def write(folder: Path, changes: list[Change]) -> Path | None:
    """Returns the backup, if anything changed."""
    if not changes:
        return None
    for change in changes:
        if read(change.path) != change.before:
            raise GstackError(f"{change.path} changed during the upgrade. Nothing was written; run it again.")
    paths.make_data()
    shelf, earlier = _entries(folder)
    backup = shelf / f"{int(earlier[-1].stem) + 1 if earlier else 1:06}.json"
    saved = [_save(change, folder) for change in changes]
    document = {"format": FORMAT, "folder": str(folder.resolve()), "files": saved}
    files.write_atomic(backup, json.dumps(document, indent=2), 0o600)
    for change in changes:
        _put(change, folder)
    return backup


def undo(folder: Path) -> list[Path]:
    """Takes back the last write, even an interrupted one, unless that would lose a later edit."""
    _, backups = _entries(folder)
    if not backups:
        raise GstackError(f"No upgrade of {folder} is left to undo. Name the folder that you gave --write.")
    saved = _load(backups[-1], folder)
    for change, written in saved:
        if change.before not in (None, change.after) and _digest(change.before) != written:
            raise GstackError(
                f"{change.path} has been edited since the upgrade, so nothing was undone. "
                "Move it away and run --undo again."
            )
    for change, _ in reversed(saved):
        _put(change, folder)
    backups[-1].unlink()
    return [change.path for change, _ in saved]


def _digest(data: bytes | None) -> str | None:
    return None if data is None else digest(data)


def _save(change: Change, folder: Path) -> dict[str, object]:
    return {
        "path": change.path.relative_to(folder).as_posix(),
        "before": None if change.before is None else base64.b64encode(change.before).decode(),
        "executable": change.before is not None and bool(change.path.stat().st_mode & 0o100),
        "written": _digest(change.after),
    }


def _load(backup: Path, folder: Path) -> list[tuple[Change, str | None]]:
    """Each change that undoes one, with the digest of what was written."""
    try:
        document = json.loads(backup.read_bytes())
        if document["format"] > FORMAT:
            raise GstackError(f"{backup} was written by a newer gstack. Update gstack.")
        saved = []
        for entry in document["files"]:
            path, before = folder / entry["path"], entry["before"]
            old = None if before is None else base64.b64decode(before)
            saved.append((Change(path, read(path), old, entry["executable"]), entry["written"]))
        return saved
    except (ValueError, LookupError, TypeError):
        raise GstackError(
            f"The backup {backup} is damaged. Delete it to undo the upgrade before it."
        ) from None


def _put(change: Change, folder: Path) -> None:
    if change.after is not None:
        files.write_atomic(change.path, change.after, 0o777 if change.executable else 0o666)
        return
    change.path.unlink(missing_ok=True)
    for parent in change.path.parents:
        if parent == folder or parent.is_symlink() or not parent.is_dir() or any(parent.iterdir()):
            break
        parent.rmdir()
