"""Flushing in rounds, for `gstack outbox flush --wait`."""

import time

import tenacity

from gstack.clock import Deadline
from gstack.delivery.dispatcher import Dispatcher
from gstack.delivery.outcome import Outcome
from gstack.store.entries import Entry

_BACK_OFF = tenacity.wait_exponential(0.5, max=30)


def flush_patiently(dispatcher: Dispatcher, entries: list[Entry], deadline: Deadline) -> list[Outcome]:
    """Flush until nothing is worth another try or the time is up, and never before a Retry-After has passed."""
    latest = {entry.id: Outcome(entry) for entry in entries}
    tried: set[str] = set()

    def worth_trying() -> list[Entry]:
        waiting = [outcome.entry for outcome in latest.values() if outcome.entry.status.is_waiting]
        return [entry for entry in waiting if entry.id not in tried or entry.reason.may_pass]

    def one_round() -> list[Entry]:
        due = [entry for entry in worth_trying() if entry.not_before <= time.time()]
        for entry, outcome in zip(due, dispatcher.flush(due), strict=True):
            tried.add(entry.id)
            latest[entry.id] = outcome
        dispatcher.start_again()
        return worth_trying()

    def pause(state: tenacity.RetryCallState) -> float:
        allowed_in = min((entry.not_before for entry in worth_trying()), default=0) - time.time()
        return max(allowed_in + 0.05, _BACK_OFF(state))

    tenacity.Retrying(
        retry=tenacity.retry_if_result(bool),
        wait=pause,
        stop=lambda state: state.upcoming_sleep + 1 > deadline.left,
        retry_error_callback=lambda _: None,
    )(one_round)
    return list(latest.values())
