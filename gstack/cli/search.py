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
    """List the records and pages that match some words, best first.

    It ranks as `gstack context` does, but opens no run. When the brain cannot answer, it lists the records
    and local copies that match and exits 4.

    \b
    Examples:
      gstack search rate limits
      gstack search ConnectionResetError --limit 3 --json
    """
    from gstack.api.context import search
    from gstack.recall import layout

    found = search(" ".join(words), options.common(source, timeout, all_projects=all_projects), limit=limit)
    has_answer = found.status.answered or found.has_records or bool(found.pages)
    output.emit(as_json, layout.document(found), [layout.text(found, "Search")] if has_answer else [])
    if found.status.answered or (found.brain == "off" and found.has_records):
        return 0
    return output.fail(" ".join(["The brain was not searched.", *found.notes]), 4)
