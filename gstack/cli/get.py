from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output
from gstack.errors import GstackError

if TYPE_CHECKING:
    from gstack.page import Page
    from gstack.workspace.workspace import Session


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
    """Print a page from the brain.

    Exit status: 1 for a missing page, 4 when the brain cannot answer. The history needs no brain.

    \b
    Examples:
      gstack get eng-reviews/rate-limits
      gstack get eng-reviews/rate-limits --history
    """
    from gstack.api import lookup
    from gstack.brain.errors import BrainError
    from gstack.workspace import workspace as session

    with session.opened("try", source, timeout, all_projects=all_projects) as now:
        if history:
            _history(now, slug, as_json)
            return
        try:
            page, brain = lookup.get(now, slug)
        except BrainError as error:
            raise BrainError(f"{error} `gstack get {slug} --history` prints any local copy.") from error
        extra = {}
        if brain == "builtin":
            extra = {
                "backlinks": lookup.backlinks(now, page.slug),
                "timeline": lookup.timeline(now, page.slug),
            }
    output.emit(
        as_json, _document(page) | {"brain": brain} | extra, page.markdown().removesuffix("\n"), verbatim=True
    )


def _document(page: "Page") -> dict[str, Any]:
    fields = {"slug": page.slug, "title": page.title, "tags": page.tags, "body": page.text}
    return fields | {"source": page.source or None, "frontmatter": page.header}


def _history(now: "Session", slug: str, as_json: bool) -> None:
    from gstack import clock
    from gstack.api import lookup
    from gstack.delivery import outcome

    versions = [
        outcome.describe(entry)
        | _document(lookup.version_page(now, entry))
        | {"saved_at": clock.iso(entry.saved_at)}
        for entry in lookup.versions(now, slug)
    ]
    if not versions:
        raise GstackError(f"The store has no version of {slug}. See `gstack list`.")
    lines = [f"=== {v['saved_at']}  entry {v['entry']}  {v['status']} ===\n{v['body']}\n" for v in versions]
    output.emit(as_json, versions[0] | {"history": versions}, lines)
