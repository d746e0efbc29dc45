"""Records as someone who has only the tracked files would see them, for text that is to be published."""

from dataclasses import replace

from gstack.recall.checkout import Checkout
from gstack.records.library import Library
from gstack.records.record import Record, Status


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
