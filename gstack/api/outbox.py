"""The outbox: seeing what waits, sending it, and the user's decisions on it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gstack.api import approval_spool
from gstack.brain.errors import BrainError
from gstack.delivery import history, ownership, waiting
from gstack.delivery.dispatcher import Dispatcher
from gstack.delivery.outcome import Outcome
from gstack.errors import GstackError, unknown
from gstack.printable import printable
from gstack.states import Reason, State
from gstack.store.bets import Bet, Bets
from gstack.store.entries import Entry
from gstack.workspace import visible
from gstack.workspace.workspace import Options, Workspace, open_workspace


class Outbox(NamedTuple):
    entries: list[Entry]  # Those in scope
    of_other_projects: int
    bets: int
    approved_plans: int  # From a host's plan mode, and not yet in the store


class Shown(NamedTuple):
    entry: Entry
    text: str
    diff: str | None = None  # Against the brain's page, where that is what holds the entry
    why_no_diff: str = ""


class Flushed(NamedTuple):
    outcomes: list[Outcome]  # Of the entries in scope
    of_other_projects: Counter[State]
    bets: list[tuple[Bet, str]]  # Each with what became of it


class Dropped(NamedTuple):
    entry: Entry
    may_be_in_brain: bool
    earlier_was_never_sent: bool


def list_waiting(options: Options) -> Outbox:
    with open_workspace("read", options) as workspace:
        entries = visible.waiting_entries(workspace)
        others = len(workspace.entries.waiting()) - len(entries)
        return Outbox(entries, others, len(Bets(workspace.store).waiting()), len(approval_spool.waiting()))


def show(entry_id: str, options: Options) -> Shown:
    """Return an entry's text, with credentials masked."""
    with open_workspace("write", options) as workspace:
        entry = _waiting_entry(workspace, entry_id, options.source)
        text = printable(workspace.entries.text(entry))
        if entry.reason not in (Reason.EDITED, Reason.NEWER):
            return Shown(entry, text)
        try:
            return Shown(entry, text, waiting.diff(workspace, entry))
        except BrainError as error:
            return Shown(entry, text, why_no_diff=str(error))


def flush(options: Options, *, wait: bool = False) -> Flushed:
    """Send every project's waiting entries and bets. With `wait`, keep trying until the time is up."""
    if approval_spool.waiting():
        from gstack.api import approved_plans

        approved_plans.take_in_waiting(options.timeout)
    with open_workspace("write", options) as workspace, Dispatcher(workspace) as dispatcher:
        entries = [entry for entry in workspace.entries.waiting() if options.source in (None, entry.source)]
        if wait:
            from gstack.delivery.patience import flush_patiently

            outcomes = flush_patiently(dispatcher, entries, workspace.deadline)
        else:
            outcomes = list(dispatcher.flush(entries))
        bets = [(bet, dispatcher.send_bet(bet)) for bet in Bets(workspace.store).waiting()]
        flushed = Flushed([], Counter(), bets)
        for outcome in outcomes:
            if visible.is_visible(workspace, outcome.entry):
                flushed.outcomes.append(outcome)
            else:
                flushed.of_other_projects[outcome.entry.status] += 1
        return flushed


def approve(entry_ids: Sequence[str] | None, options: Options) -> list[Outcome]:
    """Lift the holds on these entries, or on all in scope, and send them.

    An approval covers the holds and the texts that the user was shown, and nothing that came later.
    """
    with open_workspace("write", options) as workspace, Dispatcher(workspace) as dispatcher:
        if entry_ids is None:
            held = [entry for entry in visible.waiting_entries(workspace) if entry.status is State.HELD]
            entries = [entry for entry in held if options.source in (None, entry.source)]
        else:
            entries = [_waiting_entry(workspace, each, options.source) for each in dict.fromkeys(entry_ids)]
        with workspace.store.transaction():
            for entry in entries:
                if entry.status is State.HELD:
                    _lift_holds(entry)
                    workspace.entries.record_delivery(entry)
        return list(dispatcher.flush(entries))


def _lift_holds(entry: Entry) -> None:
    entry.approved |= entry.shown
    entry.status = State.DEFERRED
    entry.reason = Reason.UNAVAILABLE
    entry.detail = "Approved, and not yet sent."


def drop(entry_id: str, options: Options) -> Dropped:
    """Take an entry out of the outbox, unsent."""
    with open_workspace("write", options) as workspace:
        entry = _waiting_entry(workspace, entry_id, None)
        may_be_in_brain = entry.status is State.UNVERIFIED
        history.retire(workspace.entries, entry, State.DROPPED)
        earlier = ownership.versions(workspace.entries, entry)
        return Dropped(entry, may_be_in_brain, bool(earlier) and earlier[-1].status is State.SUPERSEDED)


def _waiting_entry(workspace: Workspace, entry_id: str, source: str | None) -> Entry:
    """Return the entry that the user named. Raise unless it is in scope, still waits, and is for that source."""
    entry = workspace.entries.get(entry_id)
    if entry is None:
        known = [each.id for each in visible.waiting_entries(workspace)]
        if not known:
            raise GstackError("This project's outbox is empty.")
        raise GstackError(str(unknown("entry", entry_id, known)))
    if not visible.is_visible(workspace, entry):
        raise GstackError(f"Entry {entry_id} is another project's. Run this there, or add --all-projects.")
    if not entry.status.is_waiting:
        raise GstackError(
            f"Entry {entry_id} no longer waits: it is {entry.status}. See `gstack outbox list`."
        )
    if source not in (None, entry.source):
        raise GstackError(
            f"Entry {entry_id} was not made for the source '{source}'. Save the plan there instead."
        )
    return entry
