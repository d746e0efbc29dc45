"""What has been decided in this repository."""

from collections.abc import Collection
from typing import NamedTuple

from gstack.records.record import Record, Status
from gstack.workspace.workspace import Options, open_workspace


class Decisions(NamedTuple):
    records: list[Record]
    total: int  # Whatever their status
    unreadable: int  # Files
    limits_hit: list[str]


def decisions(options: Options, statuses: Collection[Status] = ()) -> Decisions:
    """Return every record, or those with these statuses, by path. A successor comes ahead of what it ended."""
    with open_workspace("read", options, store_optional=True) as workspace:
        library = workspace.library
        everything = library.all()
        chosen = [record for record in everything if not statuses or record.status in statuses]
        unreadable = {problem.path for problem in library.unreadable}
        return Decisions(_successors_first(chosen), len(everything), len(unreadable), library.limits_hit)


def _successors_first(records: list[Record]) -> list[Record]:
    """Return the records in their order, but with each superseded one held back until its successors are listed."""
    by_path = {record.path: record for record in records}
    waiting_for: dict[str, list[Record]] = {}
    listed: dict[str, Record] = {}
    for first in records:
        ready = [first]
        for record in ready:  # It grows as held-back records come free
            ahead = [path for path in record.superseded_by if path in by_path and path not in listed]
            if ahead:
                waiting_for.setdefault(ahead[0], []).append(record)
            else:
                listed[record.path] = record
                ready += waiting_for.pop(record.path, [])
    return list((listed | by_path).values())  # Records that supersede each other come last
