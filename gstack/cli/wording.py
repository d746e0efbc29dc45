"""How entries, outcomes and runs are told, by every command that tells of them."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from gstack.states import NotSent, Reason, State
from gstack.text import plural

if TYPE_CHECKING:
    from gstack.delivery.outcome import Outcome
    from gstack.store.entries import Entry
    from gstack.store.runs import Event

_EXIT_STATUSES: dict[State | NotSent, int] = {
    NotSent.FAILED: 1,
    State.HELD: 3,
    State.DEFERRED: 4,
    State.UNVERIFIED: 4,
}


def exit_status(status: State | NotSent) -> int:
    return _EXIT_STATUSES.get(status, 0)


def entry_document(entry: "Entry") -> dict[str, Any]:
    return {
        "entry": entry.id,
        "status": entry.status,
        "reason": entry.reason or None,
        "detail": entry.detail,
        "slug": entry.slug,
        "title": entry.title,
        "project": entry.project,
        "brain": entry.brain_name,
        "source": entry.source or None,
    }


def outcome_document(outcome: "Outcome") -> dict[str, Any]:
    notes = list(outcome.notes)
    if outcome.entry.status is not State.VERIFIED:
        notes.append(outcome.entry.detail)
    return entry_document(outcome.entry) | {
        "replaced": outcome.replaced,
        "entities": [
            {"name": each.name, "slug": each.slug, "status": each.status} for each in outcome.entities
        ],
        "links": {"created": len(outcome.linked), "unresolved": outcome.unresolved, "to": outcome.linked},
        "notes": notes,
    }


def entry_line(entry: "Entry") -> str:
    """Give the state of an entry, and for one that waits its cause and the next step."""
    where = f"{entry.brain_name} brain, source {entry.source or 'not yet known'}"
    if not entry.status.is_waiting:
        return f"{entry.status}: {entry.slug} ({where})"
    return f"{entry.status} ({entry.reason}): {entry.slug} ({where}). {entry.detail} {_next_step(entry)}"


def _next_step(entry: "Entry") -> str:
    approve, drop, show = (f"`gstack outbox {verb} {entry.id}`" for verb in ("approve", "drop", "show"))
    if entry.status is State.HELD:
        return f"The user decides: {show}, then {approve} or {drop}."
    if entry.reason is Reason.REJECTED:
        return f"The plan is kept: mend that and run `gstack outbox flush`, or {drop}."
    return "The plan is kept, and goes out after the next save or with `gstack outbox flush`."


def run_line(counts: Counter["Event"]) -> str:
    """Give the one line that sums up a run."""
    from gstack.store.runs import Event

    read = plural(counts[Event.READ], "page")
    saved = plural(counts[Event.SAVED], "page")
    stubs = plural(counts[Event.STUB], "entity stub")
    throttles = plural(counts[Event.THROTTLE], "throttle")
    return f"Brain: read {read}, saved and read back {saved}, enriched {stubs}, {throttles}."
