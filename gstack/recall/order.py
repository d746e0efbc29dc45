"""Which of the matching pages come first: the feature's own, then by score, with a preference for ours."""

import bisect
import re

from gstack import clock
from gstack.fulltext import feedback, words
from gstack.page import Match, Page
from gstack.text import slugify

OURS = 2.0  # How much better another page must match to come before one of this project's
NEWEST = 0.25  # Added for the newest matches, since a later decision may have replaced an earlier one


def written_at(page: Page) -> float:
    """Return when gstack saved a page, else when the brain last changed it."""
    return clock.parse(page.stamped("saved_at")) or page.updated_at


class Preference:
    def __init__(self, aliases: frozenset[str], request: str, feature: str = "") -> None:
        self._aliases = aliases
        self._asked = _stems(request)
        self._feature = feature

    def sort(self, matches: list[Match]) -> list[Page]:
        """Return the pages, best first. From the fourth place on, their boosts count."""
        ordered = self._ordered(matches)
        runners_up = [match._replace(score=match.score * match.boost) for match in ordered[feedback.BEST :]]
        return [match.page for match in ordered[: feedback.BEST] + self._ordered(runners_up)]

    def _ordered(self, matches: list[Match]) -> list[Match]:
        asked_for = self.features_asked_for(matches)
        dates = sorted(written_at(match.page) for match in matches)

        def rank(match: Match) -> tuple[bool, float]:
            share_older = bisect.bisect_left(dates, written_at(match.page)) / len(dates)
            weight = 1 + NEWEST * share_older**10
            if self._is_ours(match.page):
                weight *= OURS
            return self.feature_of(match.page) in asked_for, match.score * weight

        return sorted(matches, key=rank, reverse=True)

    def _is_ours(self, page: Page) -> bool:
        return page.stamped("project") in self._aliases

    def feature_of(self, page: Page) -> str:
        """Return the feature of a plan that one of our skills saved. An import has only its file's name for one."""
        if self._is_ours(page) and page.stamped("skill"):
            return page.stamped("feature")
        return ""

    def features_asked_for(self, matches: list[Match]) -> set[str]:
        """Return the feature that --feature names, else the longest one that the request names."""
        features = {self.feature_of(match.page) for match in matches} - {""}
        if self._feature:
            return {feature for feature in features if slugify(feature) == slugify(self._feature)}
        lengths = {feature: len(_stems(feature)) for feature in features if self._is_named(_stems(feature))}
        return {feature for feature, length in lengths.items() if length == max(lengths.values())}

    def _is_named(self, name: list[str]) -> bool:
        """Tell whether the request names a feature. One word somewhere in a long request does not."""
        asked = self._asked
        if not name or not set(name) <= set(asked):
            return False
        places = [place for place in range(len(asked)) if asked[place : place + len(name)] == name]
        is_much_of_the_request = 4 * len(name) >= len(asked)
        is_a_phrase = bool(places) and len(name) > 1
        return is_much_of_the_request or is_a_phrase or 0 in places


def _stems(text: str) -> list[str]:
    found = re.findall(r"[^\W_]+", words.spelled(text).lower())
    return [word.removesuffix("s") for word in found if word not in words.COMMON]
