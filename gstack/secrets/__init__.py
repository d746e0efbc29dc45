"""Finding and masking credentials. A finding names the line and the kind, never the value.

Patterns are kept as strings and compiled when first needed, since most texts need few of them.
Every repeat in a pattern is bounded or consumes what it reads, so that time grows in step with the text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gstack.secrets import continued, encoded, keys, labels, logins, tokens, values
from gstack.secrets.plain import Rewritten, unescaped
from gstack.secrets.values import Span

# From the most specific to the least: the first to find a value names its kind.
_FINDERS = (keys.find, tokens.find, logins.find, labels.find, labels.find_in_columns)
_TELLING_LENGTH = 6  # So many characters of a credential in a row count as a part of it.
_MASKING_ROUNDS = 4


class Finding(NamedTuple):
    line: int
    kind: str


def scan(text: str) -> list[Finding]:
    """Return one finding for each credential in the text, in order."""
    plain = unescaped(text)
    findings = []
    line, position = 1, 0
    for span in _merge(_find(text, plain)):
        start = plain.original_position(span.start)
        line += text.count("\n", position, start)
        position = start
        findings.append(Finding(line, str(span.kind)))
    return findings


def mask(text: str, replacement: str = "[secret]") -> str:
    """Return the text with each credential, and each repeat of a part of one, replaced. Lines keep their numbers."""
    for _ in range(_MASKING_ROUNDS):  # Taking one value out can bring another next to its name.
        plain = unescaped(text)
        spans = _find(text, plain)
        if not spans:
            break
        pieces = []
        position = 0
        for span in _merge([*spans, *_repeats(plain.text, _merge(spans), [span.secret for span in spans])]):
            start, end = plain.original_position(span.start), plain.original_position(span.end)
            line_breaks = re.findall(r"\r?\n", text[start:end])
            pieces += [text[position:start], replacement, *line_breaks]
            position = end
        text = "".join([*pieces, text[position:]])
    return text


def _lower(text: str) -> str:
    """Return the text in lower case at the same length. `İ` is the one letter that would become two."""
    return text.replace("İ", "I").lower()


def _find(text: str, plain: Rewritten) -> list[Span]:
    """Return the credentials, by their places in the text without its escapes."""
    return [
        *_find_as_written(plain.text),
        *continued.find(plain.text, _find_as_written),
        *encoded.find(plain.text, _find_as_written),
        *_find_with_backslashes(text, plain),
    ]


def _find_with_backslashes(text: str, plain: Rewritten) -> Iterator[Span]:
    """Yield the random values in which a backslash and a letter only happen to look like an escape."""
    if not plain.edit_ends or "\\" not in text:
        return
    for span in labels.find_generated(text, _lower(text)):
        if "\\" in span.secret:
            yield span._replace(start=plain.new_position(span.start), end=plain.new_position(span.end))


def _find_as_written(text: str) -> list[Span]:
    lowered = _lower(text)
    return [span for find in _FINDERS for span in find(text, lowered)]


def _merge(spans: list[Span]) -> list[Span]:
    """Return the spans in order, with those that overlap joined."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            first = merged.pop()
            kind = span.kind if isinstance(first.kind, labels.Label) else first.kind  # A name says least.
            merged.append(first._replace(end=max(first.end, span.end), kind=kind))
        else:
            merged.append(span)
    return merged


def _repeats(text: str, found: list[Span], secrets: list[str]) -> Iterator[Span]:
    """Yield the places between the found spans that repeat a secret, or a part of one that is no plain word."""
    whole = {line for secret in secrets for line in _lower(secret).splitlines()}
    parts = {secret[at : at + _TELLING_LENGTH] for secret in whole for at in range(len(secret))}
    lowered = _lower(text)
    starts = [0, *(span.end for span in found)]
    ends = [*(span.start for span in found), len(text)]
    for gap_start, gap_end in zip(starts, ends, strict=True):
        for start, end in _runs_of(parts, lowered, gap_start, gap_end):
            repeat = text[start:end]
            is_plain = all(map(values.is_readable, re.findall("[A-Za-z0-9]+", repeat)))
            if not is_plain or len(repeat) >= 12 or lowered[start:end] in whole:
                yield Span(start, end, "repeat", repeat)
    if short := {secret for secret in whole if 0 < len(secret) < _TELLING_LENGTH}:
        yield from _whole_words(short, lowered)


def _whole_words(secrets: set[str], text: str) -> Iterator[Span]:
    """Yield the places where a short secret stands alone. Within a longer word it is there by chance."""
    for word in re.finditer(r"(?<![^\W_])\S", text):
        for end in range(word.end(), word.start() + _TELLING_LENGTH):
            repeat = text[word.start() : end]
            if repeat in secrets and not text[end : end + 1].isalnum():
                yield Span(word.start(), word.start() + len(repeat), "repeat", repeat)


def _runs_of(parts: set[str], text: str, start: int, end: int) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for at in range(start, end - _TELLING_LENGTH + 1):
        if text[at : at + _TELLING_LENGTH] in parts:
            run_start = at
            if runs and at < runs[-1][1]:
                run_start = runs.pop()[0]
            runs.append((run_start, at + _TELLING_LENGTH))
    return runs
