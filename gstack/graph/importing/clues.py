"""Words in a step's source that bear on what its author has still to decide."""

import re
from typing import NamedTuple

MAX_CLUES = 6  # For each step and topic

# A match is quoted in the report, so no pattern takes in a command's arguments, which may be secrets
_ANY_SOURCE = {
    "external": r"\b(git push|(?:npm|pnpm|yarn|cargo|uv|poetry) publish|twine upload|docker push|curl|wget|ssh"
    r"|scp|rsync|kubectl|helm|terraform apply|gcloud|aws|gh (?:pr|release|api)|deploy|sendmail)\b",
    "destructive": r"(?i)\b(rm -[a-z]{0,3}[rf][a-z]{0,3}|rmtree|reset --hard|drop (?:table|database)"
    r"|terraform destroy)\b",
    "approval": r"(?i)\b(ask the user|AskUserQuestion|confirm(?:ation)?|approv(?:e|al)|read -p)\b",
    "recovery": r"(?i)\b(retry|retries|roll ?back|revert|trap)\b",
}
_CODE = {
    "exits": r"\b(exit [2-9][0-9]{0,2}\b|exit\([2-9][0-9]{0,2}\))",
    "outputs": r"(?:\s>>?|\s-o |--output[ =]) ?([\w.][\w./-]{0,80}\.[A-Za-z]\w{0,7})\b",
    "variables": r"(?:\$\{?|process\.env\.|environ\[.|getenv\(.)(?!(?:PWD|HOME|PATH|BASH_SOURCE)\b)"
    r"([A-Z][A-Z0-9_]{2,60})\b",
}
_PROSE = {"headings": r"^## +(\S.{0,80})"}


class Clue(NamedTuple):
    text: str
    line: int  # 0 where the source is only a part of a file


def find(source: str, *, prose: bool = False, numbered: bool = True) -> dict[str, list[Clue]]:
    """The first clues on every topic."""
    found: dict[str, dict[str, int]] = {topic: {} for topic in _ANY_SOURCE | _CODE | _PROSE}
    for topic, pattern in (_ANY_SOURCE | (_PROSE if prose else _CODE)).items():
        for match in re.finditer(pattern, source, re.M):
            if match[1] not in found[topic]:
                found[topic][match[1]] = source.count("\n", 0, match.start(1)) + 1
            if len(found[topic]) == MAX_CLUES:
                break
    return {
        topic: [Clue(text.strip(), line if numbered else 0) for text, line in lines.items()]
        for topic, lines in found.items()
    }
