import click

from gstack.cli import options, output


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(1, 100), default=10, metavar="N", help="The most pages. Default: 10."
)
@options.all_projects
@options.source
@options.timeout
@options.as_json
def command(
    words: tuple[str, ...], limit: int, all_projects: bool, source: str | None, timeout: float, as_json: bool
) -> int:
    """List the pages that match some words, best first.

    It ranks as `gstack context` does, but opens no run. When the brain cannot answer, it lists the local
    copies that match and exits 4.

    \b
    Examples:
      gstack search rate limits
      gstack search ConnectionResetError --limit 3 --json
    """
    from gstack.api.context import search
    from gstack.recall import layout

    found = search(" ".join(words), options.common(source, timeout, all_projects=all_projects), limit=limit)
    lines = [layout.text(found, "Search")] if found.pages or found.status.answered else []
    output.emit(as_json, layout.document(found), lines)
    if found.status.answered:
        return 0
    return output.fail(" ".join(["The brain was not searched.", *found.notes]), 4)
