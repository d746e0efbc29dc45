"""The brain's pages that a plan is checked against, besides the repository's records."""

from collections import Counter

from gstack import clock, secrets
from gstack.page import Page
from gstack.recall import finding, from_records
from gstack.recall.cards import queries, stems
from gstack.recall.cards.decision import PAGE, PageText
from gstack.recall.order import written_at
from gstack.recall.standing import Result
from gstack.records.record import Record, Status
from gstack.workspace import files_of_pages
from gstack.workspace.workspace import Workspace

LIMIT = 20  # Pages
NEEDED = 3  # Of a slow brain
KEYWORDS = 30


def for_plan(workspace: Workspace, text: str, file: str) -> tuple[list[PageText], list[str]]:
    """Return the pages in scope that may bear on a plan, and notes on any trouble.

    A page of a record's file is left to the record, and the page of the plan's own `file` is left out.
    """
    if not workspace.policy.read:
        return [], []
    found = finding.find(workspace, _keywords(text), limit=LIMIT, needed=NEEDED)
    workspace.connections.close()  # A local gbrain is free again the sooner
    pages = []
    for page, result in from_records.results_of_pages(workspace, found.pages):
        if result.record is None and not _is_of_file(workspace, page, file):
            pages.append(_page_text(workspace, result))
    if found.error is None:
        return pages, []
    return pages, [f"The brain's pages were not all searched. {found.error}"]


def _page_text(workspace: Workspace, result: Result) -> PageText:
    page, moment = result.page, written_at(result.page)
    project = workspace.scope.project_of(page)
    is_foreign = bool(project) and not workspace.scope.is_own(project)
    record = Record(
        path=page.slug,
        title=page.title or page.slug,
        date=clock.day(moment) if moment > 0 else "",
        status=result.standing or Status.UNKNOWN,
        format=PAGE,
        in_tree=False,
        feature="" if is_foreign else page.stamped("feature"),
    )
    origin = ""
    if result.absence:
        origin = f"its file {result.path} {result.absence}"
    elif is_foreign:
        origin = f"another project: {project}"
    return PageText(record, page.text[: queries.MAX_TEXT], origin, bool(result.absence))


def _keywords(text: str) -> str:
    """Return the words that a plan uses most, without credentials. The plan itself is not sent to a brain."""
    counts = Counter(stems.words_of(secrets.mask(text[: queries.MAX_TEXT], " ")))
    return " ".join(stems.telling([word for word, _ in counts.most_common()])[:KEYWORDS])


def _is_of_file(workspace: Workspace, page: Page, file: str) -> bool:
    writer = workspace.entries.get(page.stamped("entry"))
    if file and writer and writer.file == file:
        return True
    path = workspace.project.path_of(file)
    return bool(path) and path == files_of_pages.path_of(workspace, page)
