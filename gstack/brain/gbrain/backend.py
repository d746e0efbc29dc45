"""gbrain as a `Brain`, by any route and in any release. The protocol says what each public method does."""

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from gstack.brain.address import Address, Engine
from gstack.brain.errors import Conflict, FileChanged, Locked, Unavailable, Unsupported
from gstack.brain.gbrain import edges, ignoring, refusals, shapes
from gstack.brain.gbrain.replies import NotFound
from gstack.brain.gbrain.transport import Transport, has_revisions, page_read
from gstack.brain.gbrain.writing import Writer, takes_of
from gstack.brain.protocol import NAMED_IN_A_PLAN, Receipt, Take, named_in
from gstack.clock import Deadline
from gstack.git import GitError
from gstack.page import Match, Page
from gstack.store.db import Store
from gstack.text import identity

_HITS_FOR_A_NAME = 20


def connect(address: Address, store: Store, source: str, folder: Path, deadline: Deadline) -> "Gbrain":
    """Return the gbrain at this address. Only the route that it needs is imported."""
    if address.engine == Engine.HTTP:
        from gstack.brain.gbrain.remote import Remote

        return Gbrain(Remote(address, store, source, deadline), deadline)
    from gstack.brain.gbrain.local import Local

    return Gbrain(Local(address, store, source, folder, deadline), deadline)


