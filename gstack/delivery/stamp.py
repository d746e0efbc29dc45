"""The stamp in a page's frontmatter: who wrote it, when, and enough to tell our text from later edits.

gbrain adds timeline lines and tables to a page, and people add tags. Those are no edits, and a replacement
carries them forward. To tell them from ours, the stamp has a *mark*, a short hash, for each one that we wrote.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from gstack.delivery import sections
from gstack.page import OWN_HEADER, STAMP, TIMELINE, Page
from gstack.text import digest

FORMAT = "1"
_MARK_LENGTH = 8
# A dated row of a timeline, a row's detail, or their heading.
_EVENT = re.compile(r"[-*+] +\**\d{4}\b|  +[^-*+\s]|## (Timeline|History)$")


def stamped(page: Page, **facts: str) -> Page:
    """Return the page with a stamp that holds these facts, a digest of its text, and its marks."""
    stamp = {
        "format": FORMAT,
        **facts,
        "digest": _digest(page),
        "lines": "".join(map(_mark, _timeline_lines(page))),
        "tables": "".join(map(_mark, sections.tables(page.text))),
        "labels": "".join(map(_mark, labels(page))),
    }
    filled = {key: value for key, value in stamp.items() if value}
    return replace(page, header=page.header | {STAMP: filled})


def labels(page: Page) -> list[str]:
    """Return the page's tags and aliases, each with its kind."""
    return [*(f"tag {tag}" for tag in page.tags), *(f"alias {alias}" for alias in page.names[1:])]


def _digest(page: Page) -> str:
    return digest(f"{page.title}\n{sections.without_tables(sections.of(page).main)}")


def _timeline_lines(page: Page) -> list[str]:
    return [line for line in sections.without_tables(sections.of(page).timeline).split("\n") if line]


def _mark(piece: str) -> str:
    return digest(piece.strip(), _MARK_LENGTH)


def _marks(page: Page, key: str) -> set[str]:
    """Return the marks that the page's stamp has under a key."""
    marks = page.stamped(key)
    return {marks[start : start + _MARK_LENGTH] for start in range(0, len(marks), _MARK_LENGTH)}


def untouched(page: Page) -> bool:
    """Tell whether everything that gstack wrote is still there, with nothing added but what gbrain adds."""
    return page.stamped("digest") == _digest(page) and has_our_timeline_and_tables(page)


def has_our_timeline_and_tables(page: Page) -> bool:
    """Tell whether the parts that the digest does not cover are untouched."""
    if page.stamped("format") != FORMAT:
        return False
    lines = _timeline_lines(page)
    our_lines = _marks(page, "lines")
    has_our_lines = our_lines <= set(map(_mark, lines))
    has_our_tables = page.partial or _marks(page, "tables") <= set(map(_mark, sections.tables(page.text)))
    other_lines = [line for line in lines if _mark(line) not in our_lines]
    return has_our_lines and has_our_tables and other_lines == _added_events(page)


def _added_events(page: Page) -> list[str]:
    """Return the timeline lines that others added. Where the plan runs on below the marker, only dated ones count."""
    marks = _marks(page, "lines")
    lines = _timeline_lines(page)
    added = [line for line in lines if _mark(line) not in marks]
    plan_runs_on = any(_mark(line) in marks and not _EVENT.match(line) for line in lines)
    if plan_runs_on:
        return [line for line in added if _EVENT.match(line)]
    return added


def carry_forward(page: Page, old: list[Page], earlier_labels: Iterable[str] = ()) -> Page:
    """Return the new page with what others added to the copies that it replaces.

    `earlier_labels` are the tags and aliases that gstack wrote into a page whose stamp has no marks for them.
    """
    our_labels = set(map(_mark, earlier_labels)).union(*(_marks(copy, "labels") for copy in old))
    their_tags = [tag for copy in old for tag in copy.tags if _mark(f"tag {tag}") not in our_labels]
    return replace(
        page,
        tags=tuple(dict.fromkeys([*page.tags, *their_tags])),
        header=_carried_header(page, old, our_labels),
        body=_carried_body(page, old),
    )


def _carried_header(page: Page, old: list[Page], our_labels: set[str]) -> dict[str, Any]:
    theirs = {key: value for copy in reversed(old) for key, value in copy.header.items() if key != OWN_HEADER}
    header = page.header | {key: value for key, value in theirs.items() if key not in page.header}
    if "type" in theirs and page.header.get("type") == "concept":  # Ours is only a default
        header["type"] = theirs["type"]
    their_aliases = [
        name for copy in old for name in copy.names[1:] if _mark(f"alias {name}") not in our_labels
    ]
    header.pop("aliases", None)
    if aliases := list(dict.fromkeys([*page.names[1:], *their_aliases])):
        header["aliases"] = aliases
    return header


def _carried_body(page: Page, old: list[Page]) -> str:
    ours = set(map(_mark, [*_timeline_lines(page), *sections.tables(page.text)]))
    ours.update(*(_marks(copy, "tables") for copy in old))
    tables: list[str] = []
    for copy in old:  # The file comes last, and its table is the one that gbrain keeps up
        tables = _unmarked(sections.tables(copy.text), ours) or tables
    events = _unmarked((line for copy in old for line in _added_events(copy)), ours)
    if not tables and not events:
        return page.body
    main, timeline = sections.of(page)
    parts = [main, *tables]
    if timeline or events:
        parts += [TIMELINE, *filter(None, [timeline, "\n".join(events)])]
    return "\n\n".join(parts)


def _unmarked(pieces: Iterable[str], marks: set[str]) -> list[str]:
    return [piece for piece in dict.fromkeys(pieces) if _mark(piece) not in marks]
