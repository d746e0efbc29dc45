"""The full-text index over the `pages` table."""

import functools
import json
import sqlite3
from collections.abc import Callable
from typing import Any

from gstack.fulltext import ranking, words
from gstack.page import STAMP, Page

SCHEMA = [ranking.TABLE]
_NOT_SEARCHED = (STAMP, "type", "visibility", "title", "aliases")  # Ours, or indexed on their own


def fields(page: Page) -> ranking.Fields:
    labels = " ".join([page.slug, *page.tags, *page.names[1:]])
    return ranking.Fields(page.title, labels, "\n".join([page.text, *frontmatter_values(page.header)]))


def frontmatter_values(header: dict[str, Any]) -> list[str]:
    """Return the values that the writer put in the frontmatter, such as a summary or an owner."""
    values: list[str] = []
    waiting = [value for key, value in header.items() if key not in _NOT_SEARCHED]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += [inner for key, inner in value.items() if key not in _NOT_SEARCHED]
        elif isinstance(value, list):
            waiting += value
        elif value:
            values.append(str(value))
    return values


def add(db: sqlite3.Connection, row: int, page: Page) -> None:
    ranking.insert(db, [(row, fields(page))])


def remove(db: sqlite3.Connection, row: int) -> None:
    db.execute("DELETE FROM words WHERE rowid = ?", (row,))


def scrub(db: sqlite3.Connection) -> None:
    """Drops the words of removed pages, which otherwise linger. `optimize` may keep them as delete markers."""
    db.execute("INSERT INTO words (words) VALUES ('rebuild')")


def search(
    db: sqlite3.Connection,
    brain: str,
    query: str,
    limit: int,
    wanted: Callable[[Page], bool] = lambda card: True,
) -> list[tuple[int, float]]:
    """The rows of one brain's pages, private ones aside, with their scores, best first."""

    @functools.cache
    def eligible(row: int) -> bool:
        found = db.execute("SELECT 1 FROM pages WHERE id = ? AND brain = ? AND NOT private", (row, brain))
        return found.fetchone() is not None and wanted(card(db, row))

    scores = ranking.scores(db, words.terms(query), eligible)
    return sorted(scores.items(), key=lambda item: (-item[1], -item[0]))[:limit]


def card(db: sqlite3.Connection, row: int) -> Page:
    """A page without its text, which is quick to read."""
    slug, title, header, source, updated_at = db.execute(
        "SELECT slug, title, header, source, updated_at FROM pages WHERE id = ?", (row,)
    ).fetchone()
    return Page(slug, title, header=json.loads(header), source=source, updated_at=updated_at)
