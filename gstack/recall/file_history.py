"""What git shows of files: their earlier names, the commits that touched them, and where they went.

`git log --follow` takes one file and looks for renames all the way. Here one walk serves every file, and
renames are looked for only in the commits that added or deleted one.
"""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.recall import moves

MAX_RENAMES = 10  # Of one file, that are followed
MAX_PATHSPECS = 300  # git tries each on every entry, so more are slower than none

_PLAIN = ("-z", "--name-status", "--relative", "--no-color", "--no-ext-diff")
_COMMITS = ("--format=%x01%H %ct", "--root", "--no-show-signature")


class Change(NamedTuple):
    kind: str  # git's letter: A, D, M, R or T
    path: str
    old: str = ""  # Of a rename


class Commit(NamedTuple):
    id: str  # Empty for what is not committed yet
    time: int
    changes: list[Change]


class Past(NamedTuple):
    names: list[str]  # Earlier ones, the latest first
    commits: dict[str, Change]  # Each that added or edited the file, the latest first


class Fate(NamedTuple):
    commit: Commit  # That took the file from its path
    now: str  # Where it is today. Empty if it was deleted


class History:
    """The history of HEAD. Every method raises GitError if git fails.

    `untracked` are the files that count as new, or as the place to which a deleted file was moved.
    """

    def __init__(self, root: Path, untracked: Collection[str] = ()) -> None:
        self.root = root
        self._untracked = untracked

    @cached_property
    def has_commits(self) -> bool:
        done = git.call(self.root, "rev-parse", "--quiet", "--verify", "HEAD")
        if done.returncode not in (0, 1):
            raise git.GitError(self.root, git.complaint(done))
        return done.returncode == 0

    @cached_property
    def cut_at(self) -> frozenset[str]:
        """Return the oldest commits of a shallow clone, which seem to add every file."""
        file = self.root / git.run(self.root, "rev-parse", "--git-path", "shallow").removesuffix("\n")
        if not file.is_file():
            return frozenset()
        return frozenset(file.read_text("ascii", "replace").split())

    def since(self, commit: str) -> list[Change]:
        """Return how the working tree differs from a commit."""
        changes = _parse(git.run(self.root, "diff", *_PLAIN, "-M", commit, "--"))[0].changes
        # After `git rm --cached`, one path is both deleted and untracked.
        deleted = {change.path for change in changes if change.kind == "D"}
        new = set(self._untracked) - deleted
        moved = moves.find(self.root, commit, sorted(deleted.difference(self._untracked)), new)
        return [
            *(change for change in changes if change.path not in moved),
            *(Change("R", path, old) for old, path in moved.items()),
            *(Change("A", path) for path in sorted(new.difference(moved.values()))),
        ]

    @cached_property
    def uncommitted(self) -> Commit:
        return Commit("", 0, self.since("HEAD"))

    def pasts(self, paths: Collection[str]) -> dict[str, Past]:
        """Return the past of each file, back to the commit that first added it under any name."""
        pasts = {path: Past([], {}) for path in paths}
        if not self.has_commits:
            return pasts
        sought = {path: path for path in paths}  # Each file, and the name under which it is sought
        for change in self.uncommitted.changes:
            if change.old and change.path in pasts:
                sought[change.path] = change.old
                pasts[change.path].names.append(change.old)

        renames: dict[str, Commit] = {}  # The commit that ended the name under which a file is sought
        for _ in range(MAX_RENAMES):
            starts = {f"{commit.id}^" for commit in renames.values()} or {"HEAD"}
            touched = _by_path(self._log(starts, set(sought.values())))
            arrivals = {}
            for path, name in sought.items():
                for commit, change in touched.get(name, []):
                    if change.kind == "D" or (path in renames and commit.time > renames[path].time):
                        continue
                    pasts[path].commits[commit.id] = change
                    if change.kind == "A":
                        arrivals[path] = commit
                        break

            whole = self.commits({commit.id for commit in arrivals.values()}, with_renames=True)
            old_names = {(id, each.path): each.old for id, commit in whole.items() for each in commit.changes}
            renames = {
                path: each for path, each in arrivals.items() if old_names.get((each.id, sought[path]))
            }
            sought = {path: old_names[commit.id, sought[path]] for path, commit in renames.items()}
            for path, name in sought.items():
                del pasts[path].commits[renames[path].id]
                pasts[path].names.append(name)
            if not sought:
                break
        return pasts

    def fates(self, paths: Collection[str]) -> dict[str, Fate]:
        """Return what became of those among these absent files that git shows were renamed or deleted."""
        fates: dict[str, Fate] = {}
        if not paths or not self.has_commits:
            return fates
        sought = {path: path for path in paths}
        for _ in range(MAX_RENAMES):
            departures = self._departures(set(sought.values()))
            following = {}
            for path, name in sought.items():
                if name not in departures:
                    continue
                commit, now = departures[name]
                if now and not os.path.lexists(f"{self.root}/{now}"):
                    following[path], now = now, ""
                fates[path] = Fate(fates[path].commit if path in fates else commit, now)
            if not (sought := following):
                break
        return fates

    def _departures(self, paths: set[str]) -> dict[str, Fate]:
        """Return the last commit that took each file from its path, and the path that it gave it."""
        found = _departures_in(self.uncommitted, paths)
        only_last = ["--max-count=1"] if len(paths) == 1 else []
        deletions = self._log({"HEAD"}, paths - found.keys(), "--full-history", "--diff-filter=D", *only_last)
        deleting = {path: each[0][0].id for path, each in _by_path(deletions).items() if path in paths}
        for commit in self.commits(set(deleting.values()), with_renames=True).values():
            found |= _departures_in(commit, {path for path, id in deleting.items() if id == commit.id})
        return found

    def commits(self, ids: Collection[str], *, with_renames: bool) -> dict[str, Commit]:
        """Return commits with all that they changed. Merges and a shallow clone's oldest are left out."""
        wanted = [id for id in ids if id not in self.cut_at]
        if not wanted:
            return {}
        renames = "-M" if with_renames else "--no-renames"
        listing = git.run(
            self.root, "diff-tree", "--stdin", "-r", *_PLAIN, *_COMMITS, renames, stdin=_lines(wanted)
        )
        return {commit.id: commit for commit in _parse(listing)[1:]}

    def _log(self, starts: set[str], paths: set[str], *options: str) -> list[Commit]:
        """Return the commits that touched these paths, the latest first, with at least those changes."""
        if not paths:
            return []
        if len(paths) > MAX_PATHSPECS:
            paths = {path.partition("/")[0] for path in paths}
        listing = git.run(
            self.root,
            *("--literal-pathspecs", "log", *_PLAIN, *_COMMITS, "--no-renames", "--no-follow", "--no-merges"),
            *(*options, *sorted(starts), "--", *sorted(paths)),
        )
        return _parse(listing)[1:]


def _departures_in(commit: Commit, paths: set[str]) -> dict[str, Fate]:
    found = {}
    for change in commit.changes:
        if change.old in paths:
            found[change.old] = Fate(commit, change.path)
        elif change.kind == "D" and change.path in paths:
            found[change.path] = Fate(commit, "")
    return found


def _by_path(commits: list[Commit]) -> dict[str, list[tuple[Commit, Change]]]:
    touched: dict[str, list[tuple[Commit, Change]]] = {}
    for commit in commits:
        for change in commit.changes:
            touched.setdefault(change.path, []).append((commit, change))
    return touched


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _parse(listing: str) -> list[Commit]:
    """Return the commits in git's output. The first stands for the changes that come before any commit."""
    commits = [Commit("", 0, [])]
    words: Iterator[str] = iter(listing.split("\0"))
    for word in words:
        word = word.lstrip("\n")
        if word.startswith("\x01"):
            id, _, time = word[1:].partition(" ")
            commits.append(Commit(id, int(time or 0), []))
        elif word.startswith("R"):
            old = next(words)
            commits[-1].changes.append(Change("R", next(words), old))
        elif word:
            commits[-1].changes.append(Change(word[0], next(words)))
    return commits
