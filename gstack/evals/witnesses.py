"""Asking a brain what it holds, without gstack's own client."""

import contextlib
import json
import sqlite3
from typing import Any, NamedTuple, Protocol

from gstack.evals.sandbox import Sandbox
from gstack.evals.server import Server


class StoredPage(NamedTuple):
    title: str = ""
    tags: tuple[str, ...] = ()
    text: str = ""
    source: str = ""


class Witness(Protocol):
    def page(self, slug: str) -> StoredPage:
        """Return the page, or an empty one if there is none."""

    def search(self, words: str) -> list[str]:
        """Return the slugs that the brain's search finds."""

    def links_from(self, slug: str) -> set[str]:
        """Return the slugs to which the page has an edge."""

    def leads_back(self, stub: str, plan: str) -> bool:
        """Return whether someone who opens the stub can get from it to the plan."""

    def bet_weights(self, claim: str) -> list[float]:
        """Return the weight of each bet on this claim."""


class GbrainWitness:
    def __init__(self, server: Server) -> None:
        self._server = server

    def page(self, slug: str) -> StoredPage:
        page = self._server.call("get_page", slug=slug)
        if page is None:
            return StoredPage()
        text = f"{page['compiled_truth']}\n{page['timeline']}"
        return StoredPage(page["title"], tuple(page["tags"]), text, page["source_id"])

    def search(self, words: str) -> list[str]:
        return [hit["slug"] for hit in self._server.call("search", query=words)]

    def links_from(self, slug: str) -> set[str]:
        edges = self._server.call("traverse_graph", slug=slug, depth=1, direction="out")
        return {edge["to_slug"] for edge in edges}

    def leads_back(self, stub: str, plan: str) -> bool:
        backlinks = {edge["from_slug"] for edge in self._server.call("get_backlinks", slug=stub)}
        return plan in backlinks and plan in self.links_from(stub)

    def bet_weights(self, claim: str) -> list[float]:
        takes = self._server.call("takes_list", kind="bet")
        return [take["weight"] for take in takes if take["claim"] == claim]


class BuiltinWitness:
    """Reads the SQLite file. Only the search goes through gstack, since that is the built-in brain's search."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def page(self, slug: str) -> StoredPage:
        rows = self._rows("SELECT title, tags, body, source FROM pages WHERE slug = ?", slug)
        if not rows:
            return StoredPage()
        title, tags, body, source = rows[0]
        return StoredPage(title, tuple(json.loads(tags)), body, source)

    def search(self, words: str) -> list[str]:
        found = json.loads(self._sandbox.run("gstack", "search", words, "--json"))
        return [page["slug"] for page in found["pages"]]

    def links_from(self, slug: str) -> set[str]:
        query = """
            SELECT linked.slug FROM links
            JOIN pages AS linking ON linking.id = links.page
            JOIN pages AS linked ON linked.id = links.target
            WHERE linking.slug = ?
        """
        return {target for (target,) in self._rows(query, slug)}

    def leads_back(self, stub: str, plan: str) -> bool:
        return stub in self.links_from(plan)  # The built-in brain reads each edge in both directions

    def bet_weights(self, claim: str) -> list[float]:
        return [weight for (weight,) in self._rows("SELECT weight FROM bets WHERE claim = ?", claim)]

    def _rows(self, query: str, *values: str) -> list[Any]:
        store = self._sandbox.home / ".gstack" / "store.sqlite"
        with contextlib.closing(sqlite3.connect(store)) as database:
            return database.execute(query, values).fetchall()
