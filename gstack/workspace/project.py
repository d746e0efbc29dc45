"""Which project a folder belongs to: its remote as `host/owner/repo`, else a hash of the folder."""

from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.store.db import Store, if_writable
from gstack.store.entries import LOCAL
from gstack.text import digest, path_text, slugify
from gstack.workspace import remotes

# What is saved while git fails is kept under this name, until git can say whose it is.
UNIDENTIFIED = "unidentified/"


class Project(NamedTuple):
    name: str
    aliases: frozenset[str]  # Every name that it has had, this one included
    worktree: Path
    head: str = ""  # The commit that is checked out
    in_repository: bool = False
    fault: str = ""  # git's own words, if there is a repository and git fails in it

    @property
    def plans_dir(self) -> Path:
        """Where plans are written: the repository's own choice, else the user's."""
        from gstack import repository_settings

        return self.worktree / Path(repository_settings.load(self.worktree).plans_dir).expanduser()

    def path_of(self, file: str) -> str:
        """Return a file's path from the project's root, on which worktrees agree. It is empty for one outside."""
        if file and Path(file).is_relative_to(self.worktree):
            return Path(file).relative_to(self.worktree).as_posix()
        return ""


def short_name(project: str) -> str:
    return slugify(project.rpartition("/")[2])


def identify(store: Store, cwd: Path) -> Project:
    """Return the project that a folder is in. Where git fails, say so and never guess another project."""
    folder = cwd.resolve()
    root = git.repository_root(folder)
    if root is None:
        name = _local_name(folder)
        return Project(name, _remember_names(store, folder, [name]), folder)
    stand_in = UNIDENTIFIED + digest(bytes(root), 8)
    try:
        project = _identify_repository(store, root)
    except git.GitError as error:
        return Project(stand_in, frozenset({stand_in}), root, in_repository=True, fault=str(error))
    return project._replace(aliases=project.aliases | {stand_in})


def _identify_repository(store: Store, root: Path) -> Project:
    git_folder, _, head = git.run(root, "rev-parse", "--git-common-dir", "--revs-only", "HEAD").partition(
        "\n"
    )
    head = head.strip()
    # Worktrees of one repository share its git folder.
    shared = (root / git_folder).resolve()
    folder = shared.parent if shared.name == ".git" else shared
    names = remotes.names(root) or [_local_name(folder)]
    aliases = _remember_names(
        store, folder, names, root if head else None, _moved_from(store, folder, shared)
    )
    return Project(names[0], aliases, root, head, in_repository=True)


def _local_name(folder: Path) -> str:
    return f"{LOCAL}{slugify(folder.name)}-{digest(bytes(folder), 8)}"


def _moved_from(store: Store, folder: Path, git_folder: Path) -> str:
    """Return the folder in which this very clone was last seen, if it has been moved since. Note where it is now.

    A file that git writes only once keeps its inode and its change time through a move. No copy and
    no other clone has both, so two projects that start from one template are never taken for one.
    """
    try:
        state = (git_folder / "description").stat()
    except OSError:
        return ""
    key = f"clone {state.st_dev} {state.st_ino} {state.st_ctime_ns}"
    last_seen: str = store.recall(key) or ""
    if last_seen == path_text(folder):
        return ""
    store.remember(key, path_text(folder))
    return last_seen


class _Sighting(NamedTuple):
    """A name under which a checkout was seen: one row of the table `projects`."""

    folder: str
    name: str
    root_commit: str


def _remember_names(
    store: Store, folder: Path, names: list[str], history: Path | None = None, moved_from: str = ""
) -> frozenset[str]:
    """Record this checkout's names, and return them with those that it had before a move or a new remote.

    `history` is a worktree that has commits. Another clone's later names never count, because two projects may
    start from one template.
    """
    place = path_text(folder)
    sightings = [
        _Sighting(*row) for row in store.db.execute("SELECT folder, name, root_commit FROM projects")
    ]
    root_commit = next((s.root_commit for s in sightings if (s.folder, s.name) == (place, names[0])), "")
    if not root_commit and history:
        root_commit = git.run(history, "rev-list", "--max-parents=0", "HEAD", "--").split()[-1]
    earlier = {
        sighting for sighting in sightings if _is_this_checkout(sighting, (place, moved_from), root_commit)
    }
    aliases = frozenset([*names, *(sighting.name for sighting in earlier)])
    current = {_Sighting(place, alias, root_commit) for alias in aliases}
    if current != earlier:
        with if_writable(), store.transaction():
            for sighting in earlier:
                store.db.execute("DELETE FROM projects WHERE folder = ? AND name = ?", sighting[:2])
            store.db.executemany("REPLACE INTO projects VALUES (?, ?, ?)", current)
    return aliases


def _is_this_checkout(sighting: _Sighting, places: tuple[str, str], root_commit: str) -> bool:
    if sighting.folder in places:  # Another repository may have been cloned into the same folder
        return sighting.root_commit in ("", root_commit)
    has_same_history = bool(root_commit) and sighting.root_commit == root_commit
    return has_same_history and sighting.name.startswith(LOCAL) and not Path(sighting.folder).exists()
