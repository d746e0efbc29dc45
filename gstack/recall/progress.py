"""What one plan's text says of its progress: its tasks, open points and predictions."""

import datetime
import re
from typing import NamedTuple

from gstack import frontmatter
from gstack.errors import GstackError
from gstack.records import fields, markup, names, outline
from gstack.records.outline import Kind, Section
from gstack.text import one_line

_BOX = re.compile(r"^[ \t>]*(?:[-*+]|\d+[.)]|#+) +\[([ xX~/-])\](?![(\[:])", re.M)
_FENCE_OR_COMMENT = re.compile(
    r"^[ \t>]*(`{3,}|~{3,})[^`\n]*$.*?(?:^[ \t>]*\1[`~]*[ \t]*$|\Z)|(?<!`)<!--(?:(?!<!--).)*?-->", re.S | re.M
)
_OPEN_HEADING = re.compile(r"(?:open|unresolved|outstanding)(?:points|questions|decisions)")
_NOTHING = re.compile(
    r"(?:none|nothing|n/a)(?:\W*$|[.,:;]| [-–—(]| (?:is|are|remains?|left|open|blocking|at|so|for|yet)\b)"
    r"|(?:there are )?no (?:open|unresolved|outstanding|points|questions)|all\b.*\b(?:resolved|settled|answered)|<.*>$",
    re.I,
)
_SETTLED = re.compile(r"\[[xX]\]|~~|\W*(?:resolved|answered|settled|closed)(?: \w+){0,2}\W*[:(—–-]", re.I)
_JUDGED = re.compile(
    r"(?:outcome|result|resolved)\W+(?:correct|incorrect|true|false|partial|unresolvable)", re.I
)
_DAY = r"\d{4}-\d\d-\d\d"
_WRITTEN_DAY = r"\d{1,2} [A-Z][a-z]+ \d{4}|[A-Z][a-z]+ \d{1,2}, \d{4}"


class Tasks(NamedTuple):
    done: int = 0
    total: int = 0


class Prediction(NamedTuple):
    claim: str
    due: str  # An ISO day, or empty if it names none
    path: str
    line: int


class Progress(NamedTuple):
    tasks: Tasks
    open_points: list[str]
    predictions: list[Prediction]  # Those that the text does not mark as judged


def read(text: str, path: str) -> Progress:
    """Return a plan's progress. A box among the open points or the predictions is no task."""
    text = text.replace("\xa0", " ")  # As text that was pasted from a web page has them
    points: list[str] = []
    predictions = []
    lines = text.split("\n")
    # Most plans have neither section, and need no parsing.
    has_sections = re.search(r"(?im)^[#\d. *]*(?:open|unresolved|outstanding|predictions)\b", text)
    for section in outline.sections(text, path) if has_sections else []:
        headings = [fields.key_of(heading) for heading in (*section.parents[1:], section.heading)]
        if any(map(_OPEN_HEADING.fullmatch, headings)):
            if not _SETTLED.match(f"{section.heading}:"):  # Such as "Resolved during planning"
                points += [point for _, point in _entries(section, lines)]
        elif "predictions" in headings:
            for line, claim in _entries(section, lines):
                if not _JUDGED.search(claim):
                    predictions.append(Prediction(claim, _due(claim), path, line))
        else:
            continue
        lines[section.line : section.end] = [""] * (section.end - section.line)
    return Progress(_todos(text) or _boxes("\n".join(lines)), points, predictions)


def _boxes(text: str) -> Tasks:
    marks = _BOX.findall(_FENCE_OR_COMMENT.sub("", text))
    return Tasks(sum(mark in "xX" for mark in marks), len(marks))


def _todos(text: str) -> Tasks | None:
    """Return the tasks that Cursor keeps in a plan's frontmatter, if there are any."""
    if not text.startswith("---") or "\ntodos:" not in text:
        return None
    try:
        todos = frontmatter.read(text, "the plan").fields.get("todos")
    except GstackError:
        return None
    if not isinstance(todos, list) or not todos:
        return None
    states = [todo.get("status") for todo in todos if isinstance(todo, dict)]
    return Tasks(states.count("completed"), len(states) - states.count("cancelled"))


def _entries(section: Section, lines: list[str]) -> list[tuple[int, str]]:
    """Return a section's outermost list items, or else its table's rows or its paragraphs, each with its line."""
    items = [block for block in section.blocks if block.kind is Kind.ITEM]
    rows = [block for block in section.blocks if block.kind is Kind.ROW]
    if items:
        margins = [len(lines[item.line - 1]) - len(lines[item.line - 1].lstrip()) for item in items]
        blocks = [item for item, margin in zip(items, margins, strict=True) if margin <= min(margins) + 1]
    elif rows:
        blocks = [row._replace(text="; ".join(filter(None, fields.cells(row)))) for row in rows[1:]]
    else:
        blocks = [block for block in section.blocks if block.kind is Kind.PARAGRAPH]
    if len(blocks) == 1 and _NOTHING.match(markup.plain(blocks[0].text)):
        return []
    return [
        (block.line, re.sub(r"\*\*|`", "", one_line(block.text).removeprefix("[ ] ")))
        for block in blocks
        if not _SETTLED.match(block.text)
    ]


def _due(claim: str) -> str:
    """Return the day that follows the word "due", or else the last that a prediction names."""
    days = re.findall(rf"\b[Dd]ue\W+(?:(?:date|on|by)\W+)?({_DAY}|{_WRITTEN_DAY})", claim)
    days = days or re.findall(f"{_DAY}|{_WRITTEN_DAY}", claim)
    if not days:
        return ""
    for layout in ("%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"):
        try:
            return datetime.datetime.strptime(days[-1], layout).date().isoformat()
        except ValueError:
            continue
    return names.date_in(days[-1])
