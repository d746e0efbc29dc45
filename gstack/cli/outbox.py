from collections import Counter
from typing import TYPE_CHECKING

import click

from gstack.cli import options, output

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
    from gstack.delivery import outcome
    from gstack.store.bets import Bets
    from gstack.text import plural
    from gstack.workspace import workspace as session

    with session.opened("read", all_projects=all_projects) as now:
        entries = outbox.waiting_in_scope(now)
        elsewhere = len(now.entries.waiting()) - len(entries)
        bets = sum(bet.waiting for bet in Bets(now.store).all())
    lines = output.table(
        (entry.id, entry.status, entry.reason, entry.slug, entry.project) for entry in entries
    )
    counts = []
    if elsewhere:
        counts.append(
            f"{plural(elsewhere, 'entry', 'entries')} of other projects waiting: see --all-projects."
        )
    if bets:
        counts.append(f"{plural(bets, 'bet')} not yet in the brain.")
    output.emit(as_json, list(map(outcome.describe, entries)), [*lines, *counts] or "The outbox is empty.")
    if as_json and counts:
        output.note(" ".join(counts))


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
    from gstack.brain.errors import BrainError
    from gstack.delivery import outcome
    from gstack.recall.passages import printable
    from gstack.workspace import workspace as session

    with session.opened("write", timeout=timeout, all_projects=all_projects) as now:
        entry = outbox.find(now, entry_id, source)
        text, diff = printable(now.entries.text(entry)), None
        if entry.reason in ("edited", "newer"):
            try:
                diff = outbox.diff(now, entry)
            except BrainError as error:
                output.note(f"The brain's page cannot be shown. {error}")
    output.emit(
        as_json, outcome.describe(entry) | {"text": text, "diff": diff}, [diff or text, outcome.line(entry)]
    )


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
    from gstack.api import bets, lookup, outbox
    from gstack.delivery import outcome
    from gstack.workspace import workspace as session

    with session.opened("write", timeout=timeout, all_projects=all_projects) as now:
        waiting = [entry for entry in now.entries.waiting() if source in (None, entry.source)]
        everything = list((outbox.flush_patiently if wait else outbox.flush)(now, waiting))
        results = [result for result in everything if lookup.is_visible(now, result.entry)]
        sent_bets = bets.flush(now)
    others = Counter(result.entry.status for result in everything if result not in results)
    notes = [f"Bet {bet.id}: {told}" for bet, told in sent_bets]
    if others:
        notes.append(f"Other projects: {', '.join(f'{count} {status}' for status, count in others.items())}.")
    output.emit(
        as_json,
        [result.document() for result in results],
        [*_lines(results), *notes] or "The outbox is empty.",
    )
    if as_json and notes:
        output.note("\n".join(notes))
    status = max((outcome.EXIT.get(state, 0) for state in others), default=0)
    if any(bet.waiting for bet, _ in sent_bets):
        status = 4
    if own_status := _status(results):
        return max(status, own_status)
    return (
        output.fail("Something still waits: see `gstack outbox list --all-projects`.", status)
        if status
        else 0
    )


def _lines(results: list["Outcome"]) -> list[str]:
    from gstack.delivery import outcome

    return [line for result in results for line in (outcome.line(result.entry), *result.notes)]


def _status(results: list["Outcome"]) -> int:
    from gstack.delivery import outcome

    left = [result.entry for result in results if outcome.EXIT.get(result.entry.status)]
    if not left:
        return 0
    line = f"{len(left)} of {len(results)} still in the outbox. {outcome.line(left[0])}"
    return output.fail(line, max(outcome.EXIT[entry.status] for entry in left))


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
    from gstack.workspace import workspace as session

    if bool(entry_ids) == everything:
        raise click.UsageError("Name the entries to approve, or give --all.")
    with session.opened("write", timeout=timeout, all_projects=all_projects) as now:
        entries = [outbox.find(now, entry_id, source) for entry_id in dict.fromkeys(entry_ids)]
        if everything:
            entries = [
                e for e in outbox.waiting_in_scope(now) if e.status == "held" and source in (None, e.source)
            ]
        results = list(outbox.approve(now, entries))
    documents = [result.document() for result in results]
    output.emit(
        as_json,
        documents if everything or len(documents) > 1 else documents[0],
        _lines(results) or "Nothing is held.",
    )
    return _status(results)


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
    from gstack.delivery import ownership
    from gstack.workspace import workspace as session

    with session.opened("write", all_projects=all_projects) as now:
        entry = outbox.find(now, entry_id)
        if entry.status == "unverified":
            output.note(
                f"It was sent and never read back, so it may be in the brain: see `gstack get {entry.slug}`."
            )
        now.retire(entry, "dropped")
        earlier = ownership.versions(now.entries, entry)
    if earlier and earlier[-1].status == "superseded":
        output.note(
            f"The version before it was never sent either. `gstack get {entry.slug} --history` has both."
        )
    document = {"entry": entry.id, "slug": entry.slug, "status": "dropped"}
    output.emit(as_json, document, f"Dropped entry {entry.id} ({entry.slug}).")
