"""Giving an installed skill another name, with the user's edits and files."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from gstack import files
from gstack.errors import GstackError
from gstack.install import changes, stamp
from gstack.install.changes import Change
from gstack.install.stamp import Stamp
from gstack.render import records
from gstack.render.templates import MAIN, File

_HAND_OVER = re.compile(r"`([/$]?)([a-z0-9-]+)`")


def carry(source: Path, found: Stamp, fresh: Change, skills: Mapping[str, str]) -> tuple[Change, Change]:
    """The changes to the new folder and to the old, which goes only if nothing of the user's is left in it."""
    paths = [path for path in sorted(source.rglob("*")) if path.is_symlink() or not path.is_dir()]
    names = [path.relative_to(source).as_posix() for path in paths if path != source / stamp.NAME]
    settled = MAIN in names and not any(entry.waiting for entry in found.files.values())
    edits = _edits(source, names, found, fresh, skills) if settled and fresh.status == "installed" else None
    if not edits:
        return fresh, changes.remove(source, found)
    writes = dict(sorted((fresh.writes | edits).items(), key=lambda write: write[0] == MAIN))
    removals = dict.fromkeys(sorted(names, key=lambda name: name != MAIN))
    return replace(fresh, status="merged", writes=writes), Change(
        found.skill, source, "removed", removals, found
    )


def _edits(
    source: Path, names: list[str], found: Stamp, fresh: Change, skills: Mapping[str, str]
) -> dict[str, File] | None:
    """The files that the user edited or added, as the new folder is to have them. None if one cannot go."""
    rendered = fresh.after.files if fresh.after else {}
    edits = {}
    for name in names:
        path, old = source / name, found.files.get(name)
        if path.is_symlink() or not path.is_file() or records.through_link(fresh.folder, name):
            return None
        if old and changes.is_untouched(source, name, old):
            continue
        data, clean = path.read_bytes(), True
        if name in rendered:
            base, new = old.base if old else b"", rendered[name].base
            if name == MAIN:
                base, data = _with_new_names(base, data, new, skills)
            data, clean = changes.combine(base, data, new, path)
        if not clean or records.contents(fresh.folder / name) not in (None, data):
            return None
        edits[name] = File(data, bool(path.stat().st_mode & 0o100))
    return edits


def _with_new_names(base: bytes, ours: bytes, new: bytes, skills: Mapping[str, str]) -> tuple[bytes, bytes]:
    """The base and the user's text with their hand-overs renamed, so that an edit beside one is no clash."""
    try:
        old, mine, theirs = (files.decode(data, MAIN) for data in (base, ours, new))
    except GstackError:
        return base, ours

    def renamed(found: re.Match[str]) -> str:
        skill = max((skill for skill in skills if found[2].endswith(skill)), key=len, default=None)
        gone = found[0] in old and found[0] not in theirs
        return f"`{found[1]}{skills[skill]}`" if skill and gone else found[0]

    return _HAND_OVER.sub(renamed, old).encode(), changes.ended_like(_HAND_OVER.sub(renamed, mine), ours)
