"""What installing, updating or removing one skill would do to its folder, and doing it."""

import shutil
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.errors import GstackError
from gstack.install import stamp, typescript
from gstack.install.stamp import Entry, Stamp, Waiting
from gstack.render import records
from gstack.render.templates import MAIN, File
from gstack.text import digest

MARKED = ".gstack-merge"


class Status(StrEnum):
    INSTALLED = "installed"
    UPDATED = "updated"
    MERGED = "merged"  # Updated, with the user's edits in it
    UNCHANGED = "unchanged"
    EDITED = "edited"  # By the user, and there is no new text
    WAITING = "waiting"  # For the user to finish a merge
    CLASH = "clash"  # Something that is not ours has the name
    MISSING = "missing"  # Deleted by hand
    REMOVED = "removed"
    KEPT = "kept"  # Not removed, because it is edited
    RESCUED = "rescued"  # Moved out of the TypeScript gstack's reach, because it is edited
    FAILED = "failed"


class Rescue(NamedTuple):
    """Files to copy to a safe folder before they are removed."""

    folder: Path
    files: dict[str, Path]


@dataclass
class Change:
    skill: str
    folder: Path
    status: Status
    writes: dict[str, File | None] = field(default_factory=dict)  # None removes the file
    before: Stamp | None = None
    after: Stamp | None = None
    rescue: Rescue | None = None
    cause: str = ""  # Why it failed

    def waiting(self) -> list[Path]:
        entries = self.after.files if self.after else {}
        return [self.folder / (name + MARKED) for name, entry in entries.items() if entry.waiting]


def is_taken(folder: Path, skill: str) -> bool:
    """Whether something that is not our copy of this skill has the name."""
    found = stamp.read(folder)
    if found:
        replaced = records.through_link(folder, MAIN) or (
            MAIN not in found.files and (folder / MAIN).exists()
        )
        return replaced or found.skill != skill or is_displaced(folder, found)
    if folder.is_symlink() or folder.is_file():
        return True
    return any(not path.match(".gstack-*.tmp") for path in folder.glob("*"))


def is_displaced(folder: Path, found: Stamp) -> bool:
    """Tell whether the TypeScript gstack has put its SKILL.md in place of ours."""
    return MAIN in found.files and typescript.took_over(folder, found.files[MAIN].base)


def update(skill: str, folder: Path, rendered: dict[str, File]) -> Change:
    """Brings a folder that is free, or ours, to the rendered text, with the user's edits carried over."""
    before = stamp.read(folder)
    old = before.files if before else {}
    entries: dict[str, Entry] = {}
    writes: dict[str, File | None] = {}
    for name, file in rendered.items():
        if not records.through_link(folder, name):
            entries[name] = _update_file(folder, name, old.get(name), file, writes)
    waits = any(entry.waiting for entry in entries.values())
    for name in sorted(old.keys() - rendered.keys()):
        if waits:  # The text that stays may still name the file
            entries[name] = old[name]
        elif is_untouched(folder, name, old[name]):
            writes[name] = None
    status = Status.WAITING if waits else _status(folder, entries, writes)
    return Change(skill, folder, status, writes, before, Stamp(skill, folder.name, entries))


def _status(folder: Path, entries: dict[str, Entry], writes: dict[str, File | None]) -> Status:
    if not (folder / MAIN).exists():
        return Status.INSTALLED
    if not writes:
        return (
            Status.UNCHANGED
            if all(is_untouched(folder, *item) for item in entries.items())
            else Status.EDITED
        )
    merged = any(file and file.data != entries[name].base for name, file in writes.items())
    return Status.MERGED if merged else Status.UPDATED


def _update_file(
    folder: Path, name: str, entry: Entry | None, file: File, writes: dict[str, File | None]
) -> Entry:
    present, marked = records.contents(folder / name), records.contents(folder / (name + MARKED))
    if entry and entry.waiting and marked is not None and digest(marked) != entry.waiting.marked:
        return entry  # The user has begun to resolve it
    base = entry.base if entry else b""
    data, clean = (file.data, True) if present is None else combine(base, present, file.data, folder / name)
    if clean:
        if data != present:
            writes[name] = file._replace(data=data)
        if entry and entry.waiting and marked is not None:
            writes[name + MARKED] = None
        return Entry(file.data)
    if data != marked:
        if marked is not None and not (entry and entry.waiting):  # Not one that the stamp knows
            writes[spare_name(folder, name + MARKED)] = File(marked)
        writes[name + MARKED] = File(data)
    return Entry(base, Waiting(present or b"", file.data, digest(data)))


