"""The parts of a page that bear on a request, as whole sentences in the page's order.

Markdown is read by line and not parsed, since loading a parser would cost more than all the rest.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from gstack import secrets
from gstack.fulltext import ranking
from gstack.fulltext.words import Term
from gstack.page import Page
from gstack.text import one_line

GAP = "[…]"
LONGEST = 700  # Characters. A longer sentence is taken in parts
STRETCH, STRETCHES = 10_000, 20  # Characters; how many
MISSES = 8  # Sentences that did not fit, after which only scraps would

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_ITEM = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|\||>)")
_NOISE = re.compile(r"|\[[^\]]+\]: *\S+|<!--.*-->|[-=*_|: ]{3,}|Related: \[\[.*")  # Links, comments, rules
_STOP = re.compile(r"""[.!?]["'”’)*_]*\s+(?=[^\sa-z])|[。！？][」』”）]*\s*""")
_NO_END = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|Mr|Mrs|Ms|Dr|St|No|Fig|[A-Z])|^\s*\d+)$")
_CONCLUSION = re.compile(
    r"decision|decided|summary|recommend|verdict|conclusion|outcome|tl;dr|open points|left out", re.I
)
_UNSEEN = r"[\x00-\x08\x0e-\x1b\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def without_controls(text: str) -> str:
    """Return the text without what would steer a terminal or reorder what it shows."""
    return re.sub(_UNSEEN, "", re.sub(r"\x1b\[[\d;]*[mK]", "", text))


def printable(text: str) -> str:
    """Without credentials, terminal codes or any line end but LF."""
    return secrets.mask("\n".join(without_controls(text).splitlines()))


def short(text: str, size: int) -> str:
    """One printable line of at most `size` bytes."""
    line = one_line(printable(text)).encode()
    return line.decode() if len(line) <= size else line[: max(0, size - 3)].decode(errors="ignore") + "…"


class _Unit(NamedTuple):
    text: str  # A sentence with the space after it, or a block of code
    heading: str
    block: int  # Its paragraph, list item or table row

    @property
    def row(self) -> bool:
        return self.text.startswith("|")


def _blocks(text: str) -> Iterator[tuple[str, str]]:
    """Each heading, block of code, and paragraph, list item or table row, with its kind."""
    lines: list[str] = []
    fence = ""
    for line in [*text.split("\n"), ""]:
        if fence:
            lines.append(line)
            if line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                yield "code", "\n".join(lines)
                lines, fence = [], ""
            continue
        opening, heading, noise = _FENCE.match(line), _HEADING.match(line), _NOISE.fullmatch(line.strip())
        if lines and (opening or heading or noise or _ITEM.match(line)):
            yield "prose", " ".join(lines)
            lines = []
        fence = opening[1] if opening else ""
        if heading:
            yield "heading", line.strip()
        elif not noise:
            lines.append(line.strip())
    if lines:
        yield "code", "\n".join(lines)


def _sentences(text: str) -> Iterator[str]:
    start = 0
    for stop in _STOP.finditer(text):
        if not (stop[0][0] == "." and _NO_END.search(text[max(start, stop.start() - 8) : stop.start()])):
            yield text[start : stop.end()]
            start = stop.end()
    if text[start:]:
        yield text[start:]


def _pieces(kind: str, text: str) -> Iterator[str]:
    if kind == "code":
        whole = [text] if len(text) <= LONGEST else [f"{line}\n" for line in text.split("\n")[1:]]
    else:
        whole = [text] if text.startswith("|") else list(_sentences(text))
    for piece in filter(str.strip, whole):
        if len(piece) <= LONGEST:
            yield piece
        else:
            yield from re.findall(rf"(?s).{{1,{LONGEST // 3}}}(?:\s|$)|.{{{LONGEST // 3}}}", piece)


