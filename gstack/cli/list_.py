from typing import TYPE_CHECKING

import click

from gstack import clock
from gstack.cli import options, output, wording

if TYPE_CHECKING:
    from gstack.api.listing import Listed


@click.command("list")
@options.all_projects
@options.source
@options.timeout
@options.as_json
def command(all_projects: bool, source: str | None, timeout: float, as_json: bool) -> None:
    """List this project's plans, newest first.

    The list comes from the store, so it holds what was saved or imported on this machine.

    \b
    Example:
      gstack list
    """
    from gstack.api.listing import list_plans

    plans = list_plans(options.common(source, timeout, all_projects=all_projects))
    documents = []
    rows = []
    for plan in plans:
        entry = plan.entry
        saved_at = clock.iso(entry.written_at)
        documents.append(wording.entry_document(entry) | {"skill": entry.skill or None, "saved_at": saved_at})
        rows.append((clock.day(entry.written_at), entry.status, entry.slug, entry.title, _remarks(plan)))
    output.emit(
        as_json, documents, output.table(rows) or "This project has no plans yet. `gstack save` keeps one."
    )


def _remarks(plan: "Listed") -> str:
    """Say where a plan belongs, if that is not this project and the usual brain and source."""
    entry = plan.entry
    remarks = []
    if not plan.is_this_projects:
        remarks.append(f"({entry.project or 'no project'})")
    if not plan.is_in_current_brain:
        remarks.append(f"(saved to: {entry.brain})")
    elif entry.named_source:
        remarks.append(f"(source {entry.source})")
    return " ".join(remarks)
