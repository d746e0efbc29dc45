"""Bringing a store from format 1 to format 2, in which an entry knows its file's place in the repository."""

import json
import sqlite3
from pathlib import Path

from gstack import git
from gstack.page import Page
from gstack.store import index

_COLUMNS = [
    "ALTER TABLE entries ADD COLUMN position REAL NOT NULL DEFAULT 0",
    "ALTER TABLE entries ADD COLUMN path TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE entries ADD COLUMN worktree TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE entries ADD COLUMN conversation TEXT NOT NULL DEFAULT ''",
    "UPDATE entries SET position = saved_at",
    "DROP INDEX entries_by_time",
    "CREATE INDEX entries_by_position ON entries (position)",
    "CREATE INDEX entries_by_path ON entries (path)",
    "CREATE INDEX entries_by_file ON entries (file)",
    "CREATE INDEX private_pages ON pages (private) WHERE private",
]


def migrate(db: sqlite3.Connection) -> None:
    for statement in _COLUMNS:
        db.execute(statement)
    _place_files(db)
    _free_folder_imports(db)
    _reread_pages(db)


def _place_files(db: sqlite3.Connection) -> None:
    """Work out each entry's worktree, and its file's path from there."""
    known = {
        Path(row[0]) for row in db.execute("SELECT worktree FROM runs UNION SELECT folder FROM projects")
    }
    for (folder,) in db.execute("SELECT DISTINCT folder FROM entries").fetchall():
        worktree = _worktree_of(Path(folder), known)
        prefix = f"{worktree}/"
        db.execute("UPDATE entries SET worktree = ? WHERE folder = ?", (str(worktree), folder))
        db.execute(
            "UPDATE entries SET path = substr(file, ?) WHERE folder = ? AND substr(file, 1, ?) = ?",
            (len(prefix) + 1, folder, len(prefix), prefix),
        )


def _worktree_of(folder: Path, known: set[Path]) -> Path:
    """Return the root above a folder. For one that is gone, the store's own records tell."""
    if folder.is_dir():
        return git.repository_root(folder) or folder
    return next((candidate for candidate in (folder, *folder.parents) if candidate in known), folder)


def _free_folder_imports(db: sqlite3.Connection) -> None:
    """Give no project to imports that were made outside any repository. Format 1 gave them their folder."""
    folders = db.execute("SELECT folder, name FROM projects WHERE root_commit = '' AND name LIKE 'local/%'")
    for folder, name in folders.fetchall():
        if git.repository_root(Path(folder)) is None:
            db.execute(
                "UPDATE entries SET project = '' WHERE project = ? AND imported AND skill = ''", (name,)
            )


def _reread_pages(db: sqlite3.Connection) -> None:
    """Notice the wishes for privacy that format 1 missed, and index the frontmatter that it did not search."""
    for (row,) in db.execute("SELECT id FROM pages").fetchall():
        slug, title, tags, body, header = db.execute(
            "SELECT slug, title, tags, body, header FROM pages WHERE id = ?", (row,)
        ).fetchone()
        page = Page(slug, title, tuple(json.loads(tags)), body, json.loads(header))
        if page.private:
            db.execute("UPDATE pages SET private = 1 WHERE id = ?", (row,))
        if index.frontmatter_values(page.header):
            index.remove(db, row)
            index.add(db, row, page)
