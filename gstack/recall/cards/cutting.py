"""Cutting one file into cards.

The first card is the file's main one. It opens with what the file decided, and takes in what explains that:
background, options and consequences. An ADR has no other. In a design or a specification, each section with
a subject of its own is a further card.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gstack.printable import printable
from gstack.recall.cards import roles, sentences, stems
from gstack.recall.cards.roles import Role
from gstack.records import markup, outline
from gstack.records.outline import Block, Kind, Section

LONGEST_ADR = 120  # Sentences. A longer one is cut by section, like a design

_TASK = re.compile(r"\[[ xX~-]\]")
_FIELD = re.compile(r"[*_]{0,2}[^\W\d][\w -]{0,24}[*_]{0,2}:|\||:[\w -]+:")
_FILLER = re.compile(r"(?i)\W*(?:note\b|[a-z]+[^\w:]*$)")  # A remark, or a lone word
DECIDES = re.compile(
    r"(?i)\b(?:we(?:'ll| will| shall| are going to| are using| (?:have |'ve )?(?:decided|chosen?|agreed|selected))"
    r"|we've (?:decided|chosen)|(?:was|been|is) (?:chosen|decided|selected|agreed)|decision (?:is|was|has been)"
    r"|chosen options?|decided to)\b(?! against)"
)


class Sentence(NamedTuple):
    line: int
    text: str
    role: Role
    stems: str = ""  # With a space between them


class Card(NamedTuple):
    heading: str  # Empty for a main card
    heading_stems: str
    sentences: list[Sentence]
    opening: int  # The place of the sentence that states the decision


class _Part(NamedTuple):
    """A section, read."""

    section: Section
    role: Role
    sentences: list[Sentence]


def cut(text: str, path: str = "") -> list[Card]:
    """Return the cards of a file, with credentials masked. `path` only tells its syntax."""
    parts = list(_parts(outline.sections(printable(text), path)))
    groups = [("", parts)] if _is_one_decision(parts) else _by_subject(parts)
    cards = []
    for heading, group in groups:
        found = [sentence for part in group for sentence in part.sentences]
        if found:
            heading_stems, *stemmed = stems.of_texts([heading, *(sentence.text for sentence in found)])
            found = [each._replace(stems=" ".join(own)) for each, own in zip(found, stemmed, strict=True)]
            cards.append(Card(heading, " ".join(heading_stems), found, _opening(found)))
    return cards


def _parts(sections: list[Section]) -> Iterator[_Part]:
    title = next((section for section in sections if section.heading), None)
    if title and roles.of_heading(title.heading) and not (title.level == 1 and ":" in title.heading):
        title = None
    for section in sections:
        is_head = section is title or not section.heading
        headings = [*section.parents, section.heading]
        if title and headings[0] == title.heading and (title.level == 1 or is_head):
            headings = headings[1:]
        role = _role_under(headings)
        found = list(_sentences(section.blocks, role, is_head=is_head))
        if not is_head and role is not Role.CLERICAL and roles.names_subject(section.heading):
            found.insert(0, Sentence(section.line, f"{_subject(section).rstrip(':')}:", _heading_role(role)))
        yield _Part(section._replace(heading="") if is_head else section, role, found)


def _heading_role(role: Role) -> Role:
    return Role.BODY if role is Role.SUMMARY else role


def _subject(section: Section) -> str:
    return re.sub(r"^(?:\d+[.)]\s+|Requirement: )", "", markup.plain(section.heading[:200]))


def _role_under(headings: list[str]) -> Role:
    """Return a section's role. Whatever stands under `Alternatives` is one, unless it is called the decision."""
    role = Role.BODY
    for heading in headings:
        own = roles.of_heading(heading)
        if own is None:
            role = Role.BODY if role in (Role.CLERICAL, Role.SUMMARY) else role
        elif (
            not role.is_aside
            or own.is_aside
            or (own is Role.DECISION and not _is_an_options_verdict(headings))
        ):
            role = Role.OPTION if role is Role.OPTION and own is Role.BACKGROUND else own
    return role


