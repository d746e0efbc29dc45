"""A plan as queries: one for each sentence, since each may make a choice of its own."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from gstack.recall.cards import roles, sentences, stems
from gstack.recall.cards.roles import Role
from gstack.records import outline
from gstack.records.outline import Kind, Section

MAX_QUERIES = 600
MAX_TEXT = 300_000  # Characters of a plan that are read
KIND_WEIGHT = 0.75  # Of the word for a thing's kind, beside the thing's own name
PART_WEIGHT = 0.4  # Of `global` in `getGlobalConfig`
NEARBY_WEIGHT = 0.35  # Of the words of the heading and of the neighbouring sentences

_HEADER_FIELD = re.compile(
    r"(?im)^[*_ -]{0,6}(?:status|date|verdict|authors?|commit|replaces|amends|affects)[*_]*:.*"
)


class Query(NamedTuple):
    line: int
    own: dict[str, float]  # The sentence's stems, and those of their kinds, each with its weight
    nearby: dict[str, float]
    pairs: list[tuple[str, str]]  # Stems that stand next to each other
    words: list[str]  # Unstemmed, for the index of records
    introduces: bool = False  # Whether it is in the plan's title, opening or background


class Queries(NamedTuple):
    asked: list[Query]
    unread_from: int = 0  # The line at which a limit stopped the reading, if one did


def of_text(text: str, path: str = "") -> Queries:
    """Return the queries of a plan or a short request. `path` only tells its syntax."""
    found = list(itertools.islice(_all(text[:MAX_TEXT], path), MAX_QUERIES + 1))
    if len(found) > MAX_QUERIES:
        return Queries(found[:MAX_QUERIES], found[MAX_QUERIES].line)
    if len(text) > MAX_TEXT:
        return Queries(found, text.count("\n", 0, MAX_TEXT) + 1)
    return Queries(found)


def _all(text: str, path: str) -> Iterator[Query]:
    sections = outline.sections(text, path)
    has_parts = any(section.level > 1 for section in sections)
    for section in sections:
        role = roles.of_heading(section.heading)
        introduces = role is Role.BACKGROUND or (has_parts and section.level <= 1)
        subject = section.heading if role in (None, Role.DECISION) else ""
        for query in _of_section(section, subject):
            yield query._replace(introduces=introduces)


def _of_section(section: Section, subject: str) -> Iterator[Query]:
    if subject and (section.level == 1 or len(stems.words_of(subject)) > 2 or not section.blocks):
        yield from _of_paragraph([(section.line, subject)], "")
    for block in section.blocks:
        if block.kind is not Kind.FRONTMATTER:
            prose = sentences.of_block(block._replace(text=_HEADER_FIELD.sub("", block.text)))
            yield from _of_paragraph(list(itertools.islice(prose, 2 * MAX_QUERIES)), subject)


def _of_paragraph(paragraph: list[tuple[int, str]], heading: str) -> list[Query]:
    of_heading, *stemmed = stems.of_texts([heading, *(text for _, text in paragraph)])
    found = []
    for place, (line, text) in enumerate(paragraph):
        words = stems.words_of(text)
        kinds = [kind for word in words for kind in stems.kinds().get(word, ())]
        of_kinds, of_whole_words = stems.of_texts([" ".join(kinds), text.lower()])
        own = dict.fromkeys(stemmed[place], PART_WEIGHT)
        own |= dict.fromkeys(of_kinds, KIND_WEIGHT)
        own |= dict.fromkeys(of_whole_words, 1.0)
        around = itertools.chain(of_heading, *stemmed[max(0, place - 1) : place + 2])
        nearby = {stem: NEARBY_WEIGHT for stem in around if stem not in own}
        if own:
            pairs = list(dict.fromkeys(itertools.pairwise(stemmed[place])))
            found.append(Query(line, own, nearby, pairs, list(dict.fromkeys([*words, *kinds]))))
    return found
