"""The order of deliveries. Saves, imports, flushes and bets all go through the Dispatcher, which keeps five rules.

1. A text is in the store before any brain is called.
2. A newer version of a page supersedes one that still waits.
3. Overlapping saves of one page land in the order in which they were accepted.
4. One command at a time writes to a brain.
5. A brain that has just failed is not asked again for each further entry or bet.
"""

import contextlib
import itertools
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gstack.brain import destination
from gstack.brain.address import Address, Trust
from gstack.brain.errors import BrainError, Locked
from gstack.delivery import history, ownership, secrecy, takes
from gstack.delivery.delivery import Delivery
from gstack.delivery.guards import THIS_ENTRY
from gstack.delivery.inflight import InFlight
from gstack.delivery.outcome import Outcome
from gstack.delivery.readback import Mismatch
from gstack.delivery.waiting import stranded_message
from gstack.page import STUBS
from gstack.states import Reason, State
from gstack.store.bets import Bet, Bets
from gstack.store.entries import Entry
from gstack.workspace.workspace import Workspace

BATCH = 50  # Imported files to a transaction
SECONDS_FOR_EARLIER = 10  # What a save spends on entries that were waiting
SECONDS_TO_BEGIN = 3  # With less time left, such an entry is better not begun than cut off


class Dispatcher:
    """Use it in a `with` block, at whose end other commands may take over what it has not sent."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._entries = workspace.entries
        self._in_flight = InFlight()
        self._failures: dict[str, BrainError] = {}  # By the brain's key

    def __enter__(self) -> "Dispatcher":
        return self

    def __exit__(self, *_: object) -> None:
        self._workspace.connections.close()
        self._in_flight.close()

    def accept(self, entry: Entry, text: str) -> None:
        """Store the text durably, and supersede the older versions that still wait."""
        with self._workspace.store.transaction():
            entry.position = self._entries.next_position()
            entry.saved_at = round(time.time(), 3)
            entry.written_at = entry.written_at or entry.saved_at
            versions = ownership.versions(self._entries, entry)
            secrecy.apply(self._entries, entry, text, versions)
            self._entries.add(entry, text)
            for older in versions:
                if older.status.is_waiting and not older.is_later_than(entry):
                    history.supersede(self._entries, older, entry)

    def claim(self, entry: Entry) -> None:
        """Mark an entry as this command's to send, before it is accepted. Flushes then leave it alone."""
        self._in_flight.claim(entry)

    def send_new(self, entry: Entry, address: Address) -> Outcome:
        """Send a claimed entry, once the earlier saves of its page have ended."""

        def wait_for_turn() -> None:
            versions = ownership.versions(self._entries, entry)
            earlier = [version for version in versions if version.position < entry.position]
            if not self._in_flight.wait_for(earlier, self._workspace.deadline):
                raise Locked("An earlier save of this page is still running.")
            self._lock_brain(address)

        return Delivery(self._workspace, address, entry).run(wait_for_turn)

    def send_earlier(self, address: Address) -> list[Outcome]:
        """Send what was waiting for a brain that has just proved to work, for a few seconds at most."""
        deadline = self._workspace.deadline
        waiting = [
            entry
            for entry in self._entries.waiting()
            if entry.brain == address.key
            and entry.status is not State.HELD
            and entry.reason is not Reason.REJECTED
        ]
        with deadline.within(SECONDS_FOR_EARLIER):
            return list(self.flush(itertools.takewhile(lambda _: deadline.left > SECONDS_TO_BEGIN, waiting)))

    def begin_import(self, address: Address) -> None:
        """Lock the brain before an import reads from it. If it is busy, each entry will say so."""
        with contextlib.suppress(Locked):
            self._lock_brain(address)

    def send_imported(self, entries: list[Entry]) -> Iterator[tuple[Entry, Outcome]]:
        """Send an import's entries, stubs and older pages first, since a link needs its target to be there."""
        queue = sorted(entries, key=lambda entry: (not entry.slug.startswith(STUBS), entry.written_at))
        unlinked = []
        for start in range(0, len(queue), BATCH):
            batch = queue[start : start + BATCH]
            with self._grouped_writes(batch[0].brain):
                outcomes = list(self.flush(batch))
            unlinked += [each for each in outcomes if each.unresolved and each.entry.status is State.VERIFIED]
            yield from zip(batch, outcomes, strict=True)
        with contextlib.suppress(BrainError):
            for outcome in unlinked:
                self._workspace.brain.link(outcome.entry.slug, outcome.linked + outcome.unresolved)

    def _grouped_writes(self, brain: str) -> contextlib.AbstractContextManager[None]:
        """Group the store's writes, unless one must be on disk before a call to gbrain."""
        if brain in self._failures:  # It is not called again, so each entry only records why it waits
            return self._workspace.store.transaction()
        if self._workspace.policy.read:
            return self._workspace.brain.batch()
        return contextlib.nullcontext()

    def flush(self, entries: Iterable[Entry]) -> Iterator[Outcome]:
        """Try each waiting entry once, in order, at the brain and source that it was made for."""
        for entry in entries:
            outcome = self._send_waiting(entry)
            if outcome.brain_failure:
                self._failures.setdefault(entry.brain, outcome.brain_failure)
            yield outcome

    def _send_waiting(self, entry: Entry) -> Outcome:
        address = destination.bound(entry.brain, Path(entry.folder))
        if not _is_released(entry, address):
            return Outcome(entry)
        if address is None:
            return Outcome(replace(entry, reason=Reason.REJECTED, detail=stranded_message(entry)))
        with contextlib.suppress(BrainError):  # The delivery meets it again, and records it
            self._lock_brain(address)
        latest = self._entries.get(entry.id)  # It may have moved on while we waited for the lock
        if latest is None:
            return Outcome(replace(entry, status=State.DROPPED))
        if not latest.status.is_waiting or not _is_released(latest, address) or self._in_flight.has(latest):
            return Outcome(latest)
        return Delivery(self._workspace, address, latest).run(lambda: self._lock_brain(address))

    def send_bet(self, bet: Bet) -> str:
        """Copy a bet, or its outcome, to the brain that it was made for, and say how that went."""
        store = self._workspace.store
        try:
            address = takes.address_for(store, bet)
            self._lock_brain(address)
            if not Bets(store).refresh(bet):  # It may have moved on while we waited for the lock
                bet.waiting = False
                return "It is no longer in the store, so it was not sent."
            return takes.copy_to_brain(self._workspace, address, bet)
        except (BrainError, Mismatch) as error:
            if isinstance(error, BrainError) and error.reason.may_pass:
                self._failures.setdefault(bet.brain, error)
            return f"Kept in the store; not yet in the brain. {error} `gstack outbox flush` tries again."

    def start_again(self) -> None:
        """Let go of the brain and forget its failures, before a pause and another round."""
        self._workspace.connections.close()
        self._failures.clear()

    def _lock_brain(self, address: Address) -> None:
        """Become the one command that writes to a brain, or raise the failure that it has already shown."""
        if address.key in self._failures:
            raise self._failures[address.key]
        try:
            self._workspace.connections.lock_brain(address)
        except Locked as error:
            self._failures[address.key] = error
            raise


def _is_released(entry: Entry, address: Address | None) -> bool:
    """Tell whether no hold keeps an entry back. Calling the brain personal lifts a hold for trust alone."""
    if entry.status is not State.HELD:
        return True
    is_held_for_trust_alone = entry.shown == {Reason.TRUST: THIS_ENTRY}
    return is_held_for_trust_alone and address is not None and address.trust() is Trust.PERSONAL
