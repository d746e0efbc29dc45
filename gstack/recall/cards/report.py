"""What a check found, and fitting it into a budget."""

import bisect
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gstack.recall.cards.decision import Decision
from gstack.recall.cards.touching import STRONG
from gstack.recall.deciding import Quote
from gstack.recall.problems import Problem
from gstack.records.record import Record

BRIEF = 150  # Characters of a quotation that has to make room for others
SHORTEST = 20  # Bytes. No decision is printed in fewer
LONGER = (600, 450)  # The sizes that are tried where there is room to spare
LONGER_IF_PICKED = (2000, 1400, 900, *LONGER)
FOR_BRIEF = 4000  # Bytes that go to brief quotations first. What is left of the budget is shared out:
WHOLE_SHARE = 0.75  # For the best decisions, which are quoted at full length
NAMES_SHARE = 0.18  # For records that are only named

PROBLEMS_SHARE = 0.5  # Of the whole budget


class Entry(NamedTuple):
    decision: Decision
    quote: Quote


class Report(NamedTuple):
    searched: int  # Records
    pages: int = 0  # The brain's pages that were weighed with them
    changes: str = ""  # Of a diff: how many files have changed, and since what
    entries: Sequence[Entry] = ()
    named: Sequence[Record] = ()  # Those that there was no room to quote, or that barely match
    problems: Sequence[Problem] = ()
    notes: Sequence[str] = ()
    faint: int = 0  # Records that match too little to be shown
    over_limit: int = 0  # Records that share a word with the plan, but did not make the shortlist
    over_budget: int = 0  # Decisions that are not quoted for lack of room
    problems_over_budget: int = 0


def fit(
    found: Report,
    decisions: Sequence[Decision],
    budget: int,
    render: Callable[[Report], str],
    *,
    picked: bool = False,
) -> Report:
    """Return the report with as many decisions as `render` can print in `budget` tokens, at four bytes each.

    Decisions are only ever dropped from the end, so that a dead record is never shown without its successor.
    Room that is left over goes to longer quotations: of the plain matches, or of all if they were `picked`.
    The records that `found` names, and then those of the decisions, are named if they are not quoted.
    """
    limit = 4 * budget

    def size(report: Report) -> int:
        return len(render(report).encode()) + 1

    def quoting_these(entries: Sequence[Entry]) -> Report:
        return base._replace(entries=_weak_last(entries), over_budget=len(decisions) - len(entries))

    def naming_the_rest(report: Report) -> Report:
        quoted = {entry.decision.record.path for entry in report.entries}
        records = dict.fromkeys([*found.named, *(each.record for each in decisions)])
        rest = [record for record in records if record.path not in quoted]
        count = _most(len(rest), lambda count: size(report._replace(named=rest[:count])) <= limit)
        return report._replace(named=rest[:count])

    base = _without_excess(found._replace(over_budget=len(decisions), named=()), limit, size, bool(decisions))
    hopeful = decisions[: limit // SHORTEST]
    whole = [Entry(each, each.quote()) for each in hopeful]
    if size(quoting_these(whole)) <= limit:
        sizes = LONGER_IF_PICKED if picked else LONGER
        usual = naming_the_rest(quoting_these(whole))
        longer = (usual._replace(entries=_lengthened(usual.entries, each, picked=picked)) for each in sizes)
        return next((report for report in longer if size(report) <= limit), usual)

    start = size(base)
    room = max(0, limit - start - FOR_BRIEF)
    count = _most(len(whole), lambda count: size(quoting_these(whole[:count])) <= start + WHOLE_SHARE * room)
    entries = whole[:count] + [Entry(each, each.quote(BRIEF)) for each in hopeful[count:]]
    if size(quoting_these(entries)) > limit:
        count = _most(
            len(entries), lambda count: size(quoting_these(entries[:count])) <= limit - NAMES_SHARE * room
        )
        entries = entries[:count]
    return naming_the_rest(quoting_these(entries))


def _weak_last(entries: Sequence[Entry]) -> list[Entry]:
    """Put the weak matches after the others, but never after a record that one of them may have to precede."""
    ordered: list[Entry] = []
    weak: list[Entry] = []
    for entry in entries:
        decision, record = entry.decision, entry.decision.record
        if decision.is_weak:
            weak.append(entry)
            continue
        if record.superseded_by or record.amended_by or decision.overtaken or decision.is_absent:
            ordered += weak
            weak = []
        ordered.append(entry)
    return ordered + weak


def _lengthened(entries: Sequence[Entry], size: int, *, picked: bool) -> list[Entry]:
    """Return the entries with quotations of about `size` characters, where the match warrants it."""
    lengthened = []
    for entry in entries:
        if picked or (entry.decision.strength >= STRONG and not entry.decision.is_weak):
            entry = entry._replace(quote=entry.decision.quote(size))
        lengthened.append(entry)
    return lengthened


def _without_excess(report: Report, limit: int, size: Callable[[Report], int], has_decisions: bool) -> Report:
    """Return the report with the problems and notes that fit, leaving room for decisions if there are any."""
    bare = report._replace(problems=(), problems_over_budget=len(report.problems), notes=())
    if has_decisions:
        limit = min(limit, size(bare) + int(PROBLEMS_SHARE * limit))

    def with_problems(count: int) -> Report:
        return bare._replace(
            problems=report.problems[:count], problems_over_budget=len(report.problems) - count
        )

    fitted = with_problems(_most(len(report.problems), lambda count: size(with_problems(count)) <= limit))
    count = _most(len(report.notes), lambda count: size(fitted._replace(notes=report.notes[:count])) <= limit)
    return fitted._replace(notes=report.notes[:count])


def _most(count: int, fits: Callable[[int], bool]) -> int:
    """Return the greatest number up to `count` that fits, or 0."""
    return bisect.bisect_left(range(1, count + 1), True, key=lambda number: not fits(number))
