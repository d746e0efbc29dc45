"""Which records were found, which could not be read, and which were left out."""

import posixpath
from collections import Counter
from collections.abc import Iterator

from gstack import repository_settings
from gstack.diagnostic import Diagnostic
from gstack.printable import short
from gstack.records.record import Record
from gstack.text import plural
from gstack.workspace.workspace import Workspace

_FOLDERS_NAMED = 5
_PAGES_NAMED = 5


def check(workspace: Workspace) -> Iterator[Diagnostic]:
    library = workspace.library
    yield _found(library.all())
    for path, cause in library.unreadable:
        detail = cause if path in cause else f"{path}: {cause}"
        remedy = "Mend it, or list it under records_exclude in .gstack.yaml"
        if path == repository_settings.FILE:
            remedy = f"Correct {path}, or take that key out of it"
        yield Diagnostic("Records", False, short(detail, 600), remedy)
    for gap in library.gaps:
        yield Diagnostic("Records", False, short(gap.sentence, 600), short(gap.remedy, 600))
    if pages := library.passed_over():
        yield _passed_over(pages)


def _passed_over(pages: list[str]) -> Diagnostic:
    """Name the pages that a guess left out. It is no fault, since the guess is mostly right."""
    # One page of each folder comes first, so that a folder of fixtures does not hide a log.
    firsts = {posixpath.dirname(page): page for page in reversed(pages)}
    in_order = list(dict.fromkeys([*sorted(firsts.values()), *pages]))
    named = [short(page, 200) for page in in_order[:_PAGES_NAMED]]
    if len(pages) > _PAGES_NAMED:
        named.append(f"and {len(pages) - _PAGES_NAMED} more")
    return Diagnostic(
        "Records",
        True,
        f"In folders of records, but left out by a guess: {', '.join(named)}. "
        "To read one as a record, name it under `records` in .gstack.yaml.",
    )


def _found(records: list[Record]) -> Diagnostic:
    if not records:
        return Diagnostic("Records", True, "None found. `records` in .gstack.yaml can name their folder.")
    statuses = ", ".join(
        f"{count} {status}" for status, count in Counter(each.status for each in records).most_common()
    )
    places = Counter(f"{_folder_of(record)} ({record.format})" for record in records).most_common()
    named = [f"{count} in {place}" for place, count in places[:_FOLDERS_NAMED]]
    if len(places) > _FOLDERS_NAMED:
        named.append(f"the rest in {plural(len(places) - _FOLDERS_NAMED, 'other folder')}")
    return Diagnostic(
        "Records", True, short(f"{plural(len(records), 'record')} ({statuses}): {', '.join(named)}.", 1000)
    )


def _folder_of(record: Record) -> str:
    """Return the folder that holds a record, which for a record that is a folder is the one above."""
    folder = posixpath.dirname(record.path)
    is_a_folder = len(record.files) > 1 or posixpath.basename(record.path) in (
        "spec.md",
        "proposal.md",
        "README.md",
    )
    return (posixpath.dirname(folder) if is_a_folder else folder) or "."
