"""Finds the words in a step's source that bear on what its author has still to decide."""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from gstack import secrets

MAX_CLUES = 6  # For each step and topic


class Topic(StrEnum):
    """What a clue bears on. The report's template asks for clues by these names."""

    EXTERNAL = auto()
    DESTRUCTIVE = auto()
    APPROVAL = auto()
    RECOVERY = auto()
    EXITS = auto()
    OUTPUTS = auto()
    VARIABLES = auto()
    HEADINGS = auto()


class Clue(NamedTuple):
    text: str
    line: int | None  # None where the source is only a part of a file


Clues = dict[Topic, list[Clue]]

# A pattern's group is quoted in the report, so none takes in a command's arguments, which may be secrets
_IN_ANY_SOURCE = {
    Topic.EXTERNAL: (
        r"\b(git push|(?:npm|pnpm|yarn|cargo|uv|poetry) publish|twine upload|docker push|curl|wget|ssh"
        r"|scp|rsync|kubectl|helm|terraform apply|gcloud|aws|gh (?:pr|release|api)|deploy|sendmail)\b"
    ),
    Topic.DESTRUCTIVE: (
        r"(?i)\b(rm -[a-z]{0,3}[rf][a-z]{0,3}|rmtree|reset --hard|drop (?:table|database)"
        r"|terraform destroy)\b"
    ),
    Topic.APPROVAL: r"(?i)\b(ask the user|AskUserQuestion|confirm(?:ation)?|approv(?:e|al)|read -p)\b",
    Topic.RECOVERY: r"(?i)\b(retry|retries|roll ?back|revert|trap)\b",
}
_IN_CODE = _IN_ANY_SOURCE | {
    # An exit status other than 0 and 1
    Topic.EXITS: r"\b(exit [2-9][0-9]{0,2}\b|exit\([2-9][0-9]{0,2}\))",
    # A file's name after >, >>, -o or --output
    Topic.OUTPUTS: r"(?:\s>>?|\s-o |--output[ =]) ?([\w.][\w./-]{0,80}\.[A-Za-z]\w{0,7})\b",
    # An environment variable as a shell, Node or Python reads it, but for those that are always set
    Topic.VARIABLES: (
        r"(?:\$\{?|process\.env\.|environ\[.|getenv\(.)"
        r"(?!(?:PWD|HOME|PATH|BASH_SOURCE)\b)([A-Z][A-Z0-9_]{2,60})\b"
    ),
}
_IN_PROSE = _IN_ANY_SOURCE | {Topic.HEADINGS: r"^## +(\S.{0,80})"}


def in_skill(text: str) -> Clues:
    return _find(text, _IN_PROSE)


def in_script(text: str) -> Clues:
    return _find(text, _IN_CODE)


def in_command(command: str) -> Clues:
    """Return the clues in a workflow's command, without lines, since those would not be the file's."""
    clues = {}
    for topic, found in in_script(command).items():
        clues[topic] = [clue._replace(line=None) for clue in found]
    return clues


def _find(text: str, patterns: dict[Topic, str]) -> Clues:
    """Return the clues on every topic. A topic without a pattern has none."""
    text = secrets.mask(text)  # A heading may hold a credential, and a password may look like a variable
    clues: Clues = {topic: [] for topic in Topic}
    for topic, pattern in patterns.items():
        clues[topic] = _first_matches(text, pattern)
    return clues


def _first_matches(text: str, pattern: str) -> list[Clue]:
    """Return the first few distinct matches, each with the line where it first stands."""
    clues: dict[str, Clue] = {}
    for match in re.finditer(pattern, text, re.MULTILINE):
        words = match[1]
        if words in clues:
            continue
        line = text.count("\n", 0, match.start(1)) + 1
        clues[words] = Clue(words.strip(), line)
        if len(clues) == MAX_CLUES:
            break
    return list(clues.values())
