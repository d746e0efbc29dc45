"""How well each card answers each sentence of a plan.

A shared word counts by how rare it is, and by where the card has it: most in the title and the statement of the
decision, least in the background. Rarity runs from 0 to 1 however many cards there are, so that scores from
different repositories can be compared.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gstack.recall.cards import stems
from gstack.recall.cards.cutting import Card
from gstack.recall.cards.queries import Query
from gstack.recall.cards.roles import Role

SUBJECT = 4.0  # How many uses a word counts for in a main card's title, or another card's heading
TITLE = 1.0  # In the record's title, for a card that has a heading of its own
STATEMENT = 2.5
USES = {Role.DECISION: 1.0, Role.SUMMARY: 0.8, Role.BODY: 0.8, Role.OPTION: 0.7, Role.CODE: 0.3}
OTHER_USES = 0.5
SATURATION = 1.5  # The uses at which a word has half of its weight
USUAL_LENGTH = 120  # Stems. In a longer card a use counts for less, and in a shorter ADR for more
TOGETHER = 0.25  # For words that one sentence of the card has
PAIR = 0.4  # For words that stand next to each other in both
IMAGINED_CARDS = 20  # Among very few cards, every word would look common
ABOUT = 0.5  # For words that make up a card's subject
ABOUT_ADR = 0.9  # Or an ADR's title
USUAL_QUERY = 10  # Stems. A longer sentence shares more words by chance
WEIGHED = 36  # Cards for each sentence


class Match(NamedTuple):
    card: int
    score: float
    shared: dict[str, float]  # The sentence's own stems that the card has, and what each gave


class Scorer:
    """An index of some cards, each given with its record's title, for the stems of some queries."""

    def __init__(self, cards: Sequence[tuple[Card, str]], queries: Sequence[Query]) -> None:
        self._wanted = {stem for query in queries for stem in (*query.own, *query.nearby)}
        self._presence: dict[str, dict[int, float]] = defaultdict(dict)
        self._lines: list[list[tuple[str, set[str]]]] = []
        self._subjects: list[tuple[list[str], float]] = []
        titles = list(dict.fromkeys(title for _, title in cards))
        title_stems = dict(zip(titles, stems.of_texts(titles), strict=True))
        for card, title in cards:
            self._add(card, " ".join(title_stems[title]))
        size = len(cards) + IMAGINED_CARDS
        self._rarity = {
            stem: stems.weight(stem) * math.log(size / len(having)) / math.log(size)
            for stem, having in self._presence.items()
        }

    def _add(self, card: Card, title: str) -> None:
        texts = [(title, TITLE if card.heading else SUBJECT), (card.heading_stems, SUBJECT)]
        is_adr = not card.heading and card.sentences[card.opening].role is Role.DECISION
        subject = card.heading_stems if card.heading else title
        self._subjects.append((list(dict.fromkeys(subject.split())), ABOUT_ADR if is_adr else ABOUT))
        length = sum(sentence.stems.count(" ") + 1 for sentence in card.sentences)
        dilution = max(0.4 if is_adr else 1, length / USUAL_LENGTH) ** 0.6
        for place, sentence in enumerate(card.sentences):
            if place == card.opening and not sentence.role.is_aside:
                texts.append((sentence.stems, STATEMENT))
            else:
                texts.append((sentence.stems, USES.get(sentence.role, OTHER_USES) / dilution))

        uses: dict[str, float] = defaultdict(float)
        lines = []
        for text, count in texts:
            shared = self._wanted.intersection(text.split())
            for stem in shared:
                uses[stem] += count
            if len(shared) > 1:
                lines.append((f" {text} ", shared))
        for stem, count in uses.items():
            self._presence[stem][len(self._lines)] = count / (count + SATURATION)
        self._lines.append(lines)

    def weights(self, query: Query) -> dict[str, float]:
        """Return what each stem of a query is worth, for those that some card has."""
        asked = query.own | query.nearby
        return {stem: weight * self._rarity[stem] for stem, weight in asked.items() if stem in self._rarity}

    def matches(self, query: Query) -> list[Match]:
        """Return the cards that best answer a sentence, the best first."""
        weights = self.weights(query)
        scores: dict[int, float] = defaultdict(float)
        for stem, weight in weights.items():
            for card, presence in self._presence[stem].items():
                scores[card] += weight * presence
        own = {stem: weight for stem, weight in weights.items() if stem in query.own}
        scale = min(1, USUAL_QUERY / len(query.own)) ** 0.3
        found = []
        for card in heapq.nlargest(WEIGHED, scores, key=scores.__getitem__):
            has = {stem: self._presence[stem].get(card, 0) for stem in own}
            shared = {stem: own[stem] * presence for stem, presence in has.items() if presence}
            if sum(map(stems.weight, shared)) > stems.EVERYDAY_WEIGHT:  # One everyday word is no match
                score = scores[card] + self._closeness(card, query, own) + self._aboutness(card, own)
                found.append(Match(card, scale * score, shared))
        return sorted(found, key=lambda match: -match.score)

    def _aboutness(self, card: int, weights: dict[str, float]) -> float:
        """Return the weight of the words that name the card's subject, by the share of the subject that they make."""
        subject, worth = self._subjects[card]
        named = [stem for stem in weights if stem in subject]
        if not named:
            return 0
        share = sum(map(stems.weight, named)) / sum(map(stems.weight, subject))
        return worth * max(weights[stem] for stem in named) * math.sqrt(share)

    def _closeness(self, card: int, query: Query, weights: dict[str, float]) -> float:
        """Return the most that one line of a card gains by having several of the words, or two side by side."""
        best = 0.0
        for text, has in self._lines[card]:
            shared = sorted(weights[stem] for stem in has if stem in weights)
            if len(shared) > 1:
                pairs = [
                    weights[a] + weights[b] for a, b in query.pairs if {a, b} <= has and f" {a} {b} " in text
                ]
                best = max(best, TOGETHER * sum(shared[:-1]) + PAIR * sum(pairs) / 2)
        return best
