"""A request, with all that is needed to rank pages against it."""

import sqlite3

from gstack import secrets
from gstack.fulltext import ranking, words
from gstack.page import Match, Page
from gstack.recall.order import Preference
from gstack.store import index
from gstack.text import one_line

PLAIN = 0.33  # The strength that the best match needs, or nothing is found
FAINT = 0.1  # The strength below which a match is left out, even beside a plain one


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
        self.found_by_meaning: set[str] = set()  # Slugs that the brain's embeddings gave for it

    def score(self, pages: list[Page]) -> list[Match]:
        """Score pages on one scale, wherever they came from."""
        scores = ranking.judge([index.fields(page) for page in pages], self.terms, self.background)
        return [Match(page, *score) for page, score in zip(pages, scores, strict=True)]

    def was_found_by_meaning(self, page: Page) -> bool:
        return page.slug in self.found_by_meaning

    def best_of(self, matches: list[Match]) -> list[Page]:
        """Return the pages best first, less what barely matches. The feature's own pages always stay."""
        features = self.preference.features_asked_for(matches)

        def is_sure(match: Match) -> bool:
            return self.preference.feature_of(match.page) in features or self.was_found_by_meaning(match.page)

        if not any(match.strength >= PLAIN or is_sure(match) for match in matches):
            return []
        kept = {id(match.page) for match in matches if match.strength >= FAINT or is_sure(match)}
        return [page for page in self.preference.sort(matches) if id(page) in kept]

    def rank(self, pages: list[Page]) -> list[Page]:
        """Return pages from several places in one order, best first."""
        matches = self.score(pages)
        best = max((match.score for match in matches), default=0)
        for place, match in enumerate(matches):
            if self.was_found_by_meaning(match.page):  # It may share no word with the request
                matches[place] = match._replace(score=max(match.score, best / (2 + place)))
        return self.preference.sort(matches)
