"""A check's report as text, as JSON or as Markdown."""

import json
from collections.abc import Sequence
from typing import Any

from gstack import markdown_text
from gstack.fulltext.words import COMMON
from gstack.printable import short
from gstack.recall.cards import shortlist
from gstack.recall.cards.decision import PAGE
from gstack.recall.cards.report import Entry, Report
from gstack.recall.layout import NOTICE, framed, quoted
from gstack.recall.problems import Problem
from gstack.recall.standing import obituary
from gstack.records.record import Record
from gstack.text import identity, plural

CAUTION = "A decision in other words may be missed"


def as_text(report: Report) -> str:
    """Return the report for an agent or a terminal, with all that comes from records inside the frame."""
    stored = [_problem(problem) for problem in report.problems]
    for first, *others in _by_file(report.entries, is_tight=bool(report.over_budget)):
        record = first.decision.record
        headline = f"[{_standing(record)}] {_place(first)} {_title_unless_in_path(record)}"
        stored += [f"\n{headline.rstrip()}", *quoted(_words(first))]
        for entry in others:
            stored += [f"and line {entry.quote.line} ({_cause(entry)})", *quoted(_words(entry))]
    if report.named:
        stored.append("\nMore:" if report.changes else "\nMore, by `gstack check PLAN --in PATH`:")
        stored += [f"- [{_status(record)}] {_path(record.path)}" for record in report.named]
    return "\n".join([f"Check: {_summary(report)}", *report.notes, *framed(stored)])


def _by_file(entries: Sequence[Entry], *, is_tight: bool) -> list[list[Entry]]:
    """Gather each file's entries under its first, to spare their paths.

    None passes a record that came later. A weak match passes a better one only where the budget is tight.
    """
    groups: list[list[Entry]] = []
    for entry in entries:
        within_reach = groups[-1:] if entry.decision.overtaken else groups
        if entry.decision.is_weak and not is_tight:
            within_reach = [group for group in within_reach if group[0].decision.is_weak]
        group = next((group for group in within_reach if group[0].quote.path == entry.quote.path), None)
        if group:
            group.append(entry)
        else:
            groups.append([entry])
    return groups


def as_markdown(report: Report) -> str:
    """Return the report for a pull request, where nothing from a record takes effect as markup, link or mention."""
    escaped = markdown_text.as_text
    summary = _summary(report._replace(changes=escaped(report.changes)))
    paragraphs = [f"**Recorded decisions:** {summary}", *map(escaped, report.notes)]
    if report.problems:
        paragraphs.append("\n".join(f"- {escaped(_problem(problem))}" for problem in report.problems))
    if report.entries or report.named:
        paragraphs.append(f"_{NOTICE}_")
    for entry in report.entries:
        record = entry.decision.record
        headline = f"**{escaped(_standing(record))}:** {escaped(f'{_title(record)}, {_place(entry)}')}"
        paragraphs.append(f"{headline}\n> {escaped(_words(entry))}")
    if report.named:
        names = [f"- {_status(record)}: {escaped(_path(record.path))}" for record in report.named]
        paragraphs += ["More:", "\n".join(names)]
    return "\n\n".join(paragraphs)


def as_json(report: Report) -> str:
    """Return the report as one JSON document without indentation, which would take a fifth of the budget."""
    left_out = {
        "faint": report.faint,
        "over_limit": report.over_limit,
        "over_budget": report.over_budget,
        "problems": report.problems_over_budget,
    }
    document: dict[str, Any] = {
        "decisions": [_fields(entry) for entry in report.entries],
        "problems": [
            {"kind": problem.kind, "line": problem.line, "message": short(problem.message, 600)}
            for problem in report.problems
        ],
        "more": [{"status": record.status, "path": _path(record.path)} for record in report.named],
        "searched": {"records": report.searched, "pages": report.pages},
        "left_out": left_out,
        "notes": report.notes,
        "notice": f"{NOTICE} {CAUTION}.",
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def _fields(entry: Entry) -> dict[str, Any]:
    decision, record = entry.decision, entry.decision.record
    optional = {
        "date": record.date,
        "superseded_by": [_path(path) for path in record.superseded_by],
        "amended_by": [_path(path) for path in record.amended_by],
        "because": short(decision.because, 300),
        "weak": decision.is_weak,
        "page": record.format == PAGE,
    }
    return {
        "status": record.status,
        "path": _path(decision.file),
        "line": entry.quote.line,
        "title": _title(record),
        "text": _words(entry),
        "plan_line": decision.plan_line or None,
    } | {key: value for key, value in optional.items() if value}


def _summary(report: Report) -> str:
    """Return how much was searched, shown and left out. It never says that a plan is clear."""
    searched = plural(report.searched, "record")
    if report.pages:
        searched += f" and {plural(report.pages, 'page')}"
    counts = [f"searched {searched}", f"quoted {plural(len(report.entries), 'decision')}"]
    problems = len(report.problems) + report.problems_over_budget
    if problems:
        counts.append(f"found {plural(problems, 'problem')}")
    left_out = []
    if report.over_budget:
        left_out.append(f"{plural(report.over_budget, 'decision')} over the budget")
    if report.problems_over_budget:
        left_out.append(f"{plural(report.problems_over_budget, 'problem')} over the budget")
    if report.faint:
        left_out.append(plural(report.faint, "faint match", "faint matches"))
    if report.over_limit:
        left_out.append(f"{plural(report.over_limit, 'record')} beyond the best {shortlist.SIZE}")
    summary = f"{', '.join(counts)}."
    if left_out:
        summary += f" Left out: {', '.join(left_out)}."
    if report.changes:
        return f"{summary} {report.changes}. A decision that is tied to no file is missed."
    return f"{summary} {CAUTION}: see `gstack decisions`."


def _problem(problem: Problem) -> str:
    return f"Problem at plan line {problem.line} ({problem.kind}): {short(problem.message, 600)}"


def _status(record: Record) -> str:
    if record.status.dead:
        return obituary(record.status)
    return "page" if record.format == PAGE else str(record.status)


def _standing(record: Record) -> str:
    """Return a record's status with what follows from it, and its date."""
    status = obituary(record.status, tuple(map(_path, record.superseded_by[:3]))) or _status(record)
    if record.amended_by and not record.status.dead:
        status += f", amended by {', '.join(map(_path, record.amended_by[:3]))}"
    if record.date and record.superseded_by:  # Or it would read as the day on which it was superseded
        return f"{status}, dated {record.date}"
    return ", ".join(filter(None, [status, record.date]))


def _title(record: Record) -> str:
    return short(record.title, 120)


def _title_unless_in_path(record: Record) -> str:
    """Return a record's title, or nothing where its path says the same, as most do."""
    in_path = set(identity(record.path).split())
    words = [word for word in identity(record.title).split() if word not in COMMON]
    if sum(word not in in_path for word in words) <= len(words) // 3:
        return ""
    return _title(record)


def _path(path: str) -> str:
    return short(path, 400)


def _place(entry: Entry) -> str:
    """Return where the words stand, and why they are shown."""
    return f"{_path(entry.quote.path)}:{entry.quote.line} ({_cause(entry)})"


def _cause(entry: Entry) -> str:
    decision = entry.decision
    causes = [f"plan line {decision.plan_line}" if decision.plan_line else "", short(decision.because, 300)]
    if decision.is_weak:
        causes.append("weak")
    return ", ".join(filter(None, causes))


def _words(entry: Entry) -> str:
    heading = entry.decision.card.heading
    return f"{heading}: {entry.quote.text}" if heading else entry.quote.text
