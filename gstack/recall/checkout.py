"""The files of a working tree, of every kind, and which of them a path in a record means."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

from gstack import git

MAX_WALKED = 200_000  # Files listed where git cannot list them
MAX_READ = 1_000_000  # Bytes of a source file that are searched for comments

_UNTRACKED = "?"
_DELETED = "R"
_SUBMODULE = "160000"  # Its mode


class Paths:
    """A set of files and their folders, all from the root."""

    def __init__(self, files: Iterable[str]) -> None:
        self.files = frozenset(files)

    @cached_property
    def folders(self) -> Counter[str]:
        """Return each folder, with the number of files at any depth in it."""
        sizes: Counter[str] = Counter()
        for parent, count in Counter(file.rpartition("/")[0] for file in self.files).items():
            for folder in folders_above(f"{parent}/"):
                sizes[folder] += count
        return sizes

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in (*self.files, *self.folders):
            by_name[path.rpartition("/")[2]].append(path)
        return by_name

    def ending_in(self, ending: str) -> list[str]:
        """Return the files and folders whose paths end in these whole names."""
        same_name = self._by_name.get(ending.rpartition("/")[2], [])
        return [path for path in same_name if f"/{path}".endswith(f"/{ending}")]

    def meant_by(self, written: str, source: str) -> str:
        """Return the file or folder that a path in the file `source` means, or an empty string.

        A path may start at the root or at any folder above the source. A file may also be named by the
        end of its path, if no other ends so.
        """
        for path in readings(written, source):
            if path in self.folders or (path in self.files and not written.endswith("/")):
                return path
        if written.startswith(("/", ".")) or written.endswith("/"):
            return ""
        matches = self.ending_in(written)
        if len(matches) == 1 and matches[0] in self.files:
            return matches[0]
        return ""


def folders_above(path: str) -> Iterator[str]:
    """Return the folders that hold a path, the nearest first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def readings(written: str, source: str) -> Iterator[str]:
    """Return the paths from the root for which a path in the file `source` may stand, likeliest first."""
    if written.startswith("/"):
        starts = [""]
    elif written.startswith(("./", "../")):
        starts = [posixpath.dirname(source), ""]
    elif "/" in written:
        starts = [*folders_above(source), ""]
    else:
        starts = ["", *folders_above(source)]
    for start in starts:
        path = posixpath.normpath(posixpath.join(start, written.lstrip("/")))
        if path.partition("/")[0] not in (".", ".."):
            yield path


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.has_git = git.repository_root(root) is not None

    @cached_property
    def _listed(self) -> dict[str, str]:
        """Return each file that git tracks or would track, with the letter that `git ls-files -t` gives it."""
        if self.has_git:
            try:
                kinds = ("--cached", "--deleted", "--others", "--exclude-standard")
                return dict(_entries(git.run(self.root, "ls-files", "-z", "-t", "--stage", *kinds)))
            except git.GitError:
                pass  # The library reports this failure, and walks the folders too
        return dict.fromkeys(islice(self._walk(), MAX_WALKED), _UNTRACKED)

    def _walk(self) -> Iterator[str]:
        from gstack.records.names import NEVER_WALKED

        for folder, inner, names in os.walk(self.root):
            inner[:] = sorted(set(inner) - NEVER_WALKED)
            prefix = Path(folder).relative_to(self.root)
            yield from ((prefix / name).as_posix() for name in names)

    @cached_property
    def paths(self) -> Paths:
        return Paths(path for path, letter in self._listed.items() if letter != _DELETED)

    @cached_property
    def untracked(self) -> list[str]:
        return sorted(path for path, letter in self._listed.items() if letter == _UNTRACKED)

    def is_tracked(self, path: str) -> bool:
        return self._listed.get(path, _UNTRACKED) != _UNTRACKED

    def has(self, path: str) -> bool:
        return os.path.lexists(f"{self.root}/{path}")

    @cached_property
    def repository_names(self) -> frozenset[str]:
        """Return the names by which an address on a code host may mean this repository, in lower case."""
        try:
            remotes = git.run(self.root, "config", "--get-regexp", r"^remote\..*\.url$")
        except git.GitError:
            remotes = ""
        names = re.findall(r"([^/:\s]+?)(?:\.git)?/?$", remotes, re.M)
        return frozenset(name.lower() for name in (*names, self.root.name))

    def source_text(self, path: str) -> str:
        return source_text(self.root, path)


def _entries(listing: str) -> Iterator[tuple[str, str]]:
    """Yield each path with its letter. A deleted file comes twice, and the second time as deleted."""
    for entry in filter(None, listing.split("\0")):
        letter, rest = entry[0], entry[2:]
        if letter == _UNTRACKED:
            yield rest, letter
        elif letter != _DELETED or not rest.startswith(_SUBMODULE):  # One may just not be checked out
            yield rest.partition("\t")[2], letter


def source_text(root: Path, path: str) -> str:
    """Return the start of a plain file in the tree, or an empty string for anything else."""
    file = root / path
    try:
        if not file.is_file() or not file.resolve().is_relative_to(root.resolve()):
            return ""
        with file.open("rb") as stream:
            return as_source(stream.read(MAX_READ))
    except OSError:
        return ""


def as_source(data: bytes) -> str:
    """Return a source file's bytes as text, or an empty string if they are none."""
    from gstack import files
    from gstack.errors import GstackError

    try:
        return files.decode(data, "the file")
    except GstackError:
        return "" if b"\0" in data else data.decode(errors="replace")
