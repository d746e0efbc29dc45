"""Which of the matching pages come first: the feature's own, then by score, with a preference for ours."""

import bisect
import re
from typing import NamedTuple

from gstack import clock
from gstack.fulltext import words
from gstack.page import Page
from gstack.text import slugify

OURS = 2.0  # How much better another project's page must match to come before one of this project's
NEWEST = 0.25  # Added for the newest matches, since a later decision may have replaced an earlier one


class Match(NamedTuple):
    page: Page
    score: float


def written_at(page: Page) -> float:
    """When gstack saved it, else when the brain last changed it."""
    return clock.parse(page.stamped("saved_at")) or page.updated_at


class Preference:
    def __init__(self, aliases: frozenset[str], request: str, feature: str = "") -> None:
        self._aliases = aliases
        self._asked = _stems(request)
        self._feature = feature

    def ours(self, page: Page) -> bool:
        return page.stamped("project") in self._aliases

    def sort(self, matches: list[Match]) -> list[Page]:
        return [matches[place].page for place in self.order(matches)]

    def order(self, matches: list[Match]) -> list[int]:
        """The places of the matches, best first."""
        features = {self._feature_of(match.page) for match in matches} - {""}
        named = slugify(self._feature) if self._feature else ""
        own = {f for f in features if slugify(f) == named} if named else self._meant(features)
        dates = sorted(written_at(match.page) for match in matches)

        def rank(match: Match) -> tuple[bool, float]:
            older = bisect.bisect_left(dates, written_at(match.page)) / len(dates)
            weight = (OURS if self.ours(match.page) else 1) * (1 + NEWEST * older**10)
            return self._feature_of(match.page) in own, match.score * weight

        return sorted(range(len(matches)), key=lambda place: rank(matches[place]), reverse=True)

    def _feature_of(self, page: Page) -> str:
        """An imported page has no skill, and only its file's name for a feature."""
        return page.stamped("feature") if self.ours(page) and page.stamped("skill") else ""

    def _meant(self, features: set[str]) -> set[str]:
        """The longest name in the request."""
        lengths = {feature: len(name) for feature in features if self._names(name := _stems(feature))}
        return {feature for feature, length in lengths.items() if length == max(lengths.values())}

    def _names(self, name: list[str]) -> bool:
        """One word somewhere in a long request is no name."""
        asked = self._asked
        if not name or not set(name) <= set(asked):
            return False
        places = [place for place in range(len(asked)) if asked[place : place + len(name)] == name]
        return 4 * len(name) >= len(asked) or 0 in places or (bool(places) and len(name) > 1)


def _stems(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", words.spelled(text).lower())
    return [word.removesuffix("s") for word in found if word not in words.COMMON]
