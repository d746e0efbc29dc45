"""Removing text from the store so that no trace of it stays in the file."""

from gstack.store import index
from gstack.store.db import Store
from gstack.store.entries import Entries, Entry


def has_page(store: Store, slug: str) -> bool:
    return bool(store.db.execute("SELECT 1 FROM pages WHERE slug = ?", (slug,)).fetchone())


def wipe(store: Store, entries: list[Entry], slug: str) -> None:
    """Removes the entries, and their projects' pages at `slug` with what refers to them."""
    db, projects = store.db, {entry.project for entry in entries}
    with store.transaction():
        for entry in entries:
            Entries(store).delete(entry)
        for row in db.execute("SELECT id, project FROM pages WHERE slug = ?", (slug,)).fetchall():
            if row["project"] in projects or not entries:
                index.remove(db, row["id"])
                db.execute("DELETE FROM pages WHERE id = ?", (row["id"],))
        if not has_page(store, slug):
            db.execute("UPDATE events SET subject = '' WHERE subject = ?", (slug,))
            db.execute("DELETE FROM timeline WHERE instr(summary, ?)", (f"[[{slug}]]",))
        index.scrub(db)
    db.execute("VACUUM")  # Also what is left in the unused parts of pages