def _is_an_options_verdict(headings: list[str]) -> bool:
    """Return whether the last heading lies inside one option, where `Decision: rejected` is of that option."""
    return len(headings) > 2 and roles.of_heading(headings[-3]) is Role.OPTION


def _sentences(blocks: tuple[Block, ...], section_role: Role, *, is_head: bool) -> Iterator[Sentence]:
    """Yield a section's sentences. A label holds for its paragraph and for the list that follows it."""
    list_role = section_role
    label_is_alone = False
    for block in blocks:
        if block.kind is Kind.FRONTMATTER or _TASK.match(block.text):
            continue
        labelled, rest = roles.of_label(block.text)
        if section_role is Role.OPTION or (section_role.is_aside and labelled is Role.REASON):
            labelled, rest = None, block.text
        if block.kind is Kind.PARAGRAPH and (labelled or not label_is_alone):
            list_role = labelled or _announced(block.text) or section_role
            role = labelled or section_role
        elif list_role is Role.OPTION and labelled is not Role.DECISION:
            role = list_role
        else:
            role = labelled or list_role
            if labelled and not rest:
                list_role = labelled
        label_is_alone = bool(labelled and not rest)
        if role is Role.CLERICAL or label_is_alone:
            continue
        if is_head and labelled is None and _FIELD.match(block.text):
            continue
        if labelled is Role.DECISION:
            skipped = block.text.count("\n") - rest.count("\n")
            block = block._replace(text=rest, line=block.line + skipped)
        yield from _of_block(block, role)


def _of_block(block: Block, role: Role) -> Iterator[Sentence]:
    if block.kind is Kind.CODE and not role.is_aside:
        role = Role.CODE
    for line, text in sentences.of_block(block):
        if roles.of_label(text)[0] is Role.OPTION:
            role = Role.OPTION
        yield Sentence(line, text, role)


def _announced(paragraph: str) -> Role | None:
    """Return the role of a list that a paragraph such as `We discussed three options:` leads in to."""
    if re.search(r"(?i)\b(?:options|alternatives|approaches)\b[^.:]{0,40}:\W*$", paragraph[-200:]):
        return Role.OPTION
    return None


def _is_one_decision(parts: list[_Part]) -> bool:
    """Return whether the file is laid out as an ADR: one section called `Decision`, and not too long."""
    deciding = [
        part.section.heading for part in parts if roles.of_heading(part.section.heading) is Role.DECISION
    ]
    if len(deciding) != 1 or re.search(r"(?i)decisions", deciding[0]):
        return False
    return sum(len(part.sentences) for part in parts) <= LONGEST_ADR


def _by_subject(parts: list[_Part]) -> list[tuple[str, list[_Part]]]:
    """Return the sections of the main card, and then those of each subject with its heading."""
    main: list[_Part] = []
    groups = [("", main)]
    current, level = main, 0
    for part in parts:
        heading = part.section.heading
        if part.section.level <= level:
            current, level = main, 0
        explains = part.role is Role.REASON or (part.role.is_aside and part.role is not Role.REMOVED)
        if heading and roles.names_subject(heading) and not explains and len(part.sentences) > 0:
            current, level = [], part.section.level
            groups.append((_subject(part.section), current))
            part = part._replace(sentences=part.sentences[1:])  # The heading is the card's own
        current.append(part)
    return groups


def _opening(found: list[Sentence]) -> int:
    """Return the place of the sentence that best states what was decided."""
    for role in (Role.DECISION, Role.SUMMARY, Role.BODY, Role.REASON):
        places = [place for place, sentence in enumerate(found) if sentence.role is role]
        if role is Role.DECISION:
            explicit = [place for place in places[:12] if DECIDES.search(found[place].text)]
            if explicit and (explicit[0] == places[0] or not _is_statement(found[places[0]].text)):
                return explicit[0]
        if places:
            return next((place for place in places[:4] if not _FILLER.match(found[place].text)), places[0])
    return 0


def _is_statement(text: str) -> bool:
    """Return whether a section's first sentence can stand for it, and does not merely lead up to the decision."""
    return not re.search(
        r"(?i)\b(?:discussed|considered|explored|evaluated|looked at|there (?:are|were|is))\b", text
    )