class Gbrain:
    ranks_fully = False

    def __init__(self, route: Transport, deadline: Deadline) -> None:
        self._route = route
        self._writer = Writer(route, deadline)
        self._source_is_resolved = False
        self._taken_slugs: set[str] = set()  # Where gbrain refused our put because a page is there
        self._just_looked_at = ""  # The slug of the last `look`, until another page is read or searched for
        self._seen: dict[str, tuple[Page | None, Page | None]] = {}  # The page and the file that `look` found
        # Pages that we created, and have yet to give an edge or an event. Asking for those would be wasted.
        self._without_edges: set[str] = set()
        self._without_events: set[str] = set()

    @property
    def source(self) -> str:
        return self._route.source

    def check(self) -> None:
        self._route.check()

    def resolve_source(self) -> None:
        if not self._source_is_resolved:
            self._route.resolve_source()
            self._source_is_resolved = True

    def get(self, slug: str, source: str = "") -> Page | None:
        return self._read(slug, source)

    def expect_reads(self, pages: Sequence[Page]) -> None:
        self._route.expect([page_read(page.slug, page.source or self.source) for page in pages])

    def get_whole(self, slug: str) -> Page | None:
        return self._read(slug, prefer_cli=True)

    def _read(
        self, slug: str, source: str = "", *, prefer_cli: bool = False, include_deleted: bool = False
    ) -> Page | None:
        """Return the page, or None. A renamed page comes back under its new slug, where gbrain follows renames."""
        self._just_looked_at = ""
        read = page_read(slug, source or self.source, include_deleted=include_deleted)
        by_cli = prefer_cli and self._route.has_cli
        try:
            reply = self._route.call(*read, prefer_cli=by_cli)
        except NotFound:
            return None
        return shapes.page(reply, partial=not by_cli and self._route.uses_server)

    def look(self, slug: str, seen: str = "") -> list[Page]:
        self.resolve_source()
        if not seen and self._route.uses_server and not has_revisions(self._route):
            # The slug is most likely free, which takes a second question to be sure of.
            self._route.expect(
                [page_read(slug, self.source, include_deleted=True), refusals.page_probe(slug)]
            )
        page = self._read(slug, include_deleted=True)
        if page:
            slug = page.slug  # It may have been renamed
        elif self._may_hide(slug):
            page = Page(slug, hidden=True, partial=True)
        file = self._file_of(slug)
        if page and page.partial and self._route.has_cli:
            is_as_last_seen = bool(seen) and page.fingerprint == seen
            if not is_as_last_seen:
                page = self._read(slug, prefer_cli=True, include_deleted=True)

        self._just_looked_at = slug
        self._seen[slug] = (page, file)
        return [copy for copy in (page, file) if copy]

    def _may_hide(self, slug: str) -> bool:
        """Return whether a page that reads as missing may be there. MCP hides a private page."""
        if not self._route.uses_server:
            return False
        if has_revisions(self._route):  # A create never replaces a page, so it is safe to try
            return slug in self._taken_slugs
        return self._route.may_hide(slug)

    @cached_property
    def _mirror_folders(self) -> list[Path]:
        return self._route.mirror_folders()

    def _file_of(self, slug: str) -> Page | None:
        """Return the page in the existing file that a put at this slug would replace, or None."""
        for folder in self._mirror_folders:
            file = folder / f"{slug}.md"
            if file.exists():
                return shapes.page_in_file(slug, file)
        return None

    def keep_out_of_git(self, page: Page) -> str:
        if page.private and not self._route.has_cli:  # The put will refuse it
            return ""
        dangers = [ignoring.keep_out(file) for file in self._files_for(page.slug)]
        return next(filter(None, dangers), "")

    def let_into_git(self, page: Page) -> None:
        for file in self._files_for(page.slug):
            try:
                ignoring.let_in(file)
            except (GitError, OSError) as error:
                raise Unavailable(f"git could not be told to stop ignoring {file}: {error}") from error

    @cached_property
    def _all_mirror_folders(self) -> list[Path]:
        if has_revisions(self._route):
            return self._route.mirror_folders(even_if_guarded=True)
        return self._mirror_folders

    def _files_for(self, slug: str) -> list[Path]:
        """Return the files that a put at this slug may write, whether or not they exist."""
        folders = filter(_is_written_to, self._all_mirror_folders)
        return [(folder / f"{slug}.md").resolve() for folder in folders]

    def put(self, page: Page, over: Page | None) -> Receipt:
        self.resolve_source()
        try:
            receipt = self._writer.put(page, over, lambda: self._require_unchanged(page.slug))
        except Conflict as conflict:
            if not isinstance(conflict, FileChanged):
                self._taken_slugs.add(page.slug)
            raise
        if over is None and not receipt.displaced:
            self._without_events.add(page.slug)
            if page.slug not in self._writer.linked_by_put:
                self._without_edges.add(page.slug)
        return receipt

    def _require_unchanged(self, slug: str) -> None:
        """Raise Conflict unless the page and its file are as `look` found them. From 0.51 gbrain checks that itself.

        Making stubs, or starting gbrain again, may have taken seconds since.
        """
        if slug not in self._seen:
            return
        page, file = self._seen.pop(slug)
        was_free_just_now = page is None and self._just_looked_at == slug
        if was_free_just_now or has_revisions(self._route):
            return
        now = self._read(slug, prefer_cli=bool(page and page.private), include_deleted=True)
        if _last_change(now) != _last_change(page) or self._file_of(slug) != file:
            raise Conflict(f"{slug} changed while it was being saved.")

    def search(self, query: str, limit: int, wanted: Callable[[Page], bool]) -> list[Match]:
        matches = map(shapes.match, self._search_rows(query, limit))
        return [match for match in matches if wanted(match.page)]

    def _search_rows(self, query: str, limit: int) -> list[dict[str, Any]]:
        self._just_looked_at = ""
        return shapes.records(self._route.call("search", {"query": query, "limit": limit}), "slug")

    def named(self, name: str) -> list[str]:
        """Search for the name, and read each likely hit. gbrain's `entity` would pick one of two that share it."""
        wanted = identity(name)
        likely = set()
        for row in self._search_rows(name, _HITS_FOR_A_NAME):
            if self.source and row.get("source_id", self.source) != self.source:
                continue
            if row.get("evidence") == "alias_hit" or identity(str(row.get("title"))) == wanted:
                likely.add(str(row["slug"]))
        found = []
        for slug in sorted(likely):
            page = self.get(slug)
            if page and not page.private and wanted in map(identity, page.names):
                found.append(page.slug)
        return found

    def link(self, slug: str, targets: Sequence[str]) -> list[str]:
        if slug in self._without_edges:
            self._without_edges.remove(slug)
            return edges.update(self._route, slug, targets, [])
        try:
            present = edges.outgoing(self._route, slug)
        except Locked:
            if (
                slug in self._writer.linked_by_put
            ):  # Beside a live server, the put's own report is all there is
                return list(targets)
            raise
        return edges.update(self._route, slug, targets, present)

    def mention(self, entity: str, plan: str, date: str) -> None:
        with contextlib.suppress(Unsupported, Locked):
            edges.add(self._route, entity, plan)  # `gbrain graph-query` follows edges outward only
        if not self._route.uses_server:  # An event is not worth two more starts of gbrain
            return
        is_first = entity in self._without_events
        self._without_events.discard(entity)
        if is_first or not edges.has_event(self._route, entity, NAMED_IN_A_PLAN, date):
            self._route.call("add_timeline_entry", {"slug": entity, "date": date, "summary": NAMED_IN_A_PLAN})

    def unlink(self, plan: Page, dropped: Sequence[str]) -> list[str]:
        """Remove the edges. No release has an operation that removes a timeline entry."""
        edges.remove_between(self._route, plan, dropped)
        return [slug for slug in dropped if edges.has_event(self._route, slug, named_in(plan.slug))]

    def takes(self, slug: str) -> list[Take]:
        return takes_of(self._route, slug)

    def add_take(self, slug: str, claim: str, weight: float) -> None:
        """Add a bet that is held by `world`, the one holder that every route may write and read."""
        take = {"slug": slug, "claim": claim, "kind": "bet", "holder": "world", "weight": weight}
        self._writer.write("takes_add", take)

    def resolve_take(self, slug: str, row: int, outcome: str) -> None:
        self._writer.write("takes_resolve", {"slug": slug, "row_num": row, "quality": outcome})

    def commit_take(self, slug: str, date: str, summary: str) -> None:
        """Add the entry once, and only before 0.51, where a take always means that there is a repository.

        Those releases leave a take uncommitted in the page's file, which stops their pulls. They commit the file
        for a timeline entry and keep the take, which a put would erase.
        """
        if not has_revisions(self._route) and not edges.has_event(self._route, slug, summary):
            self._route.call("add_timeline_entry", {"slug": slug, "date": date, "summary": summary})

    def batch(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def close(self) -> None:
        self._route.close()


def _is_written_to(folder: Path) -> bool:
    """Tell whether gbrain writes files here. It makes a source's part of a repository, but never the repository."""
    if folder.parent.name == ".sources":
        return folder.parent.parent.is_dir()
    return folder.is_dir()


def _last_change(page: Page | None) -> tuple[str, float, float] | None:
    """Return what any edit changes, by whichever route the page was read. The hash misses an added timeline line."""
    return (page.fingerprint, page.updated_at, page.deleted_at) if page else None
