"""Fitting a context load into its budget."""

import json
from collections.abc import Callable

from gstack.recall import layout
from gstack.recall.layout import Excerpt, Load

BYTES_PER_TOKEN = 4
LEAST = 80  # Bytes of text, below which a page is not worth printing
TEXT_SHARE = 0.6  # Of the budget, which titles and bets may not take from the pages


def fit(load: Load, budget: int, *, as_json: bool) -> Load:
    """Return the load with its pages' texts, such that all of stdout is within `budget` tokens."""

    def room_left(load: Load) -> int:
        if as_json:
            printed = json.dumps(layout.document(load), ensure_ascii=False, indent=2)
        else:
            printed = layout.text(load)
        return BYTES_PER_TOKEN * budget - len(f"{printed}\n".encode())

    found = _count(load)
    while room_left(load) < _room_owed(load, budget) and (smaller := _without_least(load)):
        load = smaller if _count(smaller) else smaller._replace(left_out=found)
    return _filled(load, room_left)


def _count(load: Load) -> int:
    return len(load.pages) + len(load.more) + len(load.feature_files)


def _room_owed(load: Load, budget: int) -> float:
    """Return the room that the pages' texts must have before anything less important is printed."""
    sizes = [_size(page) + page.passages.whole.count("\n") * len("| ") for page in load.pages]
    if load.more or len(load.bets) > 1 or len(load.feature_files) > 1:
        return min(sum(sizes), TEXT_SHARE * BYTES_PER_TOKEN * budget)
    return sum(min(size, LEAST) for size in sizes)


def _size(page: Excerpt) -> int:
    return len(page.passages.whole.encode())


def _without_least(load: Load) -> Load | None:
    """Return the load less its least important item, or None if only the headline is left."""
    if load.more:
        return load._replace(more=load.more[:-1])
    if load.bets:
        return load._replace(bets=load.bets[:-1])
    if load.feature_files:
        return load._replace(feature_files=load.feature_files[:-1])
    if len(load.pages) > 1 or (load.pages and not load.notes):
        return load._replace(pages=load.pages[:-1])
    if load.notes:
        return load._replace(notes=load.notes[:-1])
    if load.source or load.reason:
        return load._replace(source="", reason="")
    return None


def _filled(load: Load, room_left: Callable[[Load], int]) -> Load:
    """Give the pages equal shares of the room. The shortest goes first, and what it leaves goes to the others."""
    shortest_first = sorted(range(len(load.pages)), key=lambda place: _size(load.pages[place]))
    for done, place in enumerate(shortest_first):
        share = room_left(load) // (len(shortest_first) - done)
        load = _with_text(load, place, share, room_left)
    return load


def _with_text(load: Load, place: int, share: int, room_left: Callable[[Load], int]) -> Load:
    """Give one page as much text as its share allows. Margins and escapes take room too, so it takes a few tries."""
    before = room_left(load)
    allowed = share
    while True:
        page = load.pages[place]._replace(text=load.pages[place].passages.within(allowed))
        filled = load._replace(pages=[*load.pages[:place], page, *load.pages[place + 1 :]])
        used = before - room_left(filled)
        if used <= share:
            return filled
        allowed = len(page.text.encode()) * share // used
