from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output
from gstack.records.record import Record, Status
from gstack.text import plural, slugify

if TYPE_CHECKING:
    from gstack.api.decisions import Decisions

TITLE = 100  # Bytes of a title in the text
NONE_FOUND = (
    "No plans or decisions were found here. If this repository has some, "
    "name their folder under `records` in .gstack.yaml."
)


@click.command("decisions")
@click.option(
    "--status",
    "statuses",
    multiple=True,
    type=click.Choice([status.value for status in Status], case_sensitive=False),
    help="Only records with this status. Repeat it for several.",
)
@options.as_json
def command(statuses: tuple[str, ...], as_json: bool) -> None:
    """List the plans and decisions in this repository, and whether they still stand.

    They are read where they lie, with no set-up and no brain. `gstack get PATH` prints one.

    \b
    Examples:
      gstack decisions
      gstack decisions --status superseded --status rejected
    """
    from gstack.api.decisions import decisions
    from gstack.records.record import unreadable_note

    result = decisions(options.common(), [Status(status) for status in statuses])
    output.emit(as_json, [_document(record) for record in result.records], _lines(result))
    if result.unreadable:
        output.note(unreadable_note(result.unreadable))
    for limit in result.limits_hit:
        output.note(limit)


def _document(record: Record) -> dict[str, Any]:
    from gstack.printable import short

    return {
        "path": record.path,
        "title": short(record.title, 1000),
        "date": record.date or None,
        "status": record.status,
        "superseded_by": record.superseded_by,
        "amended_by": record.amended_by,
        "format": record.format,
    }


def _lines(result: "Decisions") -> list[str]:
    from gstack.recall.layout import framed

    if not result.total:
        return [NONE_FOUND]
    count = plural(result.total, "record")
    headline = f"{count}." if len(result.records) == result.total else f"{len(result.records)} of {count}."
    return [headline, *framed([_line(record) for record in result.records])]


def _line(record: Record) -> str:
    """Give a record's status first, so that a dead one is never read as a live one."""
    from gstack.printable import short
    from gstack.recall.standing import obituary

    words = [obituary(record.status) or record.status]
    # An agent reads the whole list, so what the path already says is not said again.
    if record.date and record.date not in record.path:
        words.append(record.date)
    words.append(short(record.path, 400))
    line = " ".join(words)
    if slugify(record.title) not in record.path.lower():
        line += f": {short(record.title, TITLE)}"
    if record.superseded_by:
        line += f" (see {short(', '.join(record.superseded_by), 400)})"
    elif record.amended_by:
        line += f" (amended by {short(', '.join(record.amended_by), 400)})"
    return line
