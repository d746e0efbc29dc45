"""gstack upgrade"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from gstack.cli import options, output

_COLOURS = {"upgraded": "green", "behind": "yellow", "partial": "yellow", "conflict": "red", "error": "red"}


@click.command("upgrade")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--upstream", metavar="REPO", help="Where the skills came from: a checkout, bare repository or URL."
)
@click.option("--to", metavar="VERSION", help="A version, tag or commit. Default: upstream's newest commit.")
@click.option("--from", "start", metavar="VERSION", help="Merge from this version, whatever the banners say.")
@click.option("--write", is_flag=True, help="Write the result, and keep a backup.")
@click.option("--check", is_flag=True, help="Only exit 1 if a fork is behind.")
@click.option("--undo", is_flag=True, help="Take back the last --write to DIR.")
@options.as_json
def command(
    folder: Path,
    upstream: str | None,
    to: str | None,
    start: str | None,
    write: bool,
    check: bool,
    undo: bool,
    as_json: bool,
) -> int:
    """Carry forked skills to a newer upstream, keeping your edits.

    Previews unless you pass --write. On a clash a skill stays as you had it, and the marked merge waits
    beside it. Steps that are not text are listed, never run.

    \b
    Examples:
      gstack upgrade ~/agent/skills --upstream ~/gbrain
      gstack upgrade ~/agent/skills --upstream ~/gbrain --to 0.12.0 --write
      gstack upgrade skills --upstream https://github.com/garrytan/gbrain --check
      gstack upgrade ~/agent/skills --undo
    """
    from gstack.install.forks import report

    if write + check + undo > 1:
        raise click.UsageError("Give only one of --write, --check and --undo.")
    if undo:
        return _undo(folder, as_json)
    if not upstream:
        raise click.UsageError("Missing option '--upstream'.")
    result = _upgrade(folder, upstream, to, start, write)
    statuses = {fork["status"] for fork in result["forks"]}
    failed = "error" in statuses or ((write or check) and result["behind"])
    output.emit(as_json, result, [*_lines(result, check), *([] if failed else [report.summary(result)])])
    return output.fail(report.summary(result), 1) if failed else 0


def _upgrade(folder: Path, address: str, to: str | None, start: str | None, write: bool) -> dict[str, Any]:
    from gstack import files
    from gstack.install.forks import journal, report, upgrade
    from gstack.install.forks.history import open_history
    from gstack.install.forks.repository import open_repository

    with open_repository(address) as repository, files.locked(folder, 30):
        history, target = open_history(repository, to)
        planned = upgrade.plan(folder, history, target, None if start is None else history.require(start))
        backup = journal.write(folder, planned.changes) if write else None
        return report.document(planned, written=write, backup=backup)


def _undo(folder: Path, as_json: bool) -> int:
    from gstack import files
    from gstack.install.forks import journal
    from gstack.text import plural

    with files.locked(folder, 30):
        restored = [str(path) for path in journal.undo(folder)]
    last = f"Took back the last upgrade: {plural(len(restored), 'file')}."
    output.emit(as_json, {"restored": restored}, [*restored, last])
    return 0


def _lines(result: dict[str, Any], check: bool) -> Iterator[str]:
    from gstack.install.forks import report

    if not (check or result["written"]):
        for fork in result["forks"]:
            for line in fork["diff"].split("\n") if fork["diff"] else []:
                yield click.style(line, fg={"+": "green", "-": "red", "@": "cyan"}.get(line[:1]))
    rows = report.rows(result)
    yield from output.table(
        [name, click.style(state, fg=_COLOURS.get(state)), base] for name, state, base in rows
    )
    yield from report.details(result)
    if not check:
        yield from report.work_left(result)
    yield ""
