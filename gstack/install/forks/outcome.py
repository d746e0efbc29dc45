"""What an upgrade aims at, and what it would do to one fork."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from gstack.install.forks.base import Base
from gstack.install.forks.carry import Carried, Change, Local
from gstack.install.forks.history import History


class Status(StrEnum):
    CURRENT = "current"
    BEHIND = "behind"
    UPGRADED = "upgraded"  # It was behind, and the merge has been written
    CONFLICT = "conflict"
    UNSURE = "unsure"  # Several bases fit, and they give different results
    PARTIAL = "partial"  # Its banner is newer than some of its text
    AHEAD = "ahead"
    REMOVED = "removed"
    OWN = "own"
    ERROR = "error"


@dataclass(frozen=True)
class Goal:
    """What the user asked for."""

    history: History
    target: int
    name: str  # Upstream's name, for new banners
    start: int | None  # The moment that --from names


@dataclass
class Outcome:
    """The plan for one fork."""

    file: Path
    status: Status
    upstream: str | None = None  # The file's path there
    base: Base | None = None
    carried: list[Carried] = field(default_factory=list)  # What the merge gives; the fork's own file is last
    changes: list[Change] = field(default_factory=list)  # What --write does about it
    waiting: dict[Path, str] = field(default_factory=dict)  # Each marked merge, and its text
    missing: list[str] = field(default_factory=list)  # Upstream's lines that the result lacks
    older: int | None = None  # The moment of a base that would bring those lines in
    rivals: list["Outcome"] = field(default_factory=list)  # What other bases give, where that differs
    notes: list[str] = field(default_factory=list)

    @property
    def result(self) -> dict[Path, bytes | None]:
        """The new contents of each file that the merge changes."""
        return {each.local.path: each.after for each in self.carried if each.is_changed}

    def text_of(self, local: Local) -> str:
        """Return the text that one of the user's files ends up with."""
        for each in self.carried:
            if each.local.path == local.path:
                return each.text
        return local.text

    def agrees_with(self, other: "Outcome") -> bool:
        """Return whether the user would end up with the same files either way."""
        return self.status == other.status and self.result == other.result
