"""The documents that speak of a plan itself, and so would only be quoted back at it."""

from collections.abc import Sequence

from gstack.recall import features
from gstack.records.library import Library
from gstack.records.record import Record
from gstack.text import identity


def among(library: Library, records: Sequence[Record], checked: Record) -> set[str]:
    """Return the paths of a review's plan and fellow reviews, or those of the reviews of a plan's very file.

    A design or a review of an earlier plan for the feature is not a plan's own, since the plan may undo it.
    """
    same = [each for each in records if _is_of_same_feature(each, checked)]
    if features.is_review(checked):
        return {each.path for each in same}
    return {each.path for each in same if _is_review_of(library, each, checked)}


def _is_of_same_feature(record: Record, checked: Record) -> bool:
    """Return whether a record is another living plan for the same feature. A rejection is still worth showing."""
    if record.path == checked.path or record.status.dead or not features.is_plan(record):
        return False
    return identity(features.name_of(record)) == identity(features.name_of(checked))


def _is_review_of(library: Library, record: Record, plan: Record) -> bool:
    if not (record.in_tree and plan.in_tree and features.is_review(record)):
        return False
    return plan.path in library.text(record)
