"""Asking a brain what it holds, without gstack's own client."""

import contextlib
import json
import re
import sqlite3
from typing import Any, NamedTuple, Protocol

from gstack.evals.sandbox import Sandbox


class Stored(NamedTuple):
    title: str = ""
    tags: tuple[str, ...] = ()
    text: str = ""
    source: str = ""


class Witness(Protocol):
    def page(self, slug: str) -> Stored: ...

    def search(self, words: str) -> list[str]: ...

    def linked(self, plan: str, targets: list[str]) -> bool:
        """Whether the plan has an edge to each target."""

    def bet_weights(self, claim: str) -> list[float]: ...


class Gbrain:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def _json(self, *arguments: str) -> Any:
        done = self._sandbox.run("gbrain", *arguments)
        return json.loads(done.stdout) if done.returncode == 0 else []

    def page(self, slug: str) -> Stored:
        page = self._json("call", "get_page", json.dumps({"slug": slug}))
        if not page:
            return Stored()
        return Stored(
            page["title"],
            tuple(page["tags"]),
            f"{page['compiled_truth']}\n{page['timeline']}",
            page["source_id"],
        )

    def search(self, words: str) -> list[str]:
        return [row["slug"] for row in self._json("search", words, "--json")]

    def linked(self, plan: str, targets: list[str]) -> bool:
        outward = self._sandbox.run("gbrain", "graph-query", plan, "--depth", "1").stdout.split()
        inward = self._sandbox.run("gbrain", "graph-query", targets[0], "--depth", "1").stdout
        backlinks = [edge["from_slug"] for edge in self._json("backlinks", targets[1])]
        return set(targets) <= set(outward) and plan in inward.split() and plan in backlinks

    def bet_weights(self, claim: str) -> list[float]:
        takes = self._json("call", "takes_list", json.dumps({"kind": "bet"}))
        return [take["weight"] for take in takes if take["claim"] == claim]


class Builtin:
    """Reads the SQLite file. Only the search goes through gstack, since that is the built-in brain's search."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    def _rows(self, query: str, *values: str) -> list[Any]:
        with contextlib.closing(sqlite3.connect(self._sandbox.home / ".gstack" / "store.sqlite")) as db:
            return db.execute(query, values).fetchall()

    def page(self, slug: str) -> Stored:
        for title, tags, body, source in self._rows(
            "SELECT title, tags, body, source FROM pages WHERE slug = ?", slug
        ):
            return Stored(title, tuple(json.loads(tags)), body, source)
        return Stored()

    def search(self, words: str) -> list[str]:
        return re.findall(r'"slug": "(.+?)"', self._sandbox.run("gstack", "search", words, "--json").stdout)

    def linked(self, plan: str, targets: list[str]) -> bool:
        query = "SELECT b.slug FROM pages a JOIN links ON a.id = page JOIN pages b ON b.id = target WHERE a.slug = ?"
        return set(targets) <= {slug for (slug,) in self._rows(query, plan)}

    def bet_weights(self, claim: str) -> list[float]:
        return [weight for (weight,) in self._rows("SELECT weight FROM bets WHERE claim = ?", claim)]
