"""Whether what was found still stands, and the order that follows from it."""

import re
from typing import NamedTuple

from gstack.page import OWN_HEADER, Page
from gstack.records.library import own_status
from gstack.records.record import Record, Status

_HEAD = 4000  # Characters in which a page would say that it is dead
# Reading a status loads a Markdown parser, so a page is read only if it has a word that could end it.
_MAY_BE_DEAD = re.compile(
    r"super[sc]ee?ded|replaced|rejected|declined|deprecat|reverted|withdrawn|obsolete|retired|abandoned|cancell?ed"
    r"|verdict\W+drop",
    re.I,
)


class Result(NamedTuple):
    """A page or a record that was found."""

    page: Page  # For a record, its text as the file now reads
    record: Record | None = None
    path: str = ""  # The file that it came from
    absence: str = ""  # Why that file does not vouch for the page, if it does not
    # For a page whose file is no record here: how the records say that it ended, and which of them replaced it.
    ending: Status | None = None
    replaced_by: tuple[str, ...] = ()

    @property
    def superseded_by(self) -> tuple[str, ...]:
        return self.record.superseded_by if self.record else self.replaced_by

    @property
    def standing(self) -> Status | None:
        """The record's status. A page has one only if it is dead, by its own word or by a record's."""
        if self.record:
            return self.record.status
        return self.ending or status_of_page(self.page)


def status_of_page(page: Page) -> Status | None:
    """Return the status by which a page says that it is dead, if it does."""
    own_header = page.header.get(OWN_HEADER)
    header = page.header | own_header if isinstance(own_header, dict) else page.header
    if not _MAY_BE_DEAD.search(f"{header} {page.text[:_HEAD]}"):
        return None
    status = own_status(page.text, header)
    return status if status.dead else None


def obituary(status: Status | None, successors: tuple[str, ...] = ()) -> str:
    """Return the words that go before a dead record wherever it is printed. A living one has none."""
    if status is None or not status.dead:
        return ""
    if successors:
        return f"{status.upper()} by {', '.join(successors)}"
    return status.upper()
