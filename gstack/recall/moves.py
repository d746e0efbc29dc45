"""Files that were moved without telling git, which sees one deleted and another untracked.

They are paired much as git would pair them after `git add`. To have git do it would take a second index, and a
read-only sandbox has nowhere to write one.
"""

import io
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from gstack import git
from gstack.recall.checkout import MAX_READ

MAX_FILES = 1000  # Of the deleted, and of the untracked. It is git's own limit for renames
SIMILAR = 0.5  # The share of the larger file that both must have, as in git


def find(root: Path, commit: str, deleted: Sequence[str], untracked: Collection[str]) -> dict[str, str]:
    """Return the untracked path to which each of a commit's deleted files went, for those that have one."""
    if not deleted or not untracked:
        return {}
    sizes = {}
    holders = defaultdict(list)  # Each line, and the deleted files that had it
    for old, lines in _committed(root, commit, deleted[:MAX_FILES]):
        sizes[old] = sum(map(len, lines))
        for line in lines:
            holders[line].append(old)

    names = set(map(posixpath.basename, sizes))
    likeliest = sorted(untracked, key=lambda path: (posixpath.basename(path) not in names, path))
    pairs = []
    for new in likeliest[:MAX_FILES]:
        lines = _on_disk(root / new)
        size = sum(map(len, lines))
        shared: Counter[str] = Counter()
        for line in lines & holders.keys():
            for old in holders[line]:
                shared[old] += len(line)
        for old, count in shared.items():
            share = count / max(size, sizes[old])
            if share >= SIMILAR:
                pairs.append((-share, posixpath.basename(old) != posixpath.basename(new), old, new))

    moves: dict[str, str] = {}
    taken = set()
    for _, _, old, new in sorted(pairs):
        if old not in moves and new not in taken:
            moves[old] = new
            taken.add(new)
    return moves


def _committed(root: Path, commit: str, paths: Sequence[str]) -> Iterator[tuple[str, set[bytes]]]:
    """Yield each of these files with its lines in a commit, unless it is too large."""
    listing = git.run(root, "--literal-pathspecs", "ls-tree", "-z", "--long", commit, "--", *paths)
    blobs = []
    for entry in filter(None, listing.split("\0")):
        facts, _, path = entry.partition("\t")
        _, kind, id, size = facts.split()
        if kind == "blob" and size.isdigit() and int(size) <= MAX_READ:
            blobs.append((path, id, int(size)))
    done = git.call(root, "cat-file", "--batch", stdin="".join(f"{id}\n" for _, id, _ in blobs).encode())
    if done.returncode != 0:
        raise git.GitError(root, git.complaint(done))
    stream = io.BytesIO(done.stdout)
    for path, _, length in blobs:
        stream.readline()  # Each comes after a line that describes it, and before a line end
        yield path, _lines(stream.read(length + 1))


def _on_disk(file: Path) -> set[bytes]:
    try:
        if file.is_symlink() or not file.is_file() or file.stat().st_size > MAX_READ:
            return set()
        return _lines(file.read_bytes())
    except OSError:
        return set()


def _lines(data: bytes) -> set[bytes]:
    return set(data.splitlines()) - {b""}
