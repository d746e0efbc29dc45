"""A record's title, without the number and the label that its format puts before it."""

import re

from gstack.records import fields, markup, names, statuses
from gstack.records.fields import Field
from gstack.records.outline import Block, Kind
from gstack.records.record import Status
from gstack.text import one_line

MAX_TITLE = 200

_LABEL = re.compile(
    r"^(?:feature specification|implementation plan|design document|requirements document|change|proposal"
    r"|design|title|adr|rfc|(?:architectur(?:e|al) )?decision(?: record)?)\s*(?::|[-–—] )\s*",
    re.I,
)
_SERIES = (
    r"(?:[A-Z]+-)?(?:[A-Z]{2,5}|(?i:adr|rfc|(?:architecture )?decision(?: record)?))(?:-[A-Za-z]+(?=-))?"
)
_NUMBER = re.compile(
    rf"""^\[?(?:
        {_SERIES} [-_\ ]?\#?\d++ (?:\]?\s*[:.–—|-](?!\d) | \] | (?<=0\d\d))
      | (?i:adr) [-\ ]?\d+
      | \d{{1,5}} \s* [.:)–—-] (?=\s|[A-Z])
      | 0\d+\b
    )\s*""",
    re.X,
)
_GENERIC = re.compile(
    r"why|context|summary|overview|introduction|abstract|status|purpose|problem|motivation|background|goals?"
    r"|(?:requirements|design)(?: document)?|proposal|(?:implementation )?plan|tasks|spec(?:ification)?"
    r"|what changes|(?:added|modified) requirements|table of contents|context and problem statement"
    r"|meta(?:data)?|(?:architectur(?:e|al) )?decision(?: record)?|adr",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"[\[{<][^\]}>]*(?:title|name|decision)[^\]}>]*[\]}>]+(?: constitution)?|short title.*"
    r"|(?:\w+-[nx]{3,}\W+)?(?:adr |your |decision |the )?title(?: (?:goes )?here)?",
    re.I,
)
_STATUS_TAGS = (
    r"\s*[\[(]([^\[\]()]+)[\])]$",
    r"^[\[(]([^\[\]()]+)[\])]:?\s*",
    r"\s[-–—]\s(\w+)$",
    r"^([A-Z]+):\s",
)


def written(blocks: list[Block], header: list[Field]) -> str:
    """Return the field or heading that holds the title, as it is written."""
    headings = [block for block in blocks if block.kind is Kind.HEADING and not block.quoted]
    choices = [fields.value(header, "title")]
    if any(field.key in ("todos", "isproject") for field in header):  # Cursor's plans
        choices.append(fields.value(header, "name"))
    if headings and not _is_first_section(headings):
        choices.append(headings[0].text)
    choices.append(fields.value(header, "topic", "featurename", "name"))
    return next((choice for choice in choices if cleaned(choice)), "")


def _is_first_section(headings: list[Block]) -> bool:
    """Return whether the first heading is one of several sections, rather than a title over them."""
    first = headings[0]
    return (
        first.level > 1
        and len(headings) > 1
        and headings[1].level == first.level
        and not _NUMBER.match(first.text)
    )


def cleaned(text: str) -> str:
    """Return a heading or a `title` field as a title. Empty if it names nothing, as "Why" does."""
    title = one_line(markup.plain(text[: 5 * MAX_TITLE]))
    title = _LABEL.sub("", _NUMBER.sub("", title))
    if _GENERIC.fullmatch(title):
        return ""
    return title[:MAX_TITLE]


def without_status(title: str) -> tuple[str, Status]:
    """Return a title and the status that was tacked on to it, as in "Use queues (superseded)"."""
    for pattern in _STATUS_TAGS:
        if match := re.search(pattern, title):
            word = match[1].lower().partition(" by ")[0]
            status = statuses.of_word(word)
            if status is not Status.UNKNOWN and word not in ("rfc", "review", "proposal"):
                return cleaned(title.replace(match[0], "")), status
    return title, Status.UNKNOWN


def is_placeholder(title: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(title)) or names.suggests_template(title)


def of_design(text: str) -> str:
    """Return the title in the first line of a design, as Kiro writes it."""
    match = re.match(r"\s*# Design(?: Document)?\s*[:–—-]\s*(.+)", text)
    return cleaned(match[1]) if match else ""


def from_name(name: str) -> str:
    """Return the title of a record that gives none: its file's or folder's name, without number or date."""
    return re.sub(r"^[\d_-]+[-_]|(?:_[0-9a-f]{8})?\.plan$", "", name)[:MAX_TITLE] or name
