"""Questions to a brain, as many as its speed allows.

Without embeddings, one gbrain search gives about five pages and weighs no word by its rarity. So it is asked
in several short ways, and what comes back is ranked here.
"""

import contextlib
import itertools
import math
import re
import time
from collections.abc import Callable, Iterator

from gstack.brain.protocol import Brain, Hit
from gstack.clock import Deadline
from gstack.fulltext import words
from gstack.page import Page

FEW = 3  # With fewer pages, a search is broadened
HITS = 20
SEARCHING = 2.0  # Seconds of calls, at the brain's best speed, after which no more searches are made
READING = 5.0  # And after which only the pages that will be printed are read


def _unreached(request: str, keys: list[str]) -> list[str]:
    """What gbrain finds only when asked for it alone: a path is one word there, and in Chinese it has no `OR`."""
    paths = re.findall(r"(?<![\w./~-])[./~]*\w[\w-]+(?:[./][\w-]+)+", request[: words.MAX_REQUEST])
    return [*paths[:3], *(key for key in keys if words.script(key[0]))]


class Asker:
    def __init__(self, brain: Brain, deadline: Deadline, wanted: Callable[[str, str], bool]) -> None:
        self.hits: dict[tuple[str, str], list[Hit]] = {}  # By slug and source
        self.by_meaning: list[tuple[str, str]] = []  # Those that embeddings found for the request, best first
        self._brain = brain
        self._deadline = deadline
        self._wanted = wanted
        self._asked: set[str] = set()
        self._calls = 0
        self._quickest = math.inf  # Which leaves out the brain's start, and any passing load

    @contextlib.contextmanager
    def _call(self) -> Iterator[None]:
        start = time.monotonic()
        yield
        self._calls += 1
        self._quickest = min(self._quickest, time.monotonic() - start)

    def _affords(self, allowance: float, calls_to_come: int) -> bool:
        within = self._calls < 2 or self._calls * self._quickest < allowance
        return within and self._deadline.left > 1.5 * calls_to_come * self._quickest

    def may_read_more(self) -> bool:
        return self._affords(READING, 1)

    def read(self, slug: str, source: str) -> Page | None:
        with self._call():
            return self._brain.get(slug, source)

    def search(self, request: str) -> None:
        """Fills `hits`, which keeps what was found before an error."""
        keys = list(dict.fromkeys(key.lower() for key in words.keys(request)))[: words.MAX_KEYS]
        # Plain words, since quotation marks and dashes are operators there.
        first = self._search(" ".join(words.split(request)))
        self.by_meaning = list(dict.fromkeys((hit.slug, hit.source) for hit in first if hit.by_meaning))
        with self._deadline.within(self._deadline.left * 0.7):  # A search that hangs leaves time for reading
            for query in self._affordable(_unreached(request, keys)):
                self._search(query)
            self._broaden(keys)
            if len(self.hits) >= FEW:
                self._probe(keys)

    def _search(self, query: str) -> list[Hit]:
        self._asked.add(query.lower())
        with self._call():
            hits = [hit for hit in self._brain.search(query, HITS) if self._wanted(hit.slug, hit.source)]
        for hit in hits:
            self.hits.setdefault((hit.slug, hit.source), []).append(hit)
        return hits

    def _affordable(self, queries: list[str]) -> Iterator[str]:
        return (q for q in queries if q.lower() not in self._asked and self._affords(SEARCHING, 2))

    def _broaden(self, keys: list[str]) -> None:
        """One page that has every word hides those that have some."""
        for query in self._affordable([" OR ".join(keys), *keys[:3]]):
            if len(self.hits) >= FEW:
                return
            self._search(query)

    def _probe(self, keys: list[str]) -> None:
        """Neighbouring words, then single ones, until two in a row bring nothing new."""
        pairs = [" ".join(pair) for pair in itertools.pairwise(keys[:6])]
        longest = sorted(keys[2:], key=len, reverse=True)[:1]
        idle = 0
        for query in self._affordable([*pairs[::2], *pairs[1::2], *keys[:2], *longest]):
            before = len(self.hits)
            self._search(query)
            idle = idle + 1 if len(self.hits) == before else 0
            if idle == 2:
                return
