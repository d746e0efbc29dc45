"""One decision that bears on a plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gstack.recall.cards import quoting
from gstack.recall.cards.cutting import Card
from gstack.recall.deciding import Quote, statement_of
from gstack.records.library import Library
from gstack.records.record import Record

PAGE = "page"  # The format of a record that stands for a page of the brain


class Touch(NamedTuple):
    """A sentence of the plan that matches a card."""

    line: int
    score: float
    introduces: bool  # Whether it is in the plan's title, opening or background


@dataclass(frozen=True, eq=False)
class Decision:
    record: Record
    file: str  # The record's lead file, or the part of it that has the card
    card: Card
    plan_line: int = 0  # Of the sentence that touches it. 0 where there is no plan
    strength: float = 0  # How plainly that sentence touches it: 0 to 1, on one scale for all repositories
    touches: tuple[Touch, ...] = ()  # The best few sentences, that one first
    shared: Mapping[str, float] = field(default_factory=dict)  # The stems that both have, with what each gave
    wanted: Mapping[str, float] = field(default_factory=dict)  # Stems whose lines are worth quoting
    overtaken: bool = False  # Whether a later record speaks to the same point
    is_weak: bool = False  # Whether the shared words are few and beside its point. Only `sifting` tells
    is_absent: bool = False  # Whether it is a page whose file is not in this checkout
    because: str = ""  # Why it is shown, if not for its words, or where a page is from

    def quote(self, size: int = quoting.SIZE) -> Quote:
        """Return its statement and the lines nearest to the plan's, in about `size` characters."""
        return Quote(self.file, *quoting.quote(self.card, self.wanted, size))


class PageText(NamedTuple):
    """A page of the brain, to be ranked with the records."""

    record: Record  # Its slug, title, date and status
    text: str
    origin: str = ""  # What a reader should know of where it is from
    is_absent: bool = False


def of_record(library: Library, record: Record, because: str) -> Decision:
    """Return a record as a whole, quoted by its deciding words."""
    return Decision(record, *statement_of(library, record), because=because)
