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

    commit: str
    fork: str  # Digests, to tell which of the two the user has edited since
    merge: str
    base: str = ""  # The commit that the merge started from, and the version in the fork's banner then
    label: str = ""


@dataclass(frozen=True)
class Record:
    commit: str = ""
    label: str = ""
    replaced: str = ""  # The digest of the text before the merge: if that is back, the record is void
    waiting: dict[str, Waiting] = field(default_factory=dict)

    def encode(self) -> bytes | None:
        if self == Record():
            return None
        return (json.dumps({"format": FORMAT, **asdict(self)}, indent=2) + "\n").encode()


def path_of(file: Path) -> Path:
    return file.with_name(f".{file.name}{SUFFIX}")


def read(file: Path) -> Record:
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
