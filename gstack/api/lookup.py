"""Looking by hand at what was saved, and forgetting it. Only what is in scope is seen."""

from dataclasses import replace

from gstack import clock, plan, secrets
from gstack.delivery import draft, ownership
from gstack.errors import GstackError, nearest
from gstack.page import Page
from gstack.store.entries import WAITING, Entry
from gstack.store.pages import Pages
from gstack.text import identity
from gstack.workspace import stale
from gstack.workspace.scope import is_private
from gstack.workspace.workspace import Session

WIDER = "`--all-projects` also looks in other projects."


def is_visible(session: Session, entry: Entry) -> bool:
    """Tell whether an entry is in scope. A private one is seen only in the project that made it."""
    if session.scope.made_here(entry):
        return True
    if not session.scope.has_project(entry.project):
        return False
    copy = Pages(session.store, entry.brain).get(entry.slug, entry.source)
    if copy and copy.private:
        return False
    if copy and copy.stamped("entry") == entry.id:
        return True
    return plan.parse(session.entries.text(entry)).visibility != "private"


def plans(session: Session) -> list[Entry]:
    """Return the latest version of each page in scope, newest first. One in the current brain outranks others."""
    projects = frozenset(filter(session.scope.has_project, session.entries.projects()))
    entries = [
        entry
        for entry in sorted(session.entries.of_projects(projects), key=session.is_current)
        if entry.status in ("verified", *WAITING)
        and not Page(entry.slug).stub
        and session.source in ("", entry.source)
    ]
    # A file that took over another's page, and a page that changed hands, each leave one row.
    by_page = {
        (entry.slug, entry.brain, entry.source) if entry.placed else entry.id: entry for entry in entries
    }
    current = {entry.id for entry in by_page.values()}
    latest = {_plan_key(session, entry): entry for entry in entries if entry.id in current}
    shown = [entry for entry in latest.values() if _is_listed(session, entry)]
    return sorted(shown, key=lambda entry: (entry.written_at, entry.position), reverse=True)


def _plan_key(session: Session, entry: Entry) -> tuple[str, ...]:
    """Return what is equal for the versions of one plan, in whichever brain."""
    project = session.project.name if session.scope.is_own(entry.project) else entry.project
    name = (entry.skill or entry.wanted, identity(entry.feature))
    return (project, *name, entry.named_source, entry.path, entry.conversation)


def _is_listed(session: Session, entry: Entry) -> bool:
    if stale.is_outdated_import(session.entries, entry):
        return False
    if session.scope.made_here(entry):
        return True
    return is_visible(session, entry) and not is_private(Page(entry.slug))


def get(session: Session, slug: str) -> tuple[Page, str]:
    """Return a page as it may be shown, and the name of the brain that has it."""
    slug = slug.lower()
    page, brain = session.brain.get_whole(slug), session.brain_name
    if page is None or not session.scope.may_open(page):
        page, brain = _earlier_page(session, slug) or page, "builtin"
    if page is None:
        raise GstackError(_missing(session, slug))
    if not session.scope.may_open(page):
        if page.private and session.scope.has_project(session.scope.project_of(page)):
            raise GstackError(f"{slug} is private and not this project's, so it is not shown.")
        raise GstackError(_missing(session, slug))
    page = session.scope.without_foreign_traces(page, session.copies)
    writer = session.entries.get(page.stamped("entry"))
    return (page if writer and "secret" in writer.approved else _masked(page)), brain


def _earlier_page(session: Session, slug: str) -> Page | None:
    """Return the built-in brain's page, if it was never moved to the brain that is now in use."""
    page = Pages(session.store, "builtin").get(slug)
    return page if page and stale.is_left_behind(session, page) else None


