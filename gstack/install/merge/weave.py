"""A three-way merge of rows of things, used for a text's sections and again for a section's blocks.

Things that all three rows have, even if reworded, are anchors, and are merged one by one.
What lies between two anchors is taken from the side that changed it, or else is a clash.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import Generic, TypeVar

from gstack.install.merge.blocks import Block, Clash, Piece

T = TypeVar("T")

ALIKE = 0.5
MAX_COMPARISONS = 40_000  # A longer stretch of changes is taken as rewritten, not reworded


class Weaver(ABC, Generic[T]):
    @abstractmethod
    def blocks(self, row: Sequence[T]) -> list[Block]: ...

    @abstractmethod
    def likeness(self, one: T, other: T) -> float:
        """ALIKE or more if one may be the other, edited."""

    @abstractmethod
    def twins(self, ours: T, theirs: T) -> bool:
        """Whether two additions are one, as when the user pasted upstream's by hand."""

    @abstractmethod
    def merge_one(self, base: T | None, ours: T, theirs: T) -> list[Piece]: ...

    @abstractmethod
    def side_by_side(self, base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[T] | None:
        """Both sides' changes between the same anchors, if they are safe to keep together."""

    def keys(self, row: Sequence[T]) -> list[Hashable]:
        return [tuple(block.key for block in self.blocks([thing])) for thing in row]

    def weave(self, base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[Piece]:
        mine, new = self._pair(base, ours), self._pair(base, theirs)
        pieces: list[Piece] = []
        b = o = t = 0
        for anchor in sorted(mine.keys() & new.keys()):
            pieces += self._between(base[b:anchor], ours[o : mine[anchor]], theirs[t : new[anchor]])
            pieces += self.merge_one(base[anchor], ours[mine[anchor]], theirs[new[anchor]])
            b, o, t = anchor + 1, mine[anchor] + 1, new[anchor] + 1
        return pieces + self._between(base[b:], ours[o:], theirs[t:])

    def _pair(self, base: Sequence[T], side: Sequence[T]) -> dict[int, int]:
        """Where each thing of the base is on one side. Pairs never cross."""
        pairs: dict[int, int] = {}
        for tag, b0, b1, s0, s1 in SequenceMatcher(None, self.keys(base), self.keys(side)).get_opcodes():
            if tag == "equal":
                pairs.update(zip(range(b0, b1), range(s0, s1), strict=True))
            elif (b1 - b0) * (s1 - s0) <= MAX_COMPARISONS:
                pairs.update((b0 + b, s0 + s) for b, s in self._pair_edited(base[b0:b1], side[s0:s1]))
        return pairs

    def _pair_edited(self, base: Sequence[T], side: Sequence[T]) -> list[tuple[int, int]]:
        ranked = sorted(
            (-self.likeness(old, new), b, s) for b, old in enumerate(base) for s, new in enumerate(side)
        )
        pairs: list[tuple[int, int]] = []
        for score, b, s in ranked:
            if -score >= ALIKE and all((b - other_b) * (s - other_s) > 0 for other_b, other_s in pairs):
                pairs.append((b, s))
        return pairs

    def _between(self, base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[Piece]:
        old, mine, new = self.keys(base), self.keys(ours), self.keys(theirs)
        if new in (old, mine):
            return [*self.blocks(ours)]
        if mine == old:
            return [*self.blocks(theirs)]
        if all(side == [key for key in old if key in side] for side in (mine, new)):  # Only deletions
            return [*self.blocks([thing for thing, key in zip(ours, mine, strict=True) if key in new])]
        if (around := self._around_twins(base, ours, theirs)) is not None:
            return around
        if (both := self.side_by_side(base, ours, theirs)) is not None:
            return [*self.blocks(both)]
        return [Clash(self.blocks(ours), self.blocks(theirs))]

    def _around_twins(self, base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[Piece] | None:
        """Uses additions that both sides made as anchors. What remains of the base must not straddle them."""
        if len(ours) * len(theirs) > MAX_COMPARISONS:
            return None
        old = set(self.keys(base))
        for o, mine in enumerate(ours):
            t = next((t for t, new in enumerate(theirs) if self.twins(mine, new)), None)
            if t is None or old.intersection(self.keys([mine, theirs[t]])):
                continue
            before = old.intersection(self.keys([*ours[:o], *theirs[:t]]))
            after = old.intersection(self.keys([*ours[o + 1 :], *theirs[t + 1 :]]))
            if not (before and after):
                return [
                    *self._between([] if after else base, ours[:o], theirs[:t]),
                    *self.merge_one(None, mine, theirs[t]),
                    *self._between(base if after else [], ours[o + 1 :], theirs[t + 1 :]),
                ]
        return None
