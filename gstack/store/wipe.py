"""Removing text from the store so that no trace of it stays in the file."""

from gstack.page import Page
from gstack.store import index
from gstack.store.db import Store
from gstack.store.entries import Entries, Entry
from gstack.store.pages import Pages


def wipe(store: Store, slug: str, entries: list[Entry], pages: list[tuple[str, Page]]) -> None:
    """Remove these entries and pages, and what refers to their slug once no page bears it."""
    with store.transaction():
        for entry in entries:
            Entries(store).delete(entry)
        for brain, page in pages:
            Pages(store, brain).delete(page)
        if not Pages.everywhere(store, slug):
            store.db.execute("UPDATE events SET subject = '' WHERE subject = ?", (slug,))
            store.db.execute("DELETE FROM timeline WHERE instr(summary, ?)", (f"[[{slug}]]",))
        index.scrub(store.db)
    store.db.execute("VACUUM")  # Also what is left in the unused parts of pages
