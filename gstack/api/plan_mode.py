"""The decisions that bear on a request in a host's plan mode, and those that a finished plan passes over."""

import contextlib
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from gstack import config
from gstack.errors import GstackError
from gstack.recall import from_records, objections
from gstack.recall.cards import cache, from_pages, stems, touching
from gstack.recall.cards.decision import PAGE, Decision, PageText, of_record
from gstack.recall.request import Request
from gstack.records.library import Library
from gstack.records.record import Record, Status
from gstack.workspace.workspace import Options, Workspace, open_workspace

SECONDS = 3  # For a slow brain. Half of it may be spent on a busy store
ADVISED = 6  # Decisions for one request
SEARCHED = 3  # Of those, the most that a search for its subject may add
MAX_REQUEST = 4000  # Characters of it that are searched for. The rest is likely a pasted log
FOLLOW_UP = 0.35  # The strength of a match from which a follow-up gets any
PREPARED = 2000  # Files of records that are cut into cards beforehand
BATCH = 25  # Of those files, to a transaction


class Quoted(NamedTuple):
    """A decision and its words. Only `text` is masked yet."""

    path: str  # The record's, or a page's slug
    title: str
    status: Status
    date: str
    superseded_by: tuple[str, ...] = ()
    amended_by: tuple[str, ...] = ()
    is_page: bool = False
    origin: str = ""  # Of a page: another project, or a file that is not in this checkout
    file: str = ""  # The record's file that has the words
    line: int = 0
    text: str = ""
    plan_line: int = 0


def opened(folder: Path) -> contextlib.AbstractContextManager[Workspace]:
    """Open a workspace as a hook does: it waits little, and the records answer even if the store does not."""
    return open_workspace("read", Options(timeout=SECONDS, cwd=folder), store_optional=True)


def prepare(folder: Path) -> None:
    """Cut the records into cards, which takes seconds the first time, so that no prompt waits for it."""
    with opened(folder) as workspace:
        files = [file for record in workspace.library.all() for file in record.files][:PREPARED]
        for start in range(0, len(files), BATCH):
            cache.cards_of(workspace.library, files[start : start + BATCH])


def bearing_on(request: str, folder: Path, draft: str = "", *, is_follow_up: bool = False) -> list[Quoted]:
    """Return the records and pages that bear on a request. `draft` is the name of the plan's own file.

    A follow-up is mostly talk about the plan, such as "make it shorter", so it must match more plainly.
    """
    with opened(folder) as workspace:
        library = workspace.library
        pages: list[PageText] = []
        with contextlib.suppress(GstackError, OSError):  # Whatever is wrong with the brain, records answer
            pages, _ = from_pages.for_plan(workspace, request, "")
        found = touching.touched_by(library, request, visible=_without(library, draft), pages=pages).decisions
        if not is_follow_up:
            found += _on_the_subject(workspace, request, draft)
        elif all(each.strength < FOLLOW_UP for each in found):
            return []
        return [quote(each) for each in _first_of_each(found)[:ADVISED]]


def standing(folder: Path, draft: str = "") -> list[Quoted]:
    """Return the records that stand, the newest first and without their words."""
    with opened(folder) as workspace:
        records = [record for record in _without(workspace.library, draft) if record.status.stands]
    records.sort(key=lambda record: record.date, reverse=True)
    return [Quoted(record.path, record.title, record.status, record.date) for record in records]


def passed_over(text: str, folder: Path, draft: str = "", shown: Container[str] = ()) -> list[Quoted]:
    """Return the accepted records that a plan plainly touches and does not name, unless `plan_check` is off."""
    if config.get("plan_check") == "off":
        return []
    with opened(folder) as workspace:
        library = workspace.library
        missed = objections.to_plan(library, text, _without(library, draft), shown)
        return [quote(each)._replace(plan_line=each.plan_line) for each in missed]


def quote(decision: Decision) -> Quoted:
    record, words = decision.record, decision.quote()
    return Quoted(
        path=record.path,
        title=record.title,
        status=record.status,
        date=record.date,
        superseded_by=record.superseded_by,
        amended_by=record.amended_by,
        is_page=record.format == PAGE,
        origin=decision.because if record.format == PAGE else "",
        file=words.path,
        line=words.line,
        text=f"{decision.card.heading}: {words.text}" if decision.card.heading else words.text,
    )


def _on_the_subject(workspace: Workspace, typed: str, draft: str) -> list[Decision]:
    """Return the records that `context` would, if their titles agree. A request may make no choice yet."""
    request = Request(typed[:MAX_REQUEST], "", workspace.project.aliases, workspace.store.db)
    found = from_records.best(workspace, request, SEARCHED)
    results = [each for each in found if each.record and _shares_subject(each.record.title, request.text)]
    results = from_records.with_successors(workspace, results)
    records = [result.record for result in results if result.record and not _is_draft(result.record, draft)]
    return [of_record(workspace.library, record, "") for record in records]


def _shares_subject(title: str, request: str) -> bool:
    """Tell whether a title has a word of the request, other than the everyday verb that opens it.

    The few words of a chore, such as "update the readme", are somewhere in the text of many records.
    """
    of_title, asked = stems.of_texts([title, request])
    if asked and stems.weight(asked[0]) == stems.EVERYDAY_WEIGHT:
        asked = asked[1:]
    return not set(of_title).isdisjoint(asked)


def _is_draft(record: Record, draft: str) -> bool:
    return record.path.rpartition("/")[2] == draft


def _without(library: Library, draft: str) -> list[Record]:
    return [record for record in library.all() if not _is_draft(record, draft)]


def _first_of_each(decisions: list[Decision]) -> list[Decision]:
    """Return one decision for each record."""
    first: dict[str, Decision] = {}
    for each in decisions:
        first.setdefault(each.record.path, each)
    return list(first.values())
