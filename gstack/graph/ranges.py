"""npm's version ranges, as far as it takes to tell which releases one admits. Pre-releases are ignored."""

import re
from typing import NamedTuple

Version = tuple[int, ...]

_LOWEST: Version = (0, 0, 0)
_HIGHEST: Version = (2**63, 0, 0)
_PART = r"(?:[0-9]{1,16}|[xX*])"
_TERM = re.compile(
    r"(?P<operator><=|>=|<|>|=|\^|~>?|)"
    rf"v?(?P<version>{_PART}(?:\.{_PART}){{0,2}})"
    r"(?:[-+][0-9A-Za-z.+-]+)?"  # A pre-release or a build
)
_SPACE_AFTER_OPERATOR = re.compile(r"(?<=[<>=^~])\s+")


class Span(NamedTuple):
    """The versions from `low` up to, but not including, `high`."""

    low: Version
    high: Version

    def overlaps(self, other: "Span") -> bool:
        return max(self.low, other.low) < min(self.high, other.high)


def parse(text: str) -> list[Span] | None:
    """Return the spans of versions that a range admits, or None if the text is no range."""
    spans = []
    for alternative in text.split("||"):
        span = _parse_alternative(alternative)
        if span is None:
            return None
        spans.append(span)
    return spans


def admits(text: str, wanted: Span) -> bool:
    """Tell whether a range admits any version of this span."""
    return any(span.overlaps(wanted) for span in parse(text) or [])


def caret(span: Span) -> str:
    """Return the range, such as `^0.2.6`, that starts where the span does."""
    return "^" + ".".join(str(part) for part in span.low)


def _parse_alternative(text: str) -> Span | None:
    """Return the versions that satisfy every term of a text such as `>=0.2.1 <0.3`."""
    words = _SPACE_AFTER_OPERATOR.sub("", text).split()
    if len(words) == 3 and words[1] == "-":
        words = [f">={words[0]}", f"<={words[2]}"]
    terms = []
    for word in words or ["*"]:
        match = _TERM.fullmatch(word)
        if match is None:
            return None
        terms.append(_term_span(match["operator"], match["version"]))
    return Span(max(term.low for term in terms), min(term.high for term in terms))


def _term_span(operator: str, version: str) -> Span:
    """Return the versions that one operator and version admit."""
    before_wildcard = re.split(r"[xX*]", version)[0]
    given = tuple(int(part) for part in before_wildcard.split(".") if part)
    first = _padded(given)
    first_beyond = _first_version_beyond(_fixed_parts(operator, given))
    match operator:
        case ">=":
            return Span(first, _HIGHEST)
        case ">":
            return Span(first_beyond, _HIGHEST)
        case "<":
            return Span(_LOWEST, first)
        case "<=":
            return Span(_LOWEST, first_beyond)
        case _:
            return Span(first, first_beyond)


def _fixed_parts(operator: str, given: Version) -> Version:
    """Return the leading parts that may not change: for `^` up to the first that is not 0, and two for `~`."""
    if operator == "^":
        for count, part in enumerate(given, 1):
            if part != 0:
                return given[:count]
    if operator.startswith("~"):
        return given[:2]
    return given


def _first_version_beyond(prefix: Version) -> Version:
    """Return the first version after all those that start with these parts."""
    if not prefix:
        return _HIGHEST
    return _padded((*prefix[:-1], prefix[-1] + 1))


def _padded(parts: Version) -> Version:
    return (*parts, 0, 0, 0)[:3]
