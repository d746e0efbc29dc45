"""What installing, updating or removing one skill would do to its folder, and doing it."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from gstack import files
from gstack.errors import GstackError
from gstack.install import links, stamp, typescript
from gstack.install.stamp import Entry, Stamp, Waiting
from gstack.render import records
from gstack.render.templates import MAIN, File
from gstack.text import digest

MARKED = ".gstack-merge"  # Ends the name of a merge with conflict markers
_OUR_DRAFTS = ".gstack-*.tmp"  # What a write that was cut short leaves behind

Writes = dict[
    str, File | None
]  # By path in the skill's folder, in the order of writing. None removes the file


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
    """What is to happen to one skill's folder, with its stamp before and after."""

    skill: str
    folder: Path  # Where the files really are
    status: Status
    writes: Writes = field(default_factory=dict)
    before: Stamp | None = None
    after: Stamp | None = None
    rescue: Rescue | None = None
    cause: str = ""  # Why it failed
    gets_link: bool = False  # Whether the folder is then to be hidden behind a link
    link: Path | None = None  # The user's own link to the folder. A removal then takes only that
    shown: Path = field(init=False)  # The folder as the user knows it

    def __post_init__(self) -> None:
        self.shown = self.link or links.shown(self.folder)

    def waiting(self) -> list[Path]:
        """Return the marked merges that will be waiting for the user."""
        entries = self.after.files if self.after else {}
        return [self.shown / (name + MARKED) for name, entry in entries.items() if entry.waiting]


def is_taken(folder: Path, skill: str) -> bool:
    """Tell whether something that is not our copy of this skill has the name."""
    found = stamp.read(folder)
    if found is None:
        if folder.is_symlink() or folder.is_file():
            return True
        return any(not path.match(_OUR_DRAFTS) for path in folder.glob("*"))
    if found.skill != skill or records.through_link(folder, MAIN):
        return True
    if MAIN not in found.files:  # We have removed ours, so any that is there is the user's
        return (folder / MAIN).exists()
    return is_displaced(folder, found)


def is_displaced(folder: Path, found: Stamp) -> bool:
    """Tell whether the TypeScript gstack has put its SKILL.md in place of ours."""
    return MAIN in found.files and typescript.took_over(folder, found.files[MAIN].base)


def update(skill: str, folder: Path, rendered: dict[str, File]) -> Change:
    """Plan to bring a folder that is free, or ours, to the rendered text, with the user's edits carried over."""
    before = stamp.read(folder)
    old_entries = before.files if before else {}
    entries: dict[str, Entry] = {}
    writes: Writes = {}
    for name, file in rendered.items():
        if not records.through_link(folder, name):
            entries[name], file_writes = _update_file(folder, name, old_entries.get(name), file)
            writes |= file_writes
    is_waiting = any(entry.waiting for entry in entries.values())
    for name in sorted(old_entries.keys() - rendered.keys()):
        if is_waiting:  # The text that stays may still name the file
            entries[name] = old_entries[name]
        elif is_untouched(folder, name, old_entries[name]):
            writes[name] = None
    status = Status.WAITING if is_waiting else _status(folder, entries, writes)
    return Change(skill, folder, status, writes, before, Stamp(skill, folder.name, entries))


def _status(folder: Path, entries: dict[str, Entry], writes: Writes) -> Status:
    if not (folder / MAIN).exists():
        return Status.INSTALLED
    if any(file and file.data != entries[name].base for name, file in writes.items()):
        return Status.MERGED
    if writes:
        return Status.UPDATED
    if all(is_untouched(folder, name, entry) for name, entry in entries.items()):
        return Status.UNCHANGED
    return Status.EDITED


def _update_file(folder: Path, name: str, entry: Entry | None, new: File) -> tuple[Entry, Writes]:
    """Return a file's new entry in the stamp, and what to write: the file itself, or a marked merge beside it."""
    entry = entry or Entry(base=b"")
    marked_name = name + MARKED
    present = records.contents(folder / name)
    marked = records.contents(folder / marked_name)
    if entry.waiting and marked is not None and digest(marked) != entry.waiting.marked:
        return entry, {}  # The user has begun to resolve it

    merged, clean = new.data, True
    if present is not None:
        merged, clean = combine(entry.base, present, new.data, folder / name)
    writes: Writes = {}
    if clean:
        if merged != present:
            writes[name] = new._replace(data=merged)
        if entry.waiting and marked is not None:
            writes[marked_name] = None
        return Entry(new.data), writes
    if merged != marked:
        if marked is not None and not entry.waiting:  # The stamp does not know it, so it may hold work
            writes[backup_name(folder, marked_name)] = File(marked)
        writes[marked_name] = File(merged)
    return Entry(entry.base, Waiting(present or b"", new.data, digest(merged))), writes


