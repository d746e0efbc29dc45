"""Values that a name marks as credentials: in settings, code, flags, headers, tables and sentences."""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from gstack.secrets import generated, values, wordy
from gstack.secrets.values import Span


class Label(StrEnum):
    """What a name promises, which decides how random its value must look."""

    PASSWORD = "password"
    PASSPHRASE = "passphrase"
    SECRET = "assigned secret"
    KEY = "key"


_PASSWORD_WORDS = "pass(?:word|wort|wd|code|phrase|e)?|pwd?|psk|contraseña|senha|пароль|密码|パスワード"
_SECRET_WORDS = "secret|token|cred(?:ential)?s?|auth(?:orization)?|bearer"
_KEY_WORDS = "key|sig(?:nature)?|cookie|sess(?:ion)?(?:id)?|salt|pepper|pat|sid"
_KEYWORD = f"(?:{_PASSWORD_WORDS}|{_SECRET_WORDS}|{_KEY_WORDS})"
_NAME_REST = r"[a-z0-9_.-]{0,40}+(?<![.-])|[a-z0-9_]{0,40}+"
_SECRET_KEYS = "api|access|account|private|signing|encryption|master|secret|license|app|auth|client|shared"
# A name with one of these words after its keyword describes a credential and does not hold one.
_DESCRIBING_TEXT = """
    id ids name names url uri endpoint file path dir type kind hash digest fingerprint length len size count
    limit ttl entropy expiry expires at policy ref arn field header prefix format algorithm alg method mode version
    address regex pattern label env var provider sha sha256 md ts js py rs json yaml yml txt
"""
_DESCRIBING = frozenset(_DESCRIBING_TEXT.split())
_STORES = ("redis", "valkey", "memcached", "dynamodb", "kafka", "consul", "rocksdb", "leveldb", "jira")
_PUBLIC = (
    r"(?:public|pub|publishable|cache|idempotency|primary|foreign|partition|sort|row|object|host|site|gpg|pgp"
    r"|page|next|continuation|cursor|dedupe?|s3|kms)[ _.-]?(?:key|token)s?$"
)

_CLOSING = r"(?:[\"'`*_\]”’]|</(?:b|strong|code)>){0,4}+"
# As in "for staging" and "over Slack". After "from commit", what follows is that commit's.
_WHICH_ONE = (
    r" (?:for|of|on|to|in|(?:over|via|through|by|from)(?![^:\n]{0,60}?\b(?i:commit|sha|hash|id|request|trace)))"
    rf"(?: [\w@.`'-]{{1,30}}){{1,4}}?|{wordy.WHOSE}"
)
_SEPARATOR = "|".join(
    [
        # Kubernetes, ECS, .NET and property lists put the name and the value in two fields.
        r"(?P<field>[\"']?,?[\s>]{1,40}+[\"']?(?:value|default)[\"']? ?[:=]|[\"'],[\"']value[\"']:"
        r"|[\"'] ?\{[\s>]{0,40}+default {0,20}=|</\w{1,10}>\s{0,40}+<(?:string|value|td)>)",
        rf"(?P<assigned>{_CLOSING}(?: \([\w ,-]{{1,30}}\){_CLOSING})?(?:(?:: ?| )&?(?i:str(?:ing)?)(?= ?=))?"
        r"[ \t]{0,40}+(?:[:?]=|=>|={1,3}|:(?!:)|：|(?<=\w)>(?=[^<]{0,2000}+<[/!]))"
        r"|[\"'], {0,20}+(?=[\"'])|\((?=[\"']))",
        rf"(?P<loose>{_CLOSING}(?:[ \t]{{0,40}}+(?:\||->|→|—|–|- )"
        rf"|(?:{_WHICH_ONE})?(?::|(?: has)? (?:is|ist|es|est|was|to|be|been)"
        r"(?: now| still| (?:set|reset|changed|rotated|updated) to)?:?)(?=\s)"
        r"|(?=[ \t])|(?=(?:\r?\n[ \t>]{0,40}+){1,2}```)))",
    ]
)
# What may stand before the value: the end of emphasis, a block's indicator, line breaks, a fence, a scheme.
_LEAD = (
    r"(?:(?:\*\*?|__?)(?=\s))?(?:(?: [|>][0-9+-]{0,2}| [\\(]| ?\"\"\"| ?''')(?=\r?\n))?[ \t\xa0]{0,40}+"
    r"(?P<below>(?:\r?\n[ \t>]{0,40}+){1,2}(?:```\w{0,12}[\s>]{1,40}+|- )?)?"
    r"(?:[\"']?(?:Bearer|Basic|[Tt]oken|Bot|Api-?Key|SSWS) )?(?:<code>|<!\[CDATA\[|\*\*|[bru](?=[\"'])|\[(?=[\"']))?"
)
_BEFORE_VALUE = f"(?:{_SEPARATOR}){_LEAD}"
_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_UNQUOTED = r"(?:(?!</|[;&](?:[A-Z]?[a-z_]{2,20} ?){1,3}=|[\"'][,}\]]{1,3}(?:[\"'{]|$)|\]\]>)\S)"
_TRAILING = ".,;:)]}\"'`*_|>”’"
_NEARBY = r"[^\n]{0,70}?(?<![\w./+=#@-])([A-Za-z0-9][A-Za-z0-9_+/-]{23,119}+)"


