"""What gstack remembers about a fork, in a hidden file beside it, so that it travels with the fork.

A banner names a version, which may span several texts and may have been raised by hand.
The record names the very commit that gstack merged.
"""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from gstack import files
from gstack.errors import GstackError

FORMAT = 1
SUFFIX = ".upstream.json"


@dataclass(frozen=True)
class Waiting:
    """A marked merge that waits beside a file."""

    commit: str  # The target of the merge
    fork: str  # The digest of the file then, to tell whether the user has edited it since
    merge: str  # The same for the marked merge
    base: str = ""  # The commit that the merge started from
    label: str = ""  # The version in the fork's banner then


@dataclass(frozen=True)
class Record:
    """The last merge that was written, and the merges that wait, by their file's path in the skill."""

    commit: str = ""
    label: str = ""  # The version that the banner was given: if that has changed, the record is void
    replaced: str = ""  # The digest of the text before the merge: if that is back, the record is void
    waiting: dict[str, Waiting] = field(default_factory=dict)

    def encode(self) -> bytes | None:
        """Return the record as a file, or None if it is empty and needs none."""
        if self == Record():
            return None
        return (json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n").encode()


def path_of(file: Path) -> Path:
    """Return where a fork's record is kept."""
    return file.with_name(f".{file.name}{SUFFIX}")


def read(file: Path) -> Record:
    """Return a fork's record, which is empty if it has none."""
    path = path_of(file)
    if not path.exists():
        return Record()
    try:
        stored = json.loads(files.read_text(path))
        if stored["format"] > FORMAT:
            raise GstackError(f"{path} was written by a newer gstack. Update gstack.")
        waiting = {name: Waiting(**entry) for name, entry in stored["waiting"].items()}
        return Record(str(stored["commit"]), str(stored["label"]), str(stored["replaced"]), waiting)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise GstackError(f"{path} is damaged. Delete it, and the base is found from the text.") from None
