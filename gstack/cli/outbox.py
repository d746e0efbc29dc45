from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output, wording
from gstack.states import State
from gstack.text import plural

if TYPE_CHECKING:
    from gstack.delivery.outcome import Outcome

made_for = click.option("--source", metavar="ID", help="Only what was made for this source.")


@click.group("outbox")
def command() -> None:
    """Saves that are not yet verified.

    \b
    Examples:
      gstack outbox list
      gstack outbox flush
    """


@command.command("list")
@options.all_projects
@options.as_json
def list_entries(all_projects: bool, as_json: bool) -> None:
    """List this project's waiting entries, oldest first, and count those of other projects.

    \b
    Example:
      gstack outbox list
    """
    from gstack.api import outbox

    entries, of_other_projects, bets, approved_plans = outbox.list_waiting(
        options.common(all_projects=all_projects)
    )
    counts = []
    if of_other_projects:
        counts.append(
            f"{plural(of_other_projects, 'entry', 'entries')} of other projects waiting: see --all-projects."
        )
    if bets:
        counts.append(f"{plural(bets, 'bet')} not yet in the brain.")
    if approved_plans:
        counts.append(
            f"{plural(approved_plans, 'approved plan')} not yet in the store: run `gstack outbox flush`."
        )
    lines = output.table(
        (entry.id, entry.status, entry.reason, entry.slug, entry.project) for entry in entries
    )
    _print_entries(as_json, [wording.entry_document(entry) for entry in entries], lines, counts)


@command.command()
@click.argument("entry_id", metavar="ENTRY")
@made_for
@options.all_projects
@options.timeout
@options.as_json
def show(entry_id: str, source: str | None, all_projects: bool, timeout: float, as_json: bool) -> None:
    """Show an entry, or how it differs from the brain's page.

    Credentials are masked.

    \b
    Example:
      gstack outbox show 3f9c2a71b0
    """
    from gstack.api import outbox

    shown = outbox.show(entry_id, options.common(source, timeout, all_projects=all_projects))
    if shown.why_no_diff:
        output.note(f"The brain's page cannot be shown. {shown.why_no_diff}")
    document = wording.entry_document(shown.entry) | {"text": shown.text, "diff": shown.diff}
    output.emit(as_json, document, [shown.diff or shown.text, wording.entry_line(shown.entry)])


@command.command()
@click.option("--wait", is_flag=True, help="Keep trying until --timeout: back off, and honour Retry-After.")
@made_for
@options.all_projects
@options.timeout
@options.as_json
def flush(wait: bool, source: str | None, all_projects: bool, timeout: float, as_json: bool) -> int:
    """Send what waits.

    Each entry goes to the brain and source that it was made for. Held entries stay held. Exit status: 0 when
    nothing is left, 3 when only held entries are, else 4.

    \b
    Examples:
      gstack outbox flush
      gstack outbox flush --wait --timeout 120
    """
    from gstack.api import outbox

    outcomes, others, bets = outbox.flush(
        options.common(source, timeout, all_projects=all_projects), wait=wait
    )
    notes = [f"Bet {bet.id}: {note}" for bet, note in bets]
    if others:
        notes.append(f"Other projects: {', '.join(f'{count} {status}' for status, count in others.items())}.")
    _print_entries(as_json, [wording.outcome_document(each) for each in outcomes], _lines(outcomes), notes)
    also_waiting = [*others, *(State.DEFERRED for bet, _ in bets if bet.waiting)]
    return _exit_status(outcomes, also_waiting)


@command.command()
@click.argument("entry_ids", metavar="ENTRY...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every held entry of this project.")
@made_for
@options.all_projects
@options.timeout
@options.as_json
def approve(
    entry_ids: tuple[str, ...],
    everything: bool,
    source: str | None,
    all_projects: bool,
    timeout: float,
    as_json: bool,
) -> int:
    """Send held entries. This is the user's decision, never the agent's.

    It covers what the user was shown. If the brain's page has changed since, the entry is held again.

    \b
    Example:
      gstack outbox approve 3f9c2a71b0
    """
    from gstack.api import outbox

    if bool(entry_ids) == everything:
        raise click.UsageError("Name the entries to approve, or give --all.")
    outcomes = outbox.approve(entry_ids or None, options.common(source, timeout, all_projects=all_projects))
    documents = [wording.outcome_document(outcome) for outcome in outcomes]
    is_one_entry = len(documents) == 1 and not everything
    output.emit(as_json, documents[0] if is_one_entry else documents, _lines(outcomes) or "Nothing is held.")
    return _exit_status(outcomes, [])


@command.command()
@click.argument("entry_id", metavar="ENTRY")
@options.all_projects
@options.as_json
def drop(entry_id: str, all_projects: bool, as_json: bool) -> None:
    """Take an entry out of the outbox, unsent.

    Its text stays in `gstack get SLUG --history`, less any credential that it was held for.

    \b
    Example:
      gstack outbox drop 3f9c2a71b0
    """
    from gstack.api import outbox

    dropped = outbox.drop(entry_id, options.common(all_projects=all_projects))
    entry = dropped.entry
    if dropped.may_be_in_brain:
        output.note(
            f"It was sent and never read back, so it may be in the brain: see `gstack get {entry.slug}`."
        )
    if dropped.earlier_was_never_sent:
        output.note(
            f"The version before it was never sent either. `gstack get {entry.slug} --history` has both."
        )
    document = {"entry": entry.id, "slug": entry.slug, "status": entry.status}
    output.emit(as_json, document, f"Dropped entry {entry.id} ({entry.slug}).")


def _print_entries(
    as_json: bool, documents: list[dict[str, Any]], lines: list[str], notes: list[str]
) -> None:
    """Print a list of entries. The JSON is that list alone, so there the notes go to stderr."""
    output.emit(as_json, documents, [*lines, *notes] or "The outbox is empty.")
    if as_json and notes:
        output.note("\n".join(notes))


def _lines(outcomes: list["Outcome"]) -> list[str]:
    return [line for outcome in outcomes for line in (wording.entry_line(outcome.entry), *outcome.notes)]


def _exit_status(outcomes: list["Outcome"], other_states: list[State]) -> int:
    """Return the worst status of these entries and of the others, and say what still waits."""
    waiting = [outcome.entry for outcome in outcomes if outcome.entry.status.is_waiting]
    status = max(map(wording.exit_status, [*(entry.status for entry in waiting), *other_states]), default=0)
    if waiting:
        return output.fail(
            f"{len(waiting)} of {len(outcomes)} still in the outbox. {wording.entry_line(waiting[0])}", status
        )
    if status:
        return output.fail("Something still waits: see `gstack outbox list --all-projects`.", status)
    return 0