def find(text: str, lowered: str) -> Iterator[Span]:
    """Yield the values that follow a credential's name."""
    taken_until = 0
    for start, end, label in _names(text, lowered):
        if start < taken_until:
            continue
        span = _value_after(text, end, label)
        if not span and label != Label.KEY:
            span = wordy.value_after(text, end, label) or _value_nearby(text, end, label)
        if span:
            taken_until = span.end
            yield span


def find_generated(text: str, lowered: str) -> Iterator[Span]:
    """Yield only the long random values with punctuation in a text whose escapes were not undone."""
    taken_until = 0
    for start, end, label in _names(text, lowered):
        separator = start >= taken_until and re.compile(_BEFORE_VALUE).match(text, end)
        if not separator or _is_in_string(text, separator.end()):
            continue
        if span := generated.value_at(text, separator.end(), label):
            taken_until = span.end
            yield span


def _is_in_string(text: str, position: int) -> bool:
    """Return whether this place is within a longer string, such as JSON's, whose escapes are real."""
    before = text[max(0, position - 400) : position].rpartition("\n")[2]
    return before.count('"') % 2 == 1 or "\\n" in before or '\\"' in before


def _names(text: str, lowered: str) -> Iterator[tuple[int, int, Label]]:
    """Yield where each credential's name has its keyword, where the name ends, and what it promises."""
    for keyword in re.finditer(_KEYWORD, lowered):
        if not _ends_word(text, keyword.end()) or lowered.startswith("[secret]", keyword.start() - 1):
            continue
        rest = re.compile(_NAME_REST).match(lowered, keyword.end())
        assert rest
        before = text[max(0, keyword.start() - 16) : keyword.start()]
        label = classify(before, text[keyword.start() : keyword.end()], text[keyword.end() : rest.end()])
        if label and not _is_in_arn(lowered, keyword.start()):
            yield keyword.start(), rest.end(), label


def _ends_word(text: str, position: int) -> bool:
    """Return whether a keyword ends here, as in `apiKeyProd` and `tokens` but not in `AUTHOR`."""
    following = text[position : position + 2]
    if text[position - 1].isupper() and re.match("[A-RT-Z][A-Z_=]|S[A-Z]", following):
        return False
    return not re.match("[a-rt-z]|s[a-z]", following)


def _is_in_arn(lowered: str, position: int) -> bool:
    """Return whether this place is within one of AWS's resource names, which says only where a secret is kept."""
    _, arn, rest = lowered[max(0, position - 200) : position].rpartition("arn:aws")
    return bool(arn and re.fullmatch(r"[\w:/.*${}-]*", rest))


