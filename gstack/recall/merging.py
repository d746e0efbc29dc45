"""One order for the brain's pages and the repository's records."""

from gstack.page import Page
from gstack.recall import from_records
from gstack.recall.request import Request
from gstack.recall.standing import Result
from gstack.workspace.workspace import Workspace


def merge(
    workspace: Workspace, request: Request, pages: list[Page], limit: int, known: set[str]
) -> list[Result]:
    """Return pages and records, each once and best first. `known` are the paths of files to leave out."""
    records = from_records.best(workspace, request, limit + len(known))
    matched = {result.path for result in records}
    of_pages = []
    for page, result in from_records.results_of_pages(workspace, pages):
        if result.record and result.path in matched:
            # It takes the record's place, since it has the page's slug.
            records = [result if each.path == result.path else each for each in records]
        elif result.record is None or request.was_found_by_meaning(page):
            of_pages.append(result)
    results = [each for each in _ranked(request, of_pages, records) if each.absence or each.path not in known]
    living = [result for result in results if not result.absence]
    # A page whose file was only renamed would be a twin of the record.
    texts = {result.page.body.strip() for result in living if result.record}
    absent = [each for each in results if each.absence and _without_links(each.page.body) not in texts]
    in_order = from_records.with_successors(workspace, living + absent)
    return [result for result in in_order if result.absence or result.path not in known][:limit]


def _ranked(request: Request, of_pages: list[Result], records: list[Result]) -> list[Result]:
    """Return both lists as one. Each is in order already, but their scores come from different indexes."""
    if not of_pages or not records:
        return of_pages + records
    by_page = {id(result.page): result for result in of_pages + records}
    return [by_page[id(page)] for page in request.rank([result.page for result in by_page.values()])]


def _without_links(body: str) -> str:
    """Return a page's text less the last line that a save adds."""
    return body.rpartition("\n\nRelated: [[")[0].strip() or body.strip()
