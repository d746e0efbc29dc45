from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from gstack.cli import options, output

if TYPE_CHECKING:
    from gstack.evals.roundtrip import Report

_BRAINS = {"builtin": "the built-in brain", "gbrain": "a real gbrain on PGLite"}
_MARKS = {True: click.style("ok", fg="green"), False: click.style("FAIL", fg="red"), None: "-"}
_FAILURES_NAMED = 6


@click.command("eval")
@click.option("--brain", type=click.Choice(list(_BRAINS)), help="Default: gbrain if it is on PATH.")
@options.skills(help="May be repeated. Default: all that gstack ships.")
@options.as_json
def command(brain: str | None, skills: tuple[str, ...], as_json: bool) -> int:
    """Check the whole loop for each skill, in a throw-away brain.

    Runs the commands in each rendered SKILL.md, then asks the brain itself what it holds. Your own brain and
    settings are not touched. Exits 1 on any failure.

    \b
    Example:
      gstack eval --brain builtin
    """
    from gstack.evals.roundtrip import evaluate

    report = evaluate(brain, skills, progress=output.note)
    output.emit(as_json, report.document(), _lines(report))
    if failures := report.failures():
        return output.fail(f"Failed: {', '.join(failures[:_FAILURES_NAMED])}. Report it with this output.", 1)
    return 0


def _lines(report: "Report") -> Iterator[str]:
    from gstack.evals.checks import Check

    yield f"Brain: {_BRAINS[report.brain]}, searched by {report.search}."
    rows = [["skill", *Check]]
    for result in report.skills:
        rows.append([result.skill, *(_MARKS[result.checks.get(check)] for check in Check)])
    yield from output.table(rows)
    yield from (result.error for result in report.skills if result.error)