def _masked(page: Page) -> Page:
    """Return the page without credentials, which it has if a weaker scan, or somebody else, let them in."""
    return replace(
        page,
        title=secrets.mask(page.title),
        tags=tuple(map(secrets.mask, page.tags)),
        body=secrets.mask(page.body),
        timeline=secrets.mask(page.timeline),
        header={key: _masked_value(key, value) for key, value in page.header.items()},
    )


def _masked_value(key: object, value: object) -> object:
    """Mask a frontmatter value. Its key goes along, since a name such as `password` is what gives it away."""
    if isinstance(value, dict):
        return {inner: _masked_value(inner, item) for inner, item in value.items()}
    if isinstance(value, list):
        return [_masked_value(key, item) for item in value]
    if isinstance(value, str):
        return secrets.mask(f"{key}: {value}").removeprefix(f"{key}: ")
    return value


def _missing(session: Session, slug: str) -> str:
    """Word the error alike for a page that is not there and one that is out of scope."""
    waiting = [e for e in session.entries.at(slug) if e.status in WAITING and is_visible(session, e)]
    known = [entry.slug for entry in plans(session) if session.is_current(entry) and entry.slug != slug]
    if waiting:
        step = f"It waits in the outbox: `gstack outbox show {waiting[-1].id}`."
    elif close := nearest(slug, known, 0.7):
        step = f"Did you mean {close}?"
    else:
        step = f"See `gstack list`. {WIDER}"
    return f"The brain has no page {slug} for this project. {step}"


def backlinks(session: Session, slug: str) -> list[str]:
    copies = Pages(session.store, "builtin")
    return [other for other in copies.backlinks(slug) if session.scope.may_name(other, copies)]


def timeline(session: Session, slug: str) -> list[dict[str, str]]:
    copies = Pages(session.store, "builtin")
    return [event for event in copies.events(slug) if session.scope.may_show_line(event["summary"], copies)]


def features(session: Session) -> dict[str, dict[str, str]]:
    """Return, for each of this project's features and by skill, the date of its plan or the state of one that waits."""
    names: dict[str, str] = {}
    grid: dict[str, dict[str, str]] = {}
    for entry in plans(session):
        if entry.skill and session.scope.is_own(entry.project):
            name = names.setdefault(identity(entry.feature), entry.feature)
            state = clock.day(entry.written_at) if entry.status == "verified" else entry.status
            grid.setdefault(name, {}).setdefault(entry.skill, state)
    return grid


def versions(session: Session, slug: str) -> list[Entry]:
    """Return the versions of one page, newest first. Several projects may have wanted its slug: ours comes first."""
    at_slug = [entry for entry in session.entries.at(slug.lower()) if session.source in ("", entry.source)]
    chosen = [entry for entry in at_slug if session.scope.made_here(entry)]
    if not chosen:
        chosen = [entry for entry in at_slug if entry.placed and is_visible(session, entry)]
    found = {entry.id: entry for entry in chosen}
    # A version that was superseded while it waited still bears the wanted slug, wherever the page went.
    for last in {(e.brain, e.source, e.project): e for e in chosen if e.placed}.values():
        for other in ownership.versions(session.entries, last):
            if not other.placed and is_visible(session, other):
                found[other.id] = other
    return sorted(found.values(), key=lambda entry: -entry.position)


def pages_to_wipe(session: Session, slug: str, entries: list[Entry]) -> list[tuple[str, Page]]:
    """Return the stored pages, each with its brain, that go with these versions. Without any, those in scope."""
    projects = {entry.project for entry in entries}
    chosen = []
    for brain, page in Pages.everywhere(session.store, slug):
        owners = {session.scope.project_of(page), page.stamped("project")}
        if session.scope.may_open(page) and (not entries or owners & projects):
            chosen.append((brain, page))
    return chosen


def version_page(session: Session, entry: Entry) -> Page:
    """Return a version as a page. Credentials are masked unless the user approved them."""
    text = session.entries.text(entry)
    return draft.page(entry, plan.parse(text if "secret" in entry.approved else secrets.mask(text)))
