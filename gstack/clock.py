"""Deadlines and timestamps."""

import contextlib
import time
from collections.abc import Iterator
from datetime import UTC, datetime

WIND_DOWN = 0.4  # Kept back for starting up, ending children and recording the outcome


class Deadline:
    """The moment by which a command's work must be done."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds - min(WIND_DOWN, seconds / 4)

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @contextlib.contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Bring the deadline forward for work that must leave time for more."""
        end = self._end
        self._end = min(end, time.monotonic() + seconds)
        try:
            yield
        finally:
            self._end = end


def iso(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def day(moment: float) -> str:
    """Return the date where the user is."""
    return time.strftime("%Y-%m-%d", time.localtime(moment))


def parse(text: object) -> float:
    """Return the moment that an ISO timestamp names, or 0 for anything else."""
    try:
        return datetime.fromisoformat(str(text)).timestamp()
    except ValueError:
        return 0
