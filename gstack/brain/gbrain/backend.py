"""gbrain as a Brain, on any route and in both generations. Generations are told by feature, not by version."""

import contextlib
import time
import uuid
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import (
    BrainError,
    Conflict,
    FileChanged,
    Locked,
    Rejected,
    Throttled,
    Unavailable,
    Unsupported,
)
from gstack.brain.gbrain import edges, receipts, shapes, versions
from gstack.brain.gbrain.replies import NotFound, Pending
from gstack.brain.gbrain.transport import Transport, has_revisions
from gstack.brain.protocol import Hit, Receipt, Take
from gstack.clock import Deadline
from gstack.page import Page
from gstack.store.db import Store
from gstack.text import identity


def connect(address: Address, store: Store, source: str, folder: Path, deadline: Deadline) -> "Gbrain":
    if address.engine == "http":
        from gstack.brain.gbrain.remote import Remote

        return Gbrain(Remote(address, store, source, deadline), deadline)
    from gstack.brain.gbrain.local import Local

    return Gbrain(Local(address, store, source, folder, deadline), deadline)


class Gbrain:
    indexed = False

    def __init__(self, route: Transport, deadline: Deadline) -> None:
        self._route = route
        self._deadline = deadline
        self._settled = False
        self._refused: set[str] = set()  # Slugs at which a create met a page
        # Pages that we created, and have yet to give an edge or an event. Asking for those would be wasted.
        self._without_edges: set[str] = set()
        self._without_events: set[str] = set()
        self._linked: set[str] = set()  # Slugs whose last put reported no fault in making its edges

    @property
    def source(self) -> str:
        return self._route.source

    def check(self) -> None:
        self._route.check()

    def settle(self) -> None:
        if not self._settled:
            self._route.settle()
            self._settled = True

    def _read(
        self, slug: str, source: str = "", *, trusted: bool = False, deleted: bool = False
    ) -> Page | None:
        arguments: dict[str, Any] = {"slug": slug} | ({"include_deleted": True} if deleted else {})
        if source or self.source:  # Unqualified, a read may return another source's page
            arguments["source_id"] = source or self.source
        trusted = trusted and self._route.can_trust
        try:
            value = self._route.call("get_page", arguments, trusted=trusted)
        except NotFound:
            return None
        return shapes.page(value, partial=not trusted and self._route.resident)

    def get(self, slug: str, source: str = "") -> Page | None:
        return self._read(slug, source)

    def get_whole(self, slug: str) -> Page | None:
        return self._read(slug, trusted=True)

    def look(self, slug: str, seen: str = "") -> list[Page]:
        self.settle()
        page = self._read(slug, deleted=True)
        if page is None and self._may_hide(slug):
            page = Page(slug, hidden=True, partial=True)
        if page:
            slug = page.slug  # gbrain follows a renamed page to its new slug
        file = self._file(slug)
        if page and page.partial and not (seen and page.fingerprint == seen) and self._route.can_trust:
            page = self._read(slug, trusted=True, deleted=True)
        return ([page] if page else []) + ([shapes.page_in_file(slug, file)] if file else [])

    @cached_property
    def _folders(self) -> list[Path]:
        return self._route.folders()

    def _file(self, slug: str) -> Path | None:
        files = (folder / f"{slug}.md" for folder in self._folders)
        return next((file for file in files if file.exists()), None)

    def _may_hide(self, slug: str) -> bool:
        """Return whether a page that reads as missing may be there. MCP hides a private page."""
        if not self._route.resident:
            return False
        if has_revisions(self._route):  # A create never replaces a page
            return slug in self._refused
        return self._route.may_hide(slug)

    def put(self, page: Page, over: Page | None) -> Receipt:
        self.settle()
        self._refuse_harm(page, over)
        receipt = self._put_page(page, over)
        notes = receipts.notes(receipt)
        displaced: list[Page] = []
        guarded = has_revisions(self._route) or bool(over and over.revision)
        if over and (dropped := [tag for tag in over.tags if tag not in page.tags]):
            try:
                self._remove_tags(
                    page, dropped, stale_file=not guarded and bool(receipts.written_file(receipt))
                )
            except BrainError as error:
                notes.append(f"The page may keep the tags {', '.join(dropped)}. {error}")
        if not guarded:
            try:
                displaced = versions.displaced(self._route, page, over)
            except Unsupported:  # A narrow surface has no history to look in
                pass
            except BrainError as error:
                notes.append(f"gbrain's history was not checked for an edit made during the save. {error}")
        if over is None and not displaced:
            self._without_events.add(page.slug)
            if not receipts.made_edges(receipt):
                self._without_edges.add(page.slug)
        return Receipt(notes, displaced)

    def _put_page(self, page: Page, over: Page | None) -> dict[str, Any]:
        """Store the page, and return gbrain's receipt."""
        accepted = self._route.put_parameters()
        arguments: dict[str, Any] = {"slug": page.slug, "content": page.markdown()}
        if over and over.revision:
            arguments["expected_revision"] = over.revision
        if "request_id" in accepted:
            arguments["request_id"] = str(uuid.uuid4())
        # Others' rows are carried over, so only the old plan's can go.
        if over and "drop_timeline" in accepted:
            arguments["drop_timeline"] = True
        try:
            # MCP may not change a takes table.
            receipt = shapes.record(self._write("put_page", arguments, trusted="<!--- gbrain:" in page.text))
        except FileChanged:
            raise
        except Conflict:
            self._refused.add(page.slug)
            raise
        receipts.require_stored(receipt, page.slug)
        if receipts.made_edges(receipt):
            self._linked.add(page.slug)
        return receipt

    def _remove_tags(self, page: Page, tags: list[str], *, stale_file: bool) -> None:
        """Take tags off a stored page, since a put only adds them.

        Before 0.51 that leaves them in the page's file, from where a sync would bring them back. Putting the same
        page again changes nothing in the database, and rewrites the file.
        """
        for tag in tags:
            self._write("remove_tag", {"slug": page.slug, "tag": tag}, trusted=page.private)
        if stale_file:
            self._put_page(page, None)

    def _refuse_harm(self, page: Page, over: Page | None) -> None:
        if self._route.can_trust:
            return
        if page.private:
            raise Rejected(
                "gbrain hides private pages from HTTP callers, so this one could never be read back. "
                "Save it on the brain's own machine, or without `visibility: private`."
            )
        if over and not over.revision and self.takes(page.slug):
            raise Rejected(
                f"{page.slug} has takes, which this gbrain erases on a put over HTTP. Use its CLI route."
            )

    def _write(self, operation: str, arguments: dict[str, Any], *, trusted: bool = False) -> Any:
        """A pending write is polled by replaying it under its request id."""
        try:
            return self._route.call(operation, arguments, trusted=trusted)
        except Pending as first:
            pending = first
        while pending.request_id and not pending.stuck and pending.retry_after + 0.5 < self._deadline.left:
            time.sleep(pending.retry_after)
            try:
                return self._route.call(
                    operation, {"request_id": pending.request_id} | arguments, trusted=trusted
                )
            except Pending as still:
                pending = still
            except (Throttled, Locked, Unavailable):  # The write is still queued, whatever became of the poll
                break
        raise pending

    def _search(self, query: str, limit: int) -> list[dict[str, Any]]:
        return shapes.records(self._route.call("search", {"query": query, "limit": limit}), "slug")

    def search(self, query: str, limit: int) -> list[Hit]:
        return [
            Hit(
                str(row["slug"]),
                str(row.get("title") or row["slug"]),
                str(row.get("chunk_text") or ""),
                float(row["score"]) if isinstance(row.get("score"), int | float) else 0,
                str(row.get("source_id") or ""),
                row.get("evidence") == "high_vector_match" or isinstance(row.get("cosine"), float),
            )
            for row in self._search(query, limit)
        ]

    def named(self, name: str) -> list[str]:
        """A search also finds pages that only mention the name, and `entity` picks one of two that share it."""
        slugs = {
            str(row["slug"])
            for row in self._search(name, 20)
            if self.source in ("", row.get("source_id", self.source))
            and (row.get("evidence") == "alias_hit" or identity(str(row.get("title"))) == identity(name))
        }
        pages = (self.get(slug) for slug in sorted(slugs))
        wanted = identity(name)
        return [
            page.slug for page in pages if page and not page.private and wanted in map(identity, page.names)
        ]

    def link(self, slug: str, targets: Sequence[str]) -> list[str]:
        if slug in self._without_edges:
            self._without_edges.remove(slug)
            return edges.update(self._route, slug, targets, [])
        try:
            present = edges.outgoing(self._route, slug)
        except Locked:
            if slug in self._linked:  # Beside a live server, the put's own report is all there is
                return list(targets)
            raise
        return edges.update(self._route, slug, targets, present)

    def mention(self, entity: str, plan: str, date: str, summary: str) -> None:
        # `graph-query` follows edges outward only.
        with contextlib.suppress(Unsupported, Locked):
            edges.add(self._route, entity, plan)
        if not self._route.resident:
            return
        is_first = entity in self._without_events
        self._without_events.discard(entity)
        if is_first or not edges.has_event(self._route, entity, summary):
            self._route.call("add_timeline_entry", {"slug": entity, "date": date, "summary": summary})

    def takes(self, slug: str) -> list[Take]:
        try:
            rows = shapes.records(
                self._route.call("takes_list", {"page_slug": slug}), "row_num", "claim", "weight"
            )
        except Unsupported:
            return []
        return [
            Take(r["row_num"], r["claim"], float(r["weight"]), r.get("resolved_quality") or "") for r in rows
        ]

    def add_take(self, slug: str, claim: str, weight: float) -> None:
        """`world` is the one holder that every route may write and read."""
        self._write(
            "takes_add", {"slug": slug, "claim": claim, "kind": "bet", "holder": "world", "weight": weight}
        )

    def resolve_take(self, slug: str, row: int, outcome: str) -> None:
        self._write("takes_resolve", {"slug": slug, "row_num": row, "quality": outcome})

    def batch(self) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def close(self) -> None:
        self._route.close()
