"""Pages in the store: the built-in brain, and local copies of what was read back from any other."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator

from gstack.page import Page
from gstack.store import index
from gstack.store.db import Store
from gstack.text import identity


def _from_row(row: sqlite3.Row) -> Page:
    return Page(
        row["slug"],
        row["title"],
        tuple(json.loads(row["tags"])),
        row["body"],
        json.loads(row["header"]),
        row["source"],
        updated_at=row["updated_at"],
        fingerprint=row["fingerprint"],
    )


class Pages:
    """The pages of one brain, named by its key."""

    def __init__(self, store: Store, brain: str) -> None:
        self.store = store
        self.brain = brain

    def _row(self, slug: str, source: str) -> sqlite3.Row | None:
        """Return a page's row. An empty `source` matches any."""
        row: sqlite3.Row | None = self.store.db.execute(
            "SELECT * FROM pages WHERE slug = ? AND brain = ? AND ? IN (source, '')",
            (slug, self.brain, source),
        ).fetchone()
        return row

    def get(self, slug: str, source: str = "") -> Page | None:
        row = self._row(slug, source)
        return _from_row(row) if row else None

    @staticmethod
    def everywhere(store: Store, slug: str) -> list[tuple[str, Page]]:
        """Return the pages at a slug in every brain and source, each with its brain's key."""
        rows = store.db.execute("SELECT * FROM pages WHERE slug = ?", (slug,))
        return [(row["brain"], _from_row(row)) for row in rows]

    @staticmethod
    def of_every_brain(store: Store) -> Iterator[Page]:
        return map(_from_row, store.db.execute("SELECT * FROM pages"))

    @staticmethod
    def private_ones(store: Store) -> Iterator[Page]:
        return map(_from_row, store.db.execute("SELECT * FROM pages WHERE private"))

    def delete(self, page: Page) -> None:
        if row := self._row(page.slug, page.source):
            index.remove(self.store.db, row["id"])
            self.store.db.execute("DELETE FROM pages WHERE id = ?", (row["id"],))

    def all(self) -> Iterator[Page]:
        return map(_from_row, self.store.db.execute("SELECT * FROM pages WHERE brain = ?", (self.brain,)))

    def put(self, page: Page) -> None:
        """Store a page and index it, in place of any at its slug and source."""
        values = {
            "brain": self.brain,
            "source": page.source,
            "slug": page.slug,
            "project": page.stamped("project"),
            "private": page.private,
            "updated_at": page.updated_at or time.time(),
            "fingerprint": page.fingerprint,
            "title": page.title,
            "tags": json.dumps(page.tags),
            "header": json.dumps(page.header),
            "body": page.text,
        }
        db = self.store.db
        with self.store.transaction():
            if old := self._row(page.slug, page.source):
                if all(old[column] == value for column, value in values.items()):
                    return
                row = old["id"]
                index.remove(db, row)
                db.execute("DELETE FROM names WHERE page = ?", (row,))
                self.store.update("pages", {"id": row, **values})
            else:
                row = self.store.insert("pages", values)
            index.add(db, row, page)
            db.executemany(
                "INSERT OR IGNORE INTO names VALUES (?, ?)", [(identity(n), row) for n in page.names]
            )

    def named(self, name: str) -> list[str]:
        """Return the slugs of the pages with this title or alias, private ones aside."""
        rows = self.store.db.execute(
            "SELECT slug FROM names JOIN pages ON id = page WHERE name = ? AND brain = ? AND NOT private",
            (identity(name), self.brain),
        )
        return sorted(row["slug"] for row in rows)

    def set_links(self, slug: str, targets: Iterable[str]) -> None:
        """Replace a page's links. A target that is not a page gets none."""
        find = "SELECT id FROM pages WHERE slug = ? AND brain = ?"
        with self.store.transaction():
            self.store.db.execute(f"DELETE FROM links WHERE page IN ({find})", (slug, self.brain))
            self.store.db.executemany(
                f"INSERT OR IGNORE INTO links SELECT a.id, b.id FROM ({find}) a, ({find}) b",
                [(slug, self.brain, target, self.brain) for target in targets],
            )

    def add_event(self, slug: str, date: str, summary: str) -> None:
        self.store.db.execute(
            "INSERT OR IGNORE INTO timeline SELECT id, ?, ? FROM pages WHERE slug = ? AND brain = ?",
            (date, summary, slug, self.brain),
        )

    def remove_event(self, slug: str, summary: str) -> None:
        self.store.db.execute(
            "DELETE FROM timeline WHERE summary = ? AND page IN (SELECT id FROM pages WHERE slug = ? AND brain = ?)",
            (summary, slug, self.brain),
        )

    def events(self, slug: str) -> list[dict[str, str]]:
        rows = self.store.db.execute(
            "SELECT date, summary FROM timeline JOIN pages ON id = page WHERE slug = ? AND brain = ? ORDER BY date",
            (slug, self.brain),
        )
        return [dict(row) for row in rows]

    def links(self, slug: str) -> list[str]:
        return self._neighbours(slug, "page", "target")

    def backlinks(self, slug: str) -> list[str]:
        return self._neighbours(slug, "target", "page")

    def _neighbours(self, slug: str, here: str, there: str) -> list[str]:
        rows = self.store.db.execute(
            f"SELECT b.slug FROM pages a JOIN links ON a.id = {here} JOIN pages b ON b.id = {there} "
            "WHERE a.slug = ? AND a.brain = ? ORDER BY b.slug",
            (slug, self.brain),
        )
        return [row["slug"] for row in rows]
