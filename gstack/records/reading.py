"""Reading one record's text into facts. Every format goes through here."""

import contextlib
import re
from typing import Any

from gstack import frontmatter
from gstack.errors import GstackError
from gstack.records import (
    affects,
    dates,
    fields,
    formats,
    links,
    names,
    outline,
    sections,
    standing,
    templates,
    titles,
)
from gstack.records.facts import Facts
from gstack.records.fields import Field
from gstack.records.finding import Candidate
from gstack.records.outline import Block, Kind
from gstack.records.record import Status
from gstack.text import one_line

# What our own skills put before the feature's name in a plan's title.
_SKILLS = {
    "office hours": "office-hours",
    "ceo plan": "plan-ceo-review",
    "design review": "plan-design-review",
    "devex review": "plan-devex-review",
    "eng review": "plan-eng-review",
}
_DECISION_HEADING = re.compile(
    r"decisions?(?:outcome|made|record)?|consequences|consideredoptions|motivation"
)


def read(candidate: Candidate, text: str, data_text: str = "", design_text: str = "") -> Facts:
    """Return what a lead file says, helped by its data file and, for a title, by the design beside it."""
    blocks = outline.blocks(text, candidate.path)
    data, header = _header(blocks, data_text)
    references = links.find(blocks, header, text)

    written_title = titles.written(blocks, header)
    title, status_in_title = titles.without_status(titles.cleaned(written_title))
    is_template = templates.is_template(candidate, title, header, text)
    if not title or titles.is_placeholder(title):
        title = titles.of_design(design_text) or titles.from_name(candidate.name)

    feature = fields.value(header, "feature")
    verdict = fields.value(header, "verdict").lower().rstrip(".")
    skill = _skill(written_title, header) if feature else ""
    is_ours = bool(feature and (verdict or skill))
    return Facts(
        title=title,
        date=dates.of_record(candidate, blocks, header),
        status=standing.of(candidate, blocks, header, references, status_in_title),
        format="gstack" if is_ours else _format_name(candidate, header),
        affects=affects.find(data, header),
        references=tuple(references),
        aliases=_aliases(header, text),
        feature=feature,
        skill=skill,
        verdict=verdict,
        has_proof=is_ours or _has_proof(candidate, blocks, header),
        has_shape=not candidate.format.among_other_pages and _has_shape(blocks, header),
        is_template=is_template and not is_ours,
    )


def _header(blocks: list[Block], data_text: str) -> tuple[dict[str, Any], list[Field]]:
    """Return the YAML of the frontmatter and the data file, and every field, the most binding first."""
    data = _mapping(f"---\n{data_text.strip().removeprefix('---').strip()}\n---\n") if data_text else {}
    header = list(fields.from_data(data, []))
    if blocks and blocks[0].kind is Kind.FRONTMATTER:
        own = _mapping(blocks[0].text)
        header += fields.from_data(own, blocks[0].text.split("\n"), blocks[0].line)
        data |= own
    return data, header + fields.in_text(blocks)


def _mapping(fenced: str) -> dict[str, Any]:
    """Return frontmatter as a mapping. TOML, and YAML that is past mending, are read a line at a time."""
    with contextlib.suppress(GstackError):
        if data := frontmatter.read(fenced, "the record").fields:
            return data
    lines = re.findall(r"^(\w[\w -]*)[:=][ \t]*(.*)", fenced, re.M)
    return {key: value.strip("\"' ") for key, value in lines}


def _skill(written_title: str, header: list[Field]) -> str:
    label = one_line(written_title.partition(":")[0]).lower()
    return fields.value(header, "skill") or _SKILLS.get(label, "")


def _format_name(candidate: Candidate, header: list[Field]) -> str:
    keys = {field.key for field in header}
    if "pep" in keys:
        return "pep"
    if candidate.format.name == "adr" and {"schemaversion", "id"} <= keys:
        return "adrkit"
    return candidate.format.name


def _aliases(header: list[Field], text: str) -> tuple[str, ...]:
    labels = re.findall(r"^\.\. _([^:\n]+):$|^\(([\w-]+)\)=$", text[:500], re.M)
    found = [fields.value(header, "id"), fields.value(header, "slug"), *("".join(label) for label in labels)]
    return tuple(alias.lower() for alias in found if alias)


def _has_proof(candidate: Candidate, blocks: list[Block], header: list[Field]) -> bool:
    headings = _section_names(blocks)
    if candidate.format is not formats.LOOSE:
        return _has_status(candidate, header) or sections.argue_a_choice(headings)
    if names.stem(candidate.path) not in names.INDEXES and sections.argue_a_choice(headings):
        return True
    return sections.give_a_choice(headings) and _has_status(candidate, header)


def _has_status(candidate: Candidate, header: list[Field]) -> bool:
    """Return whether the header has a decision's status. An article that is still a draft has none."""
    stated = standing.stated(header)
    is_article = any(field.key in ("category", "categories", "layout", "slug") for field in header)
    if stated is Status.PROPOSED and is_article and names.date_in(candidate.name):
        return False
    return stated is not Status.UNKNOWN or standing.is_merged_rfc(header)


def _has_shape(blocks: list[Block], header: list[Field]) -> bool:
    if any(field.key in ("status", "date", "deciders", "problemtype") for field in header):
        return True
    return any(map(_DECISION_HEADING.fullmatch, _section_names(blocks)))


def _section_names(blocks: list[Block]) -> set[str]:
    """Return the names of the sections. One such as "Recommendation - Decision Outcome" has two."""
    headings = [block for block in blocks if block.kind is Kind.HEADING]
    if headings and headings[0].level == 1:
        del headings[0]  # The title
    return {fields.key_of(part) for heading in headings for part in re.split(r" [-–—] ", heading.text)}
