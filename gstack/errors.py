"""The errors that reach users. Each message is one line: the cause, then the next step."""

from collections.abc import Iterable


class GstackError(Exception):
    exit_status = 1


class UsageError(GstackError):
    exit_status = 2


def nearest(name: str, known: Iterable[str], cutoff: float) -> str | None:
    """Return the known name that is most like this one, if it is at least `cutoff` alike."""
    import difflib

    return next(iter(difflib.get_close_matches(name, list(known), n=1, cutoff=cutoff)), None)


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    """Return the error for a mistyped name, which suggests the nearest known one."""
    names = sorted(known)
    close = nearest(name.lower(), names, 0.5)
    hint = f"Did you mean '{close}'?" if close else f"Choose from: {', '.join(names)}."
    return UsageError(f"Unknown {what} '{name}'. {hint}")
