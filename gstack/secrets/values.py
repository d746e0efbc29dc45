"""Telling a made-up value from words, names in code and placeholders."""

import re
from functools import lru_cache
from typing import NamedTuple

JUDGED_LENGTH = 120  # The start of a value decides, which keeps the cost of each decision bounded.

# The pairs of letters that are most common in technical English. Most pairs of a random string are not here.
_COMMON_PAIRS_TEXT = """
    ab ac ad af ag ai ak al am an ap ar as at au av aw ay ba be bi bl bo br bs bt bu ca cc ce ch ci ck cl co
    cr cs ct cu cy da dd de dg di dl do dr ds du dv dy ea eb ec ed ee ef eg eh ei el em en eo ep eq er es et
    ev ew ex ey fa fe ff fi fl fo fr ft fu fy ga ge gg gh gi gl gn go gr gs gu ha he hi ho hr ht hu hy ia ib
    ic id ie if ig ik il im in io ip ir is it iv ix iz je ju ka ke ki ks la ld le li ll lo ls lt lu lv ly ma
    mb me mi mm mo mp ms mu na nc nd ne nf ng nh ni nk nl nn no ns nt nu nv ny oa ob oc od oe of og oi ok ol
    om on oo op or os ot ou ov ow ox oy pa pe ph pi pl po pp pr ps pt pu qu ra rc rd re rf rg ri rk rl rm rn
    ro rp rr rs rt ru rv ry sa sc se sf sh si sk sl sm so sp ss st su sy ta tc td te tf th ti tl tm to tr ts
    tt tu tw ty ua ub uc ud ue uf ug ui ul um un up ur us ut va ve vi vo wa we wh wi wn wo wr ws xc xe xi xp
    xt ye yi ym yn yp ys za ze zi
"""
_COMMON_PAIRS = frozenset(_COMMON_PAIRS_TEXT.split())
_PART = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_TERM = (
    r"(?:(?<![A-Za-z])|(?<=[a-z]{2})(?=[A-Z]))"
    r"(?i:(?:sha|md|aes|rsa|[hrep]s|base|utf|oauth|ipv|tls|ssl|pkcs|pbkdf|argon|chacha|poly|ed|curve|secp"
    r"|rfc|iso|fido|u?int|float|varchar|bytes|blake|x)-?(?:[1-68]|1[126]|2[05]|32|64|128|255|256|384|509|512"
    r"|1305|2048|4096|8601|25519)(?:id|[kr]1)?(?![0-9])|hmac|https?|jwt|json|yaml|bcrypt|k8s|b64|v[0-9](?![0-9]))"
)
_PLACEHOLDER = (
    r"(?i)example|placeholder|redacted|(?<![a-z])your[_ -]|change[_-]?(?:me|this)|replace[_-]?me|dummy"
    r"|(?<![a-z0-9])(?:fake|sample|mock)[_-]|[_-]here$|x{6}|\*{3}|\.{3}|…|•{3}|\[secret\]|abcdefg|1234567890"
    r"|0123456789|abc123|deadbeef"
)
_REFERENCE = (
    r"[$%#]?\{.*\}|\$\{[A-Za-z_]+(?:[:.}].*)?|\{\{.*|\$\([a-z].*|\$\(\w+\)|%\(\w+\)s|<[A-Za-z][\w .:/|-]*>?"
    r"|\[[A-Za-z][\w .-]*\]?|[$%@:](?:[A-Z][A-Z_]*[0-9]?|[a-z][a-z_]*[0-9]?|[a-z]+(?:[A-Z][a-z]+)+)%?"
    r"|\$[A-Z0-9]+(?:_[A-Z0-9]+)+|\$env:\w+|.*[a-z]://.*|arn:.*|ENC[\[(].*|(?:~|\.\.?)/[a-z.].*"
    r"|[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+|[v^~]?[0-9]+\.[0-9]+\.[0-9x]+.*|[0-9]{4}-[0-9]{2}-[0-9]{2}.*"
    r"|/?\^[(\[].*[+*}]\$/?[a-z]?"  # The pattern that a credential must fit
)
_CODE = r"[&*!$@]?([A-Za-z_][\w.:?>-]*?)!?(?:[(\[<](?:['\"&\w$.,:()<>\[\] -]*)|=)"
_STOCK_PASSWORD = (
    r"(?i)(?:[_-]?(?:my|your|the|some|db|user|test|app|dev|local|new|old|temp|super|strong|secure|pass(?:word|wd)?"
    r"|pwd?|secret|token|key|api|postgres|mysql|redis|mongo|root|admin|guest|foo|bar|x++)){1,4}[_-]?[0-9]{0,4}"
    r"|(?:my|temp|test|new|secure)_?pass(?:word)?[0-9]{0,4}!"
)


class Span(NamedTuple):
    """Where a credential stands in a text, and the part of it that must not be shown elsewhere either."""

    start: int
    end: int
    kind: str
    secret: str


@lru_cache(maxsize=256)
def is_placeholder(value: str) -> bool:
    """Return whether the value stands for a credential, or says where one is kept."""
    value = value[:JUDGED_LENGTH]
    return has_placeholder_mark(value) or bool(re.fullmatch(_REFERENCE, value))


