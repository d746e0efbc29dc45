"""Telling a template from a record by its text. A template may have a status, and a record a template's name."""

import re

from gstack.records import fields, formats, names, standing, statuses, titles
from gstack.records.fields import Field
from gstack.records.finding import Candidate
from gstack.records.record import Status

_INSTRUCTIONS = re.compile(
    r"yyyy|\btodo\b|\b(?:copy|use) this (?:file|template)"
    r"|^[^\w\n]*(?:describe|explain|what is|what becomes|insert|this section)\b"
    r"|^[*_ ]*[\[{<][a-z ,.']{8,}[\]}>][*_ ]*$",
    re.I | re.M,
)


def is_template(candidate: Candidate, title: str, header: list[Field], text: str) -> bool:
    """Return whether the text is still to be filled in."""
    if candidate.format.status_by_place:
        return False
    if candidate.format.name == formats.PLAN.name:
        return names.suggests_template(candidate.name)

    number = names.number_in(candidate.name)
    has_menu = any(statuses.is_menu(field.value) for field in header if field.key in fields.STATUS_KEYS)
    is_blank = titles.is_placeholder(title) or has_menu
    if number and number.value == 0 and "template" in candidate.name:
        has_own_title = title and not re.search(r"(?i)template|title|example|[\[{<]", title)
        has_status = standing.stated(header) is not Status.UNKNOWN
        return not (has_own_title and has_status) or bool(_INSTRUCTIONS.search(text))
    if number and number.value == 0:
        return is_blank
    if names.is_numbered(candidate.name):
        named_so = "template" in candidate.name and names.suggests_template(candidate.name)
        return named_so and (is_blank or bool(_INSTRUCTIONS.search(text)))
    return titles.is_placeholder(title)
