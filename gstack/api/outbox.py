"""Entries that are not yet verified: sending them, and the user's decisions on them."""

import difflib
import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gstack import plan, secrets
from gstack.api import lookup
from gstack.brain import destination
from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Locked, Rejected
from gstack.delivery import draft, ownership, placement
from gstack.delivery.delivery import Delivery
from gstack.delivery.outcome import Outcome
from gstack.errors import GstackError, unknown
from gstack.page import Page
from gstack.store.entries import WAITING, Entry
from gstack.text import plural
from gstack.workspace import policy
from gstack.workspace.workspace import Session

ALONG = 10  # Seconds that a save spends on earlier entries
_PASSING = ("throttled", "locked", "unavailable", "timeout")


def waiting_in_scope(session: Session) -> list[Entry]:
    return [entry for entry in session.entries.waiting() if lookup.is_visible(session, entry)]


def find(session: Session, entry_id: str, source: str | None = None) -> Entry:
    entry = session.entries.get(entry_id)
    if entry is None:
        known = [entry.id for entry in waiting_in_scope(session)]
        raise GstackError(
            str(unknown("entry", entry_id, known)) if known else "This project's outbox is empty."
        )
    if not lookup.is_visible(session, entry):
        raise GstackError(f"Entry {entry_id} is another project's. Run this there, or add --all-projects.")
    if entry.status not in WAITING:
        raise GstackError(
            f"Entry {entry_id} no longer waits: it is {entry.status}. See `gstack outbox list`."
        )
    if source not in (None, entry.source):
        raise GstackError(
            f"Entry {entry_id} was not made for the source '{source}'. Save the plan there instead."
        )
    return entry


def _page(session: Session, entry: Entry) -> Page:
    return draft.page(entry, plan.parse(session.entries.text(entry)))


def waiting_pages(session: Session) -> list[Page]:
    """What waits for the current brain and source, less what may hold a credential or will land as private."""
    return [
        _page(session, entry)
        for entry in session.entries.waiting()
        if session.is_current(entry)
        and session.source in ("", entry.source)
        and session.scope.has_project(entry.project)
        and "secret" not in entry.shown
        and not any(_was_private(session, version) for version in ownership.versions(session.entries, entry))
    ]


def _was_private(session: Session, version: Entry) -> bool:
    copy = session.copies.get(version.slug, version.source) if version.status == "verified" else None
    return copy is not None and copy.private


def send_along(session: Session, address: Address) -> list[str]:
    """After a save that worked. Returns notes."""
    entries = [
        entry
        for entry in session.entries.waiting()
        if entry.brain == address.key and entry.status != "held" and entry.reason != "rejected"
    ]
    notes = []
    others = 0
    with session.deadline.within(ALONG):
        # Better not begun than cut off.
        in_time = itertools.takewhile(lambda _: session.deadline.left > 3, entries)
        for outcome in flush(session, in_time):
            if not lookup.is_visible(session, outcome.entry):
                others += outcome.entry.status == "verified"
            elif outcome.entry.status in ("verified", "held"):
                notes.append(f"From the outbox: {outcome.entry.slug} is {outcome.entry.status}.")
    if others:
        notes.append(f"From the outbox: {plural(others, 'plan')} of other projects went out.")
    return notes


def is_stranded(entry: Entry) -> bool:
    return destination.bound(entry.brain, Path(entry.folder)) is None


def _address(entry: Entry) -> Address:
    address = destination.bound(entry.brain, Path(entry.folder))
    if address is None:
        raise Rejected(
            f"The settings no longer lead to its brain ({entry.brain}). Restore them, or save it again."
        )
    return address


