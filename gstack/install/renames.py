"""Giving an installed skill another name, with the user's edits and files."""

import itertools
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gstack import files, paths
from gstack.errors import GstackError
from gstack.install import changes, links
from gstack.install.changes import MARKED, Change, Rescue, Status
from gstack.install.stamp import Entry, Stamp, Waiting
from gstack.render import records
from gstack.render.templates import MAIN, File
from gstack.text import digest, path_text

_HAND_OVER = re.compile(r"`(?P<sign>[/$]?)(?P<name>[a-z0-9-]+)`")


class OldCopy(NamedTuple):
    """A skill under the name that it is to lose."""

    folder: Path
    stamp: Stamp
    files: dict[str, Path]  # Where each file of ours or of the user's is. None is the TypeScript gstack's
    displaced: bool = False  # Whether its link is gone, or the TypeScript gstack has replaced its SKILL.md

    def edited(self) -> dict[str, Path]:
        """Return the files that the user edited or added."""
        return {
            name: path
            for name, path in self.files.items()
            if name not in self.stamp.files
            or not changes.is_untouched(path.parent, path.name, self.stamp.files[name])
        }


def old_copy(folder: Path, found: Stamp) -> OldCopy:
    """Return what a stamped folder has that is ours or the user's."""
    present = changes.files_in(folder)
    if not changes.is_displaced(folder, found):
        return OldCopy(folder, found, present, displaced=links.is_cut_off(folder))
    if (folder / MAIN).is_symlink():  # It installed links, so the plain files are not its
        own = {name: path for name, path in present.items() if not path.is_symlink()}
    else:
        own = {name: path for name, path in present.items() if name in found.files and name != MAIN}
    return OldCopy(folder, found, own, displaced=True)


def carry(old: OldCopy, fresh: Change, names: Mapping[str, str], *, in_danger: bool) -> tuple[Change, Change]:
    """Return the changes to the new folder and to the old one.

    If the user's work cannot follow, the old copy stays whole, or is moved to safety when it is `in_danger`.
    """
    if not old.edited():
        return fresh, removal(old)
    carried = _with_edits(old, fresh, names)
    if carried:
        return carried, removal(old)
    if in_danger or old.displaced:
        return fresh, withdraw(old)
    return fresh, changes.remove(old.folder, old.stamp)


def withdraw(old: OldCopy) -> Change:
    """Plan to take our files out of a folder. If the user edited any, all are first copied to safety."""
    if not old.edited():
        return removal(old)
    # The digest tells apart the copies of one skill that a single setup rescues from several folders.
    name = f"{old.folder.name}-{digest(path_text(old.folder), 8)}"
    places = (paths.data() / "rescued" / f"{name}-{number}" for number in itertools.count(1))
    rescue = Rescue(next(place for place in places if not place.exists()), old.files)
    return replace(removal(old), status=Status.RESCUED, rescue=rescue)


def removal(old: OldCopy) -> Change:
    """Plan to remove every file of an old copy, whose edits are safe elsewhere."""
    return Change(old.stamp.skill, old.folder, Status.REMOVED, changes.removals(old.files), old.stamp)


def _with_edits(old: OldCopy, fresh: Change, names: Mapping[str, str]) -> Change | None:
    """Return the install of the new folder with the user's work in it, or None if some of it cannot go."""
    if fresh.status is not Status.INSTALLED or fresh.after is None:
        return None
    if any(entry.waiting for entry in old.stamp.files.values()) or not (MAIN in old.files or old.displaced):
        return None
    writes, entries = dict(fresh.writes), dict(fresh.after.files)
    for name, path in old.edited().items():
        if path.is_symlink() or not path.is_file() or records.through_link(fresh.folder, name):
            return None
        data = path.read_bytes()
        if name in entries:
            base = old.stamp.files[name].base if name in old.stamp.files else b""
            new = entries[name].base
            if name == MAIN:
                renamed = _with_new_names(base, data, new, old.stamp, names)
                if renamed is None:
                    return None
                base, data = renamed
            merged, clean = changes.combine(base, data, new, path)
            if clean:
                data = merged
            else:
                writes[name + MARKED] = File(merged)
                entries[name] = Entry(base, Waiting(data, new, digest(merged)))
        if records.contents(fresh.folder / name) not in (None, data):
            return None
        writes[name] = File(data, records.is_executable(path))
    if MAIN in writes:
        writes[MAIN] = writes.pop(MAIN)  # Last, so that no host loads half a skill
    status = Status.WAITING if any(entry.waiting for entry in entries.values()) else Status.MERGED
    return replace(fresh, status=status, writes=writes, after=fresh.after._replace(files=entries))


def _with_new_names(
    base: bytes, ours: bytes, new: bytes, found: Stamp, names: Mapping[str, str]
) -> tuple[bytes, bytes] | None:
    """Return the base and the user's SKILL.md with the new names, so that an edit beside one is no clash.

    Return None if the user's file is not text, or if they gave the skill a name of their own.
    """
    try:
        base_text, our_text, new_text = (files.decode(data, MAIN) for data in (base, ours, new))
    except GstackError:
        return None
    name_line = f"\nname: {found.name}\n"
    if name_line in base_text and name_line not in our_text:
        return None

    def rename_hand_over(match: re.Match[str]) -> str:
        skill = max((skill for skill in names if match["name"].endswith(skill)), key=len, default=None)
        is_outdated = match[0] in base_text and match[0] not in new_text
        if skill and is_outdated:
            return f"`{match['sign']}{names[skill]}`"
        return match[0]

    def rename(text: str) -> str:
        return _HAND_OVER.sub(rename_hand_over, text.replace(name_line, f"\nname: {names[found.skill]}\n", 1))

    return rename(base_text).encode(), changes.encode_like(rename(our_text), ours)
