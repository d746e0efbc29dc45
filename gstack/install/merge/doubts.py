"""Changes that merge without touching each other, and are wrong together. Each becomes a clash."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from gstack.install.merge.blocks import Block, Clash, Piece
from gstack.install.merge.lines import TELLING_WORDS

ECHO_PAIRS = 6  # An addition with fewer new word pairs resembles others by chance
ECHO_SHARE = 0.6  # Of those pairs, that the user's additions must have too

WordPair = tuple[str, str]


def mark_doubts(
    pieces: Sequence[Piece], base: list[Block], ours: list[Block], theirs: list[Block]
) -> list[Piece]:
    """Return the merged pieces with a clash in place of each doubtful block.

    That is a block that is doubled, that came back after it was deleted, or that upstream added
    and the user has already written in other words.
    """
    in_base, in_ours, in_theirs = (Counter(block.key for block in side) for side in (base, ours, theirs))
    old_pairs = _word_pairs(base)
    only_ours = in_ours.keys() - in_theirs.keys()
    our_pairs = _word_pairs(piece for piece in pieces if isinstance(piece, Block) and piece.key in only_ours)
    seen: Counter[str] = Counter()
    marked: list[Piece] = []
    for piece in pieces:
        if not isinstance(piece, Block) or not _is_telling(piece):
            marked.append(piece)
            continue
        key = piece.key
        seen[key] += 1
        is_surplus = seen[key] > _expected_count(in_base[key], in_ours[key], in_theirs[key])
        is_only_theirs = key in in_theirs and key not in in_ours
        is_echo = is_only_theirs and _echoes(_word_pairs([piece]) - old_pairs, our_pairs)
        if is_echo or (is_surplus and key in in_theirs):
            marked.append(Clash([], [piece]))
        elif is_surplus and key in in_ours:
            marked.append(Clash([piece], []))
        else:
            marked.append(piece)
    return marked


def _is_telling(block: Block) -> bool:
    """Return whether a block is unlikely to repeat by chance."""
    return block.level > 0 or len(block.words) >= TELLING_WORDS


def _expected_count(in_base: int, in_ours: int, in_theirs: int) -> int:
    """Return how often a block should occur in the merge. A change that both sides made counts once."""
    added = max(0, in_ours - in_base, in_theirs - in_base)
    removed = max(0, in_base - in_ours, in_base - in_theirs)
    return in_base + added - removed


def _word_pairs(blocks: Iterable[Block]) -> set[WordPair]:
    return {pair for block in blocks for pair in pairwise(block.words)}


def _echoes(new_pairs: set[WordPair], our_pairs: set[WordPair]) -> bool:
    """Return whether the user's additions already say most of what is new in a block."""
    return len(new_pairs) >= ECHO_PAIRS and len(new_pairs & our_pairs) >= ECHO_SHARE * len(new_pairs)
