"""Removing text from the store so that no trace of it stays in the file."""

from gstack.store import index, pages
from gstack.store.db import Store
from gstack.store.entries import Entries, Entry


def has_page(store: Store, slug: str) -> bool:
    return bool(store.db.execute("SELECT 1 FROM pages WHERE slug = ?", (slug,)).fetchone())


def wipe(store: Store, entries: list[Entry], slug: str) -> None:
    """Removes the entries, and every brain's page at `slug` with what refers to it."""
    db = store.db
    with store.transaction():
        for entry in entries:
            Entries(store).delete(entry)
        for row in db.execute("SELECT * FROM pages WHERE slug = ?", (slug,)).fetchall():
            index.remove(db, row["id"], pages.from_row(row))
        db.execute("DELETE FROM pages WHERE slug = ?", (slug,))
        db.execute("UPDATE events SET subject = '' WHERE subject = ?", (slug,))
        db.execute("DELETE FROM timeline WHERE instr(summary, ?)", (f"[[{slug}]]",))
        index.scrub(db)
    db.execute("VACUUM")  # Also what is left in the unused parts of pages
