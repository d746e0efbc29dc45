"""Records as someone who has only the tracked files would see them, for text that is to be published."""

from dataclasses import replace

from gstack.recall.checkout import Checkout
from gstack.records.library import Library
from gstack.records.record import Record, Status, unreadable_note


def as_tracked(library: Library, checkout: Checkout, record: Record) -> Record | None:
    """Return a record without what untracked files add to it, or None if git does not track it."""
    if not record.tracked:
        return None
    successors = tuple(filter(checkout.is_tracked, record.superseded_by))
    status = record.status
    if status is Status.SUPERSEDED and record.superseded_by and not successors:
        status = library.parse(library.text(record), record.path).status
    return replace(
        record,
        status=status,
        superseded_by=successors,
        amended_by=tuple(filter(checkout.is_tracked, record.amended_by)),
        files=tuple(filter(checkout.is_tracked, record.files)),
    )


def gaps(library: Library, checkout: Checkout, *, tracked_only: bool) -> list[str]:
    """Return a sentence for each way in which records were left out."""
    notes = list(library.limits_hit)
    if tracked_only and not checkout.has_git:
        notes.append("Markdown draws only on records that git tracks, and this is no git repository.")
    elif not checkout.has_git and not library.all():
        notes.append(
            "Outside a git repository only this folder is searched. Run it in the project's top folder."
        )
    unread = [each for each in library.unreadable if not tracked_only or checkout.is_tracked(each.path)]
    if unread:
        notes.append(unreadable_note(len(unread)))
    return notes
