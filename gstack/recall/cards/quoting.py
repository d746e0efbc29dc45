"""The words of a card that are printed: its statement, and the lines nearest to the plan."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gstack.recall.cards.cutting import DECIDES, Card, Sentence
from gstack.recall.cards.roles import LABELS, Role

GAP = "[…]"
SIZE = 300  # Characters, unless another size is asked for
DECIDED = 0.2  # What a line gains for being part of the decision itself
NEAREST = 3  # Lines, for each SIZE characters
LEEWAY = 0.3  # Of the size, by which the nearest line may exceed it
SAID = 0.5  # What a word still counts for once it has been quoted
NEAR = 0.35  # The weight of shared words from which a line is worth quoting

FORBIDS = 1.4  # For a line that rules something out
RULES_OUT = re.compile(r"(?i)\b(?:not|no|never|only|without|instead|rather than|regardless)\b")

REASONING = "(Reasoning)"  # The label of a rationale, consequence or example that is quoted apart

_AS_IT_WAS = re.compile(
    r"(?i)\W*(?:currently|previously|formerly|historically|originally|at present|until now|in the past|so far)\b"
    r"|\W*the (?:old|previous|former) |.*\b(?:has meant|had been|we used to)\b"
)
_MARKS = tuple(".:;,!?。|…")
_WORTH = {Role.DECISION: 1.0, Role.SUMMARY: 0.9, Role.BODY: 0.9, Role.OPTION: 0.9, Role.EXCLUDED: 0.8}
_WORTH |= {Role.REASON: 0.6, Role.REMOVED: 0.6}


class Words(NamedTuple):
    line: int
    text: str


def quote(card: Card, wanted: Mapping[str, float], size: int = SIZE) -> Words:
    """Return about `size` characters of a card. `wanted` weighs the stems of the plan's sentence.

    The statement always comes first, and a line that is not the decision is labelled.
    """
    card = _with_past_as_background(card)
    statement = card.sentences[card.opening]
    chosen = {card.opening: _cut(statement.text, size)}

    def add(place: int, leeway: int = 0) -> bool:
        room = size + leeway - len(_joined(card, chosen))
        text = card.sentences[place].text
        if place in chosen or text in chosen.values() or room < min(len(text) * 0.7, 120):
            return False
        chosen[place] = _cut(text, room + size // 8)
        return True

    following = _following(card)
    if following and statement.text.endswith(":"):
        add(following[0], leeway=len(statement.text))  # The statement only leads in to it
    nearest = list(itertools.islice(_nearest(card, wanted), NEAREST * max(1, size // SIZE)))
    if nearest:
        add(nearest[0], leeway=int(size * LEEWAY))
    further = _further_decisions(card) if size > SIZE else []
    for place in (*nearest[1:NEAREST], *further, *nearest[NEAREST:]):
        add(place)
    for place in following:
        if place not in chosen and not add(place):
            break
    return Words(statement.line, _joined(card, chosen))


def _with_past_as_background(card: Card) -> Card:
    """Return a card in which a sentence on how things were is background, in whatever section it stands."""
    sentences = list(card.sentences)
    for place, sentence in enumerate(sentences):
        if place != card.opening and not sentence.role.is_aside and _AS_IT_WAS.match(sentence.text):
            sentences[place] = sentence._replace(role=Role.BACKGROUND)
    return card._replace(sentences=sentences)


def _further_decisions(card: Card) -> list[int]:
    """Return the places of the sentences such as `We will ...`, of which one record may have many."""
    return [
        place
        for place, sentence in enumerate(card.sentences)
        if sentence.role is Role.DECISION
        and DECIDES.search(sentence.text)
        and not sentence.text.endswith(":")
    ]


def _following(card: Card) -> list[int]:
    """Return the places of the sentences that go on from the statement."""
    places = []
    role = card.sentences[card.opening].role
    for place in range(card.opening + 1, min(card.opening + 8, len(card.sentences))):
        is_announced = card.sentences[place - 1].text.endswith(":")
        own = card.sentences[place].role
        if own is not role and not (own is Role.CODE and is_announced):
            break
        places.append(place)
    return places


def _nearest(card: Card, wanted: Mapping[str, float]) -> Iterator[int]:
    """Yield the places of the sentences that share most with the plan, beyond what has been said before them."""
    said = set(card.sentences[card.opening].stems.split()) | set(card.heading_stems.split())
    shared = {
        place: sorted(wanted.keys() & sentence.stems.split())
        for place, sentence in enumerate(card.sentences)
        if place != card.opening and not sentence.text.endswith(":")  # Such a line only leads in to others
    }

    def nearness(place: int) -> float:
        if not shared[place]:
            return 0
        weight = sum(wanted[stem] * (SAID if stem in said else 1) for stem in shared[place])
        sentence = card.sentences[place]
        if sentence.role is Role.DECISION:
            weight += DECIDED
        return weight * _worth(sentence)

    while shared:
        best = max(shared, key=nearness)
        if nearness(best) < NEAR:
            return
        yield best
        said.update(shared.pop(best))


def _worth(sentence: Sentence) -> float:
    """Return how well a line serves to show a conflict. One that rules something out serves best."""
    return _WORTH.get(sentence.role, 0) * (FORBIDS if RULES_OUT.search(sentence.text) else 1)


def _joined(card: Card, chosen: dict[int, str]) -> str:
    """Return the statement, then what else was decided, and last what was not, each kind under its label."""

    def order(place: int) -> tuple[bool, bool, int]:
        return place != card.opening, card.sentences[place].role.is_aside, place

    pieces: list[str] = []
    last = -1
    for place in sorted(chosen, key=order):
        role = card.sentences[place].role
        goes_on = bool(pieces) and place == last + 1
        if pieces and not goes_on:
            pieces.append(GAP)
        if role.is_aside and not (goes_on and card.sentences[last].role is role):
            pieces.append(LABELS[role])
        elif pieces and _is_reasoning(card.sentences[place]) and not _is_reasoning(card.sentences[last]):
            pieces.append(REASONING)
        elif goes_on and not pieces[-1].rstrip("*_").endswith(_MARKS):
            pieces[-1] += ";"  # Items of a list
        pieces.append(chosen[place])
        last = place
    return " ".join(pieces)


def _is_reasoning(sentence: Sentence) -> bool:
    """Return whether a sentence explains the decision. The steps of a specification's scenario are part of it."""
    return sentence.role is Role.REASON and not re.search(
        r"\b(?:GIVEN|WHEN|THEN|AND|SHALL|MUST)\b", sentence.text
    )


def _cut(text: str, size: int) -> str:
    if len(text) <= size:
        return text
    return f"{text[:size].rpartition(' ')[0] or text[:size]}…"
