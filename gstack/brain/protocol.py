"""What every brain does. Any method may raise BrainError: "could not ask" is never an empty answer."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from gstack.page import Page


class Hit(NamedTuple):
    slug: str
    title: str
    text: str  # The page, or the part of it that matched
    score: float
    source: str
    by_meaning: bool = False  # Embeddings found it, so it may share no word with the query


class Take(NamedTuple):
    row: int
    claim: str
    weight: float
    outcome: str


class Receipt(NamedTuple):
    """What a brain says of a put. Only a readback proves that the page is there."""

    notes: Sequence[str] = ()
    displaced: Sequence[Page] = ()  # Edits made between our look and our put, which the put replaced


class Brain(Protocol):
    indexed: bool  # Whether the store's index covers every page, so that searching the index is enough

    @property
    def source(self) -> str:
        """Empty while it is unknown."""

    def check(self) -> None:
        """Raises unless the brain answers and has the source that was named."""

    def settle(self) -> None:
        """Readies for writing, and sets `source` to where writes will go if that can be known."""

    def get(self, slug: str, source: str = "") -> Page | None:
        """A live page, by the quickest way, which may miss a private one. `source` is that of a search hit."""

    def get_whole(self, slug: str) -> Page | None:
        """A live page, with all that the user's own rights can see."""

    def look(self, slug: str, seen: str = "") -> list[Page]:
        """All that a put would replace: the page, be it deleted or private, and its file.

        `seen` is the fingerprint of our last readback, which may spare a second read.
        """

    def put(self, page: Page, over: Page | None) -> Receipt:
        """Write over the page that `look` gave, or create one. Tags that `over` has and `page` lacks go."""

    def search(self, query: str, limit: int) -> list[Hit]:
        """Best first."""

    def named(self, name: str) -> list[str]:
        """The slugs of the public pages that have this title or alias."""

    def link(self, slug: str, targets: Sequence[str]) -> list[str]:
        """Makes sure of an edge to each target. Returns the targets that have one."""

    def mention(self, entity: str, plan: str, date: str, summary: str) -> None:
        """Makes the plan reachable from the entity, and gives that one timeline entry for it where this is cheap."""

    def takes(self, slug: str) -> list[Take]: ...

    def add_take(self, slug: str, claim: str, weight: float) -> None:
        """Raises Unsupported where takes are unavailable."""

    def resolve_take(self, slug: str, row: int, outcome: str) -> None: ...

    def batch(self) -> AbstractContextManager[None]:
        """Groups writes, where that is cheaper."""

    def close(self) -> None: ...
