"""Narrowing a large library to the records worth weighing by the sentence, so that a check's cost is bounded."""

import functools
import heapq
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gstack.fulltext import ranking
from gstack.fulltext.words import Term
from gstack.recall.cards import stems
from gstack.recall.cards.queries import Query
from gstack.records.library import Library
from gstack.records.record import Record

SIZE = 150


class Shortlist(NamedTuple):
    records: list[Record]
    passed_over: Sequence[Record] = ()  # The others that share a word with the plan


def of(library: Library, records: Sequence[Record], queries: Sequence[Query]) -> Shortlist:
    """Return all of a few records, or of many those that the index ranks best for some sentence."""
    if len(records) <= SIZE:
        return Shortlist(list(records))
    return library.query(
        lambda db: _best(db, {library.row_of(record): record for record in records}, queries)
    )


def _best(db: sqlite3.Connection, records: dict[int, Record], queries: Sequence[Query]) -> Shortlist:
    @functools.cache
    def uses(word: str) -> dict[int, float]:
        return ranking.scores(db, [Term(word, 1, phrase=False)], records.__contains__)

    merits: dict[int, float] = defaultdict(float)
    matching: set[int] = set()
    for query in queries:
        scores: dict[int, float] = defaultdict(float)
        for word in stems.telling(query.words):
            for row, score in uses(word).items():
                scores[row] += score**0.5  # Several words of the sentence beat one that is repeated
        matching.update(scores)
        for place, row in enumerate(heapq.nlargest(SIZE, scores, key=scores.__getitem__)):
            merits[row] = max(merits[row], scores[row] / (1 + place) ** 0.5)
    best = sorted(heapq.nlargest(SIZE, merits, key=merits.__getitem__))
    return Shortlist([records[row] for row in best], [records[row] for row in matching.difference(best)])
