"""The day on which git first saw a file, for records that give no date of their own."""

import re
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gstack import git
from gstack.text import digest

TIMEOUT = 5  # Seconds. A history that takes longer leaves the records undated for now
MAX_PATHSPECS = 200


class History(NamedTuple):
    head: str
    cut_at: frozenset[str]  # The oldest commits of a shallow clone

    @property
    def state(self) -> str:
        """Return a value that changes when git may know a date that it did not know before."""
        return digest(" ".join([self.head, *sorted(self.cut_at)]))


def of(root: Path) -> History | None:
    """Return the history at `root`, or None if there is no commit or git fails."""
    try:
        shallow, head = git.run(root, "rev-parse", "--git-path", "shallow", "HEAD").splitlines()
        if not (root / shallow).is_file():
            return History(head, frozenset())
        return History(head, frozenset((root / shallow).read_text("ascii").split()))
    except (git.GitError, OSError, ValueError):
        return None


def _pathspecs(paths: list[str]) -> list[str]:
    """Return patterns for the files of these kinds in these top folders, so that git does not list all the code."""
    patterns = set()
    for path in paths:
        top, slash, _ = path.partition("/")
        escaped = re.sub(r"[*?\[\\]", r"\\\g<0>", top)
        patterns.add(f"./{escaped}/*{PurePosixPath(path).suffix}" if slash else f"./{escaped}")
    if len(patterns) > MAX_PATHSPECS:
        patterns = {f"*{PurePosixPath(path).suffix}" for path in paths}
    return sorted(patterns)


def first_days(root: Path, history: History, paths: list[str]) -> dict[str, str]:
    """Return the day on which each file was added, under this name or one that it was moved from unchanged.

    The oldest commit of a shallow clone seems to add every file, so it dates none. Raise GitError if git
    fails or is slow.
    """
    log = git.run(
        root,
        *("log", "-z", "--format=%x01%H %as", "--name-status", "--diff-filter=AR"),
        *("-M100%", "--root", "--relative", "--no-follow", "--no-show-signature", history.head, "--"),
        *_pathspecs(paths),
        timeout=TIMEOUT,
    )

    days = {}
    sought = {path: path for path in paths}  # The name at this point of the history, and the name today
    commit = day = ""
    words = iter(log.split("\0"))
    for word in words:
        word = word.lstrip("\n")
        if word.startswith("\x01"):
            commit, _, day = word[1:].partition(" ")
        elif word.startswith("R"):
            old, new = next(words), next(words)
            if new in sought:
                sought[old] = sought.pop(new)
        elif word == "A" and (path := sought.pop(next(words), "")) and commit not in history.cut_at:
            days[path] = day
    return days
