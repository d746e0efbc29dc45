"""Taking one entry to its brain. `Delivery.run` is the whole of it, step by step."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from gstack import plan, secrets
from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Conflict, FileChanged, Garbled, Throttled, TimedOut
from gstack.brain.protocol import Brain
from gstack.delivery import draft, guards, history, ownership, placement, secrecy, stamp
from gstack.delivery.guards import Held, Hold
from gstack.delivery.links import Links
from gstack.delivery.outcome import Outcome
from gstack.delivery.placement import Place
from gstack.delivery.readback import Mismatch, read_back
from gstack.page import Page
from gstack.states import Reason, State
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.store.runs import Event
from gstack.workspace.workspace import Workspace

ATTEMPTS = 3  # Looks at a page that keeps changing before our put


class Delivery:
    def __init__(self, workspace: Workspace, address: Address, entry: Entry) -> None:
        self._workspace = workspace
        self._entries = workspace.entries
        self._copies = Pages(workspace.store, address.key)
        self._address = address
        self._entry = entry
        self._text = workspace.entries.text(entry)
        self._plan = plan.parse(self._text)
        self._outcome = Outcome(entry)
        self._may_be_written = entry.status is State.UNVERIFIED
        self._asked_brain = False
        self._brain_answered = False

    def run(self, wait_for_turn: Callable[[], None]) -> Outcome:
        """Deliver the entry, or record why it must wait. `wait_for_turn` comes from the Dispatcher."""
        with self._recording_what_stops_it():
            guards.check_policy(self._workspace.store, self._entry)
            guards.check_holds(self._entry, self._text, self._plan, self._address)
            wait_for_turn()
            brain = self._connect()
            with brain.batch():
                links = Links(self._workspace, brain, self._outcome, self._plan.body)
                for _ in range(ATTEMPTS):
                    place = self._find_place(brain)
                    placement.check(place, self._entry, self._entries)
                    targets = links.make_targets(private=self._is_private(place))
                    stored = self._read_back_if_there(brain, place, targets)
                    if stored is None:
                        page = self._compose(self._entry, place, targets)
                        guards.check_repository(brain, self._entry, page, place.copies)
                        if not self._put(brain, page, place):
                            continue
                        stored = read_back(brain, page)
                    self._record_verified(stored, place)
                    links.confirm(stored)
                    return self._outcome
                raise Held(Hold(Reason.EDITED, f"{place.slug} keeps changing in the brain.", place.digest))
        return self._outcome

    def _connect(self) -> Brain:
        """Open the brain, and learn which source the write will go to."""
        if not self._workspace.deadline.left:
            raise TimedOut("The time ran out before it was sent; a longer --timeout may help.")
        self._asked_brain = True
        entry = self._entry
        brain = self._workspace.connections.connect(self._address, entry.source, Path(entry.folder))
        brain.resolve_source()
        entry.source = brain.source
        return brain

    def _find_place(self, brain: Brain) -> Place:
        place = placement.find(brain, self._entry, self._entries, self._copies)
        self._brain_answered = True
        self._entry.slug = place.slug
        self._entry.placed = True
        return place

    def _is_private(self, place: Place) -> bool:
        """Tell whether the page will be private. It stays so once it is, even if the look missed it for that reason."""
        if secrecy.is_private(self._entry, self._plan):
            return True
        if place.live:
            return any(page.private for page in place.live)
        copy = self._copies.get(place.slug, self._entry.source)
        return copy is not None and copy.private

    def _read_back_if_there(self, brain: Brain, place: Place, targets: list[str]) -> Page | None:
        """Return the page if it needs no put: an earlier attempt got through, or nothing has changed."""
        if place.page is None or place.page not in place.live:
            return None
        writer = self._entries.get(place.page.stamped("entry"))
        if writer is None:
            return None
        is_earlier_attempt = writer.id == self._entry.id
        if not is_earlier_attempt and not history.is_repeat(self._entries, self._entry, writer):
            return None
        writer.slug = place.slug
        try:
            stored = read_back(brain, self._compose(writer, place, targets))
        except Mismatch:
            return None
        if not is_earlier_attempt:
            history.merge_repeat(self._entries, self._entry, writer)
            self._entry = self._outcome.entry = writer
            self._outcome.notes.append("The page already had this text, so no version was added.")
        return stored

    def _compose(self, entry: Entry, place: Place, targets: list[str]) -> Page:
        """Return the page to send: the entry's text and links, and what others added to the page that is there."""
        earlier_labels: list[str] = []
        if any(not copy.stamped("labels") for copy in place.live):
            for version in ownership.versions(self._entries, entry):
                if version.status is State.VERIFIED:
                    earlier_labels += stamp.labels(draft.stored_page(self._entries, version))
        return stamp.carry_forward(draft.page(entry, self._plan, targets), place.live, earlier_labels)

    def _put(self, brain: Brain, page: Page, place: Place) -> bool:
        """Write the page. Return False if it changed since our look, so that it must be looked at again."""
        self._outcome.replaced = any(copy.stamped("entry") != self._entry.id for copy in place.live)
        history.keep_unknown_texts(self._entries, self._entry, place.live)
        was_maybe_written = self._may_be_written
        self._may_be_written = True
        self._record(State.UNVERIFIED, Reason.UNAVAILABLE, "The write was begun and not read back.")
        try:
            receipt = brain.put(page, place.page)
        except Garbled:
            with contextlib.suppress(Mismatch, BrainError):
                read_back(brain, page)
                return True  # Only the reply was lost
            raise
        except TimedOut:
            raise
        except BrainError as refusal:
            self._may_be_written = was_maybe_written
            if isinstance(refusal, FileChanged):
                detail = f"The file of {place.slug} was edited. {refusal}"
                raise Held(Hold(Reason.EDITED, detail, place.digest)) from refusal
            if isinstance(refusal, Conflict):
                return False
            raise
        self._outcome.notes += history.keep_displaced(self._entries, self._entry, receipt)
        return True

    def _record_verified(self, stored: Page, place: Place) -> None:
        """Keep a copy of the page as it was read back, and take the entry out of the outbox."""
        entry, outcome = self._entry, self._outcome
        entry.source = stored.source
        with self._workspace.store.transaction():
            self._copies.put(stored)
            if outcome.replaced and any(secrets.scan(copy.markdown()) for copy in place.live):
                history.scrub_earlier_versions(self._entries, entry)
            self._workspace.runs.record(entry.run, Event.SAVED, entry.slug)
            self._record(State.VERIFIED)
        if outcome.replaced:
            outcome.notes.append(f"Replaced the earlier version; `gstack get {entry.slug} --history` has it.")
        if entry.flags.private:
            outcome.notes.append(
                f"It is private because of {entry.flags.private[0]}. "
                "To undo that, save it with `visibility: public` in its frontmatter, and no such tag."
            )
        if entry.slug != entry.wanted:
            outcome.notes.append(f"{entry.wanted} is taken by another page, so this one was saved beside it.")

    @contextlib.contextmanager
    def _recording_what_stops_it(self) -> Iterator[None]:
        """Turn a hold, a failed readback or a brain's failure into the entry's state."""
        try:
            yield
        except Held as held:
            self._entry.shown = {hold.reason: hold.shown for hold in held.holds}
            self._record(State.HELD, held.holds[0].reason, " ".join(hold.detail for hold in held.holds))
        except Mismatch as mismatch:
            self._record(State.UNVERIFIED, Reason.MISMATCH, str(mismatch))
        except BrainError as error:
            self._defer(error)

    def _defer(self, error: BrainError) -> None:
        if isinstance(error, Throttled) and self._asked_brain:
            self._workspace.runs.record(self._entry.run, Event.THROTTLE)
        # A brain that answered our look and then failed may only dislike this one page.
        is_this_entrys_fault = error.reason is Reason.UNAVAILABLE and self._brain_answered
        if error.reason.may_pass and not is_this_entrys_fault:
            self._outcome.brain_failure = error
        self._entry.not_before = time.time() + error.retry_after
        status = State.UNVERIFIED if self._may_be_written else State.DEFERRED
        self._record(status, error.reason, str(error))

    def _record(self, status: State, reason: Reason = Reason.NONE, detail: str = "") -> None:
        self._entry.status = status
        self._entry.reason = reason
        self._entry.detail = secrets.mask(detail)
        self._entries.record_delivery(self._entry)
