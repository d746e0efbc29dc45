from pathlib import Path
from typing import BinaryIO

import click

from gstack.cli import options, output
from gstack.errors import UsageError


@click.command("check")
@click.argument("target", required=False, metavar="PLAN|-|[REV]", type=click.Path(readable=False))
@click.option(
    "--diff",
    is_flag=True,
    help="Check the files changed since REV, in place of a plan. Default for REV: the merge base.",
)
@click.option(
    "--in",
    "within",
    multiple=True,
    metavar="PATH",
    type=click.Path(readable=False),
    help="Search only this record or folder of records, as `gstack decisions` names it. Repeatable.",
)
@click.option(
    "--budget",
    type=click.IntRange(100),
    default=3000,
    metavar="TOKENS",
    help="The most that is printed. Default: 3000.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 if the plan has a problem.")
@options.layout
@options.all_projects
@options.source
@options.time_limit(default=3.0, help="How long the brain is waited for. Default: 3.")
@options.as_json
def command(
    target: str | None,
    diff: bool,
    within: tuple[str, ...],
    budget: int,
    strict: bool,
    layout: str,
    all_projects: bool,
    source: str | None,
    timeout: float,
    as_json: bool,
) -> int:
    """Quote the recorded decisions that a plan touches.

    It matches words, and you judge whether the plan keeps or breaks each decision. It also reports problems
    that can be proved: leaning on a dead record, naming a file that has moved, and a `Replaces:` that leads
    nowhere. In a large repository, pick records from `gstack decisions` and check again with --in.

    \b
    Examples:
      gstack check docs/plans/limits.md
      echo 'Keep sessions in Redis' | gstack check - --in docs/adr
      gstack check --diff origin/main --format markdown
    """
    from gstack.api import check
    from gstack.recall.cards import printing

    as_markdown = options.wants_markdown(layout, as_json=as_json)
    render = printing.as_markdown if as_markdown else printing.as_text
    if as_json:
        render = printing.as_json
    common = options.common(source, timeout, all_projects=all_projects)
    if diff and within:
        raise UsageError("--in confines the check of a plan, and does not go with --diff.")
    if diff:
        report = check.check_diff(target, common, render, budget=budget, tracked_only=as_markdown)
    else:
        report = check.check_plan(
            _plan(target), common, render, within=within, budget=budget, tracked_only=as_markdown
        )
    output.emit(False, None, render(report))
    return int(strict and bool(report.problems or report.problems_over_budget))


def _plan(target: str | None) -> Path | BinaryIO:
    if target is None:
        raise UsageError("Name a plan's file, or - for standard input, or give --diff.")
    return options.file_or_stdin(target, "check")
