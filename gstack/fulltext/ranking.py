"""BM25 over the FTS5 table `words`, a term at a time.

FTS5's own ranking cannot weigh terms, and gives no weight to a word that half of the pages have, which in a
small brain is every word. So it is asked only how fully each row uses a term, and the rest is done here.
"""

import contextlib
import itertools
import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from gstack.fulltext import words
from gstack.fulltext.words import Term

TABLE = """CREATE VIRTUAL TABLE words USING fts5(
    title, labels, body, tokenize="porter unicode61 remove_diacritics 0 categories 'L* N* M*'")"""

COLUMN_WEIGHTS = (8, 4, 1)
# BM25's k1. It is far above the usual 1.2, since a page that keeps coming back to a word is about it.
K1 = 12
FTS5_K1 = 1.2
SHORTLIST = 300
POSTINGS = 8000  # After so many rows, the remaining terms, the most common ones, only rank the shortlist


class Fields(NamedTuple):
    title: str
    labels: str
    body: str


def insert(db: sqlite3.Connection, rows: Iterable[tuple[int, Fields]]) -> None:
    db.executemany(
        "INSERT INTO words (rowid, title, labels, body) VALUES (?, ?, ?, ?)",
        ((row, *map(words.for_index, fields)) for row, fields in rows),
    )


def _size(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM words_docsize").fetchone()[0])


def _count(db: sqlite3.Connection, term: Term) -> int:
    return int(db.execute("SELECT count(*) FROM words(?)", (f'"{term.text}"',)).fetchone()[0])


def _rarity(count: int, size: int) -> float:
    return math.log(1 + (size - count + 0.5) / (count + 0.5))


def column_weights(k1: float) -> list[float]:
    """Return the column weights that make bm25(), whose own k1 is fixed, act as if it had this one."""
    return [weight * FTS5_K1 / k1 for weight in COLUMN_WEIGHTS]


def _uses(
    db: sqlite3.Connection, term: Term, k1: float, among: list[int] | None = None
) -> Iterator[tuple[int, float]]:
    """Yield each row with its term frequency as BM25 saturates it, or only the rows `among` some.

    Dividing by bm25() at its limit takes FTS5's own weight for rarity out.
    """
    if term.phrase:
        k1 /= 2
    query = "SELECT rowid, ? * bm25(words, ?, ?, ?) / bm25(words, 1e9, 1e9, 1e9) FROM words(?)"
    values = [k1 + 1, *column_weights(k1), f'"{term.text}"']
    if among is not None:
        query += " WHERE +rowid IN (SELECT value FROM json_each(?))"
        values.append(json.dumps(among))
    return db.execute(query, values)


class _Tally:
    def __init__(self) -> None:
        self._sums: dict[int, float] = defaultdict(float)
        self._covered: dict[int, float] = defaultdict(float)

    def add(self, uses: Iterable[tuple[int, float]], weight: float) -> None:
        for row, use in uses:
            self._sums[row] += weight * use
            self._covered[row] += weight

    def score(self, row: int) -> float:
        """Return a row's score. One that has more of the request beats one that repeats a part of it."""
        return self._sums[row] * math.sqrt(self._covered[row])

    def best(self, eligible: Callable[[int], bool]) -> list[int]:
        ranked = sorted(self._sums, key=self.score, reverse=True)
        return list(itertools.islice(filter(eligible, ranked), SHORTLIST))


def scores(db: sqlite3.Connection, terms: list[Term], eligible: Callable[[int], bool]) -> dict[int, float]:
    """Return the best eligible rows with their scores, at a cost that grows little with their number."""
    size, tally = _size(db), _Tally()
    counts = {term: count for term in terms if (count := _count(db, term))}
    weights = {term: term.weight * _rarity(count, size) for term, count in counts.items()}
    shortlist: list[int] | None = None
    read = 0
    for term in sorted(counts, key=lambda term: -weights[term]):
        if shortlist is None and read > POSTINGS:
            best = tally.best(eligible)
            shortlist = best if len(best) == SHORTLIST else None
        tally.add(_uses(db, term, K1, shortlist), weights[term])
        read += counts[term]
    return {row: tally.score(row) for row in shortlist or tally.best(eligible)}


def compare(
    texts: list[Fields], terms: list[Term], background: sqlite3.Connection, k1: float = K1
) -> list[float]:
    """Score texts that are not in the index. `background` helps to tell which words are rare."""
    tally = _Tally()
    # The texts were picked for these words, which makes the words look more common than they are.
    size = _size(background) + 3 * len(texts)
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute(TABLE)
        insert(db, enumerate(texts))
        for term in terms:
            if uses := list(_uses(db, term, k1)):
                tally.add(uses, term.weight * _rarity(len(uses) + _count(background, term), size))
    return [tally.score(row) for row in range(len(texts))]
