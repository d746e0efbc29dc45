"""Comparing texts by their words, so that re-wrapping a paragraph changes nothing."""

import re
from functools import lru_cache

Triple = tuple[str, str, str]

TELLING_WORDS = 5  # A shorter line may be in a fork by chance


def words(text: str) -> list[str]:
    """Return the words of a text. A bullet is no word, because any new item would share it."""
    return re.findall(r"\w+", text)


@lru_cache(maxsize=4096)
def triples(text: str) -> frozenset[Triple]:
    """Return every run of three words."""
    found = words(text)
    return frozenset(zip(found, found[1:], found[2:], strict=False))


@lru_cache(maxsize=4096)
def likeness(one: str, other: str) -> float:
    """Return how alike two texts are, from 0 to 1."""
    shared = len(triples(one) & triples(other))
    return shared / (len(triples(one)) + len(triples(other)) - shared or 1)


@lru_cache(maxsize=4096)
def share_kept(text: str, upstream: str) -> float:
    """Return how much of `upstream` is in `text`, from 0 to 1, however much else is in it."""
    return len(triples(text) & triples(upstream)) / (len(triples(upstream)) or 1)


@lru_cache(maxsize=512)
def lines_of(text: str) -> frozenset[str]:
    """Return the lines that are not blank, with single spaces."""
    return frozenset(" ".join(line.split()) for line in text.split("\n") if line.strip())


def contains(text: str, line: str) -> bool:
    """Return whether `text` has this line, however either is wrapped or indented."""
    spaced = " ".join(line.split())
    return spaced in lines_of(text) or f" {spaced} " in _on_one_line(text)


def is_telling(line: str) -> bool:
    """Return whether a line is long enough to show where a text came from."""
    return len(line.split()) >= TELLING_WORDS


@lru_cache(maxsize=512)
def _on_one_line(text: str) -> str:
    return f" {' '.join(text.split())} "
