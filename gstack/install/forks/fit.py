"""How many edits it takes to turn each of upstream's texts into the user's.

The text alone cannot always name its base: an old text looks just like a newer one from which the user
deleted what was new. So this module returns every revision that it may come from, with its cost.
"""

import re
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache

from gstack import frontmatter
from gstack.install.forks import wording
from gstack.install.forks.history import History, Revision
from gstack.install.merge import blocks

MARGIN = 1  # A revision comes near if it takes at most this many edits more than the best
TELLING_TRIPLES = 3  # Fewer runs of three words may be shared by chance

_HEADING = re.compile(r"#{1,6} ")


@dataclass(frozen=True)
class Cost:
    """The edits that the user must have made. Their own additions are free, as every base needs them."""

    cuts: int = 0  # Places where one whole section is gone
    edits: int = 0  # Other places where upstream's text is gone or changed
    borrowed: int = 0  # The weight of the lines that only other revisions have

    @property
    def total(self) -> int:
        return self.cuts + self.edits + self.borrowed

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.cuts + other.cuts, self.edits + other.edits, self.borrowed + other.borrowed)


@dataclass(frozen=True)
class Fit:
    """A revision that the user's text may come from."""

    revision: Revision
    cost: Cost


@dataclass(frozen=True)
class _Unit:
    """A paragraph, or a line of anything else."""

    text: str
    level: int = field(default=0, compare=False)  # Of a heading


def find(history: History, text: str, revisions: list[Revision]) -> list[Fit]:
    """Return the revisions that come near, and those that would need only more deletions than the best.

    The list is empty if `text` mixes several revisions, as it does after an upgrade by hand.
    """
    return list(_find(history, text, tuple(revisions)))


@lru_cache(maxsize=256)  # A skill is fitted for its own sake, and again to date its siblings
def _find(history: History, text: str, revisions: tuple[Revision, ...]) -> list[Fit]:
    upstream = {revision.blob: history.text_without_banner(revision) for revision in revisions}
    lines = {line for each in upstream.values() for line in wording.lines_of(each)}
    kept = {line for line in lines if wording.contains(text, line)}
    # Only a line that some revision lacks can tell revisions apart.
    common = frozenset(lines).intersection(*map(wording.lines_of, upstream.values()))
    reworded = {line for line in lines - kept - common if wording.triples(line) & wording.triples(text)}
    borrowed = {blob: _borrowed(text, each, kept - common, reworded) for blob, each in upstream.items()}

    is_markdown = revisions[-1].path.endswith(".md")
    costs: dict[str, Cost] = {}
    for blob in sorted(upstream, key=borrowed.__getitem__):
        if any(borrowed[blob] > cost.total + MARGIN for cost in costs.values()):
            break
        costs[blob] = _removals(upstream[blob], text, is_markdown) + Cost(borrowed=borrowed[blob])

    best = min(costs.values(), key=lambda cost: cost.total)
    telling = [line for line in kept - common if wording.is_telling(line)]
    possible = {
        blob
        for blob, cost in costs.items()
        if (cost.total <= best.total + MARGIN or cost.borrowed <= best.borrowed)
        and all(wording.contains(upstream[blob], line) for line in telling)
    }
    return [Fit(revision, costs[revision.blob]) for revision in revisions if revision.blob in possible]


def likely(fits: list[Fit]) -> list[Fit]:
    """Return the cheapest fits, and those that only need one more section to have been deleted.

    Users often delete a section. They seldom delete exactly the lines, or the run of sections, that
    upstream added last.
    """
    least = min(fit.cost.total for fit in fits)
    allowed = max(least - fit.cost.cuts for fit in fits if fit.cost.total == least)
    return [fit for fit in near(fits) if fit.cost.total - fit.cost.cuts <= allowed]


def near(fits: list[Fit]) -> list[Fit]:
    """Return the fits that take about as few edits as the best one."""
    least = min((fit.cost.total for fit in fits), default=0)
    return [fit for fit in fits if fit.cost.total <= least + MARGIN]


def _borrowed(text: str, upstream: str, kept: set[str], reworded: set[str]) -> int:
    """Weigh the lines that `text` has, whole or reworded, and `upstream` has not.

    A long one counts for more than the margin, because users do not write upstream's words by chance.
    """
    weight = 0
    for line in kept - wording.lines_of(upstream):
        if not wording.contains(upstream, line):
            weight += MARGIN + 1 if wording.is_telling(line) else 1
    traces: set[wording.Triple] = set()
    for line in reworded:
        novel = wording.triples(line) - wording.triples(upstream)
        found = novel & wording.triples(text)
        if 2 * len(found) >= len(novel):
            traces |= found
    if len(traces) >= TELLING_TRIPLES:
        return max(weight, MARGIN + 1)
    return max(weight, min(len(traces), 1))


def _removals(upstream: str, text: str, is_markdown: bool) -> Cost:
    """Count the places where `text` lacks something of `upstream`."""
    old, new = _units(upstream, is_markdown), _units(text, is_markdown)
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    cost = Cost()
    for action, start, stop, _, _ in matcher.get_opcodes():
        if action not in ("delete", "replace"):
            continue
        headings = [index for index in range(start, stop) if is_markdown and _HEADING.match(old[index].text)]
        only_renamed = action == "replace" and headings == [stop - 1]
        if not headings or only_renamed or _has_several_sections(old[start:stop]):
            cost += Cost(edits=1)
            continue
        cost += Cost(cuts=1)
        # Where two sections end alike, the diff may start the cut at the end of the first.
        before_heading = old[start : headings[0]]
        if before_heading != old[stop : stop + len(before_heading)]:
            cost += Cost(edits=1)
    return cost


def _has_several_sections(units: list[_Unit]) -> bool:
    """Return whether these units are more than one section with its subsections."""
    levels = [unit.level for unit in units if unit.level]
    return levels.count(min(levels, default=0)) > 1


@lru_cache(maxsize=512)
def _units(text: str, is_markdown: bool) -> list[_Unit]:
    """Split a text into paragraphs and other lines, which compare equal however they are wrapped."""
    if not is_markdown:
        return [_Unit(line) for line in text.split("\n")]
    header, body = frontmatter.split(text)
    units = [_Unit(line.strip()) for line in (header or "").split("\n")]
    for block in blocks.parse(body.removesuffix("\n") + "\n"):
        units += [_Unit(line.strip(), block.level) for line in block.key.split("\n")]
    return [unit for unit in units if unit.text]
