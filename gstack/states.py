"""The states of a save and their reasons. The values are stored, and printed in JSON."""

from enum import StrEnum


class State(StrEnum):
    """Where an entry stands."""

    HELD = "held"  # It waits for the user's decision
    DEFERRED = "deferred"  # It waits for the brain, and has not been written
    UNVERIFIED = "unverified"  # It may have been written, and has not been read back
    VERIFIED = "verified"
    SUPERSEDED = "superseded"  # A later save of the page came while it waited
    DROPPED = "dropped"
    OVERWRITTEN = "overwritten"  # Somebody else's text, kept when a save replaced it

    @property
    def is_waiting(self) -> bool:
        """Whether an entry in this state is in the outbox."""
        return self in (State.HELD, State.DEFERRED, State.UNVERIFIED)


class NotSent(StrEnum):
    """What became of a text for which no entry was made."""

    SKIPPED = "skipped"  # The settings forbid saving
    UNCHANGED = "unchanged"
    FAILED = "failed"


class Reason(StrEnum):
    """Why an entry waits, or why none was made."""

    NONE = ""
    # Holds
    SECRET = "secret"
    TRUST = "trust"
    EDITED = "edited"
    NEWER = "newer"
    # The brain's faults
    THROTTLED = "throttled"
    LOCKED = "locked"
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timeout"
    REJECTED = "rejected"
    MISMATCH = "mismatch"
    # No entry
    OFF = "off"
    POLICY = "policy"
    ERROR = "error"

    @property
    def may_pass(self) -> bool:
        """Whether trying again later may be enough."""
        return self in (Reason.THROTTLED, Reason.LOCKED, Reason.UNAVAILABLE, Reason.TIMEOUT)
