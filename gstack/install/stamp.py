"""The record inside each installed skill: that setup made it, and the text that setup gave each file.

It lives in the skill's folder so that ownership ends when the folder is replaced, and travels when the
folder is committed.
"""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from gstack.errors import GstackError
from gstack.install import links
from gstack.render import records
from gstack.render.templates import File
from gstack.text import digest

NAME = ".gstack.json"
_REMEDY = "Restore it, or move the skill's folder away to have a new one installed."


class Waiting(NamedTuple):
    """A merge with clashes, which the user has yet to finish."""

    ours: bytes  # The user's file
    theirs: bytes  # The new text
    marked: str  # The digest of the marked merge as it was written


class Entry(NamedTuple):
    """What the stamp knows of one file."""

    base: bytes  # The text that setup rendered, from which the next merge starts
    waiting: Waiting | None = None
    # While the file is being replaced: its old digest, and the entry that holds until that changes.
    before: "tuple[str, Entry] | None" = None


class Stamp(NamedTuple):
    skill: str
    name: str  # The folder's
    files: dict[str, Entry]

    def prefix(self) -> str:
        return self.name.removesuffix(self.skill)


def read(folder: Path) -> Stamp | None:
    """Return the stamp of a real folder that is ours. A copy under another name is the user's."""
    if records.through_link(folder, NAME):
        return None
    stamp = records.read(folder / NAME, lambda document: _parse(document, folder), remedy=_REMEDY)
    return stamp if stamp and stamp.name == folder.name else None


def owned(parent: Path) -> dict[Path, Stamp]:
    """Return the real folders of our skills, each with its stamp, apart from those that cannot be read."""
    return {folder: found for folder, found in _readable(parent).items() if not folder.is_symlink()}


def linked(parent: Path) -> dict[Path, Stamp]:
    """Return the user's own links to skills of ours that are kept elsewhere, each with its stamp."""
    return {link: found for link, found in _readable(parent).items() if link.is_symlink()}


def unreadable(parent: Path) -> dict[Path, GstackError | OSError]:
    """Return the skill folders whose stamp is damaged or too new, each with its error."""
    return {folder: found for folder, found in _read_all(parent).items() if isinstance(found, Exception)}


def _readable(parent: Path) -> dict[Path, Stamp]:
    stamps = _read_all(parent)
    return {folder: found for folder, found in stamps.items() if isinstance(found, Stamp) and found.files}


def _read_all(parent: Path) -> dict[Path, Stamp | GstackError | OSError | None]:
    paths = list(parent.glob(f"*/{NAME}"))
    if not (parent / links.HIDDEN).is_symlink():
        hidden = parent.glob(f"{links.HIDDEN}/*/{NAME}")
        paths += [path for path in hidden if not links.renamed_link(path.parent)]
    results: dict[Path, Stamp | GstackError | OSError | None] = {}
    for path in sorted(paths):
        try:
            results[path.parent] = read(links.elsewhere(path.parent) or path.parent)
        except (GstackError, OSError) as error:
            results[path.parent] = error
    return results


def names(parent: Path) -> dict[str, str]:
    """Return each skill's name in a folder. Of two copies, take the one that is named like the other skills."""
    stamps = list(owned(parent).values())
    uses = Counter(found.prefix() for found in stamps)
    stamps.sort(key=lambda found: uses[found.prefix()])  # The commonest comes last, and so wins
    return {found.skill: found.name for found in stamps}


def write(folder: Path, stamp: Stamp | None) -> None:
    """Store a folder's stamp. None removes it, and the folder too if nothing else is left."""
    if stamp is None:
        records.put(folder, NAME, None)
        return
    files = {name: _entry_to_json(entry) for name, entry in stamp.files.items()}
    records.put(folder, NAME, File(records.dump({"skill": stamp.skill, "name": stamp.name, "files": files})))


def _parse(document: dict[str, Any], folder: Path) -> Stamp:
    files = {
        records.inner_path(name): _entry_from_json(fields, folder / name)
        for name, fields in document["files"].items()
    }
    return Stamp(str(document["skill"]), document["name"], files)


def _entry_from_json(fields: dict[str, Any], path: Path) -> Entry:
    before = fields.get("before")
    if before and before["digest"] == digest(records.contents(path) or b""):
        return _entry_from_json(before, path)  # An update was cut short before it reached this file
    base = _from_lines(fields["base"])
    waiting = fields.get("waiting")
    if not waiting:
        return Entry(base)
    return Entry(
        base, Waiting(_from_lines(waiting["ours"]), _from_lines(waiting["theirs"]), waiting["marked"])
    )


def _entry_to_json(entry: Entry) -> dict[str, Any]:
    fields: dict[str, Any] = {"base": _to_lines(entry.base)}
    if entry.waiting:
        ours, theirs, marked = entry.waiting
        fields["waiting"] = {"ours": _to_lines(ours), "theirs": _to_lines(theirs), "marked": marked}
    if entry.before:
        old_digest, old_entry = entry.before
        fields["before"] = {"digest": old_digest} | _entry_to_json(old_entry)
    return fields


def _to_lines(data: bytes) -> list[str]:
    """Return a file as a list of lines, so that a committed stamp diffs and merges like the text itself."""
    return data.decode("utf-8", "surrogateescape").split("\n")


def _from_lines(lines: list[str]) -> bytes:
    return "\n".join(lines).encode("utf-8", "surrogateescape")
