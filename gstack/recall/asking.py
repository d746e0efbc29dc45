"""Questions to a brain, as many as its speed allows.

Without embeddings, one gbrain search gives about five pages and weighs no word by its rarity. So it is asked
in several short ways, and what comes back is ranked by us.
"""

import contextlib
import itertools
import math
import re
import time
from collections.abc import Callable, Iterator

from gstack.brain.protocol import Brain
from gstack.clock import Deadline
from gstack.fulltext import words
from gstack.page import Match, Page

FEW = 3  # With fewer pages, a search is broadened
HITS = 20
SEARCHING = 2.0  # Seconds of calls, at the brain's best speed, after which no more searches are made
READING = 5.0  # And after which only the pages that will be printed are read

_PATH = r"(?<![\w./~-])[./~]*\w[\w-]+(?:[./][\w-]+)+"


class Asker:
    def __init__(self, brain: Brain, deadline: Deadline, wanted: Callable[[Page], bool]) -> None:
        self.parts: dict[tuple[str, str], list[Page]] = {}  # What matched of each page, by slug and source
        self.by_meaning: list[tuple[str, str]] = []  # Those that embeddings found for the request, best first
        self._brain = brain
        self._deadline = deadline
        self._wanted = wanted
        self._asked: set[str] = set()
        self._expected: set[tuple[str, str]] = set()
        self._calls = 0
        self._quickest = math.inf  # Which leaves out the brain's start, and any passing load

    def search(self, request: str) -> None:
        """Fill `parts`, which keeps what was found before an error."""
        keys = list(dict.fromkeys(key.lower() for key in words.keys(request)))[: words.MAX_KEYS]
        plain_words = " ".join(words.split(request))  # Quotation marks and dashes are operators in gbrain
        by_meaning = [match.page for match in self._search(plain_words) if match.by_meaning]
        self.by_meaning = list(dict.fromkeys((part.slug, part.source) for part in by_meaning))
        with self._deadline.within(self._deadline.left * 0.7):  # A search that hangs leaves time for reading
            for query in self._affordable(_found_only_alone(request, keys)):
                self._search(query)
            self._broaden(keys)
            if len(self.parts) >= FEW:
                self._try_parts_of_request(keys)

    def may_read_more(self) -> bool:
        return self._can_afford(READING, calls_to_come=1)

    def expect_reads(self, pages: list[Page]) -> None:
        """Let the brain fetch these pages together, if it is quick enough that all of them will be read."""
        has_allowance = (self._calls + len(pages)) * self._quickest < READING
        if has_allowance and self._can_afford(READING, calls_to_come=len(pages)):
            self._brain.expect_reads(pages)
            self._expected = {(page.slug, page.source) for page in pages}

    def read(self, slug: str, source: str) -> Page | None:
        if (
            slug,
            source,
        ) in self._expected:  # It may be here already, so its time says nothing of the brain's
            self._calls += 1
            return self._brain.get(slug, source)
        with self._timed_call():
            return self._brain.get(slug, source)

    def _search(self, query: str) -> list[Match]:
        self._asked.add(query.lower())
        with self._timed_call():
            matches = self._brain.search(query, HITS, self._wanted)
        for match in matches:
            self.parts.setdefault((match.page.slug, match.page.source), []).append(match.page)
        return matches

    def _broaden(self, keys: list[str]) -> None:
        """Ask for any of the words, since one page that has them all hides those that have some."""
        for query in self._affordable([" OR ".join(keys), *keys[:3]]):
            if len(self.parts) >= FEW:
                return
            self._search(query)

    def _try_parts_of_request(self, keys: list[str]) -> None:
        """Ask for neighbouring words, then single ones, until two searches in a row bring nothing new."""
        pairs = [" ".join(pair) for pair in itertools.pairwise(keys[:6])]
        longest = sorted(keys[2:], key=len, reverse=True)[:1]
        fruitless = 0
        for query in self._affordable([*pairs[::2], *pairs[1::2], *keys[:2], *longest]):
            known = len(self.parts)
            self._search(query)
            fruitless = fruitless + 1 if len(self.parts) == known else 0
            if fruitless == 2:
                return

    def _affordable(self, queries: list[str]) -> Iterator[str]:
        """Yield the queries that have not been asked, for as long as there is time."""
        for query in queries:
            if query.lower() not in self._asked and self._can_afford(SEARCHING, calls_to_come=2):
                yield query

    def _can_afford(self, allowance: float, *, calls_to_come: int) -> bool:
        is_within_allowance = self._calls < 2 or self._calls * self._quickest < allowance
        return is_within_allowance and self._deadline.left > 1.5 * calls_to_come * self._quickest

    @contextlib.contextmanager
    def _timed_call(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        self._calls += 1
        self._quickest = min(self._quickest, time.monotonic() - start)


def _found_only_alone(request: str, keys: list[str]) -> list[str]:
    """Return what gbrain finds only when asked for it alone: a path is one word there, and Chinese has no `OR`."""
    paths = re.findall(_PATH, request[: words.MAX_REQUEST])
    return [*paths[:3], *(key for key in keys if words.script(key[0]))]
