import click

from gstack.cli import options, output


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
    from gstack import clock
    from gstack.api import lookup
    from gstack.delivery import outcome
    from gstack.workspace import workspace as session

    with session.opened("read", source, timeout, all_projects=all_projects) as now:
        entries = lookup.plans(now)
        owners = {
            e.id: "" if now.scope.is_own(e.project) else f"({e.project or 'no project'})" for e in entries
        }
        elsewhere = {
            entry.id: entry.named_source and f"(source {entry.source})"
            if now.is_current(entry)
            else f"(saved to: {entry.brain})"
            for entry in entries
        }
    document = [
        outcome.describe(entry) | {"skill": entry.skill or None, "saved_at": clock.iso(entry.written_at)}
        for entry in entries
    ]
    rows = [
        (clock.day(e.written_at), e.status, e.slug, e.title, owners[e.id], elsewhere[e.id]) for e in entries
    ]
    output.emit(
        as_json, document, output.table(rows) or "This project has no plans yet. `gstack save` keeps one."
    )
