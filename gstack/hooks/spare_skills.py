"""Keeping the spares of the installed skills current, at no cost to a conversation while nothing changes."""

from pathlib import Path

from gstack.hooks import notes, watch


def are_current() -> bool:
    watched = notes.read(_note()).get("watch")
    return watched is not None and watch.is_unchanged(watched)


def renew() -> None:
    """Renew the spares, and note the state of their skills. That comes second, since a new link changes it."""
    from gstack.install import spares

    with notes.locked(_note()) as can_write:
        spares.renew_all()
        if can_write:
            notes.write(_note(), {"watch": watch.start(spares.sources(), [])})


def _note() -> Path:
    return notes.file_for("spares", "")
