"""The parts of an upgrade's report, as lines for people."""

import textwrap
from collections import Counter
from collections.abc import Iterator

from gstack.install.forks.outcome import Status
from gstack.install.forks.report import Choice, Clash, ForkReport, Report
from gstack.text import one_line, plural

WIDTH = 100
MAX_QUOTED_LINES = 8  # --json has them all, and so does the report of a merge that was written

_STATUS_WORDS = {
    Status.CONFLICT: "in conflict",
    Status.UNSURE: "waiting for --from",
    Status.PARTIAL: "partly upgraded",
    Status.REMOVED: "removed upstream",
    Status.ERROR: "failed",
}


def outcome(report: Report) -> str:
    """Return one sentence that counts the forks of each status."""
    counts = Counter(fork.status for fork in report.forks if fork.status != Status.OWN)
    parts = [f"{count} {_STATUS_WORDS.get(status, status)}" for status, count in counts.items()]
    forks = plural(counts.total(), "fork")
    return f"{forks} against {report.upstream} {report.to}: {', '.join(parts) or 'nothing to do'}."


def next_step(report: Report) -> str:
    """Return what the user can do next, or "" if there is nothing."""
    sentences = []
    if report.has(Status.ERROR, Status.PARTIAL, Status.CONFLICT, Status.UNSURE):
        sentences.append("The notes on each say what to do.")
    if report.apply:
        sentences.append(f"Nothing was written. To upgrade: {report.apply}")
    elif report.undo:
        sentences.append(f"To go back: {report.undo}")
    return " ".join(sentences)


def base_of(fork: ForkReport) -> str:
    """Return a fork's base and how it was found, for the table."""
    if fork.from_ is None:
        return ""
    return f"from {fork.from_} ({fork.found_by})"


def details(report: Report) -> Iterator[str]:
    """Yield a paragraph for each fork that there is more to say about."""
    for fork in report.forks:
        if lines := list(_details_of(fork, report.written)):
            yield from ["", f"{fork.name}:"]
            yield from (f"  {line}" for line in lines)


def _details_of(fork: ForkReport, written: bool) -> Iterator[str]:
    yield from (_clash(clash) for clash in fork.clashes)
    if fork.finish:
        yield f"It stays as you had it. Settle the marked parts of {' and '.join(fork.merges)}, then:"
        yield f"  {fork.finish}"
    elif fork.merges:
        yield "With --write it stays as you have it, and the marked merge is put beside it."
    if fork.choices:
        yield "It stays as you have it: these bases all fit, and they give different results."
        yield "Say which one you copied, with --from."
    for choice in fork.choices:
        yield from _choice(choice)
    if fork.brought_in:
        yield "It gains these lines, as gstack takes it that you never had them:"
        yield from _quoted(fork.brought_in, whole=written)
    if fork.missing_lines:
        yield f"It lacks {plural(len(fork.missing_lines), 'line')} of upstream's, which you may have deleted:"
        yield from _quoted(fork.missing_lines, whole=written)
    yield from fork.notes


def _clash(clash: Clash) -> str:
    section = f' in "{clash.section}"' if clash.section else ""
    return f"Clash{section}, at line {clash.line} of {clash.file}"


def _choice(choice: Choice) -> Iterator[str]:
    copied = f"{choice.from_} to {choice.through}" if choice.through else choice.from_
    if choice.likely:
        copied += " (likely, going by the skills beside it)"
    if choice.status == Status.CONFLICT:
        yield f"As a copy of {copied}, it has a clash for you to settle."
    elif choice.differs:
        yield f"As a copy of {copied}, it ends up with:"
        yield from _quoted(choice.differs)
    else:
        yield f"As a copy of {copied}, it ends up with only the lines that every choice has."
    yield f"  {choice.command}"


def _quoted(lines: list[str], *, whole: bool = False) -> Iterator[str]:
    shown = lines if whole else lines[:MAX_QUOTED_LINES]
    yield from (f"  | {one_line(line)}" for line in shown)
    if len(lines) > len(shown):
        yield f"  and {len(lines) - len(shown)} more, which --json lists"


def answers(report: Report) -> Iterator[str]:
    """Yield the way to answer for all the unsure forks at once, if there are several."""
    count = sum(fork.status == Status.UNSURE for fork in report.forks)
    if count > 1:
        yield from ["", f"To take the first choice for each of the {count} forks that wait for --from:"]
        yield from (f"  {command}" for command in report.answers)


def work_left(report: Report) -> Iterator[str]:
    """Yield the steps, the migration notes and the new skills."""
    if report.steps:
        yield from ["", "Steps that are not text. gstack runs none of them:"]
    for step in report.steps:
        yield f"  {step.version}  {step.title}"
        yield from _wrapped(step.text, "    ", "    ")
        yield from (f"    $ {command}" for command in step.commands)
    if report.migration_notes:
        yield from ["", f"Upstream's migration notes. Read one with: {report.read_notes}"]
    for note in report.migration_notes:
        flag = "[action required] " if note.action_required else ""
        yield f"  {note.path}  {flag}{note.headline}"
    if report.new_skills:
        yield ""
        yield from _wrapped(f"New upstream, and not copied: {', '.join(report.new_skills)}", "", "  ")


def _wrapped(text: str, first_indent: str, indent: str) -> list[str]:
    return textwrap.wrap(
        text, WIDTH, initial_indent=first_indent, subsequent_indent=indent, break_on_hyphens=False
    )
