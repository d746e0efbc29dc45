"""Whose text a save may replace: that of its own file, of a file that is gone, or of no file."""

from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.page import Page
from gstack.store.entries import Entries, Entry


class Origin(NamedTuple):
    """Where a text came from."""

    path: str = ""  # Its file, from the repository's root
    worktree: str = ""  # Where it was saved from, if that was on this machine
    conversation: str = ""  # For a plan from a host's plan mode


def origin_of_entry(entry: Entry) -> Origin:
    return Origin(entry.path, entry.worktree, entry.conversation)


def origin_of_page(page: Page, entries: Entries) -> Origin:
    """Return where a page's text came from. The entry knows more than the stamp, where the store has it."""
    writer = entries.get(page.stamped("entry"))
    if writer:
        return origin_of_entry(writer)
    return Origin(page.stamped("path"), "", page.stamped("conversation"))


def may_replace(entry: Entry, origin: Origin) -> bool:
    """Tell whether an entry may replace a text of the same feature, given where that text came from."""
    if entry.conversation or origin.conversation:
        return entry.conversation == origin.conversation
    if origin.path in ("", entry.path) or not entry.project:  # Global imports are told apart by their feature
        return True
    try:
        return _is_gone(origin, entry)
    except git.GitError:
        return False  # Saving beside it loses nothing


def versions(entries: Entries, entry: Entry) -> list[Entry]:
    """Return the other saves of this entry's page, oldest first."""
    namesakes = entries.namesakes(entry)
    replaceable = {origin for origin in set(map(origin_of_entry, namesakes)) if may_replace(entry, origin)}
    return [other for other in namesakes if origin_of_entry(other) in replaceable]


def _is_gone(origin: Origin, entry: Entry) -> bool:
    """Tell whether this branch deleted or renamed a file, or it was never committed and has been removed.

    A file that is merely on another branch is not gone.
    """
    here = Path(entry.worktree)
    if (here / origin.path).exists():
        return False
    if _has_commits(here) and _history_has(here, "HEAD", origin.path):
        in_last_commit = git.succeeds(here, "cat-file", "-e", f"HEAD:{origin.path}")
        return not in_last_commit or _rename_is_staged(here, origin.path, entry.path)
    if not origin.worktree or Path(origin.worktree, origin.path).exists():
        return False
    clones = [folder for folder in {here, Path(origin.worktree)} if (folder / ".git").exists()]
    return not any(_history_has(clone, "--all", origin.path) for clone in clones)


def _has_commits(folder: Path) -> bool:
    return (folder / ".git").exists() and git.succeeds(folder, "rev-parse", "--verify", "--quiet", "HEAD")


def _history_has(root: Path, commits: str, path: str) -> bool:
    return bool(git.run(root, "--literal-pathspecs", "rev-list", "-1", "--full-history", commits, "--", path))


def _rename_is_staged(root: Path, old: str, new: str) -> bool:
    """Tell whether `git mv` has moved the file to the one that is being saved."""
    renames = git.run(root, "diff", "--cached", "--find-renames", "--diff-filter=R", "--name-status", "-z")
    return f"\0{old}\0{new}\0" in renames