class Passages:
    def __init__(self, page: Page, terms: list[Term], background: sqlite3.Connection) -> None:
        self.whole = printable(page.text).strip("\n")
        self._title = page.title
        self._terms = terms
        self._background = background

    def _narrowed(self) -> str:
        """Of a huge page, only the opening and the best stretches are worth weighing by the sentence."""
        if len(self.whole) <= STRETCH * STRETCHES:
            return self.whole
        parts = re.findall(rf"(?s).{{1,{STRETCH}}}(?:\n\n|$)|.{{1,{STRETCH}}}\s|.{{{STRETCH}}}", self.whole)
        scores = ranking.compare(
            [ranking.Fields("", "", part) for part in parts], self._terms, self._background
        )
        best = sorted(range(len(parts)), key=lambda place: -scores[place])[:STRETCHES]
        return "\n\n".join(parts[place] for place in sorted({0, *best}))

    @cached_property
    def _units(self) -> list[_Unit]:
        units: list[_Unit] = []
        heading = ""
        for block, (kind, text) in enumerate(_blocks(self._narrowed())):
            if kind != "heading":
                units += [_Unit(piece, heading, block) for piece in _pieces(kind, text)]
            elif block or not text.startswith("# "):  # The title is printed anyway
                heading = text[:120]
        return units

    @cached_property
    def _order(self) -> list[int]:
        """The units worth printing, best first. The sentences around a match explain it."""
        texts = [ranking.Fields("", "", f"{unit.heading}\n{unit.text}") for unit in self._units]
        title, *scores = ranking.compare(
            [ranking.Fields("", "", self._title), *texts], self._terms, self._background, k1=1.2
        )
        # BM25 favours the shortest texts, and a few words say little.
        scores = [
            s * min(1, len(u.text.encode()) / 80) ** 0.5 for u, s in zip(self._units, scores, strict=True)
        ]
        best = max(scores, default=0) or 1
        around: dict[int, float] = defaultdict(float)
        for unit, score in zip(self._units, scores, strict=True):
            around[unit.block] = max(around[unit.block], score)
        # Where the title matches, or nothing does, the page as a whole is what was found.
        rest = 0.1 if title or not any(scores) else 0
        worth = [
            (0.6 * score + 0.7 * around[unit.block] + 0.15 * around[unit.block - 1]) / best
            + (0.4 if _CONCLUSION.search(unit.heading) else 0)
            + rest / (1 + place / 4)
            for place, (unit, score) in enumerate(zip(self._units, scores, strict=True))
        ]
        return sorted((place for place, value in enumerate(worth) if value), key=lambda place: -worth[place])

    def within(self, room: int) -> str:
        """At most `room` bytes."""
        if len(self.whole.encode()) <= room:
            return self.whole
        chosen: set[int] = set()
        said: set[str] = set()
        misses = 0
        for place in self._order:
            text = self._units[place].text.strip()
            if text in said:
                continue
            leads_in = text.endswith((":", "：")) and place + 1 < len(self._units)
            wider = chosen | {place, place + leads_in, *self._table_head(place)}
            if len(self._joined(wider).encode()) <= room:
                chosen = wider
                said.add(text)
            elif (misses := misses + 1) == MISSES:
                break
        return self._joined(chosen) or self._opening(room)

    def _table_head(self, place: int) -> list[int]:
        """A row means little without the names of its columns."""
        first = place
        while first and self._units[first].row and self._units[first - 1].row:
            first -= 1
        return [first] if self._units[first].heading == self._units[place].heading else []

    def _opening(self, room: int) -> str:
        """The last resort, when not one sentence fits."""
        best = short(self._units[self._order[0]].text if self._order else self.whole[: 2 * room], room)
        return best if room > 3 else ""

    def _joined(self, places: set[int]) -> str:
        text, last = "", -1
        for place in sorted(places):
            unit, before = self._units[place], self._units[last] if text else None
            gap = GAP if before and place > last + 1 else ""
            if before and before.block == unit.block:
                text += f"{gap} " if gap else ""
            else:
                heading = "" if before and before.heading == unit.heading else unit.heading
                text = "".join(f"{line}\n" for line in (text.rstrip(), gap, heading) if line)
            text, last = text + unit.text, place
        return text.rstrip()
