"""Finding credentials by their shape. A finding names the line and the kind, never the value."""

# ruff: noqa: E501

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_PASSWORD_URL = "password in a URL"
_ASSIGNED = "assigned secret"
_BEARER = "bearer token"
_TOKEN = r"[A-Za-z0-9_-]"

# Kind, the texts of which one must occur (which spares most scans), and the pattern, whose group is the value.
_SHAPES: list[tuple[str, tuple[str, ...], str]] = [
    ("private key", ("private key",), r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:\\+[rn]|[\s>]|[\w-]{1,20}: .{0,80}\n){0,200}+[A-Za-z0-9+/=]{20}[A-Za-z0-9+/=\s\\>]*)"),
    ("AWS access key", ("akia", "asia"), r"((?:AKIA|ASIA)[A-Z0-9]{16})(?![A-Za-z0-9])"),
    ("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"), r"(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,})"),
    ("GitLab token", ("glpat-",), rf"(glpat-{_TOKEN}{{20,}})"),
    ("Anthropic key", ("sk-ant-",), rf"(sk-ant-{_TOKEN}{{24,}})"),
    ("OpenAI key", ("sk-",), rf"(sk-(?:proj|svcacct|admin|or-v1)-{_TOKEN}{{24,}}|sk-[A-Za-z0-9]{{32,}})"),
    ("Slack token", ("xox", "xapp-"), r"((?:xox[abeoprs]|xapp)-\d[A-Za-z0-9-]{16,})"),
    ("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/(\w{20,})"),
    ("Stripe key", ("k_live_", "k_test_", "whsec_"), r"([sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,})"),
    ("Google key", ("aiza", "gocspx-"), rf"(AIza{_TOKEN}{{35}}|GOCSPX-{_TOKEN}{{24,}})"),
    ("npm token", ("npm_",), r"(npm_[A-Za-z0-9]{36,})"),
    ("PyPI token", ("pypi-age",), rf"(pypi-AgE{_TOKEN}{{40,}})"),
    ("Hugging Face token", ("hf_",), r"(hf_[A-Za-z0-9]{30,})"),
    ("SendGrid key", ("sg.",), rf"(SG\.{_TOKEN}{{20,24}}\.{_TOKEN}{{40,}})"),
    ("gbrain token", ("gbrain_",), r"(gbrain_(?:[a-z]{2}_)?[0-9a-f]{40,})"),
    ("JSON web token", ("eyj",), rf"(eyJ{_TOKEN}{{10,500}}\.eyJ{_TOKEN}{{10,4000}}\.{_TOKEN}{{20,}})"),
    (_PASSWORD_URL, ("@",), r"://[^\s:/@]{0,200}:([^\s/@]{3,200})@[\w\[]"),
    (_BEARER, ("bearer", "basic"), r"(?i:bearer|authorization\W{1,6}basic) +([\w.~+/=-]{20,})"),
    (_ASSIGNED, ("secret", "token", "passw", "key"), r"(?i:secret|token|passw(?:or)?d|(?:api|access|account|secret|private)[_ -]?key)[\\\"'`*]{0,4}[ \t]{0,4}(?::=|=>|[:=])[ \t\\\"'`*]{0,8}([\w.~+/=!@#%^&*-]{12,})"),
]  # fmt: skip

_PLACEHOLDER = re.compile(
    r"example|placeholder|redacted|your[_-]|change[_-]?me|dummy|x{6}|\*{3}|\.{3}|…", re.I
)
_PLAIN_PASSWORD = re.compile(
    r"[$<{%\[(].*|[A-Z]+(_[A-Z]+)+|(?i:(my|your|the|some|db|user|test|app|dev)?[_-]?"
    r"(pass(word|wd)?|pwd?|secret|token|key|postgres|mysql|root|admin|guest|test|user|app|dev|bar|x+)\d{0,3})"
)


class Finding(NamedTuple):
    line: int
    kind: str


def _is_real(kind: str, value: str) -> bool:
    if _PLACEHOLDER.search(value[:200]):
        return False
    if kind == _PASSWORD_URL:
        return not _PLAIN_PASSWORD.fullmatch(value)
    if kind in (
        _ASSIGNED,
        _BEARER,
    ):  # No prefix vouches for these, so they must look random and not like code
        runs = re.findall(r"[A-Za-z]+|\d+", value)
        mixed = sum(run.isdigit() for run in runs) >= 2 and not all(run.isdigit() for run in runs)
        words = re.fullmatch(
            r"(?:(?:[a-z]{2,}+|[A-Z]{2,}+|[A-Z][a-z]++)\d*+|\d++)(?:[_./-](?:[A-Za-z]++\d*+|\d++))+", value
        )
        return mixed and not words and _entropy(value) > 3
    return len(set(value[-16:])) > 1  # Not a prefix and one filler character


def _entropy(value: str) -> float:
    return -sum(n / len(value) * math.log2(n / len(value)) for n in Counter(value).values())


def _matches(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.lower()
    for kind, signs, pattern in _SHAPES:
        if any(sign in lowered for sign in signs):
            for match in re.finditer(pattern, text):
                start = match.start(1)
                inside_word = start == match.start() and re.search(
                    r"(?<![\\%])[A-Za-z]$", text[max(0, start - 2) : start]
                )
                if not inside_word and _is_real(kind, match[1]):
                    yield start, match.end(1), kind


def scan(text: str) -> list[Finding]:
    """At most one finding for a value, under its most specific kind."""
    kinds: dict[int, str] = {}
    for start, _, kind in _matches(text):
        kinds.setdefault(start, kind)
    findings, line, position = [], 1, 0
    for start in sorted(kinds):
        line += text.count("\n", position, start)
        position = start
        findings.append(Finding(line, kinds[start]))
    return findings


def mask(text: str, replacement: str = "[secret]") -> str:
    pieces, position = [], 0
    for start, end, _ in sorted(_matches(text)):
        if start >= position:
            pieces += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