@lru_cache(maxsize=256)
def classify(before: str, keyword: str, after: str) -> Label | None:
    """Return what a name promises, given its keyword and the text on either side of that."""
    word = keyword.lower()
    following = re.findall("[A-Z]?[a-z]+|[A-Z]+", after)
    if following and following[-1].lower() in _DESCRIBING and word + after.lower() != "secret_id":
        return None
    if re.search(_PUBLIC, before.lower() + word):
        return None
    is_inside_word = before[-1:].islower() and keyword[0].islower()
    if word in ("pat", "sig", "sid", "pw", "salt", "passe") and is_inside_word:
        return None
    if word == "passphrase":
        return Label.PASSPHRASE
    if word in ("pass", "passe") and not re.search(r"(?:[A-Za-z][_.-]|--|require|store|key|de )\Z", before):
        return Label.PASSWORD if keyword == "Pass" and before[-1:].islower() else Label.SECRET
    if re.fullmatch(_PASSWORD_WORDS, word):
        return Label.PASSWORD
    if re.fullmatch(_SECRET_WORDS, word):
        return Label.SECRET
    if word == "key" and re.search(rf"(?:(?i:{_SECRET_KEYS})[ _.-]?|[A-Z]_)\Z", before):
        return Label.SECRET
    if is_inside_word or after == "s":
        return None
    if word == "signature" and not before.endswith(
        ("?", "&", "Amz-", "Goog-")
    ):  # Only a link's grants access.
        return None
    return Label.KEY


def _value_after(text: str, position: int, label: Label) -> Span | None:
    separator = re.compile(_BEFORE_VALUE).match(text, position)
    if not separator:
        return None
    is_loose = separator["loose"] is not None or separator["below"] is not None
    if label == Label.KEY and is_loose and not separator[0].strip() and not _is_vendors_key(text, position):
        return None
    return read_value(text, separator.end(), label, is_loose=is_loose)


def _is_vendors_key(text: str, position: int) -> bool:
    """Return whether the name that ends here is like "the Datadog key". A store's keys are only names."""
    *earlier, owner, name = ["", "", *text[max(0, position - 40) : position].split(" ")]
    is_proper_name = earlier[-1].isalpha() and owner[:1].isupper() and not owner.isupper()
    return name == "key" and is_proper_name and owner.lower() not in _STORES


def read_value(text: str, start: int, label: Label, *, is_loose: bool = False) -> Span | None:
    """Return the value that starts here, if it is a credential. In a loose place, prose may stand instead."""
    if span := generated.value_at(text, start, label):
        return span
    if closing := _QUOTES.get(text[start : start + 1]):
        start += 1
        quoted = re.compile(
            rf"([^\n]{{0,200}}?){closing}(?=[,;.:)\]}}*_`\"'|/>]{{0,6}}(?:\s|\Z)|,[\"']|<|;\w+=)"
        )
        if match := quoted.match(text, start):
            if _is_credential(match[1], label, is_loose=is_loose):
                return Span(*match.span(1), label, match[1])
            return None
    beginning = re.compile(f"{_UNQUOTED}{{7,{values.JUDGED_LENGTH}}}").match(text, start)
    if not beginning or re.match(
        r"[\w+/-]{0,31}\.{3}", beginning[0]
    ):  # The start of a value, as an illustration
        return None
    if not _is_credential(_trim(beginning[0]), label, is_loose=is_loose):
        return None
    whole = re.compile(f"{_UNQUOTED}++").match(text, start)
    assert whole
    value = whole[0].rstrip(_TRAILING)
    return Span(start, start + len(value), label, value)


def _trim(value: str) -> str:
    """Return the value without the punctuation around it, but with the end of a `${reference}`."""
    if re.match(r"[$%#]?\{", value):
        return value.rstrip(_TRAILING.replace("}", ""))
    return value.rstrip(_TRAILING).lstrip("*_(")