def spare_name(folder: Path, name: str) -> str:
    spare = f"{name}.mine"
    return spare_name(folder, spare) if (folder / spare).exists() else spare


def combine(base: bytes, ours: bytes, theirs: bytes, path: Path) -> tuple[bytes, bool]:
    """The merged file, and whether it is clean. Bytes are compared first, since decoding is slow."""
    if ours == base:
        return theirs, True
    if theirs in (base, ours):
        return ours, True
    from gstack.install.merge import merge
    from gstack.install.merge.lines import clash

    try:
        texts = [files.decode(data, str(path)) for data in (base, ours, theirs)]
    except GstackError:  # Not text: the user chooses between the two files
        return theirs, False
    # Without a base the file is the user's own, and nothing goes into it unasked.
    merged = (
        merge(*texts, markdown=path.suffix == ".md")
        if base
        else clash(texts[1].removesuffix("\n") + "\n", texts[2])
    )
    return ended_like(merged.text, ours), merged.clean


def ended_like(text: str, model: bytes) -> bytes:
    """In UTF-8, the only encoding that hosts read, with the model's line ends."""
    return text.replace("\n", "\r\n" if b"\r\n" in model else "\n").encode()


def is_untouched(folder: Path, name: str, entry: Entry) -> bool:
    """A file that was only saved again, with other line ends or in another encoding, is not edited."""
    if records.through_link(folder, name):
        return False
    present = records.contents(folder / name)
    try:
        return present in (None, entry.base) or files.read_text(folder / name) == files.decode(
            entry.base, name
        )
    except GstackError:
        return False


def remove(folder: Path, found: Stamp) -> Change:
    """An edited skill is kept whole, since it needs its other files. Files that the user added stay."""
    if not all(
        is_untouched(folder, name, entry) and not entry.waiting for name, entry in found.files.items()
    ):
        return Change(found.skill, folder, Status.KEPT, before=found, after=found)
    names = sorted(found.files, key=lambda name: name != MAIN)
    ours = {folder / name for name in (*names, stamp.NAME)}
    added = any(path not in ours and (path.is_symlink() or not path.is_dir()) for path in folder.rglob("*"))
    after = found._replace(files={}) if added else None  # Lets a later setup use the folder again
    return Change(found.skill, folder, Status.REMOVED, dict.fromkeys(names), found, after)


def apply(change: Change) -> None:
    """In an order that leaves a whole skill, and a true stamp, wherever it is cut short."""
    if change.rescue:
        _copy_to_safety(change.rescue)
    folder, after = change.folder, change.after
    marked = {name: file for name, file in change.writes.items() if file and MARKED in name}
    for name, file in marked.items():
        records.put(folder, name, file)
    recorded = change.before
    if after and any(change.writes.values()):
        recorded = _journal(change, after)
        records.put(folder, stamp.NAME, File(stamp.dump(recorded)))
    for name, write in change.writes.items():
        if name not in marked:
            records.put(folder, name, write)
    if after != recorded:
        records.put(folder, stamp.NAME, File(stamp.dump(after)) if after else None)


def _copy_to_safety(rescue: Rescue) -> None:
    for name, path in rescue.files.items():
        copy = rescue.folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy, follow_symlinks=False)


def _journal(change: Change, after: Stamp) -> Stamp:
    """A stamp that is right for each file both before and after it is written."""
    old = change.before.files if change.before else {}
    entries = old | after.files
    for name in change.writes.keys() & old.keys() & after.files.keys():
        present = records.contents(change.folder / name)
        if present is not None:
            entries[name] = entries[name]._replace(before=(digest(present), old[name]))
    return after._replace(files=entries)
