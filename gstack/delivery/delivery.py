"""Taking one entry to its brain: guards, a look, stubs, the put, the readback and the edges."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from gstack import plan, secrets
from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Conflict, FileChanged, Garbled, Rejected, TimedOut
from gstack.brain.protocol import Brain
from gstack.delivery import draft, guards, ownership, placement, stamp
from gstack.delivery import readback as verify
from gstack.delivery.guards import Held, Hold
from gstack.delivery.links import Links
from gstack.delivery.outcome import Outcome
from gstack.page import Page
from gstack.store import index
from gstack.store.entries import Entry
from gstack.store.pages import Pages
from gstack.workspace import policy, privacy, project
from gstack.workspace.workspace import Session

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
        self._cleared = self._looked = self._replaces_credential = False

    def cleared(self) -> bool:
        """Applies the guards, and records a hold. No brain is called."""
        if not self._cleared:
            with self.recorded():
                self._identify_project()
                allowed = policy.for_project(self._entry.aliases)
                if not allowed.write:
                    raise Rejected(allowed.why)
                options = "\n".join(value for values in self._entry.options.values() for value in values)
                header = f"{draft.page(self._entry, self._plan._replace(body='')).markdown()}\n{options}"
                guards.check(self._entry, self._text, header, self._address)
                self._cleared = True
        return self._cleared

    def _identify_project(self) -> None:
        """Give an entry that was saved while git failed its project, or keep it waiting."""
        entry = self._entry
        if not any(name.startswith(project.UNIDENTIFIED) for name in entry.aliases) or len(entry.aliases) > 1:
            return
        found = project.identify(self._session.store, Path(entry.worktree))
        if found.fault or not found.in_repository:
            raise Rejected(
                policy.while_git_fails(found.fault or f"{entry.worktree} is no longer a repository").why
            )
        entry.aliases = found.aliases
        if entry.project:
            entry.project = found.name

    def run(self) -> Outcome:
        if self.cleared():
            brain = self._session.connect(self._address, self._entry.source, Path(self._entry.folder))
            with brain.batch(), self.recorded():
                if not self._session.deadline.left:
                    raise TimedOut("The time ran out before it was sent; a longer --timeout may help.")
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
        entries = self._session.entries
        for _ in range(ATTEMPTS):
            place = placement.find(brain, entry, entries, self._copies)
            entry.slug, entry.placed, self._looked = place.slug, True, True
            placement.check(place, entry, entries)
            targets = links.targets(private=self._is_private(place))
            writer = entries.get(place.page.stamped("entry")) if place.page in place.live else None
            if writer and self._repeats(writer):
                with contextlib.suppress(verify.Mismatch):
                    stored = verify.read_back(brain, self._page(writer, place, targets))
                    self._merge_into(writer)
                    return stored
            page = self._page(entry, place, targets)
            self.outcome.replaced = any(copy.stamped("entry") != entry.id for copy in place.live)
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

    def _page(self, entry: Entry, place: placement.Place, targets: list[str]) -> Page:
        """Return the page to send: the entry's text and links, and what others added to the page that is there."""
        earlier_labels: list[str] = []
        if any(not copy.stamped("labels") for copy in place.live):
            for version in ownership.versions(self._session.entries, entry):
                if version.status == "verified":
                    text = self._session.entries.text(version)
                    earlier_labels += stamp.labels(draft.page(version, plan.parse(text)))
        return stamp.carry_forward(draft.page(entry, self._plan, targets), place.live, earlier_labels)

    def _repeats(self, writer: Entry) -> bool:
        """Tell whether the page was written by this entry's earlier attempt, or by a save of just the same."""
        facts = ("project", "skill", "feature", "title", "options", "path", "conversation", "imported")
        if writer.id == self._entry.id:
            return True
        same_facts = all(getattr(writer, fact) == getattr(self._entry, fact) for fact in facts)
        return same_facts and writer.status == "verified" and self._session.entries.text(writer) == self._text

    def _merge_into(self, writer: Entry) -> None:
        """Let the entry that wrote the page stand for this one, since an unchanged save is no new version."""
        entry = self._entry
        if writer.id == entry.id:
            return
        writer.run, writer.position, writer.slug = entry.run, entry.position, entry.slug
        writer.file, writer.digest, writer.worktree = entry.file, entry.digest, entry.worktree
        with self._session.store.transaction():
            self._session.entries.update(writer)
            self._session.entries.delete(entry)
        self._entry = self.outcome.entry = writer
        self.outcome.notes.append("The page already had this text, so no version was added.")

    def _is_private(self, place: placement.Place) -> bool:
        """A page stays private once it is. Where the look missed it for that very reason, our copy tells."""
        known = [*place.live] if place.live else [self._copies.get(place.slug, self._entry.source)]
        is_marked = self._plan.visibility == "private" or privacy.by_slug(place.slug)
        return is_marked or any(page and page.private for page in known)

    def _put(self, brain: Brain, page: Page, place: placement.Place) -> None:
        self._keep_overwritten(place)
        self._replaces_credential = any(secrets.scan(copy.markdown()) for copy in place.live)
        before, self._maybe_written = self._maybe_written, True
        self._record("unverified", "unavailable", "The write was begun and not read back.")
        try:
            receipt = brain.put(page, place.page)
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
        self.outcome.notes += receipt.notes
        for edit in receipt.displaced:
            self._keep(edit)
            self.outcome.notes.append(
                f"Somebody edited {page.slug} just before this save replaced it. "
                f"`gstack get {page.slug} --history` has their text."
            )

    def _keep_overwritten(self, place: placement.Place) -> None:
        """A text that was edited, or saved on another machine, is not in the history yet."""
        for copy in {copy.text.strip(): copy for copy in place.live}.values():
            if not (stamp.untouched(copy) and self._session.entries.get(copy.stamped("entry"))):
                self._keep(copy)

    def _keep(self, page: Page) -> None:
        self._session.entries.add(
            self._entry.overwritten(secrets.mask(page.title)), secrets.mask(page.markdown())
        )

    def _finish(self, page: Page) -> None:
        entry, outcome = self._entry, self.outcome
        entry.source = page.source
        with self._session.store.transaction():
            self._copies.put(page)
            if self._replaces_credential:
                self._scrub_history()
            self._session.runs.record(entry.run, "saved", entry.slug)
            self._record("verified")
        if outcome.replaced:
            outcome.notes.append(f"Replaced the earlier version; `gstack get {entry.slug} --history` has it.")
        if entry.slug != entry.wanted:
            outcome.notes.append(f"{entry.wanted} is taken by another page, so this one was saved beside it.")

    def _scrub_history(self) -> None:
        """Take out of the earlier versions and the index a credential that a weaker scan let in."""
        for version in ownership.versions(self._session.entries, self._entry):
            self._session.scrub(version)
        index.scrub(self._session.store.db)
