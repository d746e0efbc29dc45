"""The built-in brain: the store's own pages."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace

from gstack.brain.errors import Rejected, Unsupported
from gstack.brain.protocol import Receipt, Take, named_in
from gstack.page import Match, Page
from gstack.store import index
from gstack.store.db import Store
from gstack.store.pages import Pages

SOURCE = "default"


class Builtin:
    """A Brain whose methods are documented on the protocol."""

    ranks_fully = True

    def __init__(self, store: Store, source: str) -> None:
        self.source = source or SOURCE
        self._store = store

    @property
    def _pages(self) -> Pages:
        self.check()
        return Pages(self._store, "builtin")

    def check(self) -> None:
        if self.source != SOURCE:
            raise Rejected(
                f"The built-in brain has no source '{self.source}', only '{SOURCE}'. Drop --source."
            )

    def resolve_source(self) -> None:
        self.check()

    def get(self, slug: str, source: str = "") -> Page | None:
        return self._pages.get(slug)

    def expect_reads(self, pages: Sequence[Page]) -> None:
        """Do nothing: reads cost too little to be grouped."""

    def get_whole(self, slug: str) -> Page | None:
        return self.get(slug)

    def look(self, slug: str, seen: str = "") -> list[Page]:
        page = self.get(slug)
        return [page] if page else []

    def keep_out_of_git(self, page: Page) -> str:
        return ""

    def let_into_git(self, page: Page) -> None:
        """Do nothing: the built-in brain has no repository."""

    def put(self, page: Page, over: Page | None) -> Receipt:
        self._pages.put(replace(page, source=SOURCE))
        return Receipt()

    def search(self, query: str, limit: int, wanted: Callable[[Page], bool]) -> list[Match]:
        return index.search(self._store.db, self._pages.brain, query, limit, wanted)

    def named(self, name: str) -> list[str]:
        return self._pages.named(name)

    def link(self, slug: str, targets: Sequence[str]) -> list[str]:
        self._pages.set_links(slug, targets)
        linked = self._pages.links(slug)
        return [target for target in targets if target in linked]

    def mention(self, entity: str, plan: str, date: str) -> None:
        self._pages.add_event(entity, date, named_in(plan))

    def unlink(self, plan: Page, dropped: Sequence[str]) -> list[str]:
        pages = self._pages
        pages.set_links(plan.slug, [slug for slug in pages.links(plan.slug) if slug not in dropped])
        for slug in dropped:
            pages.remove_event(slug, named_in(plan.slug))
        return []

    def takes(self, slug: str) -> list[Take]:
        return []

    def add_take(self, slug: str, claim: str, weight: float) -> None:
        raise Unsupported("The built-in brain has no takes.")

    def resolve_take(self, slug: str, row: int, outcome: str) -> None:
        raise Unsupported("The built-in brain has no takes.")

    def commit_take(self, slug: str, date: str, summary: str) -> None:
        raise Unsupported("The built-in brain has no takes.")

    def batch(self) -> AbstractContextManager[None]:
        return self._store.transaction()

    def close(self) -> None:
        """Do nothing: the store belongs to the workspace."""
