from typing import TYPE_CHECKING

import click

from gstack.cli import options, output

if TYPE_CHECKING:
    from gstack.writeback.outcome import Outcome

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
@options.as_json
def list_entries(as_json: bool) -> None:
    """List the waiting entries of all projects, oldest first.

    \b
    Example:
      gstack outbox list
    """
    from gstack.writeback import outcome, session

    with session.opened("read") as now:
        entries = now.entries.waiting()
    rows = [(entry.id, entry.status, entry.reason, entry.slug, entry.project) for entry in entries]
    output.emit(as_json, list(map(outcome.describe, entries)), output.table(rows) or "The outbox is empty.")


@command.command()
@click.argument("entry_id", metavar="ENTRY")
@made_for
@options.timeout
@options.as_json
def show(entry_id: str, source: str | None, timeout: float, as_json: bool) -> None:
    """Show an entry, or how it differs from the brain's page.

    Credentials are masked.

    \b
    Example:
      gstack outbox show 3f9c2a71b0
    """
    from gstack.brain.errors import BrainError
    from gstack.writeback import outbox, outcome, secrets, session

    with session.opened("write", timeout=timeout) as now:
        entry = outbox.find(now, entry_id, source)
        text, diff = secrets.mask(now.entries.text(entry)), None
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
@options.timeout
@options.as_json
def flush(wait: bool, source: str | None, timeout: float, as_json: bool) -> int:
    """Send what waits.

    Each entry goes to the brain and source that it was made for. Held entries stay held. Exit status: 0 when
    nothing is left, 3 when only held entries are, else 4.

    \b
    Examples:
      gstack outbox flush
      gstack outbox flush --wait --timeout 120
    """
    from gstack.writeback import bets, outbox, session

    with session.opened("write", timeout=timeout) as now:
        waiting = [entry for entry in now.entries.waiting() if source in (None, entry.source)]
        results = list((outbox.flush_patiently if wait else outbox.flush)(now, waiting))
        for bet, told in bets.flush(now):
            output.note(f"Bet {bet.id}: {told}")
    output.emit(as_json, [result.document() for result in results], _lines(results) or "The outbox is empty.")
    return _status(results)


def _lines(results: list["Outcome"]) -> list[str]:
    from gstack.writeback import outcome

    return [line for result in results for line in (outcome.line(result.entry), *result.notes)]


def _status(results: list["Outcome"]) -> int:
    from gstack.writeback import outcome

    left = [result.entry for result in results if outcome.EXIT.get(result.entry.status)]
    if not left:
        return 0
    line = f"{len(left)} of {len(results)} still in the outbox. {outcome.line(left[0])}"
    return output.fail(line, max(outcome.EXIT[entry.status] for entry in left))


@command.command()
@click.argument("entry_ids", metavar="ENTRY...", nargs=-1, required=True)
@made_for
@options.timeout
@options.as_json
def approve(entry_ids: tuple[str, ...], source: str | None, timeout: float, as_json: bool) -> int:
    """Send held entries. This is the user's decision, never the agent's.

    It covers what the user was shown. If the brain's page has changed since, the entry is held again.

    \b
    Example:
      gstack outbox approve 3f9c2a71b0
    """
    from gstack.writeback import outbox, session

    with session.opened("write", timeout=timeout) as now:
        entries = [outbox.find(now, entry_id, source) for entry_id in dict.fromkeys(entry_ids)]
        results = list(outbox.approve(now, entries))
    documents = [result.document() for result in results]
    output.emit(as_json, documents if len(documents) > 1 else documents[0], _lines(results))
    return _status(results)


@command.command()
@click.argument("entry_id", metavar="ENTRY")
@options.as_json
def drop(entry_id: str, as_json: bool) -> None:
    """Take an entry out of the outbox, unsent.

    Its text stays in `gstack get SLUG --history`, less any credential that it was held for.

    \b
    Example:
      gstack outbox drop 3f9c2a71b0
    """
    from gstack.writeback import outbox, session

    with session.opened("write") as now:
        entry = outbox.find(now, entry_id)
        now.retire(entry, "dropped")
        earlier = now.entries.versions(entry)
    if earlier and earlier[-1].status == "superseded":
        output.note(
            f"The version before it was never sent either. `gstack get {entry.slug} --history` has both."
        )
    document = {"entry": entry.id, "slug": entry.slug, "status": "dropped"}
    output.emit(as_json, document, f"Dropped entry {entry.id} ({entry.slug}).")
