"""A second look at the runners-up, by what they share with the best matches.

This finds neighbours that use other words than the request. Applied to the best matches too, it does harm.
"""

import json
import re
import sqlite3
from collections import defaultdict

from gstack.fulltext import ranking, words

BEST = 3  # Matches that lend their words, and whose own order stays
RUNNERS_UP = 50  # The last place that is looked at again
OPENING = 10_000  # Characters of each of the best
BORROWED = 20  # Words
WEIGHT = 0.6
LENGTH = 0.15  # The power of a text's length by which it is favoured

_LISTED = "IN (SELECT value FROM json_each(?))"


def boosts(db: sqlite3.Connection, scores: dict[int, float]) -> dict[int, float]:
    """Return, for each row, the factor by which its score is multiplied from the fourth place on."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best, others = ranked[:BEST], ranked[BEST:RUNNERS_UP]
    factors = dict.fromkeys(scores, 1.0)
    if len(others) < 2:
        return factors
    likeness = _likeness(db, best, others)
    scale = WEIGHT * scores[best[0]] / max(likeness.values(), default=1)
    sizes = db.execute(
        f"SELECT rowid, 1 + length(body) FROM words WHERE rowid {_LISTED}", (json.dumps(others),)
    )
    for row, size in sizes:
        # A long text settles more questions, so it is likelier to have settled one that bears on this.
        factors[row] = (1 + scale * likeness.get(row, 0) / scores[row]) * size**LENGTH
    # One of the best may be pushed down by a preference, and then leads the runners-up.
    highest = max(scores[row] * factors[row] for row in others)
    return factors | {row: highest / scores[row] for row in best}


def _likeness(db: sqlite3.Connection, best: list[int], others: list[int]) -> dict[int, float]:
    """Score the rows by the words that the best ones use most."""
    match = " OR ".join(f'"{word}"' for word in _frequent_words(db, best)) or '""'
    rows = db.execute(
        f"SELECT rowid, -bm25(words, ?, ?, ?) FROM words(?) WHERE +rowid {_LISTED}",
        (*ranking.column_weights(ranking.K1), match, json.dumps([*best, *others])),
    )
    return dict(rows.fetchall())


def _frequent_words(db: sqlite3.Connection, rows: list[int]) -> list[str]:
    shares: dict[str, float] = defaultdict(float)
    for row in rows:
        (text,) = db.execute(
            "SELECT substr(body, 1, ?) FROM words WHERE rowid = ?", (OPENING, row)
        ).fetchone()
        prose = re.sub(r"(?s)```.*?```|https?://\S+", " ", text).lower()
        found = [word for word in re.findall(r"[^\W\d_]{3,}", prose) if word not in words.COMMON]
        for word in found:
            shares[word] += 1 / len(found)
    return sorted(shares, key=lambda word: -shares[word])[:BORROWED]
