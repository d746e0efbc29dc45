"""gbrain as a Brain, on any route and in both generations. Generations are told by feature, not by version."""

import contextlib
import time
import uuid
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from gstack.brain.address import Address
from gstack.brain.errors import Conflict, FileChanged, Locked, Rejected, Throttled, Unavailable, Unsupported
from gstack.brain.gbrain import shapes
from gstack.brain.gbrain.replies import NotFound, Pending
from gstack.brain.gbrain.transport import Transport, has_revisions
from gstack.brain.protocol import Hit, Receipt, Take
from gstack.clock import Deadline
from gstack.page import Page
from gstack.store.db import Store
from gstack.text import identity

_EDGE = {"link_type": "mentions", "context": "Related, by gstack"}
_SKIPPED_CHUNKS = {
    "quarantined": "gbrain stored the page but hides it from search (quarantined): it reads like a blocked web page.",
    "embed_skip": "gbrain stored the page but does not search its body, which is over 500,000 bytes.",
}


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
        file = self._file(slug)
        page = self._read(slug, deleted=True)
        if page is None and self._hides(slug):
            page = Page(slug, hidden=True, partial=True)
        if page and page.partial and not (seen and page.fingerprint == seen) and self._route.can_trust:
            page = self._read(slug, trusted=True, deleted=True)
        return ([page] if page else []) + ([shapes.page_in_file(slug, file)] if file else [])

    @cached_property
    def _folder(self) -> Path | None:
        return self._route.folder()

    def _file(self, slug: str) -> Path | None:
        file = self._folder and self._folder / f"{slug}.md"
        return file if file and file.exists() else None

    def _hides(self, slug: str) -> bool:
        """Whether a page that reads as missing is there: MCP hides a private page, and an old put replaces it."""
        if not self._route.resident:
            return False
        if has_revisions(self._route):
            return slug in self._refused
        loop = {"from": slug, "to": slug, "link_type": "gstack_probe"}
        try:
            self._route.call("add_link", loop)  # Fails, and changes nothing, if the slug is free
        except NotFound:
            return False
        except Rejected:
            return bool(self._file(slug)) or self._refuses_blank(slug)
        self._route.call("remove_link", loop)
        return True

    def _refuses_blank(self, slug: str) -> bool:
        """For a narrow surface. gbrain refuses to blank a page; at a free slug this leaves an empty one."""
        try:
            self._route.call("put_page", {"slug": slug, "content": ""})
        except Rejected as error:
            if "non-empty page" in str(error):
                return True
            raise
        return False

    def put(self, page: Page, over: Page | None) -> Receipt:
        self.settle()
        self._refuse_harm(page, over)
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
        return Receipt(self._notes(page, receipt))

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

    def _notes(self, page: Page, receipt: dict[str, Any]) -> list[str]:
        """A put can succeed and store nothing, so the receipt is read."""
        if receipt.get("error") or receipt.get("status") == "error":
            raise Rejected(f"gbrain stored nothing: {str(receipt.get('error')).splitlines()[0][:200]}")
        if receipt.get("status") == "duplicate" or receipt.get("slug", page.slug) != page.slug:
            raise Rejected(
                f"gbrain stored nothing: it takes the page for a duplicate of {receipt.get('slug')}."
            )
        links = receipt.get("auto_links")
        if isinstance(links, dict) and links.get("errors") == 0:
            self._linked.add(page.slug)
        note = _SKIPPED_CHUNKS.get(str(receipt.get("chunk_skip_reason")))
        return [note] if note else []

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
            if row.get("source_id", self.source) == self.source
            and (row.get("evidence") == "alias_hit" or identity(str(row.get("title"))) == identity(name))
        }
        pages = (self.get(slug) for slug in sorted(slugs))
        wanted = identity(name)
        return [
            page.slug for page in pages if page and not page.private and wanted in map(identity, page.names)
        ]

    def link(self, slug: str, targets: Sequence[str]) -> list[str]:
        try:
            edges = self._edges(slug)
        except Locked:
            if slug in self._linked:  # Beside a live server, the put's own report is all there is
                return list(targets)
            raise
        for edge in edges:  # gbrain keeps an added edge when a later version drops its link
            if edge.get("context") == _EDGE["context"] and edge["to_slug"] not in targets:
                self._route.call(
                    "remove_link", {"from": slug, "to": edge["to_slug"], "link_type": _EDGE["link_type"]}
                )
        if missing := set(targets) - {edge["to_slug"] for edge in edges}:
            for target in sorted(missing):
                with contextlib.suppress(NotFound):
                    self._route.call("add_link", {"from": slug, "to": target} | _EDGE)
            edges = self._edges(slug)
        return [target for target in targets if any(edge["to_slug"] == target for edge in edges)]

    def _edges(self, slug: str) -> list[dict[str, Any]]:
        return shapes.records(self._route.call("get_links", {"slug": slug}), "to_slug")

    def mention(self, entity: str, plan: str, date: str, summary: str) -> None:
        # `graph-query` follows edges outward only.
        with contextlib.suppress(Unsupported, Locked):
            self._route.call("add_link", {"from": entity, "to": plan, "link_type": "mentioned_in"})
        if not self._route.resident:
            return
        events = shapes.records(self._route.call("get_timeline", {"slug": entity, "limit": 1000}), "summary")
        if not any(summary in str(event["summary"]) for event in events):  # gbrain would add it again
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