def backup_name(folder: Path, name: str) -> str:
    """Return a free name for keeping the user's version of a file."""
    backup = f"{name}.mine"
    while (folder / backup).exists():
        backup += ".mine"
    return backup


def combine(base: bytes, ours: bytes, theirs: bytes, path: Path) -> tuple[bytes, bool]:
    """Return the merge of the user's file (`ours`) with the new text (`theirs`), and whether it is clean."""
    # Bytes are compared first, since decoding is slow.
    if ours == base:
        return theirs, True
    if theirs in (base, ours):
        return ours, True
    from gstack.install.merge import merge
    from gstack.install.merge.lines import clash

    try:
        base_text, our_text, their_text = (files.decode(data, str(path)) for data in (base, ours, theirs))
    except GstackError:  # Not text: the user chooses between the two files
        return theirs, False
    if base:
        merged = merge(base_text, our_text, their_text, markdown=path.suffix == ".md")
    else:  # The file is the user's own, and nothing goes into it unasked
        merged = clash(our_text.removesuffix("\n") + "\n", their_text)
    return encode_like(merged.text, ours), merged.clean


def encode_like(text: str, model: bytes) -> bytes:
    """Return the text with the model's line ends, in UTF-8, which is the only encoding that hosts read."""
    if b"\r\n" in model:
        text = text.replace("\n", "\r\n")
    return text.encode()


def is_untouched(folder: Path, name: str, entry: Entry) -> bool:
    """Tell whether a file holds no edit. Saving it again with other line ends or another encoding is none."""
    if records.through_link(folder, name):
        return False
    if records.contents(folder / name) in (None, entry.base):
        return True
    try:
        return files.read_text(folder / name) == files.decode(entry.base, name)
    except GstackError:
        return False


def remove(folder: Path, found: Stamp) -> Change:
    """Plan to remove a skill, but no file that the user added. An edited skill is kept whole, so that it works."""
    for name, entry in found.files.items():
        if entry.waiting or not is_untouched(folder, name, entry):
            return Change(found.skill, folder, Status.KEPT, before=found, after=found)
    after = None
    if files_in(folder).keys() - found.files.keys():
        after = found._replace(files={})  # An empty stamp lets a later setup use the folder again
    return Change(found.skill, folder, Status.REMOVED, removals(found.files), found, after)


def unlink(link: Path, found: Stamp) -> Change:
    """Plan to remove the user's link to a skill. The folder that it leads to is theirs to delete."""
    return Change(found.skill, link.resolve(), Status.REMOVED, link=link)


def files_in(folder: Path) -> dict[str, Path]:
    """Return the files and links of a skill, without its stamp, by their paths from its folder."""
    return {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if (path.is_symlink() or not path.is_dir()) and path != folder / stamp.NAME
    }


def removals(names: Iterable[str]) -> Writes:
    """Return the writes that remove these files. SKILL.md goes first, so that no host loads half a skill."""
    return dict.fromkeys(sorted(names, key=lambda name: name != MAIN))


def apply(change: Change) -> None:
    """Write a change, in an order that leaves a whole skill and a true stamp wherever it is cut short."""
    if change.link and change.status is Status.REMOVED:
        change.link.unlink()
    if change.rescue:
        _copy_to_safety(change.rescue)
    marked = {name: file for name, file in change.writes.items() if file and MARKED in name}
    for name, file in marked.items():
        records.put(change.folder, name, file)
    on_disk = change.before
    if change.after and any(change.writes.values()):
        on_disk = _interim_stamp(change, change.after)
        stamp.write(change.folder, on_disk)
    for name, write in change.writes.items():
        if name not in marked:
            records.put(change.folder, name, write)
    if change.after != on_disk:
        stamp.write(change.folder, change.after)


def _copy_to_safety(rescue: Rescue) -> None:
    for name, path in rescue.files.items():
        copy = rescue.folder / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy, follow_symlinks=False)


def _interim_stamp(change: Change, after: Stamp) -> Stamp:
    """Return a stamp that is right for each file both before and after it is written."""
    old_entries = change.before.files if change.before else {}
    entries = old_entries | after.files
    for name in change.writes.keys() & old_entries.keys() & after.files.keys():
        present = records.contents(change.folder / name)
        if present is not None:
            entries[name] = entries[name]._replace(before=(digest(present), old_entries[name]))
    return after._replace(files=entries)
