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
_NAME = (
    r"secret|token|passw(?:or)?d|_pass|pwd|(?:api|access|account|private|signing|encryption|master)[_ -]?key"
)
_QUOTES = r"[\\\"'`*]{0,4}"
_VALUE = r"((?:django-insecure-[^\s'\"]++|[\w.~+/=!@#%^&*-]{12,}+)(?!\())"  # Not a function that is called
_COLOUR = r"\x1b\[[\d;]*[A-Za-z]"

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
    ("service token", ("sbp_", "gsk_", "xai-", "dop_v1_", "hvs.", "ya29.", "shpat_"), r"((?:sbp_|gsk_|xai-|dop_v1_|shpat_)[A-Za-z0-9]{32,}|(?:hvs|ya29)\.[\w-]{40,})"),
    ("Discord webhook", ("/api/webhooks/",), r"discord(?:app)?\.com/api/webhooks/\d{10,25}/([\w-]{40,})"),
    ("JSON web token", ("eyj",), rf"(eyJ{_TOKEN}{{10,500}}\.eyJ{_TOKEN}{{10,4000}}\.{_TOKEN}{{20,}})"),
    (_PASSWORD_URL, ("@",), r"://[^\s:/@]{0,200}:(?!\d{1,5}\?)([^\s/@]{3,200})@[\w\[]"),
    (_BEARER, ("@",), r"https?://([\w-]{24,200})@\w"),
    (_BEARER, ("bearer", "authorization"), r"(?i:bearer|authorization\W{1,6}(?:basic|token)) +([\w.~+/=-]{20,})"),
    (_ASSIGNED, ("curl",), r"curl [^\n]{0,300}?(?:-u|--user) ['\"]?[^\s:]{1,100}:([^\s'\"]{10,})"),
    (_ASSIGNED, ("--token", "--passw", "--api-key", "--secret"), rf"--(?:token|password|api-key|secret) ['\"]?{_VALUE}"),
    (_ASSIGNED, ("secret", "token", "pass", "pwd", "key"), rf"(?i:{_NAME})(?:_[A-Za-z]{{1,12}}){{0,2}}{_QUOTES}\]?(?:: \w{{1,12}})?[ \t]{{0,40}}(?::=|=>|[:=|])[ \t]{{0,40}}{_QUOTES} ?{_VALUE}"),
]  # fmt: skip

_PLACEHOLDER = re.compile(
    r"example|placeholder|redacted|your[_-]|change[_-]?me|dummy|x{6}|\*{3}|\.{3}|…", re.I
)
_PLAIN_PASSWORD = re.compile(
    r"(?:[<{\[(]|[$%][{(]).*|[$%][A-Za-z_]+%?|[A-Z]+(_[A-Z]+)+|(?i:([_-]?(my|your|the|some|db|user|test|app|dev|pass(word|wd)?|pwd?"
    r"|secret|token|key|postgres|mysql|redis|mongo|root|admin|guest|bar|x++)){1,3}\d{0,3})"
)


_NAME_OR_NUMBER = re.compile(
    r"[\d:.TZ+-]+|[A-Za-z]+\d+(?:[A-Z][a-z]{2,})+(?:V\d)?|[a-z\d]{0,7}(?:[_./-][a-z\d]{1,7}){2,}|[a-z_./-]+|[A-Z_]+|[A-Za-z_]+(?:\.[A-Za-z_]+)+"
)


class Finding(NamedTuple):
    line: int
    kind: str


def _is_real(kind: str, value: str) -> bool:
    if _PLACEHOLDER.search(value[:200]):
        return False
    if kind == _PASSWORD_URL:
        return not _PLAIN_PASSWORD.fullmatch(value)
    if kind in (_ASSIGNED, _BEARER):
        return _looks_random(value[:200])
    return len(set(value[-16:])) > 1  # Not a prefix and one filler character


def _looks_random(value: str) -> bool:
    """No prefix vouches for these, so they must not read as words, a name in code, a path or a number."""
    if all(
        re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d", "[!@#%^&]")
    ):  # As people make passwords
        return True
    parts = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", value)
    if _NAME_OR_NUMBER.fullmatch(value) or len(parts) < 4 or _entropy(value) < 2.7:
        return False
    if value.isalnum() and sum(map(str.isdigit, parts)) > 1:
        return True
    words = [part for part in parts if re.fullmatch(r"(?=.*[aeiouAEIOU])(?:[A-Z]?[a-z]{3,}|[A-Z]{4,})", part)]
    return len("".join(words)) < 0.7 * len("".join(parts))


def _entropy(value: str) -> float:
    return -sum(n / len(value) * math.log2(n / len(value)) for n in Counter(value).values())


def _matches(text: str) -> Iterator[tuple[int, int, str]]:
    lowered = text.lower()
    for kind, signs, pattern in _SHAPES:
        if any(sign in lowered for sign in signs):
            for match in re.finditer(pattern, text):
                start = match.start(1)
                inside_word = start == match.start() and re.search(
                    r"(?<![\\%])[A-Za-z]\Z", text[max(0, start - 2) : start]
                )
                if not inside_word and _is_real(kind, match[1]):
                    yield start, match.end(1), kind


def scan(text: str) -> list[Finding]:
    """At most one finding for a value, under its most specific kind."""
    text = _uncoloured(text)
    kinds: dict[int, str] = {}
    for start, _, kind in _matches(text):
        kinds.setdefault(start, kind)
    findings, line, position = [], 1, 0
    for start in sorted(kinds):
        line += text.count("\n", position, start)
        position = start
        findings.append(Finding(line, kinds[start]))
    return findings


def _uncoloured(text: str) -> str:
    """Pasted terminal output has colour codes around, and within, what it shows."""
    return re.sub(_COLOUR, "", text) if "\x1b" in text else text


def mask(text: str, replacement: str = "[secret]") -> str:
    found = sorted(_matches(_uncoloured(text)))
    text = _uncoloured(text) if found else text
    pieces, position = [], 0
    for start, end, _ in found:
        if start >= position:
            pieces += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
