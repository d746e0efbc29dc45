"""Which project a folder belongs to: its remote as `host/owner/repo`, else a hash of the folder."""

from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.store.db import Store
from gstack.store.entries import LOCAL
from gstack.text import digest, slugify
from gstack.workspace import aliases, remotes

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
        return Project(name, aliases.of_folder(store, folder, [name]), folder)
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
    every_name = aliases.of_clone(store, folder, shared, names, root if head else None)
    return Project(names[0], every_name, root, head, in_repository=True)


def _local_name(folder: Path) -> str:
    return f"{LOCAL}{slugify(folder.name)}-{digest(bytes(folder), 8)}"
