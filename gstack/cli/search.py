import click

from gstack.cli import options, output


@click.command("search")
@click.argument("words", nargs=-1, required=True)
@options.source
@options.timeout
@options.as_json
def command(words: tuple[str, ...], source: str | None, timeout: float, as_json: bool) -> None:
    """List the pages that match some words.

    \b
    Example:
      gstack search rate limits
    """
    from gstack.writeback import session
    from gstack.writeback.context import recall

    with session.opened("read", source, timeout) as now:
        found = recall.find(now, " ".join(words), 10)
    if found.error:
        raise found.error
    rows = [{"slug": p.slug, "title": p.title, "brain": found.brain, "source": p.source} for p in found.pages]
    output.emit(as_json, rows, output.table((page.slug, page.title) for page in found.pages))
