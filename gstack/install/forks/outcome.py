"""What an upgrade aims at, and what it would do to one fork."""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from enum import StrEnum
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import banner
from gstack.install.forks.base import Base
from gstack.install.forks.carry import Carried, Change, Local
from gstack.install.forks.history import History
from gstack.install.merge.lines import MIDDLE, OURS, THEIRS

_UPSTREAMS_SIDE = re.compile(f"^{MIDDLE}.*?^{THEIRS}", re.M | re.S)  # Of a clash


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
    moments: set[int] = field(default_factory=set)  # Those of every base that is known to give this result
    copied: set[int] = field(default_factory=set)  # If it is unsure: when the skills beside it were copied
    notes: list[str] = field(default_factory=list)

    @property
    def result(self) -> dict[Path, bytes | None]:
        """The new contents of each file that the merge changes."""
        return {each.local.path: each.after for each in self.carried if each.is_changed}

    @property
    def new_files(self) -> set[Path]:
        """The files that the merge adds."""
        return {each.local.path for each in self.carried if each.local.data is None}

    def lines_beyond(self, others: list["Outcome"]) -> list[str]:
        """Return the lines that this outcome leaves in the user's files and another does not."""
        changed = {each.local.path: each.local for other in (self, *others) for each in other.carried}
        lines = []
        for local in changed.values():
            ours, theirs = self._carried(local), [other._carried(local) for other in others]
            if ours.after is None or all(each.after == ours.after for each in theirs):
                continue
            name = local.path.relative_to(self.file.parent).as_posix()
            if any(each.after is None for each in theirs):
                lines.append(f"(the file {name})")
                continue
            try:
                lines += _lines_beyond(ours, theirs)
            except GstackError:
                lines.append(f"(its own version of {name}, which is not text)")
        return lines

    def _carried(self, local: Local) -> Carried:
        """Return what one of the user's files ends up as."""
        unchanged = Carried(local, local.data)
        return next((each for each in self.carried if each.local.path == local.path), unchanged)

    def agrees_with(self, other: "Outcome") -> bool:
        """Return whether the user would end up with the same files either way."""
        return self.status == other.status and self.result == other.result


def _lines_beyond(ours: Carried, others: list[Carried]) -> list[str]:
    """Return the lines of one file that another result for it lacks."""
    lines = _settled_lines(ours)
    beyond: set[int] = set()
    for other in others:
        matcher = SequenceMatcher(None, lines, _settled_lines(other), autojunk=False)
        for action, start, stop, _, _ in matcher.get_opcodes():
            if action != "equal":
                beyond.update(range(start, stop))
    return [lines[index] for index in sorted(beyond)]


def _settled_lines(carried: Carried) -> list[str]:
    """Return a result's lines, without the banner, and with only the user's side of each clash."""
    text = banner.take(carried.text)[1]
    if not carried.clean:
        text = _UPSTREAMS_SIDE.sub("", text).replace(OURS, "")
    return [line for line in text.split("\n") if line.strip()]
