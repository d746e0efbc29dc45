"""A three-way merge of lists, used for a text's sections and again for a section's blocks.

Parts that all three lists have, even if reworded, are anchors, and are merged one by one.
What lies between two anchors is taken from the side that changed it, or else is a clash.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from typing import Generic, TypeVar

from gstack.install.merge.blocks import Block, Clash, Piece

Part = TypeVar("Part")

ALIKE = 0.5
MAX_COMPARISONS = 40_000  # A longer stretch of changes is taken as rewritten, not reworded


class Weaver(ABC, Generic[Part]):
    """The merge itself. A subclass gives the rules for one kind of part."""

    @abstractmethod
    def blocks(self, parts: Sequence[Part]) -> list[Block]:
        """Return the blocks that these parts are made of."""

    @abstractmethod
    def likeness(self, one: Part, other: Part) -> float:
        """Return ALIKE or more if one part may be the other, edited."""

    @abstractmethod
    def are_twins(self, ours: Part, theirs: Part) -> bool:
        """Return whether two additions are the same, as when the user pasted upstream's by hand."""

    @abstractmethod
    def merge_one(self, base: Part | None, ours: Part, theirs: Part) -> list[Piece]:
        """Merge an anchor, or two twins, which have no base."""

    @abstractmethod
    def side_by_side(
        self, base: Sequence[Part], ours: Sequence[Part], theirs: Sequence[Part]
    ) -> list[Part] | None:
        """Return both sides' changes between the same anchors, or None if it is unsafe to keep both."""

    def keys(self, parts: Sequence[Part]) -> list[Hashable]:
        """Return a value for each part that is equal for parts that differ only in wrapping."""
        return [tuple(block.key for block in self.blocks([part])) for part in parts]

    def weave(self, base: Sequence[Part], ours: Sequence[Part], theirs: Sequence[Part]) -> list[Piece]:
        """Merge three lists of parts."""
        in_ours, in_theirs = self._positions(base, ours), self._positions(base, theirs)
        pieces: list[Piece] = []
        base_start = our_start = their_start = 0
        for anchor in sorted(in_ours.keys() & in_theirs.keys()):
            our_anchor, their_anchor = in_ours[anchor], in_theirs[anchor]
            pieces += self._merge_between(
                base[base_start:anchor], ours[our_start:our_anchor], theirs[their_start:their_anchor]
            )
            pieces += self.merge_one(base[anchor], ours[our_anchor], theirs[their_anchor])
            base_start, our_start, their_start = anchor + 1, our_anchor + 1, their_anchor + 1
        return pieces + self._merge_between(base[base_start:], ours[our_start:], theirs[their_start:])

    def _positions(self, base: Sequence[Part], side: Sequence[Part]) -> dict[int, int]:
        """Map the index of each part of the base to its index on one side, if it is still there."""
        positions: dict[int, int] = {}
        matcher = SequenceMatcher(None, self.keys(base), self.keys(side))
        for action, start, stop, side_start, side_stop in matcher.get_opcodes():
            if action == "equal":
                positions.update(zip(range(start, stop), range(side_start, side_stop), strict=True))
            elif (stop - start) * (side_stop - side_start) <= MAX_COMPARISONS:
                for index, side_index in self._edited_pairs(base[start:stop], side[side_start:side_stop]):
                    positions[start + index] = side_start + side_index
        return positions

    def _edited_pairs(self, base: Sequence[Part], side: Sequence[Part]) -> list[tuple[int, int]]:
        """Pair the indexes of parts with those of their edited forms, most alike first. Pairs never cross."""
        scores = {
            (index, side_index): self.likeness(old, new)
            for index, old in enumerate(base)
            for side_index, new in enumerate(side)
        }
        pairs: list[tuple[int, int]] = []
        for pair in sorted(scores, key=scores.__getitem__, reverse=True):
            if scores[pair] >= ALIKE and all(_keep_their_order(pair, other) for other in pairs):
                pairs.append(pair)
        return pairs

    def _merge_between(
        self, base: Sequence[Part], ours: Sequence[Part], theirs: Sequence[Part]
    ) -> list[Piece]:
        """Merge what lies between two anchors."""
        base_keys, our_keys, their_keys = self.keys(base), self.keys(ours), self.keys(theirs)
        if their_keys in (base_keys, our_keys):
            return [*self.blocks(ours)]
        if our_keys == base_keys:
            return [*self.blocks(theirs)]
        if _only_deletes(our_keys, base_keys) and _only_deletes(their_keys, base_keys):
            kept_by_both = [part for part, key in zip(ours, our_keys, strict=True) if key in their_keys]
            return [*self.blocks(kept_by_both)]
        if (pieces := self._merge_around_twins(base, ours, theirs)) is not None:
            return pieces
        if (both := self.side_by_side(base, ours, theirs)) is not None:
            return [*self.blocks(both)]
        return [Clash(self.blocks(ours), self.blocks(theirs))]

    def _merge_around_twins(
        self, base: Sequence[Part], ours: Sequence[Part], theirs: Sequence[Part]
    ) -> list[Piece] | None:
        """Merge with an addition that both sides made as the anchor. Return None if there is none."""
        if len(ours) * len(theirs) > MAX_COMPARISONS:
            return None
        base_keys = set(self.keys(base))

        def has_base(*parts: Part) -> bool:
            return not base_keys.isdisjoint(self.keys(parts))

        for our_index, part in enumerate(ours):
            twins = (index for index, other in enumerate(theirs) if self.are_twins(part, other))
            their_index = next(twins, None)
            if their_index is None or has_base(part, theirs[their_index]):
                continue
            before = ours[:our_index], theirs[:their_index]
            after = ours[our_index + 1 :], theirs[their_index + 1 :]
            twin = self.merge_one(None, part, theirs[their_index])
            # What remains of the base must lie on one side of the anchor.
            if not has_base(*after[0], *after[1]):
                return self._merge_between(base, *before) + twin + self._merge_between([], *after)
            if not has_base(*before[0], *before[1]):
                return self._merge_between([], *before) + twin + self._merge_between(base, *after)
        return None


def _keep_their_order(pair: tuple[int, int], other: tuple[int, int]) -> bool:
    """Return whether one pair of indexes comes strictly before the other in both lists."""
    return (pair[0] - other[0]) * (pair[1] - other[1]) > 0


def _only_deletes(side: list[Hashable], base: list[Hashable]) -> bool:
    return side == [key for key in base if key in side]
