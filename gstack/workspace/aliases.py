"""The names that a checkout has had, so that it keeps its pages through a move or a new remote.

Another clone's later names never count, because two projects may start from one template.
"""

from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.store.db import Store, if_writable
from gstack.store.entries import LOCAL
from gstack.text import path_text


class _Sighting(NamedTuple):
    """A name under which a checkout was seen: one row of the table `projects`."""

    folder: str
    name: str
    root_commit: str


def of_clone(
    store: Store, folder: Path, git_folder: Path, names: list[str], history: Path | None
) -> frozenset[str]:
    """Record a repository's names, and return them with its earlier ones. `history` is a worktree with commits."""
    clone = _identity_of(git_folder)
    if not clone:
        return of_folder(store, folder, names, history)
    occupant_key = f"clone in {path_text(folder)}"
    last_clone, last_name = store.recall(occupant_key) or ("", "")
    is_newcomer = last_clone not in ("", clone) and last_name != names[0]
    # What this clone was called before, and what other clones were before they got this name.
    known = {key: store.recall(key) or [] for key in (f"names of {clone}", f"names before {names[0]}")}
    earlier = [name for listed in known.values() for name in listed]
    aliases = of_folder(store, folder, [*names, *earlier], history, is_newcomer=is_newcomer)
    for key in known:
        if known[key] != sorted(aliases):
            store.remember(key, sorted(aliases))
    if (last_clone, last_name) != (clone, names[0]):
        store.remember(occupant_key, [clone, names[0]])
    return aliases


def _identity_of(git_folder: Path) -> str:
    """Return what tells this clone from every copy and every other clone, or nothing if it cannot be told.

    git writes the file `description` only once, so its inode and its change time last through a move.
    """
    try:
        state = (git_folder / "description").stat()
    except OSError:
        return ""
    return f"{state.st_dev}:{state.st_ino}:{state.st_ctime_ns}"


def of_folder(
    store: Store, folder: Path, names: list[str], history: Path | None = None, *, is_newcomer: bool = False
) -> frozenset[str]:
    """Record these names for a folder, and return them with those that the same history had there before.

    A newcomer has taken the place of a clone with another remote, and inherits none of its names.
    """
    place = path_text(folder)
    sightings = [
        _Sighting(*row) for row in store.db.execute("SELECT folder, name, root_commit FROM projects")
    ]
    root_commit = next((s.root_commit for s in sightings if (s.folder, s.name) == (place, names[0])), "")
    if not root_commit and history:
        root_commit = git.run(history, "rev-list", "--max-parents=0", "HEAD", "--").split()[-1]
    # Another repository may have been cloned into the same folder.
    earlier = {each for each in sightings if each.folder == place and each.root_commit in ("", root_commit)}
    if not earlier and root_commit and names[0].startswith(LOCAL):
        earlier = _before_move(sightings, root_commit)
    aliases = frozenset(names)
    if not is_newcomer:
        aliases |= {sighting.name for sighting in earlier}
    current = {_Sighting(place, alias, root_commit) for alias in aliases}
    if current != earlier:
        with if_writable(), store.transaction():
            for sighting in earlier:
                store.db.execute("DELETE FROM projects WHERE folder = ? AND name = ?", sighting[:2])
            store.db.executemany("REPLACE INTO projects VALUES (?, ?, ?)", current)
    return aliases


def _before_move(sightings: list[_Sighting], root_commit: str) -> set[_Sighting]:
    """Return where a repository without a remote was, before a move to another disk made a copy of it."""
    with_remote = {sighting.folder for sighting in sightings if not sighting.name.startswith(LOCAL)}
    return {
        sighting
        for sighting in sightings
        if sighting.root_commit == root_commit
        and sighting.folder not in with_remote
        and not Path(sighting.folder).exists()
    }
