from typing import TYPE_CHECKING, Any

import click

from gstack import clock
from gstack.cli import options, output, wording

if TYPE_CHECKING:
    from gstack.api.pages import History, Opened
    from gstack.page import Page


@click.command("get")
@click.argument("slug")
@click.option("--history", is_flag=True, help="Print every version in the store, newest first.")
@options.all_projects
@options.source
@options.timeout
@options.as_json
def command(
    slug: str, history: bool, all_projects: bool, source: str | None, timeout: float, as_json: bool
) -> None:
    """Print a page from the brain, or a record from the repository.

    SLUG is a page's slug or a record's path. One that no longer stands says so in its first line.

    Exit status: 1 for a missing page, 4 when the brain cannot answer. The history needs no brain.

    \b
    Examples:
      gstack get eng-reviews/rate-limits
      gstack get docs/adr/0004-use-postgres.md
      gstack get eng-reviews/rate-limits --history
    """
    from gstack.api import pages

    common = options.common(source, timeout, all_projects=all_projects)
    if history:
        _print_history(pages.history(slug, common), as_json)
    else:
        _print_page(pages.get(slug, common), as_json)


def _print_page(opened: "Opened", as_json: bool) -> None:
    from gstack.printable import short
    from gstack.recall import layout

    page = opened.page
    document = _page_document(page) | {
        "brain": opened.brain,
        "path": opened.path or None,
        "standing": opened.standing,
        "superseded_by": opened.superseded_by,
    }
    if opened.amended_by:
        document["amended_by"] = opened.amended_by
    if opened.absence:
        document["note"] = f"Its file {opened.absence}."
    if opened.neighbours:
        document |= opened.neighbours._asdict()
    lines = _ending(opened)
    if opened.is_file:
        lines += [
            f"{short(opened.path, 400)} ({opened.standing}), as it now reads:",
            *layout.framed([page.text]),
        ]
    else:
        lines.append(page.markdown().removesuffix("\n"))
    output.emit(as_json, document, lines, verbatim=True)
    # On stderr, so that a page which stands is printed as plain Markdown.
    if opened.amended_by and not as_json:
        output.note(f"It is amended by {short(' and '.join(opened.amended_by), 1000)}.")
    if opened.absence and not as_json:
        output.note(f"Its file {short(opened.path, 400)} {opened.absence}.")


def _ending(found: "Opened | History") -> list[str]:
    """Return the line that says a page no longer stands, if that is so."""
    from gstack.printable import short
    from gstack.recall import standing

    dead = short(standing.obituary(found.standing, found.superseded_by), 1000)
    return [f"[{dead}]"] if dead else []


def _print_history(history: "History", as_json: bool) -> None:
    documents = []
    lines = _ending(history)
    for entry, page in history.versions:
        saved_at = clock.iso(entry.saved_at)
        documents.append(wording.entry_document(entry) | _page_document(page) | {"saved_at": saved_at})
        lines.append(f"=== {saved_at}  entry {entry.id}  {entry.status} ===\n{page.text}\n")
    whole = {"standing": history.standing, "superseded_by": history.superseded_by, "history": documents}
    output.emit(as_json, documents[0] | whole, lines)


def _page_document(page: "Page") -> dict[str, Any]:
    return {
        "slug": page.slug,
        "title": page.title,
        "tags": page.tags,
        "body": page.text,
        "source": page.source or None,
        "frontmatter": page.header,
    }
