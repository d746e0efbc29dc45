"""The full-text index over the `pages` table."""

import functools
import json
import sqlite3
from collections.abc import Callable

from gstack.page import Page
from gstack.store.index import ranking, words

SCHEMA = [ranking.TABLE]


def fields(page: Page) -> ranking.Fields:
    return ranking.Fields(page.title, " ".join([page.slug, *page.tags, *page.names[1:]]), page.text)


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
    wanted: Callable[[str, str], bool] = lambda slug, source: True,
) -> list[tuple[int, float]]:
    """The rows of one brain's pages, private ones aside, with their scores, best first."""

    @functools.cache
    def eligible(row: int) -> bool:
        page = db.execute(
            "SELECT slug, source FROM pages WHERE id = ? AND brain = ? AND NOT private", (row, brain)
        ).fetchone()
        return page is not None and wanted(*page)

    scores = ranking.scores(db, words.terms(query), eligible)
    return sorted(scores.items(), key=lambda item: (-item[1], -item[0]))[:limit]


def card(db: sqlite3.Connection, row: int) -> Page:
    """A page without its text, which is quick to read."""
    slug, title, header, source, updated_at = db.execute(
        "SELECT slug, title, header, source, updated_at FROM pages WHERE id = ?", (row,)
    ).fetchone()
    return Page(slug, title, header=json.loads(header), source=source, updated_at=updated_at)
