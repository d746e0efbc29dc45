"""Taking one entry to its brain: guards, a look, stubs, the put, the readback and the edges."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from gstack import clock
from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Conflict, FileChanged, Garbled, Rejected, Throttled, TimedOut
from gstack.brain.protocol import Brain
from gstack.page import STUBS, Page
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.text import fold
from gstack.writeback import draft, entities, guards, placement, plan, policy, secrets, stamp, verify
from gstack.writeback.entities import Entity
from gstack.writeback.guards import Held, Hold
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
        self._cleared = self._looked = self._private = False
        self._targets: list[str] | None = None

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
                self._finish(brain, self._write(brain))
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
            self._count(error)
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

    def _count(self, error: Exception) -> None:
        if isinstance(error, Throttled):
            self._session.runs.record(self._entry.run, "throttle")

    def _write(self, brain: Brain) -> Page:
        """Returns the page as it was read back."""
        entry = self._entry
        versions = self._session.entries.versions(entry)
        for _ in range(ATTEMPTS):
            place = placement.find(brain, entry, versions, self._copies)
            entry.slug, entry.placed, self._looked = place.slug, True, True
            placement.check(place, entry)
            self._private = self._is_private(place)
            page = stamp.carry_forward(draft.page(entry, self._plan, self._link_targets(brain)), place.live)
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
            self.outcome.notes += brain.put(page, place.page)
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

    def _link_targets(self, brain: Brain) -> list[str]:
        """Stubs come first, since a link to a missing page makes no edge. They get half of the time left."""
        if self._targets is None:
            with self._session.deadline.within(self._session.deadline.left / 2):
                related = [slug for slug in self._related() if self._exists(brain, slug)]
                self._resolve_names(brain)
            named = [entity.slug for entity in self.outcome.entities if entity.slug]
            self._targets = list(dict.fromkeys(related + named))
        return [slug for slug in self._targets if slug != self._entry.slug]

    def _related(self) -> list[str]:
        return list(
            dict.fromkeys([*self._entry.options.get("related", []), *draft.linked_in(self._plan.body)])
        )

    def _exists(self, brain: Brain, slug: str) -> bool:
        with self._optional(f"{slug} could not be looked up"):
            if brain.get(slug):
                return True
            self.outcome.notes.append(f"The related page {slug} is not in the brain, so it is not linked.")
        self.outcome.unresolved.append(slug)
        return False

    def _resolve_names(self, brain: Brain) -> None:
        names = entities.named_by(self._entry)
        text = fold(self._plan.body) if names else ""
        failed = False
        for name, kind in names:
            entity = Entity(
                name, None, "failed", f"No stub for '{name}', after that failure." if failed else ""
            )
            if not entities.occurs(name, text):
                entity = Entity(
                    name, None, "not-in-plan", f"'{name}' does not occur in the plan, so it has no stub."
                )
            elif not failed:  # A throttled or stuck brain is not asked again for each name
                with self._optional(f"No stub for '{name}'"):
                    entity = entities.resolve(brain, name, kind, self._entry, create=not self._private)
                failed = entity.status == "failed"
            if entity.status == "created":
                self._session.runs.record(self._entry.run, "stub", str(entity.slug))
            self.outcome.entities.append(entity)
            self.outcome.notes += [entity.note] if entity.note else []

    @contextlib.contextmanager
    def _optional(self, what: str) -> Iterator[None]:
        """For work whose failure never costs the plan."""
        try:
            yield
        except (BrainError, verify.Mismatch) as error:
            self._count(error)
            self.outcome.notes.append(secrets.mask(f"{what}. {error}"))

    def _finish(self, brain: Brain, page: Page) -> None:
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
        targets = self._link_targets(brain)
        with self._optional("The edges could not be confirmed"):
            outcome.linked = brain.link(entry.slug, targets) if targets or outcome.replaced else []
        outcome.unresolved += [slug for slug in targets if slug not in outcome.linked]
        named = {entity.slug for entity in outcome.entities}
        with self._optional("A name could not be linked back to the plan"):
            for slug in [] if page.private else targets:
                if slug in named or slug.startswith(STUBS):
                    brain.mention(slug, entry.slug, clock.day(entry.written_at), f"Named in [[{entry.slug}]]")
