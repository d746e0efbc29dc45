"""Asking the brain, or the local copies when it cannot answer."""

from dataclasses import dataclass, field

from gstack import config
from gstack.brain.errors import BrainError
from gstack.page import Page
from gstack.store import index
from gstack.store.pages import from_row
from gstack.writeback import secrets
from gstack.writeback.session import Session


@dataclass
class Found:
    status: str = "unavailable"
    brain: str = ""
    source: str = ""
    pages: list[Page] = field(default_factory=list)
    error: BrainError | None = None


def find(session: Session, request: str, limit: int) -> Found:
    query = secrets.mask(request, " ")
    found = Found(brain=session.address.name if session.address else "off", source=session.source)
    try:
        brain = session.brain
        pages = [page for hit in brain.search(query, limit) if (page := brain.get(hit.slug, hit.source))]
        found.source = brain.source
    except BrainError as error:
        found.error, db = error, session.store.db
        rows = index.search(db, session.copies.brain, query, limit) if session.policy.read else []
        pages = [from_row(db.execute("SELECT * FROM pages WHERE id = ?", (r[0],)).fetchone()) for r in rows]
    hidden = (*config.get_list("private_prefixes"), "bets/")
    found.pages = [page for page in pages if not (page.stub or page.private or page.slug.startswith(hidden))]
    if found.error:
        found.status = "local-copies" if found.pages else "unavailable"
    else:
        found.status = "ok" if found.pages else "empty"
    return found
