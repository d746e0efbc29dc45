"""From scores by the sentence to one order of cards."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from gstack.recall.cards.decision import Decision, Touch
from gstack.recall.cards.queries import Query
from gstack.recall.cards.quoting import RULES_OUT
from gstack.recall.cards.roles import Role
from gstack.recall.cards.scoring import Match, Scorer
from gstack.records.record import Status

HALF = 1.5  # The score whose strength is 0.5
KEPT = 12  # Cards for each sentence
TURN = 0.1  # How much each better card for the same sentence lowers a card's merit
HEARD = 3  # Sentences of the plan that count for one card, or for one record
SUPPORT = 0.15  # The share that the second and third of those add to a card
TOPICAL = 0.1  # The share of a record's merit that each of its sections gains
PICKED = 0.8  # The merit that a decision has for being in a record that someone picked

# How much a card counts as a decision in force.
REQUIREMENT = 0.75
PROSE = 0.55
RULES_SOMETHING_OUT = 1.15
STANDING = {Status.PROPOSED: 0.75, Status.SUPERSEDED: 0.7, Status.RETIRED: 0.7}


class _Hit(NamedTuple):
    merit: float
    match: Match
    query: Query


class Ranking(NamedTuple):
    decisions: list[Decision]
    crowded: list[int]  # The plan's lines that plainly match more cards than are kept


def ranked(candidates: Sequence[Decision], asked: Sequence[Query], *, picked: bool) -> Ranking:
    """Return the candidates that match, the best first, each with the sentence that touches it.

    The decisions of `picked` records are returned even where they share no word with the plan.
    """
    scorer = Scorer([(each.card, each.record.title) for each in candidates], asked)
    hits: dict[int, list[_Hit]] = defaultdict(list)
    passed_over = []
    for query in asked:
        matches = scorer.matches(query)
        for hit in _in_turn(query, matches[:KEPT], candidates):
            hits[hit.match.card].append(hit)
        passed_over += [(query.line, match.card) for match in matches[KEPT:] if match.score >= HALF]
    crowded = sorted({line for line, card in passed_over if card not in hits and not picked})

    merits: dict[Decision, float] = {}
    for place, candidate in enumerate(candidates):
        if own := sorted(hits[place], key=lambda hit: -hit.merit)[:HEARD]:
            merits[_touched(candidate, own, scorer)] = own[0].merit + SUPPORT * sum(
                hit.merit for hit in own[1:]
            )
        elif picked:
            merits[replace(candidate, because="picked")] = 0

    topical = _merits_of_records(merits)
    for each in merits:
        gain = TOPICAL * topical[each.record.path] if each.card.heading else 0
        merits[each] += (gain + (PICKED if picked else 0)) * _bindingness(each)
    return Ranking(sorted(merits, key=lambda each: -merits[each]), crowded)


def _in_turn(query: Query, matches: list[Match], candidates: Sequence[Decision]) -> Iterator[_Hit]:
    """Yield one sentence's matches with their merits. A word counts for less each time that a card has answered it.

    So no sentence crowds out the others, and a sentence that makes two choices finds a card for each.
    """
    answered: Counter[str] = Counter()
    worth = {match.card: match.score * _bindingness(candidates[match.card]) for match in matches}

    def merit(match: Match) -> float:
        fresh = sum(gain / (1 + answered[stem]) for stem, gain in match.shared.items())
        return worth[match.card] * fresh / sum(match.shared.values())

    waiting = list(matches)
    for place in range(len(matches)):
        best = max(waiting, key=merit)
        yield _Hit(merit(best) / (1 + TURN * place), best, query)
        answered.update(best.shared.keys())
        waiting.remove(best)


def _touched(candidate: Decision, hits: list[_Hit], scorer: Scorer) -> Decision:
    best = hits[0]
    wanted: dict[str, float] = {}
    for hit in reversed(hits):
        wanted |= {
            stem: weight * hit.merit / best.merit for stem, weight in scorer.weights(hit.query).items()
        }
    return replace(
        candidate,
        plan_line=best.query.line,
        strength=best.match.score / (best.match.score + HALF),
        touches=tuple(Touch(hit.query.line, hit.match.score, hit.query.introduces) for hit in hits),
        shared=best.match.shared,
        wanted=wanted,
    )


def _merits_of_records(merits: dict[Decision, float]) -> dict[str, float]:
    """Return how much the plan is about each record, by the best of its matches on different lines."""
    by_line: dict[str, dict[int, float]] = defaultdict(dict)
    for each, merit in merits.items():
        lines = by_line[each.record.path]
        lines[each.plan_line] = max(merit, lines.get(each.plan_line, 0))
    return {path: sum(sorted(lines.values())[-HEARD:]) for path, lines in by_line.items()}


def _bindingness(candidate: Decision) -> float:
    card = candidate.card
    statement = card.sentences[card.opening]
    if statement.role is Role.DECISION:
        worth = 1.0
    elif re.search(r"\b(?:SHALL|MUST)\b", statement.text):
        worth = REQUIREMENT
    else:
        worth = PROSE
    if RULES_OUT.search(statement.text) or any(each.role is Role.OPTION for each in card.sentences):
        worth *= RULES_SOMETHING_OUT
    return worth * STANDING.get(candidate.record.status, 1)
