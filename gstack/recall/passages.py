"""The parts of a page that bear on a request, as whole sentences in the page's order."""

import re
import sqlite3
from functools import cached_property

from gstack.fulltext import ranking
from gstack.fulltext.words import Term
from gstack.page import Page
from gstack.printable import printable, short
from gstack.recall import sentences

GAP = "[…]"
STRETCH = 10_000  # Characters. A huge page is first weighed in stretches of this length
STRETCHES = 20  # How many of them are then weighed by the sentence
MISSES = 8  # Sentences that did not fit, after which only scraps would
FULL_SENTENCE = 80  # Bytes
REACH = 4  # Sentences on each side of a match that may explain it

_CONCLUSION = re.compile(
    r"decision|decided|summary|recommend|verdict|conclusion|outcome|tl;dr|open points|left out", re.I
)


class Passages:
    def __init__(self, page: Page, terms: list[Term], background: sqlite3.Connection) -> None:
        self.whole = printable(page.text).strip("\n")
        self._title = page.title
        self._terms = terms
        self._background = background

    def within(self, room: int) -> str:
        """Return the page if it fits in `room` bytes, else the best sentences that do."""
        if len(self.whole.encode()) <= room:
            return self.whole
        chosen: set[int] = set()
        said: set[str] = set()
        misses = 0
        for place in self._best_first:
            text = self._units[place].text.strip()
            if text in said:
                continue
            wider = chosen | self._with_companions(place)
            if len(self._joined(wider).encode()) <= room:
                chosen = wider
                said.add(text)
            else:
                misses += 1
                if misses == MISSES:
                    break
        return self._joined(chosen) or self._opening(room)

    @cached_property
    def _units(self) -> list[sentences.Unit]:
        if len(self.whole) <= STRETCH * STRETCHES:
            return sentences.units(self.whole)
        parts = re.findall(rf"(?s).{{1,{STRETCH}}}(?:\n\n|$)|.{{1,{STRETCH}}}\s|.{{{STRETCH}}}", self.whole)
        scores = self._scores(parts, ranking.K1)
        best = sorted(range(len(parts)), key=lambda place: -scores[place])[:STRETCHES]
        return sentences.units("\n\n".join(parts[place] for place in sorted({0, *best})))

    def _scores(self, texts: list[str], k1: float) -> list[float]:
        fields = [ranking.Fields("", "", text) for text in texts]
        return ranking.compare(fields, self._terms, self._background, k1)

    @cached_property
    def _best_first(self) -> list[int]:
        """The places of the units that are worth printing."""
        units = self._units
        texts = [f"{unit.heading}\n{unit.text}" for unit in units]
        title_score, *scores = self._scores([self._title, *texts], ranking.FTS5_K1)
        for place, unit in enumerate(units):
            # BM25 favours the shortest texts, and a few words say little.
            scores[place] *= min(1, len(unit.text.encode()) / FULL_SENTENCE) ** 0.5
        best = max(scores, default=0)
        page_was_found_whole = bool(title_score) or not best

        def near(place: int, block: int) -> float:
            """Return the best score in a block within reach, a little less for each sentence of distance."""
            around = range(max(0, place - REACH), min(len(units), place + REACH + 1))
            matches = [other for other in around if scores[other] and units[other].block == block]
            return max((scores[other] * 0.99 ** abs(other - place) for other in matches), default=0)

        def worth(place: int) -> float:
            unit = units[place]
            # The sentences around a match explain it, and less so those that open the next paragraph.
            value = 0.6 * scores[place] + 0.7 * near(place, unit.block) + 0.15 * near(place, unit.block - 1)
            value /= best or 1
            if _CONCLUSION.search(unit.heading):
                value += 0.4
            if page_was_found_whole:
                value += 0.1 / (1 + place / 4)
            return value

        worths = {place: worth(place) for place in range(len(units))}
        return sorted((place for place in worths if worths[place]), key=lambda place: -worths[place])

    def _with_companions(self, place: int) -> set[int]:
        """Return a unit with what it cannot do without: what its colon leads to, or its table's first row."""
        units = self._units
        places = {place}
        if units[place].text.strip().endswith((":", "：")) and place + 1 < len(units):
            places.add(place + 1)
        first_row = place
        while first_row and units[first_row].is_row and units[first_row - 1].is_row:
            first_row -= 1
        if units[first_row].heading == units[place].heading:
            places.add(first_row)
        return places

    def _opening(self, room: int) -> str:
        """Return the start of the best sentence, for when not one fits."""
        if room <= len("…".encode()):
            return ""
        if self._best_first:
            return short(self._units[self._best_first[0]].text, room)
        return short(self.whole[: 2 * room], room)

    def _joined(self, places: set[int]) -> str:
        """Return the units in the page's order, under their headings, with a mark for each gap."""
        text = ""
        last: int | None = None
        for place in sorted(places):
            unit = self._units[place]
            previous = None if last is None else self._units[last]
            has_gap = last is not None and place > last + 1
            if previous and previous.block == unit.block:
                if has_gap:
                    text += f"{GAP} "
            else:
                lines = [text.rstrip()]
                if has_gap:
                    lines.append(GAP)
                if previous is None or previous.heading != unit.heading:
                    lines.append(unit.heading)
                text = "".join(f"{line}\n" for line in lines if line)
            text += unit.text
            last = place
        return text.rstrip()
