"""gstack merge"""

from pathlib import Path

import click

from gstack.cli import options, output


@click.command("merge")
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--take",
    type=click.Choice(["mine", "new"]),
    help="Skip the markers: keep your file as it is, or take the new text and keep yours as FILE.mine.",
)
@options.as_json
def command(file: Path | None, take: str | None, as_json: bool) -> None:
    """Finish a merge that setup left beside an edited skill.

    Edit the .gstack-merge file until no conflict marker is left, then name it here. Without FILE,
    lists the merges that are waiting.

    \b
    Examples:
      gstack merge
      gstack merge ~/.claude/skills/office-hours/SKILL.md.gstack-merge
      gstack merge ~/.claude/skills/office-hours/SKILL.md --take mine
    """
    if take and not file:
        raise click.UsageError("--take needs a FILE.")

    from gstack.install import waiting

    if file:
        finished = waiting.finish(file, take)
        output.emit(as_json, {"finished": str(finished)}, f"Finished {finished}.")
    else:
        found = [str(path) for path in waiting.everywhere()]
        output.emit(as_json, {"waiting": found}, found or "No merge is waiting.")
