"""Changes that merge without touching each other, and are wrong together. Each becomes a clash."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from gstack.install.merge.blocks import Block, Clash, Piece
from gstack.install.merge.lines import TELLING_WORDS

ECHO_PAIRS = 6  # An addition with fewer new word pairs resembles others by chance
ECHO_SHARE = 0.6


def mark_doubts(
    pieces: Sequence[Piece], base: list[Block], ours: list[Block], theirs: list[Block]
) -> list[Piece]:
    """Finds a block that is doubled, one that came back after deletion, and two takes on one addition."""
    old, mine, new = (Counter(block.key for block in row) for row in (base, ours, theirs))
    known = _word_pairs(base)
    ours_alone = mine.keys() - new.keys()
    said = _word_pairs(piece for piece in pieces if isinstance(piece, Block) and piece.key in ours_alone)
    seen: Counter[str] = Counter()
    marked: list[Piece] = []
    for piece in pieces:
        if isinstance(piece, Block) and (piece.level or len(piece.words) >= TELLING_WORDS):
            key = piece.key
            seen[key] += 1
            if key in new and key not in mine and _echoes(_word_pairs([piece]) - known, said):
                piece = Clash([], [piece])
            elif (key in mine or key in new) and seen[key] > _expected(old[key], mine[key], new[key]):
                piece = Clash([], [piece]) if key in new else Clash([piece], [])
        marked.append(piece)
    return marked


def _expected(old: int, mine: int, new: int) -> int:
    """How often a block should occur, given how often each text has it. A change made by both counts once."""
    return old + max(0, mine - old, new - old) + min(0, mine - old, new - old)


def _word_pairs(blocks: Iterable[Block]) -> set[tuple[str, str]]:
    return {pair for block in blocks for pair in pairwise(block.words)}


def _echoes(fresh: set[tuple[str, str]], said: set[tuple[str, str]]) -> bool:
    return len(fresh) >= ECHO_PAIRS and len(fresh & said) >= ECHO_SHARE * len(fresh)