@lru_cache(maxsize=256)
def _is_credential(value: str, label: Label, *, is_loose: bool) -> bool:
    if len(value) < 7 or (value.isalpha() and values.is_readable(value[: values.JUDGED_LENGTH])):
        return False
    if " " in value:
        return _is_phrase(value, label)
    if label in (Label.PASSWORD, Label.PASSPHRASE):
        if label == Label.PASSPHRASE and not is_loose and value.count("-") >= 3:
            return not values.is_placeholder(value)
        return values.is_strong_password(value) if is_loose else values.is_password(value)
    if label == Label.KEY or is_loose:
        if re.fullmatch(r"[\w+/%.~:|=-]{20,}|(?=.*[0-9])[A-Za-z0-9]{14,}", value):
            return values.is_random(value) and not values.is_placeholder(value)
        return label != Label.KEY and values.is_mixed(value) and _is_dressed(value)
    return len(value) >= 10 and values.is_strong_password(value)


def _is_dressed(value: str) -> bool:
    has_sign = bool(re.search("[!@#$%^&]", value))
    return (has_sign or (len(value) >= 16 and values.is_random(value))) and values.is_strong_password(value)


def _is_phrase(value: str, label: Label) -> bool:
    """Return whether quoted words are a password, and not a message about one."""
    if label not in (Label.PASSWORD, Label.PASSPHRASE) or values.is_placeholder(value):
        return False
    if re.search(r"(?i)pass(?:word|phrase)|^\W? |\$[({]|\b(?:must|required|invalid|enter|least)\b", value):
        return False
    if label == Label.PASSPHRASE or re.fullmatch("(?:[a-z]{4,} ){3,}[a-z]{4,}", value):
        return True
    return values.is_password(value.replace(" ", ""))


def _value_nearby(text: str, position: int, label: Label) -> Span | None:
    """Return a long random value later in the sentence. Hashes and UUIDs are too common to count here."""
    match = re.compile(_NEARBY).match(text, position)
    if not match or not values.is_mixed(match[1]) or not re.search("[A-Za-z0-9]{16}", match[1]):
        return None
    if re.match("sha[0-9]|pk_|AAAA", match[1]) or text.endswith("SHA256:", 0, match.start(1)):
        return None
    return read_value(text, match.start(1), label, is_loose=True)


def find_in_columns(text: str, lowered: str) -> Iterator[Span]:
    """Yield the values under a credential's name in a Markdown table, or in comma- or tab-separated rows."""
    columns: dict[int, Label] = {}
    delimiter = ""
    is_heading = False
    for line in re.finditer(r"[^\n]*\n?", text):
        if columns and delimiter in line[0]:
            yield from _cells(line, delimiter, columns, is_heading=is_heading)
            continue
        columns = {}
        delimiter = next((sign for sign in "|\t," if sign in line[0]), "")
        if delimiter and len(line[0]) < 400:
            columns = _headings(lowered[line.start() : line.end()].split(delimiter))
        if columns:
            is_heading = _is_heading(line, delimiter)


def _is_heading(line: re.Match[str], delimiter: str) -> bool:
    """Return whether the line surely names columns, and is no row about a field or a list of parameters."""
    if delimiter == "|":
        return bool(re.compile(r"[ \t>|:]{0,80}+-[-:| ]{2}").match(line.string, line.end()))
    return not re.search(r", |,\s*\Z", line[0])


def _headings(cells: list[str]) -> dict[int, Label]:
    names = [cell.strip(' \r\n*`">') for cell in cells]
    if max(map(len, names)) > 30 or sum(map(bool, names)) < 2:
        return {}
    columns = {}
    for number, heading in enumerate(names):
        name = re.fullmatch(f"(.*?)({_KEYWORD})", heading)
        if name and (label := classify(name[1], name[2], "")):
            columns[number] = label
    return columns


def _cells(
    line: re.Match[str], delimiter: str, columns: dict[int, Label], *, is_heading: bool
) -> Iterator[Span]:
    position = line.start()
    for number, cell in enumerate(line[0].split(delimiter)):
        if number in columns:
            indent = len(cell) - len(cell.lstrip(" *"))
            span = read_value(cell, indent, columns[number], is_loose=True)
            if not span and is_heading and columns[number] == Label.PASSWORD and len(cell.split()) == 1:
                span = wordy.password_at(cell, indent, wordy.Place.SENTENCE, Label.PASSWORD)
            if span:
                yield span._replace(start=position + span.start, end=position + span.end)
        position += len(cell) + 1
