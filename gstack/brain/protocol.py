"""What every brain does. Any method may raise BrainError: "could not ask" is never an empty answer."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from gstack.page import Match, Page

NAMED_IN_A_PLAN = "Named in a plan"  # The timeline entry for a brain that cannot remove one


def named_in(plan: str) -> str:
    """Return the timeline entry that names a plan."""
    return f"Named in [[{plan}]]"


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
    ranks_fully: bool  # Whether one search weighs every page against a whole request, as we would

    @property
    def source(self) -> str:
        """The source that is read and written. It is empty while it is unknown."""

    def check(self) -> None:
        """Raise unless the brain answers and has the source that was named."""

    def resolve_source(self) -> None:
        """Get ready for writing, and set `source` to where writes will go if that can be known."""

    def get(self, slug: str, source: str = "") -> Page | None:
        """Return a live page by the quickest way, which may miss a private one. `source` is that of a match."""

    def expect_reads(self, pages: Sequence[Page]) -> None:
        """Say that `get` is about to be called for each of these slugs and sources, which may then go as one."""

    def get_whole(self, slug: str) -> Page | None:
        """Return a live page, with all that the user's own rights can see."""

    def look(self, slug: str, seen: str = "") -> list[Page]:
        """Return all that a put would replace: the page, be it deleted or private, and its file.

        `seen` is the fingerprint of our last readback, which may spare a second read.
        """

    def keep_out_of_git(self, page: Page) -> str:
        """See to it that a put of this private page is not committed. Return why it could still be pushed, or ""."""

    def let_into_git(self, page: Page) -> None:
        """Undo `keep_out_of_git`, for a page that is no longer private."""

    def put(self, page: Page, over: Page | None) -> Receipt:
        """Write over the page that `look` gave, or create one. Tags that `over` has and `page` lacks go.

        A `get` of the page is expected next, and may be sent as soon as the write is done.
        """

    def search(self, query: str, limit: int, wanted: Callable[[Page], bool]) -> list[Match]:
        """Return the matches that are wanted, best first. Each has only a part of its page; `get` has the rest."""

    def named(self, name: str) -> list[str]:
        """Return the slugs of the public pages that have this title or alias."""

    def link(self, slug: str, targets: Sequence[str]) -> list[str]:
        """Make sure of an edge to each target. Return the targets that have one."""

    def mention(self, entity: str, plan: str, date: str) -> None:
        """Make the plan reachable from the entity, and add a timeline entry where that is cheap.

        The entry names the plan only if the brain can remove it again, since the plan may turn private.
        """

    def unlink(self, plan: Page, dropped: Sequence[str]) -> list[str]:
        """Remove what `link` and `mention` made between a plan and these pages, even if the plan is now private.

        Return the pages whose timeline still names the plan, in an entry that gstack 0.1.0 wrote to gbrain.
        """

    def takes(self, slug: str) -> list[Take]:
        """Return the takes on a page."""

    def add_take(self, slug: str, claim: str, weight: float) -> None:
        """Add a bet to a page. Raise Unsupported where takes are unavailable."""

    def resolve_take(self, slug: str, row: int, outcome: str) -> None:
        """Record how a take came out."""

    def commit_take(self, slug: str, date: str, summary: str) -> None:
        """Have a changed take committed to the brain's repository, by this timeline entry if one is needed."""

    def batch(self) -> AbstractContextManager[None]:
        """Group writes, where that is cheaper."""

    def close(self) -> None:
        """End whatever the connection started."""
