"""A second look at the runners-up, by what they share with the best pages.

This finds neighbours that use other words than the request. Applied to the best pages too, it does harm.
"""

import json
import re
import sqlite3
from collections import defaultdict

from gstack.fulltext import ranking, words

OPENING = 10_000  # Characters of each of the best pages
BORROWED = 20  # Words
WEIGHT = 0.6


def _frequent(db: sqlite3.Connection, rows: list[int]) -> list[str]:
    shares: dict[str, float] = defaultdict(float)
    for row in rows:
        (text,) = db.execute("SELECT substr(body, 1, ?) FROM pages WHERE id = ?", (OPENING, row)).fetchone()
        prose = re.sub(r"(?s)```.*?```|https?://\S+", " ", text)
        found = [
            w for w in re.findall(r"[^\W\d_]{3,}", words.spelled(prose).lower()) if w not in words.COMMON
        ]
        for word in found:
            shares[word] += 1 / len(found)
    return sorted(shares, key=lambda word: -shares[word])[:BORROWED]


def rescore(db: sqlite3.Connection, best: dict[int, float], others: dict[int, float]) -> dict[int, float]:
    """New scores for `others`. Both map rows to their scores."""
    match = " OR ".join(f'"{word}"' for word in _frequent(db, list(best))) or '""'
    listed = "IN (SELECT value FROM json_each(?))"
    likeness = dict(
        db.execute(
            f"SELECT rowid, -bm25(words, ?, ?, ?) FROM words(?) WHERE +rowid {listed}",
            (*ranking.column_weights(ranking.K1), match, json.dumps([*best, *others])),
        ).fetchall()
    )
    scale = WEIGHT * max(best.values()) / max(likeness.values(), default=1)
    sizes = db.execute(f"SELECT id, 1 + length(body) FROM pages WHERE id {listed}", (json.dumps([*others]),))
    # A long page settles more questions, so it is likelier to have settled one that bears on this.
    return {row: (others[row] + scale * likeness.get(row, 0)) * size**0.15 for row, size in sizes}
