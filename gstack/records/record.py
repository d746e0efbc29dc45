"""A record: one plan or decision, with whether it still stands."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from gstack.text import plural


class Status(StrEnum):
    PROPOSED = "proposed"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    RETIRED = "retired"
    UNKNOWN = "unknown"

    @property
    def stands(self) -> bool:
        return self in (Status.ACCEPTED, Status.UNKNOWN)

    @property
    def dead(self) -> bool:
        return self in (Status.REJECTED, Status.SUPERSEDED, Status.RETIRED)


class Relation(StrEnum):
    """What a record says of itself and another."""

    REPLACES = "replaces"
    AMENDS = "amends"
    REPLACED_BY = "replaced-by"
    AMENDED_BY = "amended-by"


class Reference(NamedTuple):
    relation: Relation
    target: str  # As written: a path, an address, a number or a name
    line: int  # In the lead file, from 1. It is 0 for a field of a data file beside it
    label: str = ""  # The words of a link
    declared: bool = False  # Whether it is a header field, such as `Replaces:`, rather than a sentence
    resolved: bool = False
    path: str = ""  # The record that it leads to. Empty if there is none, or if that one is private


@dataclass(frozen=True, slots=True)
class Record:
    path: str  # POSIX, from the root. Outside the tree it is `~/...` or absolute, with `#id` in a log
    title: str
    date: str = ""  # An ISO day, or empty
    status: Status = Status.UNKNOWN
    superseded_by: tuple[str, ...] = ()
    amended_by: tuple[str, ...] = ()
    format: str = ""
    files: tuple[str, ...] = ()  # The lead, then the parts of a folder record
    affects: tuple[str, ...] = ()  # Globs from the root, as in .gitignore: a later `!glob` takes paths out
    tracked: bool = False
    in_tree: bool = True
    references: tuple[Reference, ...] = ()
    feature: str = ""
    skill: str = ""
    verdict: str = ""

    def governs(self, path: str) -> bool:
        """Return whether `affects` covers this path from the root."""
        from gstack import globs

        return globs.matcher(self.affects)(path)


class Gap(NamedTuple):
    """Something that a limit, or a failure of git, left out."""

    sentence: str  # It names no file, since it may be published
    remedy: str = "List what is not needed under records_exclude in .gstack.yaml"


def unreadable_note(files: int) -> str:
    """Return the sentence with which a command says that it had to leave files out."""
    return f"{plural(files, 'file')} could not be read: `gstack doctor` names them."


class Unreadable(NamedTuple):
    path: str
    cause: str