def has_placeholder_mark(value: str) -> bool:
    """Return whether the value has a word such as `example` in it, or a part that was left out."""
    return bool(re.search(_PLACEHOLDER, value))


def is_stock_password(value: str) -> bool:
    """Return whether the value is one that manuals use, such as `mysecretpassword`."""
    return bool(re.fullmatch(_STOCK_PASSWORD, value))


def without_terms(value: str) -> str:
    """Return the value with a space for each technical term, such as `sha256` or `v2`."""
    return re.sub(_TERM, " ", value)


def is_common_pair(letters: str) -> bool:
    """Return whether two letters often stand side by side in English."""
    return letters.lower() in _COMMON_PAIRS


def is_word(letters: str) -> bool:
    """Return whether the letters could be an English word."""
    letters = letters.lower()
    if len(letters) < 3 or not letters.isalpha() or set(letters).isdisjoint("aeiouy"):
        return False
    rare_pairs = sum(letters[at : at + 2] not in _COMMON_PAIRS for at in range(len(letters) - 1))
    return rare_pairs <= len(letters) // 6


def is_readable(piece: str) -> bool:
    """Return whether a run of letters and digits is a number, or made mostly of words and technical terms."""
    if len(piece) <= 3 or piece.isdigit():
        return True
    if len(piece) >= 12 and re.fullmatch("[0-9a-f]+|[0-9A-F]+", piece):
        return False
    parts = re.findall(_PART, without_terms(piece))
    if re.fullmatch("[a-z]*(?:[A-Z][a-z]+)+", piece) and 2 <= len(parts) <= len(piece) / 4:
        return any(map(is_word, parts))  # A name in code, whose abbreviations are no words.
    unread = [part for part in parts if not is_word(part)]
    if unread and unread[-1].isdigit() and len(unread[-1]) <= 4 and piece.endswith(unread[-1]):
        unread.pop()
    return len("".join(unread)) <= 0.3 * len(piece)


@lru_cache(maxsize=256)
def is_random(value: str) -> bool:
    """Return whether a machine seems to have made the value up."""
    value = value[:JUDGED_LENGTH]
    if len(set(value)) < 6:
        return False
    pieces = re.findall("[A-Za-z0-9]+", value)
    if len(pieces) >= 4 and len(pieces[0]) >= 4 and len(set(map(len, pieces))) == 1:  # As in ABCD-EF12-...
        return sum(map(is_readable, pieces)) <= len(pieces) / 2
    unread = [piece for piece in pieces if not is_readable(piece)]
    if any(len(piece) >= 12 for piece in unread):
        return True
    if len(value) >= 20 and _is_scrambled(value):
        return True
    if value.islower() or value.isupper():
        unread = [piece for piece in unread if len(piece) >= 8]  # Shorter ones are abbreviations.
    return len("".join(unread)) > 0.5 * len("".join(pieces))


def _is_scrambled(value: str) -> bool:
    """Return whether digits are strewn among the letters, and few words are left between them."""
    rest = without_terms(value)
    words = "".join(filter(is_word, re.findall(_PART, rest)))
    return len(re.findall("[A-Za-z](?=[0-9])|[0-9](?=[A-Za-z])", rest)) >= 5 and len(words) < 0.3 * len(value)


def is_mixed(value: str) -> bool:
    """Return whether the value has small letters, capitals and digits, which no hash or UUID has."""
    return all(re.search(characters, value) for characters in ("[a-z]", "[A-Z]", "[0-9]"))


def _is_code(value: str) -> bool:
    call = re.fullmatch(_CODE, value)
    if not call:
        return False
    return not is_random(call[1]) and not re.search("[0-9]$", call[1]) and not is_random(value)


def is_password(value: str) -> bool:
    """Return whether the value is random, or dressed with digits and signs as people make passwords."""
    value = value[:JUDGED_LENGTH]
    if len(value) < 7 or is_placeholder(value) or is_stock_password(value) or _is_code(value):
        return False
    if len(value) >= 8 and is_random(value):
        return True
    rest = re.sub(_TERM, "", value)
    if not re.search(r"[^\W\d_].*[^\W\d_]", rest):
        return False
    has_digit = bool(re.search("[0-9]", rest))
    if re.search(r"[!@#$%^&*?]", rest):
        return has_digit or not all(map(is_readable, re.findall("[A-Za-z]+", rest))) or rest.endswith("!")
    if rest.isalnum():
        return has_digit
    return is_mixed(rest) or bool(re.fullmatch(r"(?:[a-z]+[_-])+[a-z]*[0-9]{2,4}", rest))


def is_strong_password(value: str) -> bool:
    """Return whether the value could hardly be anything but a password, for places where prose may stand."""
    if len(value) < 8 or not is_password(value):
        return False
    if re.search(r"\]\(|://|::|[=<>]|`", value) and not (is_mixed(value) and is_random(value)):
        return False
    if re.search(r"[!@#$%^&]|\?\w", value) and re.search("[0-9]", value) and re.search("[A-Z]", value):
        return True
    if is_mixed(value) and (value.isalnum() or not all(map(is_readable, re.split(r"[\W_]", value)))):
        return True
    return len(value) >= 12 and is_random(value)
