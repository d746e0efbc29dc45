"""Finding what bears on a request: the repository's records, and the brain's pages or else our copies of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from gstack.brain.errors import BrainError, Locked
from gstack.page import Page
from gstack.recall import from_brain, from_records, from_store, merging
from gstack.recall.request import Request
from gstack.recall.standing import Result
from gstack.records.record import Record
from gstack.workspace.workspace import Workspace


class BrainState(StrEnum):
    """How the brain took part in a search."""

    OK = "ok"
    EMPTY = "empty"  # It answered, and no page or record matched
    LOCAL_COPIES = "local-copies"
    UNAVAILABLE = "unavailable"

    @property
    def answered(self) -> bool:
        return self in (BrainState.OK, BrainState.EMPTY)


@dataclass
class Found:
    request: Request
    status: BrainState = BrainState.UNAVAILABLE
    brain: str = ""
    source: str = ""
    pages: list[Page] = field(default_factory=list)  # The brain's, whole and best first
    results: list[Result] = field(default_factory=list)  # Those and the records, in one order
    feature_files: list[Record] = field(
        default_factory=list
    )  # Left out of the results, since the agent has them
    notes: list[str] = field(default_factory=list)
    error: BrainError | None = None


def find(
    workspace: Workspace,
    typed: str,
    *,
    limit: int,
    needed: int,
    feature: str = "",
    waiting_pages: Callable[[], list[Page]] = list,
) -> Found:
    """Return up to `limit` records and pages in scope. A slow brain gives no more than the `needed` best.

    `waiting_pages` gives what waits in the outbox, which is searched only when the brain cannot be.
    """
    request = Request(typed, feature, workspace.project.aliases, workspace.store.db)
    found = Found(request, brain=workspace.brain_name, source=workspace.source)
    if request.had_credential:
        found.notes.append("A credential was taken out of the request before the search.")
    if not request.terms:
        found.notes.append("The request has no word to search for.")
    if workspace.policy.read:
        _add_pages(workspace, found, limit, needed, waiting_pages)
    else:
        found.notes.append(workspace.policy.why)

    found.feature_files = from_records.files_of_feature(workspace, feature)
    known = {record.path for record in found.feature_files}
    found.results = merging.merge(workspace, request, found.pages, limit, known)
    if found.status.answered:
        found.status = BrainState.OK if found.results or known else BrainState.EMPTY
    return found


def _add_pages(
    workspace: Workspace, found: Found, limit: int, needed: int, waiting_pages: Callable[[], list[Page]]
) -> None:
    request = found.request
    answer = from_brain.ask(workspace, request, limit, needed)
    has_answered = not answer.error or bool(answer.pages)
    pages = answer.pages
    if not has_answered:
        pages = from_store.instead_of_brain(workspace, request, limit, waiting_pages())
    if earlier := from_store.left_behind(workspace, request, limit):
        pages = request.rank(pages + earlier)[:limit]
    found.pages = [workspace.scope.without_foreign_traces(page, workspace.copies) for page in pages]
    found.status = _state(has_answered=has_answered, has_pages=bool(pages))
    found.source = (
        answer.source or found.source or ", ".join(sorted({page.source for page in pages} - {"", "builtin"}))
    )
    found.error = answer.error
    found.notes += _trouble(answer)


def _state(*, has_answered: bool, has_pages: bool) -> BrainState:
    if has_answered:
        return BrainState.OK if has_pages else BrainState.EMPTY
    return BrainState.LOCAL_COPIES if has_pages else BrainState.UNAVAILABLE


def _trouble(answer: from_brain.Answer) -> list[str]:
    """Say what kept the brain from giving a full answer."""
    notes = []
    if answer.was_slow:
        notes.append("The brain is slow, so further matches were not read.")
    if answer.error and answer.pages:
        notes.append(f"The search stopped early, so there may be more. {answer.error}")
    elif answer.error:
        notes.append(str(answer.error))
        if isinstance(answer.error, Locked):
            notes.append("If you have gbrain tools of your own, search with those.")
    return notes
