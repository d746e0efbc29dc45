"""The files that hold a plan whose page is private. They are no records, whatever they say themselves.

The store knows those plans. They are also listed in a file beside it, because records still answer while
the store is damaged or locked, and these must stay hidden then too.
"""

import contextlib
import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gstack import files, likeness, paths
from gstack.errors import GstackError
from gstack.likeness import Likeness
from gstack.store.entries import Entries, Entry
from gstack.store.pages import Pages


class PrivatePlan(NamedTuple):
    path: str  # Of the file that it was saved from
    likeness: Likeness


def in_store(entries: Entries, wanted: Callable[[Entry], bool] = lambda _: True) -> list[PrivatePlan]:
    found = []
    for page in Pages.private_ones(entries.store):
        writer = entries.get(page.stamped("entry"))
        if writer and writer.path and wanted(writer):
            found.append(PrivatePlan(writer.path, likeness.of(page.text)))
    return found


def hiding(root: Path, plans: list[PrivatePlan]) -> Callable[[str], bool]:
    """Return the test for whether a file holds one of these plans, at its own path or at one that it was moved to."""

    @functools.cache
    def text_at(path: str) -> Likeness:
        return likeness.of(likeness.rough_text_at(root / path))

    in_place = {
        plan.path
        for plan in plans
        if (root / plan.path).is_file() and text_at(plan.path).is_revision_of(plan.likeness)
    }
    moved = [plan for plan in plans if plan.path not in in_place]
    return lambda path: path in in_place or any(text_at(path).is_copy_of(plan.likeness) for plan in moved)


def _list_file() -> Path:
    return paths.data() / paths.PRIVATE_FILES


def as_listed() -> list[PrivatePlan]:
    """Return the private plans of every project, without the store."""
    try:
        rows = json.loads(_list_file().read_bytes())
        return [PrivatePlan(path, Likeness(heading, frozenset(lines))) for path, heading, lines in rows]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, TypeError) as error:
        raise GstackError(
            f"Neither the store nor {_list_file()} can be read, so gstack cannot tell which files are private. "
            "Restore the store from a backup, or move both aside to start afresh."
        ) from error


def update_list(entries: Entries) -> None:
    """Bring the list into step with the store, where it can be written."""
    current = in_store(entries)
    with contextlib.suppress(GstackError):
        if as_listed() == current:
            return
    rows = [[path, heading, sorted(lines)] for path, (heading, lines) in current]
    with contextlib.suppress(OSError):
        files.write_atomic(_list_file(), json.dumps(rows), 0o600)
