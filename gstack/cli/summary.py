from typing import Any

import click

from gstack.cli import options, output, wording


@click.command("summary")
@click.option("--all", "everything", is_flag=True, help="Total the project, and show its features by skill.")
@options.as_json
def command(everything: bool, as_json: bool) -> None:
    """Print the last run's one line.

    Also names any plan that changed during the run and was never saved.

    \b
    Examples:
      gstack summary
      gstack summary --all
    """
    from gstack.api.summary import summary
    from gstack.store.runs import Event

    counts, unsaved, features = summary(options.common(), whole_project=everything)
    document: dict[str, Any] = {
        "summary": wording.run_line(counts),
        "read": counts[Event.READ],
        "saved": counts[Event.SAVED],
        "stubs": counts[Event.STUB],
        "throttles": counts[Event.THROTTLE],
        "unsaved": [str(plan.file) for plan in unsaved],
    }
    if features is not None:
        document["features"] = [{"feature": name, "skills": skills} for name, skills in features.items()]
    reminders = [f"Never saved: run `{plan.command}`." for plan in unsaved]
    output.emit(as_json, document, [*_grid(features or {}), *reminders, wording.run_line(counts)])


def _grid(features: dict[str, dict[str, str | None]]) -> list[str]:
    """Return a table with a row for each feature and a column for each skill."""
    if not features:
        return []
    skills = next(iter(features.values()))
    rows = [[name, *(cell or "-" for cell in cells.values())] for name, cells in features.items()]
    return output.table([["feature", *skills], *rows])
