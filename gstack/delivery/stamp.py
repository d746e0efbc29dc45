"""The stamp in a page's frontmatter: who wrote it, when, and enough to tell our text from later edits.

gbrain adds timeline lines and tables to a page. Those are no edits, and a replacement carries them forward.
"""

import re
from collections.abc import Iterable
from dataclasses import replace

from gstack.delivery import sections
from gstack.page import STAMP, TIMELINE, Page
from gstack.text import digest

FORMAT = "1"
OWN_HEADER = "plan_frontmatter"  # gbrain would act on a plan's `id`, `type` or `date` at the top level
_MARK = 8
_EVENT = re.compile(
    r"[-*+] +\**\d{4}\b|  +[^-*+\s]|## (Timeline|History)$"
)  # A dated row, its detail, their heading


def stamped(page: Page, **facts: str) -> Page:
    marks = {key: "".join(map(_mark, pieces)) for key, pieces in _movable(page).items()}
    marks["labels"] = "".join(map(_mark, labels(page)))
    stamp = {"format": FORMAT, **facts, "digest": _digest(page), **marks}
    return replace(page, header=page.header | {STAMP: {key: value for key, value in stamp.items() if value}})


def labels(page: Page) -> list[str]:
    """Return the page's tags and aliases, each with its kind, so that a stamp can say which of them gstack wrote."""
    return [*(f"tag {tag}" for tag in page.tags), *(f"alias {alias}" for alias in page.names[1:])]


def _digest(page: Page) -> str:
    return digest(f"{page.title}\n{sections.without_tables(sections.of(page).main)}")


def _timeline(page: Page) -> list[str]:
    return [line for line in sections.without_tables(sections.of(page).timeline).split("\n") if line]


def _movable(page: Page) -> dict[str, list[str]]:
    return {"lines": _timeline(page), "tables": sections.tables(page.text)}


def _mark(piece: str) -> str:
    return digest(piece.strip(), _MARK)


def _marks(page: Page, key: str) -> set[str]:
    marks = page.stamped(key)
    return {marks[start : start + _MARK] for start in range(0, len(marks), _MARK)}


def untouched(page: Page) -> bool:
    """Whether everything that gstack wrote is still there, with nothing added but what gbrain adds."""
    lines, own = _timeline(page), _marks(page, "lines")
    return (
        page.stamped("format") == FORMAT
        and page.stamped("digest") == _digest(page)
        and own <= set(map(_mark, lines))
        and (page.partial or _marks(page, "tables") <= set(map(_mark, sections.tables(page.text))))
        and _theirs(page) == [line for line in lines if _mark(line) not in own]
    )


def _theirs(page: Page) -> list[str]:
    """The timeline lines that others added. Where the plan itself runs on below the marker, only dated ones."""
    marks, lines = _marks(page, "lines"), _timeline(page)
    runs_on = any(_mark(line) in marks and not _EVENT.match(line) for line in lines)
    return [line for line in lines if _mark(line) not in marks and (not runs_on or _EVENT.match(line))]


def carry_forward(page: Page, old: list[Page], earlier_labels: Iterable[str] = ()) -> Page:
    """Return the new page with what others added to the copies that it replaces.

    `earlier_labels` are the tags and aliases that gstack wrote into a page whose stamp does not list them.
    """
    theirs = {key: value for copy in reversed(old) for key, value in copy.header.items() if key != OWN_HEADER}
    header = page.header | {key: value for key, value in theirs.items() if key not in page.header}
    if "type" in theirs and page.header.get("type") == "concept":
        header["type"] = theirs["type"]
    our_labels = set(map(_mark, earlier_labels)).union(*(_marks(copy, "labels") for copy in old))
    their_tags = [tag for copy in old for tag in copy.tags if _mark(f"tag {tag}") not in our_labels]
    tags = tuple(dict.fromkeys([*page.tags, *their_tags]))
    their_aliases = [
        name for copy in old for name in copy.names[1:] if _mark(f"alias {name}") not in our_labels
    ]
    header.pop("aliases", None)
    if aliases := list(dict.fromkeys([*page.names[1:], *their_aliases])):
        header["aliases"] = aliases
    ours = {_mark(piece) for pieces in _movable(page).values() for piece in pieces}
    ours.update(*(_marks(copy, "tables") for copy in old))
    # The file's table is the one that gbrain keeps up.
    tables = next(filter(None, (_added(sections.tables(copy.text), ours) for copy in reversed(old))), [])
    lines = _added((line for copy in old for line in _theirs(copy)), ours)
    if not tables and not lines:
        return replace(page, header=header, tags=tags)
    main, timeline = sections.of(page)
    body = "\n\n".join([main, *tables])
    if timeline or lines:
        body += "\n\n".join(["", TIMELINE, *filter(None, [timeline, "\n".join(lines)])])
    return replace(page, header=header, tags=tags, body=body)


def _added(pieces: Iterable[str], ours: set[str]) -> list[str]:
    return [piece for piece in dict.fromkeys(pieces) if _mark(piece) not in ours]
