"""A request, with all that is needed to rank pages against it."""

import sqlite3

from gstack import secrets
from gstack.fulltext import ranking, words
from gstack.page import Match, Page
from gstack.recall.order import Preference
from gstack.store import index
from gstack.text import one_line


class Request:
    def __init__(
        self, typed: str, feature: str, aliases: frozenset[str], background: sqlite3.Connection
    ) -> None:
        """`background` is an index that helps to tell which words are rare."""
        whole = f"{feature} {typed}"
        safe = secrets.mask(whole, " ")
        self.had_credential = safe != whole
        self.text = one_line(safe)
        self.terms = words.terms(self.text)
        self.preference = Preference(aliases, self.text, feature)
        self.background = background

    def score(self, pages: list[Page]) -> list[Match]:
        """Score pages on one scale, wherever they came from."""
        scores = ranking.compare([index.fields(page) for page in pages], self.terms, self.background)
        return [Match(page, score) for page, score in zip(pages, scores, strict=True)]

    def rank(self, pages: list[Page]) -> list[Page]:
        """Return pages from several places in one order, best first."""
        return self.preference.sort(self.score(pages))
