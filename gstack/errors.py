"""The errors that reach users. Each message is one line: the cause, then the next step."""

from collections.abc import Iterable


class GstackError(Exception):
    exit_status = 1


class UsageError(GstackError):
    exit_status = 2


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    """The error for a mistyped name, which suggests the nearest known one."""
    import difflib

    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    hint = f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(names)}."
    return UsageError(f"Unknown {what} '{name}'. {hint}")