def send(session: Session, entry: Entry, failure: BrainError | None = None) -> Outcome:
    """To the brain and source that it was made for, or nowhere. `failure` is what that brain has just done."""
    try:
        address = _address(entry)
    except Rejected as error:
        reason = entry.reason if entry.status == "held" else error.reason
        return Outcome(replace(entry, reason=reason, detail=str(error)))
    try:
        if failure is None:
            session.take_turn(address)
    except Locked as error:
        failure = error
    now = session.entries.get(entry.id)  # It may have moved on while we waited
    if now is None or now.status not in WAITING or not _may_go(now) or session.in_flight.has(now):
        return Outcome(now or replace(entry, status="dropped"))
    delivery = Delivery(session, address, now)
    return delivery.postpone(failure) if failure else delivery.run()


def _may_go(entry: Entry) -> bool:
    """A hold is the user's to lift. Calling the brain personal is their word on a hold for trust alone."""
    if entry.status != "held":
        return True
    address = destination.bound(entry.brain, Path(entry.folder))
    return list(entry.shown) == ["trust"] and address is not None and address.trust() == "personal"


def flush(session: Session, entries: Iterable[Entry]) -> Iterator[Outcome]:
    """One attempt each, in order. A brain that is down or throttling is asked once."""
    failures: dict[str, BrainError | None] = {}
    for entry in entries:
        outcome = send(session, entry, failures.get(entry.brain)) if _may_go(entry) else Outcome(entry)
        failures[entry.brain] = failures.get(entry.brain) or outcome.failure
        yield outcome


def flush_patiently(session: Session, entries: list[Entry]) -> list[Outcome]:
    """Backs off between rounds, and never asks before a Retry-After has passed."""
    import tenacity

    latest = {entry.id: Outcome(entry) for entry in entries}
    tried: set[str] = set()

    def open_entries() -> list[Entry]:
        current = (outcome.entry for outcome in latest.values())
        return [e for e in current if e.status in WAITING and (e.id not in tried or e.reason in _PASSING)]

    def one_round() -> list[Entry]:
        due = [entry for entry in open_entries() if entry.not_before <= time.time()]
        tried.update(entry.id for entry in due)
        latest.update(zip((entry.id for entry in due), flush(session, due), strict=True))
        session.disconnect()
        return open_entries()

    def pause(state: tenacity.RetryCallState) -> float:
        allowed_in = min((entry.not_before for entry in open_entries()), default=0) - time.time()
        return max(allowed_in + 0.05, tenacity.wait_exponential(0.5, max=30)(state))

    tenacity.Retrying(
        retry=tenacity.retry_if_result(bool),
        wait=pause,
        stop=lambda state: state.upcoming_sleep + 1 > session.deadline.left,
        retry_error_callback=lambda _: None,
    )(one_round)
    return list(latest.values())


def approve(session: Session, entries: list[Entry]) -> Iterator[Outcome]:
    """Covers the holds and the texts that the user was shown, and nothing that came later."""
    with session.store.transaction():
        for entry in (entry for entry in entries if entry.status == "held"):
            entry.approved |= entry.shown
            entry.status, entry.reason = "deferred", "unavailable"
            entry.detail = "Approved, and not yet sent."
            session.entries.record(entry)
    return flush(session, entries)


def diff(session: Session, entry: Entry) -> str:
    """What approving would change in the brain. The approval then covers this text of the brain's."""
    allowed = policy.for_project(entry.aliases)
    if not allowed.read:
        raise Rejected(allowed.why)
    brain = session.connect(_address(entry), entry.source, Path(entry.folder))
    place = placement.look(brain, entry.slug)
    entry.shown[entry.reason] = place.digest
    session.entries.record(entry)
    ours = _page(session, entry)
    lines: list[str] = []
    for copy in place.live or [Page(entry.slug)]:
        before, after = (
            secrets.mask(f"title: {page.title}\n\n{page.text.strip()}").split("\n") for page in (copy, ours)
        )
        lines += difflib.unified_diff(
            before, after, copy.file or f"brain: {entry.slug}", f"entry {entry.id}", lineterm=""
        )
    return "\n".join(lines)
