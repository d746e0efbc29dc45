"""npm's version ranges, as far as it takes to tell which releases one admits. Pre-releases are ignored."""

import re
from typing import NamedTuple

Version = tuple[int, ...]

_LOWEST: Version = (0, 0, 0)
_HIGHEST: Version = (2**63, 0, 0)
_PART = r"(?:[0-9]{1,16}|[xX*])"
_TERM = re.compile(rf"(<=|>=|<|>|=|\^|~>?|)v?({_PART}(?:\.{_PART}){{0,2}})(?:[-+][0-9A-Za-z.+-]+)?")


class Span(NamedTuple):
    low: Version
    high: Version  # The first version past it


def parse(text: str) -> list[Span] | None:
    """The spans of versions that a range admits, or None if it is no range."""
    spans = []
    for alternative in text.split("||"):
        words = re.sub(r"(?<=[<>=^~])\s+", "", alternative).split()
        if len(words) == 3 and words[1] == "-":
            words = [f">={words[0]}", f"<={words[2]}"]
        matches = [_TERM.fullmatch(word) for word in words or ["*"]]
        terms = [_span(match[1], match[2]) for match in matches if match]
        if len(terms) < len(matches):
            return None
        spans.append(Span(max(term.low for term in terms), min(term.high for term in terms)))
    return spans


def admits(text: str, wanted: Span) -> bool:
    """Whether the range admits any version of this span."""
    return any(max(span.low, wanted.low) < min(span.high, wanted.high) for span in parse(text) or [])


def _span(operator: str, spelled: str) -> Span:
    given = tuple(int(part) for part in re.split(r"[xX*]", spelled)[0].split(".") if part)
    low = (*given, 0, 0, 0)[:3]
    fixed = len(given)
    if operator == "^":
        fixed = next((place + 1 for place, part in enumerate(given) if part), fixed)
    elif operator.startswith("~"):
        fixed = min(fixed, 2)
    high = (*given[: fixed - 1], given[fixed - 1] + 1, 0, 0)[:3] if given else _HIGHEST
    open_ended = {">=": (low, _HIGHEST), ">": (high, _HIGHEST), "<": (_LOWEST, low), "<=": (_LOWEST, high)}
    return Span(*open_ended.get(operator, (low, high)))
