"""The full-text index over the `pages` table."""

import re
import sqlite3

from gstack.page import Page

SCHEMA = ["CREATE VIRTUAL TABLE words USING fts5(title, body, tokenize='porter unicode61')"]


def add(db: sqlite3.Connection, row: int, page: Page) -> None:
    db.execute("INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)", (row, page.title, page.text))


def remove(db: sqlite3.Connection, row: int, page: Page) -> None:
    db.execute("DELETE FROM words WHERE rowid = ?", (row,))


def scrub(db: sqlite3.Connection) -> None:
    """Drops the words of removed pages, which otherwise linger in the index."""
    db.execute("INSERT INTO words (words) VALUES ('optimize')")


def search(db: sqlite3.Connection, brain: str, query: str, limit: int) -> list[tuple[int, float]]:
    match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query)) or '""'
    return db.execute(
        "SELECT id, -bm25(words, 10, 1) AS score FROM words JOIN pages ON id = words.rowid "
        "WHERE words MATCH ? AND brain = ? ORDER BY score DESC LIMIT ?",
        (match, brain, limit),
    ).fetchall()
