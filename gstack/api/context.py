"""A context load from start to end, and a search by hand."""

import time

from gstack import catalog, clock
from gstack.errors import GstackError, UsageError
from gstack.fulltext import words
from gstack.page import Page
from gstack.recall import drift, layout
from gstack.recall import finding as recall
from gstack.recall.layout import Card, Excerpt, Load
from gstack.recall.order import written_at
from gstack.recall.passages import Passages, short
from gstack.store import db
from gstack.store.bets import Bets
from gstack.text import plural
from gstack.workspace import workspace as sessions
from gstack.workspace.workspace import Session

PAGES, MORE, BETS = 3, 7, 3


def context(
    request: str,
    *,
    skill: str,
    feature: str,
    budget: int,
    as_json: bool,
    source: str | None,
    timeout: float,
    all_projects: bool = False,
) -> Load:
    """Raises only for a mistake on the command line: whatever else is wrong, the agent can go on planning."""
    try:
        if skill:
            catalog.find(skill)
        with sessions.opened("try", source, timeout, all_projects=all_projects) as session:
            found = recall.find(session, request, limit=PAGES + MORE, needed=PAGES, feature=feature)
            session.disconnect()  # A local gbrain is free again the sooner
            load = layout.fit(_describe(session, found), budget, as_json=as_json)
            _record(session, skill, found, len(load.pages))
            return load
    except UsageError:
        raise
    except (GstackError, OSError) as error:
        return layout.fit(Load("unavailable", notes=[short(str(error), 400)]), budget, as_json=as_json)


def search(session: Session, request: str, limit: int, room: int) -> Load:
    """Every page with `room` bytes of its text. Opens no run."""
    found = recall.find(session, request, limit=limit, needed=limit)
    session.disconnect()
    excerpts = [_excerpt(session, found, page) for page in found.pages]
    return _load(found, [Excerpt(card, passages, text=passages.within(room)) for card, passages in excerpts])


def _load(found: recall.Found, pages: list[Excerpt], *notes: str) -> Load:
    reason = found.error.reason if found.error else ""
    lines = [short(note, 400) for note in [*found.notes, *notes]]
    return Load(found.status, found.brain, short(found.source, 100), reason, lines, pages)


def _card(session: Session, page: Page) -> Card:
    project, moment = session.scope.project_of(page), written_at(page)
    return Card(
        short(page.slug, 400),
        short(page.title or page.slug, 200),
        short(project, 120),
        project in session.project.aliases,
        clock.day(moment) if moment > 0 else "",
        short(page.source, 40),
    )


def _excerpt(session: Session, found: recall.Found, page: Page) -> tuple[Card, Passages]:
    return _card(session, page), Passages(page, words.terms(found.request), session.store.db)


def _describe(session: Session, found: recall.Found) -> Load:
    pages = [
        Excerpt(*_excerpt(session, found, page), short(drift.since(page, session.project), 300))
        for page in found.pages[:PAGES]
    ]
    due = Bets(session.store).due(session.project.aliases, clock.day(time.time()))
    notes = [f"{len(due)} bets are due: `gstack bets list` has them all."] if len(due) > BETS else []
    load = _load(found, pages, *_unsearched(session, found), *notes)
    return load._replace(
        more=[_card(session, page) for page in found.pages[PAGES:]],
        bets=[{"id": bet.id, "due": bet.due, "claim": short(bet.claim, 200)} for bet in due[:BETS]],
    )


def _unsearched(session: Session, found: recall.Found) -> list[str]:
    if found.status not in ("ok", "empty"):
        return []
    waiting = [
        entry
        for entry in session.entries.waiting()
        if session.is_current(entry) and entry.project in session.project.aliases
    ]
    what = plural(len(waiting), "plan")
    return [f"Not searched: {what} of this project in `gstack outbox list`."] if waiting else []


def _record(session: Session, skill: str, found: recall.Found, printed: int) -> None:
    with db.if_writable(), session.store.transaction():
        run = session.runs.open(session.project.name, str(session.project.worktree), skill)
        for page in found.pages[:printed]:
            session.runs.record(run.id, "read", page.slug)
        if found.error and found.error.reason == "throttled":
            session.runs.record(run.id, "throttle")
