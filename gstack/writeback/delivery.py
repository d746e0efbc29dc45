"""Taking one entry to its brain: guards, a look, stubs, the put, the readback and the edges."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Conflict, FileChanged, Garbled, Rejected, TimedOut
from gstack.brain.protocol import Brain
from gstack.page import Page
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.writeback import draft, guards, placement, plan, policy, secrets, stamp, verify
from gstack.writeback.guards import Held, Hold
from gstack.writeback.links import Links
from gstack.writeback.outcome import Outcome
from gstack.writeback.session import Session

ATTEMPTS = 3  # Looks at a page that keeps changing before our put


class Delivery:
    """The caller takes its turn at the brain before `run`."""

    def __init__(self, session: Session, address: Address, entry: Entry) -> None:
        self.outcome = Outcome(entry)
        self._session = session
        self._address = address
        self._entry = entry
        self._text = session.entries.text(entry)
        self._plan = plan.parse(self._text)
        self._copies = Pages(session.store, address.key)
        self._maybe_written = entry.status == "unverified"
        self._cleared = self._looked = False

    def cleared(self) -> bool:
        """Applies the guards, and records a hold. No brain is called."""
        if not self._cleared:
            with self.recorded():
                allowed = policy.for_project(self._entry.aliases)
                if not allowed.write:
                    raise Rejected(allowed.why)
                options = "\n".join(value for values in self._entry.options.values() for value in values)
                header = f"{draft.page(self._entry, self._plan._replace(body='')).markdown()}\n{options}"
                guards.check(self._entry, self._text, header, self._address)
                self._cleared = True
        return self._cleared

    def run(self) -> Outcome:
        if self.cleared():
            brain = self._session.connect(self._address, self._entry.source, Path(self._entry.folder))
            with brain.batch(), self.recorded():
                brain.settle()
                self._entry.source = brain.source
                links = Links(self._session, brain, self.outcome, self._plan.body)
                page = self._write(brain, links)
                self._finish(page)
                links.confirm(page)
        return self.outcome

    @contextlib.contextmanager
    def recorded(self) -> Iterator[None]:
        """Turns whatever stops a delivery into the entry's state."""
        try:
            yield
        except Held as held:
            self._entry.shown = {hold.reason: hold.shown for hold in held.holds}
            self._record("held", held.holds[0].reason, " ".join(hold.detail for hold in held.holds))
        except verify.Mismatch as mismatch:
            self._record("unverified", "mismatch", str(mismatch))
        except BrainError as error:
            self._session.count_throttle(self._entry, error)
            self._defer(error)

    def postpone(self, failure: BrainError) -> Outcome:
        """Without asking a brain that has just failed another entry."""
        if self.cleared():
            self._defer(failure)
        return self.outcome

    def _defer(self, error: BrainError) -> None:
        if error.reason != "rejected" and (error.reason != "unavailable" or not self._looked):
            self.outcome.failure = error
        self._entry.not_before = time.time() + error.retry_after
        self._record("unverified" if self._maybe_written else "deferred", error.reason, str(error))

    def _record(self, status: str, reason: str = "", detail: str = "") -> None:
        self._entry.status, self._entry.reason, self._entry.detail = status, reason, secrets.mask(detail)
        self._session.entries.record(self._entry)

    def _write(self, brain: Brain, links: Links) -> Page:
        """Returns the page as it was read back."""
        entry = self._entry
        versions = self._session.entries.versions(entry)
        for _ in range(ATTEMPTS):
            place = placement.find(brain, entry, versions, self._copies)
            entry.slug, entry.placed, self._looked = place.slug, True, True
            placement.check(place, entry)
            targets = links.targets(private=self._is_private(place))
            page = stamp.carry_forward(draft.page(entry, self._plan, targets), place.live)
            self.outcome.replaced = any(copy.stamped("entry") != entry.id for copy in place.live)
            if not self.outcome.replaced and place.page:  # An earlier attempt got through
                with contextlib.suppress(verify.Mismatch):
                    return verify.read_back(brain, page)
            try:
                self._put(brain, page, place)
            except FileChanged as error:
                raise Held(
                    Hold("edited", f"The file of {place.slug} was edited. {error}", place.digest)
                ) from error
            except Conflict:
                continue
            return verify.read_back(brain, page)
        raise Held(Hold("edited", f"{entry.slug} keeps changing in the brain.", place.digest))

    def _is_private(self, place: placement.Place) -> bool:
        """A page stays private once it is. Where the look missed it for that very reason, our copy tells."""
        known = [*place.live] if place.live else [self._copies.get(place.slug, self._entry.source)]
        return self._plan.visibility == "private" or any(page and page.private for page in known)

    def _put(self, brain: Brain, page: Page, place: placement.Place) -> None:
        self._keep_overwritten(place)
        before, self._maybe_written = self._maybe_written, True
        self._record("unverified", "unavailable", "The write was begun and not read back.")
        try:
            self.outcome.notes += brain.put(page, place.page).notes
        except Garbled:
            with contextlib.suppress(verify.Mismatch, BrainError):
                verify.read_back(brain, page)  # Only the reply was lost
                return
            raise
        except TimedOut:
            raise
        except BrainError:
            self._maybe_written = before
            raise

    def _keep_overwritten(self, place: placement.Place) -> None:
        """A text that was edited, or saved on another machine, is not in the history yet."""
        for copy in {copy.text.strip(): copy for copy in place.live}.values():
            if not (stamp.untouched(copy) and self._session.entries.get(copy.stamped("entry"))):
                self._session.entries.add(self._entry.overwritten(copy.title), copy.markdown())

    def _finish(self, page: Page) -> None:
        entry, outcome = self._entry, self.outcome
        entry.source = page.source
        with self._session.store.transaction():
            self._copies.put(page)
            self._session.runs.record(entry.run, "saved", entry.slug)
            self._record("verified")
        if outcome.replaced:
            outcome.notes.append(f"Replaced the earlier version; `gstack get {entry.slug} --history` has it.")
        if entry.slug != entry.wanted:
            outcome.notes.append(
                f"{entry.wanted} is another project's, feature's or person's: saved beside it."
            )
