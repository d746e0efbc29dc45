"""The stems by which a plan and a card are compared, and how much each says by itself."""

import contextlib
import functools
import re
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from gstack.fulltext import words

EVERYDAY_WEIGHT = 0.35
CHARACTER_WEIGHT = 0.25  # Of one character of a script without spaces, where pairs carry the meaning

_WORD = re.compile(r"[^\s\x00-/:-@\[-`{-\xbf\u2000-\u2bff\u3000-\u3004\ufe00-\ufe0f\U0001f000-\U0001faff]+")
_stems: dict[str, str] = {}


def words_of(text: str) -> list[str]:
    """Return the words that say something, in order and spelled as the full-text index spells them."""
    found = _WORD.findall(words.for_index(text).lower())
    return [word for word in found if word not in words.COMMON and (len(word) > 1 or not word.isascii())]


def of_texts(texts: Iterable[str]) -> list[list[str]]:
    """Return the stems of each text, in order."""
    split = [words_of(text) for text in texts]
    _learn({word for found in split for word in found if word not in _stems})
    return [[_stems[word] for word in found] for found in split]


def _learn(new: set[str]) -> None:
    """Have SQLite stem these words, so that cards and the index of records agree."""
    if not new:
        return
    _stems.update((word, word) for word in new)
    english = [word for word in new if word.isascii()]
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE given USING fts5(word, tokenize='porter ascii')")
        db.execute("CREATE VIRTUAL TABLE stemmed USING fts5vocab(given, instance)")
        spelled = (re.sub(r"(?<=\w{3})is(?=e[sdr]?$|ing$|ations?$)", "iz", word) for word in english)
        db.executemany("INSERT INTO given (rowid, word) VALUES (?, ?)", enumerate(spelled))
        _stems.update((english[row], stem) for stem, row in db.execute("SELECT term, doc FROM stemmed"))


def weight(stem: str) -> float:
    """Return how much a stem says about a subject in any repository, from 0 to 1."""
    if stem in _everyday() or (stem.isdigit() and len(stem) < 3):
        return EVERYDAY_WEIGHT
    return CHARACTER_WEIGHT if len(stem) == 1 else 1


def telling(found: list[str]) -> list[str]:
    """Return these words but for the everyday ones, unless there is no other."""
    stemmed = zip(found, of_texts(found), strict=True)
    return [word for word, own in stemmed if any(stem not in _everyday() for stem in own)] or found


def _lines(name: str) -> list[str]:
    text = Path(__file__).with_name(name).read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


@functools.cache
def _everyday() -> frozenset[str]:
    return frozenset(stem for line in of_texts(_lines("everyday.txt")) for stem in line)


@functools.cache
def kinds() -> dict[str, list[str]]:
    """Return, for a word such as `kafka`, the words for its kind of thing, such as `queue`."""
    found: dict[str, list[str]] = {}
    for line in _lines("kinds.txt"):
        kind, _, members = line.partition(":")
        for member in members.split():
            found.setdefault(member, []).extend(kind.split())
    return found
