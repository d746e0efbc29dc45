"""What a record decided, in its own words."""

from typing import NamedTuple

from gstack.printable import printable
from gstack.recall.cards import cache, quoting
from gstack.recall.cards.cutting import Card, Sentence
from gstack.recall.cards.roles import Role
from gstack.records.library import Library
from gstack.records.record import Record


class Quote(NamedTuple):
    path: str  # The file that has the words: the record's lead, or one of its parts
    line: int
    text: str  # On one line, with credentials masked


def deciding_words(library: Library, record: Record, size: int = quoting.SIZE) -> Quote:
    """Return the statement of what a record decided, in about `size` characters."""
    file, card = statement_of(library, record)
    return Quote(file, *quoting.quote(card, {}, size))


def statement_of(library: Library, record: Record) -> tuple[str, Card]:
    """Return the card that speaks for a whole record, and its file. A record with no prose gives its title."""
    for file in record.files:
        cards = cache.cards_of(library, [file])[file]
        if cards:
            return file, min(cards, key=_distance_from_decision)
    return record.path, Card("", "", [Sentence(1, printable(record.title), Role.BODY)], 0)


def _distance_from_decision(card: Card) -> int:
    role = card.sentences[card.opening].role
    if role in (Role.DECISION, Role.SUMMARY):
        return 0
    return 2 if role.is_aside else 1
