"""The full-text index over the `pages` table."""

import functools
import json
import sqlite3
from collections.abc import Callable
from typing import Any

from gstack.fulltext import feedback, ranking, words
from gstack.page import STAMP, Match, Page

SCHEMA = [ranking.TABLE]
_NOT_SEARCHED = (STAMP, "type", "visibility", "title", "aliases")  # Ours, or indexed on their own


def fields(page: Page) -> ranking.Fields:
    """Return what is indexed of a page."""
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
    """Drop the words of removed pages, which otherwise linger. `optimize` may keep them as delete markers."""
    db.execute("INSERT INTO words (words) VALUES ('rebuild')")


def search(
    db: sqlite3.Connection, brain: str, query: str, limit: int, wanted: Callable[[Page], bool]
) -> list[Match]:
    """Return the heads of one brain's best matching pages, best first. Private pages are left out."""

    @functools.cache
    def head(row: int) -> Page | None:
        found = db.execute(
            "SELECT slug, title, header, source, updated_at FROM pages WHERE id = ? AND brain = ? AND NOT private",
            (row, brain),
        ).fetchone()
        if found is None:
            return None
        slug, title, header, source, updated_at = found
        page = Page(slug, title, header=json.loads(header), source=source, updated_at=updated_at)
        return page if wanted(page) else None

    scores = ranking.judged(db, words.terms(query), lambda row: head(row) is not None)
    boosts = feedback.boosts(db, {row: score.value for row, score in scores.items()})
    rows = sorted(scores, key=lambda row: (scores[row].value, row), reverse=True)[:limit]
    return [Match(page, *scores[row], boosts[row]) for row in rows if (page := head(row))]
