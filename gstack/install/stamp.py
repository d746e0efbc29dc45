"""The record inside each installed skill: that setup made it, and the text that setup gave each file.

It lives in the skill's folder so that ownership ends when the folder is replaced, and travels when the
folder is committed.
"""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from gstack.errors import GstackError
from gstack.render import records
from gstack.text import digest

NAME = ".gstack.json"
_REMEDY = "Restore it, or move the skill's folder away to have a new one installed."


class Waiting(NamedTuple):
    """A merge with clashes, which the user has yet to finish."""

    ours: bytes
    theirs: bytes
    marked: str  # The digest of the marked merge as it was written


class Entry(NamedTuple):
    base: bytes
    waiting: Waiting | None = None
    # While the file is being replaced: its old digest, and the entry that holds until that changes.
    before: "tuple[str, Entry] | None" = None


class Stamp(NamedTuple):
    skill: str
    name: str
    files: dict[str, Entry]


def read(folder: Path) -> Stamp | None:
    """None unless the folder is ours. A link to it, or a copy under another name, is the user's."""
    if records.through_link(folder, NAME):
        return None
    stamp = records.read(folder / NAME, lambda document: _parse(document, folder), remedy=_REMEDY)
    return stamp if stamp and stamp.name == folder.name else None


def owned(parent: Path) -> list[Stamp]:
    """Return the stamps of our skills in a folder, apart from those that cannot be read."""
    return [found for found in _read_all(parent).values() if isinstance(found, Stamp) and found.files]


def unreadable(parent: Path) -> dict[Path, GstackError | OSError]:
    """Return the skill folders whose stamp is damaged or too new, each with its error."""
    return {folder: found for folder, found in _read_all(parent).items() if isinstance(found, Exception)}


def _read_all(parent: Path) -> dict[Path, Stamp | GstackError | OSError | None]:
    results: dict[Path, Stamp | GstackError | OSError | None] = {}
    for path in sorted(parent.glob(f"*/{NAME}")):
        try:
            results[path.parent] = read(path.parent)
        except (GstackError, OSError) as error:
            results[path.parent] = error
    return results


def names(parent: Path) -> dict[str, str]:
    """Each skill's name in a folder. Of two copies, the one that is named like the other skills."""
    found = [(stamp.name.removesuffix(stamp.skill), stamp) for stamp in owned(parent)]
    uses = Counter(prefix for prefix, _ in found)
    return {stamp.skill: stamp.name for _, stamp in sorted(found, key=lambda pair: uses[pair[0]])}


def dump(stamp: Stamp) -> bytes:
    files = {name: _fields(entry) for name, entry in stamp.files.items()}
    return records.dump({"skill": stamp.skill, "name": stamp.name, "files": files})


def _parse(document: dict[str, Any], folder: Path) -> Stamp:
    files = {
        records.relative(name): _entry(fields, folder / name) for name, fields in document["files"].items()
    }
    return Stamp(str(document["skill"]), document["name"], files)


def _entry(fields: dict[str, Any], path: Path) -> Entry:
    before, waiting = fields.get("before"), fields.get("waiting")
    if before and before["digest"] == digest(records.contents(path) or b""):
        return _entry(before, path)
    return Entry(
        _bytes(fields["base"]),
        Waiting(_bytes(waiting["ours"]), _bytes(waiting["theirs"]), waiting["marked"]) if waiting else None,
    )


def _fields(entry: Entry) -> dict[str, Any]:
    fields: dict[str, Any] = {"base": _lines(entry.base)}
    if entry.waiting:
        ours, theirs, marked = entry.waiting
        fields["waiting"] = {"ours": _lines(ours), "theirs": _lines(theirs), "marked": marked}
    if entry.before:
        fields["before"] = {"digest": entry.before[0]} | _fields(entry.before[1])
    return fields


def _lines(data: bytes) -> list[str]:
    """A line to an item, so that a committed stamp diffs and merges like the text itself."""
    return data.decode("utf-8", "surrogateescape").split("\n")


def _bytes(lines: list[str]) -> bytes:
    return "\n".join(lines).encode("utf-8", "surrogateescape")
