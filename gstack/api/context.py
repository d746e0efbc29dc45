"""A context load, and a search by hand."""

import time

from gstack import catalog, clock
from gstack.errors import GstackError, UsageError
from gstack.page import Page
from gstack.printable import short
from gstack.recall import budget as budgets
from gstack.recall import drift, finding, from_records
from gstack.recall.finding import BrainState, Found
from gstack.recall.layout import DueBet, Excerpt, Label, Load
from gstack.recall.order import written_at
from gstack.recall.passages import Passages
from gstack.recall.standing import Result
from gstack.records.record import unreadable_note
from gstack.states import Reason
from gstack.store import db
from gstack.store.bets import Bet, Bets
from gstack.store.runs import Event
from gstack.text import identity, plural
from gstack.workspace.workspace import Options, Workspace, open_workspace

PAGES = 3  # Printed with their text
MORE = 7  # Printed by title
BETS = 3
SNIPPET = 240  # Bytes of each page in a search


def context(
    request: str,
    options: Options,
    *,
    skill: str = "",
    feature: str = "",
    budget: int = 1500,
    as_json: bool = False,
) -> Load:
    """Open a run, and return what is known about a request, cut to fit `budget` tokens as text or as JSON.

    Only a mistake on the command line raises. Whatever else is wrong, the agent can go on planning.
    """
    try:
        if skill:
            catalog.check_name(skill)
        with open_workspace("try", options, store_optional=True) as workspace:
            found = _find(workspace, request, limit=PAGES + MORE, needed=PAGES, feature=feature)
            load = budgets.fit(_describe(workspace, found), budget, as_json=as_json)
            _open_run(workspace, skill, found, load)
            return load
    except UsageError:
        raise
    except (GstackError, OSError) as error:
        return budgets.fit(
            Load(BrainState.UNAVAILABLE, notes=[short(str(error), 400)]), budget, as_json=as_json
        )


def search(request: str, options: Options, *, limit: int = 10) -> Load:
    """Return the pages that match, each with a snippet. No run is opened."""
    with open_workspace("try", options, store_optional=True) as workspace:
        found = _find(workspace, request, limit=limit, needed=limit)
        excerpts = [_excerpt(workspace, found, result) for result in found.results]
        return _load(
            workspace,
            found,
            [excerpt._replace(text=excerpt.passages.within(SNIPPET)) for excerpt in excerpts],
        )


def _find(workspace: Workspace, request: str, *, limit: int, needed: int, feature: str = "") -> Found:
    def waiting_pages() -> list[Page]:
        from gstack.delivery import waiting  # Seldom needed, and slow to import

        return waiting.searchable_pages(workspace)

    found = finding.find(
        workspace, request, limit=limit, needed=needed, feature=feature, waiting_pages=waiting_pages
    )
    workspace.connections.close()  # A local gbrain is free again the sooner
    return found


def _load(workspace: Workspace, found: Found, pages: list[Excerpt], *notes: str) -> Load:
    return Load(
        status=found.status,
        brain=found.brain,
        source=short(found.source, 100),
        reason=found.error.reason if found.error else "",
        notes=[short(note, 400) for note in [*found.notes, *notes]],
        pages=pages,
        has_records=bool(workspace.library.all()),
    )


def _label(workspace: Workspace, result: Result) -> Label:
    page, record = result.page, result.record
    project = workspace.scope.project_of(page)
    moment = written_at(page)
    label = Label(
        slug=short(page.slug, 400),
        title=short(page.title or page.slug, 200),
        project=short(project, 120),
        this_project=workspace.scope.is_own(project),
        date=clock.day(moment) if moment > 0 else "",
        source=short(page.source, 40),
        path=short(result.path, 400),
        standing=result.standing,
        superseded_by=tuple(short(path, 400) for path in result.superseded_by),
        absence=result.absence,
    )
    if record is None:
        return label
    return label._replace(
        is_record=True,
        date=record.date,
        amended_by=tuple(short(path, 400) for path in record.amended_by),
    )


def _excerpt(workspace: Workspace, found: Found, result: Result) -> Excerpt:
    background = workspace.library.db if result.record else found.request.background
    return Excerpt(_label(workspace, result), Passages(result.page, found.request.terms, background))


def _moved_on(workspace: Workspace, result: Result) -> str:
    """Say how far the code has moved since a page was saved. For a record, that is since its file was."""
    page: Page | None = result.page
    if result.record:
        page = workspace.copies.get(result.page.slug)
    return short(drift.since(page, workspace.project), 300) if page else ""


def _describe(workspace: Workspace, found: Found) -> Load:
    """Return all that a load would print if it had the room."""
    pages = [
        _excerpt(workspace, found, result)._replace(moved_on=_moved_on(workspace, result))
        for result in found.results[:PAGES]
    ]
    own_files = [from_records.result_for(workspace, record) for record in found.feature_files]
    listed = from_records.with_successors(workspace, [result for result in own_files if result])
    due = _bets_due(workspace)
    notes = _unsearched(workspace, found)
    if unreadable := {problem.path for problem in workspace.library.unreadable}:
        notes.append(unreadable_note(len(unreadable)))
    if len(due) > BETS:
        notes.append(f"{len(due)} bets are due: `gstack bets list` has them all.")
    return _load(workspace, found, pages, *notes)._replace(
        feature_files=[_label(workspace, result) for result in listed],
        more=[_label(workspace, result) for result in found.results[PAGES:]],
        bets=[DueBet(bet.id, bet.due, short(bet.claim, 200)) for bet in due[:BETS]],
    )


def _unsearched(workspace: Workspace, found: Found) -> list[str]:
    """Say so if the brain answered while some of this project's plans had not reached it."""
    waiting = [
        entry
        for entry in workspace.entries.waiting()
        if workspace.is_current(entry) and workspace.scope.is_own(entry.project)
    ]
    if waiting and found.status.answered:
        return [f"Not searched: {plural(len(waiting), 'plan')} of this project in `gstack outbox list`."]
    return []


def _open_run(workspace: Workspace, skill: str, found: Found, load: Load) -> None:
    with db.if_writable(), workspace.store.transaction():
        run = workspace.runs.open(workspace.project.name, str(workspace.project.worktree), skill)
        for page in load.pages:
            workspace.runs.record(run.id, Event.READ, page.label.slug)
        if found.error and found.error.reason is Reason.THROTTLED:
            workspace.runs.record(run.id, Event.THROTTLE)


def _bets_due(workspace: Workspace) -> list[Bet]:
    """Return this project's bets that are due, less those on a private plan, whose words they would give away."""
    today = clock.day(time.time())
    scope = workspace.scope
    private = {
        identity(page.stamped("feature"))
        for page in scope.private_pages.values()
        if scope.is_own(page.stamped("project"))
    }
    bets = Bets(workspace.store).of_projects(workspace.project.aliases)
    return [bet for bet in bets if bet.is_due(today) and identity(bet.feature) not in private]
