"""Which project a folder belongs to: its remote as `host/owner/repo`, else a hash of the folder."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

from gstack import config
from gstack.store.db import Store, if_writable
from gstack.text import digest, one_line, path_text, slugify

LOCAL = "local/"


class Project(NamedTuple):
    name: str
    aliases: frozenset[str]  # Every name that it has had, this one included
    worktree: Path
    head: str

    @property
    def plans_dir(self) -> Path:
        return self.worktree / Path(config.get("plans_dir")).expanduser()


def git(folder: Path, *arguments: str) -> str:
    """What git prints, or nothing when it fails or is absent."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, timeout=5, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout).strip("\n") if done.returncode == 0 else ""


def remote_name(url: str) -> str:
    """`host/owner/repo`, without scheme, credentials or port. Empty for a remote that is a local path."""
    match = re.fullmatch(r"[a-z+]+://(?:.*@)?([^/:@]+)(?::\d*)?/([^?#]+).*", url, re.I) or re.fullmatch(
        r"(?:[^/]*@)?([^/:@]+):(?!//)(.+)", url
    )
    return one_line(f"{match[1]}/{match[2].strip('/')}").lower().removesuffix(".git") if match else ""


def short_name(project: str) -> str:
    return slugify(project.rpartition("/")[2])


def identify(store: Store, cwd: Path) -> Project:
    found = git(cwd, "rev-parse", "--show-toplevel", "--git-common-dir", "--revs-only", "HEAD").split("\n")
    worktree, common, head = [*found, "", ""][:3]
    # Worktrees of one repository share its git folder.
    shared = (cwd / common).resolve()
    folder = shared.parent if shared.name == ".git" else shared
    name = (common and _remote(cwd)) or f"{LOCAL}{slugify(folder.name)}-{digest(bytes(folder), 8)}"
    return Project(name, _aliases(store, folder, name, cwd), Path(worktree or cwd), head)


def _remote(cwd: Path) -> str:
    lines = git(cwd, "config", "--get-regexp", r"^remote\..*\.url$").splitlines()
    remotes = sorted((line.partition(" ") for line in lines), key=lambda r: r[0] != "remote.origin.url")
    return next(filter(None, (remote_name(url) for _, _, url in remotes)), "")


def _aliases(store: Store, folder: Path, name: str, cwd: Path) -> frozenset[str]:
    """The names that this very checkout has had, through a change of remote or a move.

    Another clone's later names never count: two projects may start from one template.
    """
    place = path_text(folder)
    rows = store.db.execute("SELECT * FROM projects").fetchall()
    known = next((row for row in rows if (row["folder"], row["name"]) == (place, name)), None)
    root = known["root_commit"] if known else ""
    root = root or git(cwd, "rev-list", "--max-parents=0", "HEAD").rpartition("\n")[2]

    def is_this(folder_then: str, name_then: str, root_then: str) -> bool:
        if folder_then == place:  # Another repository may have been cloned into the same folder
            return root_then in ("", root)
        return (
            bool(root)
            and root_then == root
            and name_then.startswith(LOCAL)
            and not Path(folder_then).exists()
        )

    earlier = [tuple(row) for row in rows if is_this(*row)]
    names = frozenset({name, *(row[1] for row in earlier)})
    if set(earlier) != {(place, alias, root) for alias in names}:
        with if_writable(), store.transaction():
            store.db.executemany(
                "DELETE FROM projects WHERE folder = ? AND name = ?", [row[:2] for row in earlier]
            )
            store.db.executemany(
                "REPLACE INTO projects VALUES (?, ?, ?)", [(place, alias, root) for alias in names]
            )
    return names
