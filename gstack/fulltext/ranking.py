"""BM25 over the FTS5 table `words`, a term at a time.

FTS5's own ranking cannot weigh terms, and gives no weight to a word that half of the pages have, which in a
small brain is every word. So it is asked only how fully each row uses a term, and the rest is done here.
"""

import contextlib
import itertools
import json
import math
import sqlite3
from collections import Counter, defaultdict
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


# For a match's strength, which says how plainly a text is about a request, whatever else is in the index.
FULL_USE = 9  # A term's saturated frequency from which it counts in full
MENTION = 0.4  # What a term counts for if it is there at all
SUBJECT = 0.4  # What a word in full use counts for even if every text has it, as a team's main subject does
ALL_WORDS = 0.25  # The least strength of a text with every word. One with fewer gets its share
TITLED = 2.5  # What a rare word in the title counts for, shared among the words of the request
SMALL_INDEX = 20  # Rows imagined besides the real ones, so that a few do not make every word common


class Score(NamedTuple):
    value: float  # For ranking the texts of one index
    strength: float  # From 0 to about 1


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


def _titled(db: sqlite3.Connection, term: Term) -> list[int]:
    """Return the rows that have a word in their title, unless it is a verb that any title may open with."""
    if term.phrase or term.text in words.TITLE_VERBS:
        return []
    return [row for (row,) in db.execute("SELECT rowid FROM words(?)", (f'title: "{term.text}"',))]


class _Tally:
    """Adds up the rows' scores and strengths, a term at a time."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._sums: dict[int, float] = defaultdict(float)
        self._covered: dict[int, float] = defaultdict(float)
        self._evidence: dict[int, float] = defaultdict(float)
        self._in_title: dict[int, float] = defaultdict(float)
        self._asked = 0.0
        self._words_found: Counter[int] = Counter()
        self._words_asked = 0

    def add(self, term: Term, count: int, uses: Iterable[tuple[int, float]], titled: list[int]) -> None:
        """Count a term that `count` rows have, some in their title. One that none has still weakens every match."""
        weight = term.weight * _rarity(count, self._size)
        rarity = _rarity(count, self._size + SMALL_INDEX) / _rarity(0, self._size + SMALL_INDEX)
        if not term.phrase:
            self._asked += rarity
            self._words_asked += 1
        for row in titled:
            self._in_title[row] += rarity
        for row, use in uses:
            self._sums[row] += weight * use
            self._covered[row] += weight
            if term.phrase:
                self._evidence[row] += rarity * min(0.5, use / FULL_USE)
            else:
                self._words_found[row] += 1
                fullness = min(1, use / FULL_USE)
                self._evidence[row] += max(
                    rarity * (MENTION + (1 - MENTION) * fullness), SUBJECT * fullness**2
                )

    def value(self, row: int) -> float:
        """Return a row's score. One that has more of the request beats one that repeats a part of it."""
        return self._sums[row] * math.sqrt(self._covered[row])

    def score(self, row: int) -> Score:
        # No text has all of a long request. A few rare words are enough, and more where chance has more rows to try.
        enough = min(3, max(1.5, 1.5 * math.log10(self._size + 1)))
        by_rarity = self._evidence[row] / (min(self._asked, enough) or 1)
        by_number = ALL_WORDS * self._words_found[row] / (self._words_asked or 1)
        # "Replace Redis with Valkey" is about the record on Redis, though no text has its other words.
        by_title = min(1, TITLED * self._in_title[row] / (self._words_asked or 1))
        return Score(self.value(row), max(by_rarity, by_number, by_title))

    def best(self, eligible: Callable[[int], bool]) -> list[int]:
        ranked = sorted(self._sums, key=self.value, reverse=True)
        return list(itertools.islice(filter(eligible, ranked), SHORTLIST))


def judged(db: sqlite3.Connection, terms: list[Term], eligible: Callable[[int], bool]) -> dict[int, Score]:
    """Return the best eligible rows with their scores, at a cost that grows little with the number of rows."""
    size = _size(db)
    tally = _Tally(size)
    counts = {term: _count(db, term) for term in terms}
    shortlist: list[int] | None = None
    read = 0
    for term in sorted(terms, key=lambda term: -term.weight * _rarity(counts[term], size)):
        if shortlist is None and read > POSTINGS:
            best = tally.best(eligible)
            shortlist = best if len(best) == SHORTLIST else None
        if counts[term]:
            tally.add(term, counts[term], _uses(db, term, K1, shortlist), _titled(db, term))
        else:
            tally.add(term, 0, (), [])
        read += counts[term]
    return {row: tally.score(row) for row in shortlist or tally.best(eligible)}


def scores(db: sqlite3.Connection, terms: list[Term], eligible: Callable[[int], bool]) -> dict[int, float]:
    """Return just the values of `judged`."""
    return {row: score.value for row, score in judged(db, terms, eligible).items()}


def judge(
    texts: list[Fields], terms: list[Term], background: sqlite3.Connection, k1: float = K1
) -> list[Score]:
    """Score texts that are not in the index. `background` helps to tell which words are rare."""
    # The texts were picked for these words, which makes the words look more common than they are.
    tally = _Tally(_size(background) + 3 * len(texts))
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute(TABLE)
        insert(db, enumerate(texts))
        for term in terms:
            uses = list(_uses(db, term, k1))
            tally.add(term, len(uses) + _count(background, term), uses, _titled(db, term))
    return [tally.score(row) for row in range(len(texts))]


def compare(
    texts: list[Fields], terms: list[Term], background: sqlite3.Connection, k1: float = K1
) -> list[float]:
    """Return just the values of `judge`."""
    return [score.value for score in judge(texts, terms, background, k1)]
