"""The records that arrived in one small commit with a file, or with a change to it."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gstack.recall.file_history import Commit, History, Past
from gstack.records import names
from gstack.records.library import Library
from gstack.records.record import Record

MAX_FILES = 12  # In a small commit, besides the records' own
MAX_RECORDS = 2  # More are an import of records, and not one piece of work
MAX_COMMITS = 300  # The latest of one file that are looked at, besides the one that added it
_MAX_WITH_RECORDS = 40

# These change along with everything.
_BOOKKEEPING = re.compile(
    r"(?:^|/)(?:(?:change(?:log|s)|history|news|release[-_]notes|readme|_?index|summary|toc)(?:\.(?:md|rst|txt))?"
    r"|version|package\.json|\.gitignore|mkdocs\.yml|go\.sum|[^/]*[.-]lock(?:\.\w+|b)?)$",
    re.I,
)


class Arrival(NamedTuple):
    file: str
    record: Record
    commit: str
    added: bool  # Whether the commit added the file too, or only changed it


def find(library: Library, history: History, pasts: Mapping[str, Past]) -> Iterator[Arrival]:
    """Return the records that small commits brought along with these files."""
    touches = [
        (file, commit, change.kind == "A")
        for file, past in pasts.items()
        if library.owner_of(file) is None
        for place, (commit, change) in enumerate(past.commits.items())
        if change.kind == "A" or (place < MAX_COMMITS and not _BOOKKEEPING.search(file))
    ]
    commits = history.commits({commit for _, commit, _ in touches}, with_renames=False)
    hopeful = [
        id for id, each in commits.items() if len(each.changes) <= _MAX_WITH_RECORDS and _new_texts(each)
    ]
    commits = history.commits(hopeful, with_renames=True)  # A record that was only moved did not arrive

    texts = {path for commit in commits.values() for path in _new_texts(commit)}
    fates = history.fates([path for path in texts if not (library.root / path).exists()])
    owners = {path: library.owner_of(fates[path].now if path in fates else path) for path in texts}
    brought = {id: _records_of(commit, owners) for id, commit in commits.items()}
    for file, commit, added in touches:
        for record in brought.get(commit, []):
            yield Arrival(file, record, commit, added)


def _new_texts(commit: Commit) -> list[str]:
    added = [change.path for change in commit.changes if change.kind == "A"]
    return [path for path in added if path.lower().endswith(names.TEXT_SUFFIXES)]


def _records_of(commit: Commit, owners: Mapping[str, Record | None]) -> list[Record]:
    """Return the records that a commit added, or none unless it is small."""
    parts = [record for path in _new_texts(commit) if (record := owners[path])]
    records = list(dict.fromkeys(parts))
    if len(records) > MAX_RECORDS or len(commit.changes) - len(parts) > MAX_FILES:
        return []
    return records
