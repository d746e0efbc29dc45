"""Telling a match on what was decided from a match on words that a record merely contains.

A strength says how much a sentence and a card share, wherever the card has it. Someone who reads a whole check
also needs to know which decisions the plan speaks to the point of, and which of its lines makes the choice.
"""

from dataclasses import replace

from gstack.recall.cards import stems
from gstack.recall.cards.decision import Decision
from gstack.records.record import Status

CLEAR = 0.4  # The strength from which a match is not weak, wherever the card has the words
CLEAR_AT_MOST = 0.55  # It rises for a long plan, where each sentence is another chance of a match
USUAL_PLAN = 400  # Words
ON_THE_POINT = 0.2  # What the words of a card's subject and statement must give to a weaker match
SLIGHT = 0.3  # The strength below which a weak match needs a rare word to be shown
RARE = 0.4  # The weight of such a word
RIVAL = 0.5  # The share of the best sentence's score that one which makes a choice needs, to be named instead


def without_chance(ranked: list[Decision]) -> list[Decision]:
    """Return the decisions less those that barely match."""
    answered = {stem for each in ranked if not _is_weak(each, CLEAR) for stem in each.shared}
    return [each for each in ranked if not _is_weak(each, SLIGHT) or _has_a_clue(each, answered)]


def each_record_first(ranked: list[Decision]) -> list[Decision]:
    """Return each record's best decision ahead of the rest, so that no picked record goes unquoted."""
    best = {each.record.path: each for each in reversed(ranked)}
    return sorted(ranked, key=lambda each: each is not best[each.record.path])


def for_reading(decisions: list[Decision], plan: str) -> list[Decision]:
    """Return the decisions with the weak matches marked, and each beside the plan's line that chooses."""
    length = max(1, len(plan.split()) / USUAL_PLAN)
    bar = min(CLEAR_AT_MOST, CLEAR * length**0.25)
    return [replace(each, is_weak=_is_weak(each, bar), plan_line=_line_of_choice(each)) for each in decisions]


def _is_weak(decision: Decision, bar: float) -> bool:
    """Return whether a match is below the bar, and its words are beside the decision's point."""
    if not decision.shared or decision.strength >= bar:
        return False
    card = decision.card
    (subject,) = stems.of_texts([card.heading or decision.record.title])
    point = {*subject, *card.sentences[card.opening].stems.split()}
    return sum(decision.shared[stem] for stem in _telling(decision) if stem in point) <= ON_THE_POINT


def _has_a_clue(decision: Decision, answered: set[str]) -> bool:
    """Return whether a slight match has a rare word, which may be all that ties a plan to what it breaks.

    A word is no clue if a better match has `answered` it, or if the record has ended and cannot be broken.
    """
    if decision.record.status in (Status.SUPERSEDED, Status.RETIRED):
        return False
    return any(stem not in answered and decision.wanted.get(stem, 0) >= RARE for stem in _telling(decision))


def _telling(decision: Decision) -> list[str]:
    """Return the shared stems that are not everyday words."""
    return [stem for stem in decision.shared if stems.weight(stem) == 1]


def _line_of_choice(decision: Decision) -> int:
    """Return the best line that does more than introduce the plan, or else the best of all.

    An introduction names every subject, so it often shares the most words, but the conflict is further down.
    """
    for touch in decision.touches:
        if not touch.introduces and touch.score >= RIVAL * decision.touches[0].score:
            return touch.line
    return decision.plan_line
