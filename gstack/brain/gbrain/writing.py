"""Storing a page in gbrain: the put itself, and what has to be checked before it and mended after it."""

import time
import uuid
from collections.abc import Callable
from typing import Any

from gstack.brain.errors import BrainError, Locked, Rejected, Throttled, Unavailable, Unsupported
from gstack.brain.gbrain import receipts, shapes, versions
from gstack.brain.gbrain.replies import Pending
from gstack.brain.gbrain.transport import Transport, has_revisions
from gstack.brain.protocol import Receipt, Take
from gstack.clock import Deadline
from gstack.page import Page

_TABLE_MARKER = "<!--- gbrain:"
_POLL_SECONDS = 0.5  # The time that must be left for a poll to be worth sending


class Writer:
    """Makes the calls that change a page, within one command's deadline."""

    def __init__(self, route: Transport, deadline: Deadline) -> None:
        self._route = route
        self._deadline = deadline
        self.linked_by_put: set[str] = set()  # Slugs whose put made their edges, as one by the CLI does

    def put(self, page: Page, over: Page | None, last_check: Callable[[], None]) -> Receipt:
        """Store the page in place of `over`, or as a new one, and return what the user should know.

        No other call comes between `last_check` and the put.
        """
        if not self._route.has_cli:
            self._refuse_what_http_would_lose(page, over)
        last_check()
        reply = self._put_page(page, over)
        notes = receipts.notes(reply)
        last_writer_wins = not has_revisions(self._route) and not (over and over.revision)

        dropped_tags = [tag for tag in over.tags if tag not in page.tags] if over else []
        try:
            for tag in dropped_tags:  # A put only adds tags
                self.write("remove_tag", {"slug": page.slug, "tag": tag}, prefer_cli=page.private)
            if dropped_tags and last_writer_wins and receipts.written_file(reply):
                # These releases leave the tags in the page's file, from where a sync would bring them back.
                # The same put again changes nothing in the database, and rewrites the file.
                self._put_page(page, None)
        except BrainError as error:
            notes.append(f"The page may keep the tags {', '.join(dropped_tags)}. {error}")

        if last_writer_wins:
            try:
                return Receipt(notes, versions.displaced(self._route, page, over))
            except Unsupported:  # A narrow surface has no history to look in
                pass
            except BrainError as error:
                notes.append(f"gbrain's history was not checked for an edit made during the save. {error}")
        return Receipt(notes, [])

    def _refuse_what_http_would_lose(self, page: Page, over: Page | None) -> None:
        if page.private:
            raise Rejected(
                "gbrain hides private pages from HTTP callers, so this one could never be read back. "
                "Save it on the brain's own machine, or without `visibility: private`."
            )
        if over and not over.revision and takes_of(self._route, page.slug):
            raise Rejected(
                f"{page.slug} has takes, which this gbrain erases on a put over HTTP. Use its CLI route."
            )

    def _put_page(self, page: Page, over: Page | None) -> dict[str, Any]:
        """Send the page, and return gbrain's reply. Raises unless that says the page is stored."""
        accepted = self._route.put_parameters()
        arguments: dict[str, Any] = {"slug": page.slug, "content": page.markdown()}
        if over and over.revision:
            arguments["expected_revision"] = over.revision
        if "request_id" in accepted:
            arguments["request_id"] = str(uuid.uuid4())
        if over and "drop_timeline" in accepted:
            # The page carries other people's timeline rows forward, so only the old plan's can be dropped.
            arguments["drop_timeline"] = True
        has_table = _TABLE_MARKER in page.text  # A call over MCP may not change one
        reply = shapes.record(self.write("put_page", arguments, prefer_cli=has_table))
        receipts.require_stored(reply, page.slug)
        if receipts.made_edges(reply):
            self.linked_by_put.add(page.slug)
        return reply

    def write(self, operation: str, arguments: dict[str, Any], *, prefer_cli: bool = False) -> Any:
        """Run an operation that changes a page, and wait until gbrain has committed it.

        gbrain's way to poll a pending write is to send it again under its request id.
        """
        try:
            return self._route.call(operation, arguments, prefer_cli=prefer_cli)
        except Pending as error:
            pending = error
        while self._is_worth_polling(pending):
            time.sleep(pending.retry_after)
            again = {"request_id": pending.request_id} | arguments
            try:
                return self._route.call(operation, again, prefer_cli=prefer_cli)
            except Pending as error:
                pending = error
            except (Throttled, Locked, Unavailable):  # The write is still queued, whatever became of the poll
                break
        raise pending

    def _is_worth_polling(self, pending: Pending) -> bool:
        if not pending.request_id or pending.needs_a_person:
            return False
        return pending.retry_after + _POLL_SECONDS < self._deadline.left


def takes_of(route: Transport, slug: str) -> list[Take]:
    """Return the page's takes. A route without the operation has none to show."""
    try:
        reply = route.call("takes_list", {"page_slug": slug})
    except Unsupported:
        return []
    return [shapes.take(row) for row in shapes.records(reply, "row_num", "claim", "weight")]
