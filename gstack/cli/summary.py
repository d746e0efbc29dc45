from collections import Counter

import click

from gstack.cli import options, output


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
    from gstack import catalog
    from gstack.api import lookup, runs
    from gstack.workspace import workspace as session

    with session.opened("read") as now:
        last = now.runs.latest(str(now.project.worktree))
        chosen = now.runs.of_project(now.project.aliases) if everything else [last] if last else []
        counts = sum((now.runs.counts(run.id) for run in chosen), Counter[str]())
        unsaved = runs.unsaved(now, [run for run in chosen if run.worktree == str(now.project.worktree)])
        lines = [
            f"Never saved: run `{runs.save_command(now, file, last.skill if last else '')}`."
            for file in unsaved
        ]
        features = lookup.features(now) if everything else {}
    document = {"summary": runs.line(counts), "read": counts["read"], "saved": counts["saved"]}
    document |= {"stubs": counts["stub"], "throttles": counts["throttle"], "unsaved": list(map(str, unsaved))}
    if everything:
        skills = list(catalog.shipped())
        grid = {name: {skill: done.get(skill) for skill in skills} for name, done in features.items()}
        document["features"] = [{"feature": name, "skills": done} for name, done in grid.items()]
        rows = [[name, *(cell or "-" for cell in done.values())] for name, done in grid.items()]
        lines = [*output.table([["feature", *skills], *rows] if rows else []), *lines]
    output.emit(as_json, document, [*lines, runs.line(counts)])
