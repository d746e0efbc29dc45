import click

from gstack.cli import options, output


@click.command("context")
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--skill",
    default="",
    metavar="SKILL",
    shell_complete=options.skill_names,
    help="The skill that this run is for.",
)
@click.option(
    "--feature",
    default="",
    metavar="NAME",
    help="The feature whose earlier pages come first. Default: the one that the words name.",
)
@click.option(
    "--budget",
    type=click.IntRange(30),
    default=1500,
    metavar="TOKENS",
    help="The most that is printed. Default: 1500.",
)
@options.all_projects
@options.source
@options.timeout
@options.as_json
def command(
    words: tuple[str, ...],
    skill: str,
    feature: str,
    budget: int,
    all_projects: bool,
    source: str | None,
    timeout: float,
    as_json: bool,
) -> None:
    """Open a run and print what the repository's records and the brain know.

    Give keywords or the request in plain words, with its subject first. You get the passages that bear on it
    from the three best matches, and up to seven more titles. The exit status is 0 even when the brain is down.

    \b
    Examples:
      gstack context rate limits for the public API --skill plan-eng-review
      gstack context 'retries after a timeout' --feature 'Webhook delivery' --budget 800
    """
    from gstack.api.context import context
    from gstack.recall import layout

    common = options.common(source, timeout, all_projects=all_projects)
    load = context(" ".join(words), common, skill=skill, feature=feature, budget=budget, as_json=as_json)
    output.emit(as_json, layout.document(load), layout.text(load))
