"""Looking by hand at what was saved, and forgetting it."""

from gstack import clock
from gstack.errors import GstackError, nearest
from gstack.page import Page
from gstack.store.entries import WAITING, Entry
from gstack.text import identity
from gstack.writeback import draft, plan, secrets
from gstack.writeback.session import Session


def plans(session: Session) -> list[Entry]:
    """The latest version of each of this project's pages, newest first. One in the current brain outranks others."""
    entries = session.entries.of_project(session.project.aliases)
    latest = {
        (entry.skill or entry.wanted, identity(entry.feature), entry.named_source): entry
        for entry in sorted(entries, key=session.is_current)
        if entry.status in ("verified", *WAITING)
        and not Page(entry.slug).stub
        and session.source in ("", entry.source)
    }
    return sorted(latest.values(), key=lambda entry: -entry.written_at)


def get(session: Session, slug: str) -> Page:
    page = session.brain.get_whole(slug.lower())
    if page and page.private and page.stamped("project") not in session.project.aliases:
        raise GstackError(f"{slug} is private and not this project's, so it is not shown.")
    if page is None:
        waiting = [entry.id for entry in session.entries.at(slug.lower()) if entry.status in WAITING]
        step = (
            f"It waits in the outbox: `gstack outbox show {waiting[-1]}`."
            if waiting
            else _suggestion(session, slug)
        )
        raise GstackError(f"The brain has no page {slug}. {step}")
    return page


def _suggestion(session: Session, slug: str) -> str:
    known = [entry.slug for entry in plans(session) if session.is_current(entry) and entry.slug != slug]
    close = nearest(slug, known, 0.7)
    return f"Did you mean {close}?" if close else "See `gstack list`."


def features(session: Session) -> dict[str, dict[str, str]]:
    """For each feature, by skill: the date of its plan, or the state of one that waits."""
    names: dict[str, str] = {}
    grid: dict[str, dict[str, str]] = {}
    for entry in plans(session):
        if entry.skill:
            name = names.setdefault(identity(entry.feature), entry.feature)
            state = clock.day(entry.written_at) if entry.status == "verified" else entry.status
            grid.setdefault(name, {}).setdefault(entry.skill, state)
    return grid


def versions(session: Session, slug: str) -> list[Entry]:
    """Newest first: this project's, if it has any at that slug, for another's page may bear the same."""
    here = [entry for entry in session.entries.at(slug.lower()) if session.source in ("", entry.source)]
    ours = [entry for entry in here if entry.project in session.project.aliases]
    found = {entry.id: entry for entry in ours or here if ours or entry.placed}
    # Those that were superseded before they were placed beside their wanted slug.
    for entry in {(e.brain, e.source, e.project): e for e in found.values() if e.placed}.values():
        found |= {e.id: e for e in session.entries.versions(entry) if not e.placed}
    return sorted(found.values(), key=lambda entry: -entry.saved_at)


def version_page(session: Session, entry: Entry) -> Page:
    """Credentials are masked unless the user approved them."""
    text = session.entries.text(entry)
    return draft.page(entry, plan.parse(text if "secret" in entry.approved else secrets.mask(text)))
