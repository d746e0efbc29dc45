"""Which standing records govern one file, from plain data and without git's history.

`governing.rules` makes the data. This module is light to import, for a hook that runs on every read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import TypedDict

from gstack import globs
from gstack.recall import citations


class Because(StrEnum):
    """Why a record governs a file, the strongest reason first."""

    AFFECTS = "affects"
    CITED = "cited"
    NAMES = "names"
    SAME_COMMIT = "same-commit"


class Rules(TypedDict):
    """It can be stored as JSON, and holds until a record changes or a file is added or removed."""

    standing: list[str]  # The records that stand
    affects: dict[str, list[str]]  # Each of them that has globs, and its globs
    names: dict[str, list[str]]  # Each file, and those of them that name it, the most telling first
    citations: dict[str, list[str]]  # Each key, and the records that have it, standing or not


def match(rules: Rules, path: str, text: str) -> dict[str, Because]:
    """Return the standing records that govern a file, strongest first. `text` is the file's."""
    found = {record: Because.AFFECTS for record, _ in affected(rules["affects"], [path])}
    for record in citations.in_comments(rules["citations"], path, text):
        if record in rules["standing"]:
            found.setdefault(record, Because.CITED)
    for record in rules["names"].get(path, []):
        found.setdefault(record, Because.NAMES)
    found.pop(path, None)
    return found


def affected(affects: Mapping[str, Sequence[str]], paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Return each record with each path that its globs cover."""
    paths = list(paths)
    joined = "\n".join(paths)
    for record, patterns in affects.items():
        # Compiling thousands of globs is slow, and most are ruled out by their plain letters.
        if any(_plain_part(glob) in joined for glob in patterns):
            yield from ((record, path) for path in filter(globs.matcher(tuple(patterns)), paths))


def _plain_part(glob: str) -> str:
    """Return letters that every path which matches the glob must hold."""
    return max((part.strip("/ ") for part in re.split(r"\[.*\]|[*?\\]", glob)), key=len)
