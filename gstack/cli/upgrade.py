"""gstack upgrade"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output
from gstack.text import plural

if TYPE_CHECKING:
    from gstack.install.forks.report import Report

_STATUS_COLOURS = {
    "upgraded": "green",
    "behind": "yellow",
    "partial": "yellow",
    "unsure": "yellow",
    "conflict": "red",
    "error": "red",
}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command("upgrade")
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--upstream",
    metavar="REPO",
    default="",
    help="Where the skills came from: a checkout, bare repository or URL.",
)
@click.option("--to", metavar="VERSION", help="A version, tag or commit. Default: upstream's newest commit.")
@click.option("--from", "start", metavar="VERSION", help="Merge from this version, whatever the banners say.")
@click.option("--only", metavar="NAME", multiple=True, help="Upgrade just this fork of DIR. Repeatable.")
@click.option("--write", is_flag=True, help="Write the result, and keep a backup.")
@click.option("--check", is_flag=True, help="Only exit 1 if a fork is behind.")
@click.option("--undo", is_flag=True, help="Take back the last --write to DIR.")
@options.as_json
def command(
    folder: Path,
    upstream: str,
    to: str | None,
    start: str | None,
    only: tuple[str, ...],
    write: bool,
    check: bool,
    undo: bool,
    as_json: bool,
) -> int:
    """Carry forked skills to a newer upstream, keeping your edits.

    Previews unless you pass --write. On a clash a skill stays as you had it, and the marked merge waits
    beside it. Where several bases fit a skill and give different results, you are asked for --from.
    Steps that are not text are listed, never run.

    \b
    Examples:
      gstack upgrade ~/agent/skills --upstream ~/gbrain
      gstack upgrade ~/agent/skills --upstream ~/gbrain --to 0.12.0 --write
      gstack upgrade skills --upstream https://github.com/garrytan/gbrain --check
      gstack upgrade ~/agent/skills --undo
    """
    if write + check + undo > 1:
        raise click.UsageError("Give only one of --write, --check and --undo.")
    if not upstream and not undo:
        raise click.UsageError("Missing option '--upstream'.")
    if undo and only:
        raise click.UsageError("--undo takes back a whole upgrade. Leave out --only.")

    from gstack.install.forks import upgrade

    if undo:
        _print_restored(upgrade.undo(folder), as_json)
        return 0
    report = upgrade.upgrade(folder, upstream, to=to, start=start, only=only, write=write)
    return _print_report(report, check=check, as_json=as_json)


def _print_restored(restored: list[Path], as_json: bool) -> None:
    paths = [str(path) for path in restored]
    outcome = f"Took back the last upgrade: {plural(len(paths), 'file')}."
    output.emit(as_json, {"restored": paths}, [outcome, *paths])


def _print_report(report: "Report", *, check: bool, as_json: bool) -> int:
    """Print the outcome first and the next step last, and return the exit status."""
    from dataclasses import asdict

    from gstack.install.forks import prose
    from gstack.install.forks.outcome import Status

    lines = [prose.outcome(report), "", *_table(report), *prose.details(report)]
    if not check:
        lines += prose.work_left(report)
    if not check and not report.written:
        lines += _diffs(report)
    lines += prose.answers(report)
    next_step = prose.next_step(report)
    failed = report.has(Status.ERROR) or (report.behind and (report.written or check))
    if next_step and not failed:
        lines += ["", next_step]
    output.emit(as_json, asdict(report, dict_factory=_json_object), lines)
    if failed:
        return output.fail(f"{prose.outcome(report)} {next_step}".strip(), 1)
    return 0


def _json_object(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    """Give the field `from_` its key, `from`, which Python reserves."""
    return {name.removesuffix("_"): value for name, value in fields}


def _table(report: "Report") -> list[str]:
    from gstack.install.forks import prose

    return output.table(
        [fork.name, click.style(fork.status, fg=_STATUS_COLOURS.get(fork.status)), prose.base_of(fork)]
        for fork in report.forks
    )


def _diffs(report: "Report") -> Iterator[str]:
    for fork in report.forks:
        if fork.diff:
            yield ""
            for line in fork.diff.removesuffix("\n").split("\n"):
                yield click.style(line, fg=_DIFF_COLOURS.get(line[:1]))
