"""Long random values with punctuation, as Django, WordPress and password managers make them.

Their signs make them look like references, calls or markup, and may be the very ones that end other values.
So they are read to the next space or to their closing quote, and judged by which characters stand side by side.
"""

import re
import string
from functools import lru_cache
from itertools import pairwise

from gstack.secrets import values
from gstack.secrets.values import Span

_MIN_LENGTH = 16
_MAX_LENGTH = 300
_QUOTES = "\"'`"
_IN_TOKENS = frozenset(string.ascii_letters + string.digits + "_-+/=.:~%| ")  # Also in hashes, ids and paths
_RARE_SIGNS = frozenset("!@#%^&*~?|+;\\`")
# The closing quote is the one that a space or the next field follows.
_QUOTED = (
    r"""(.)(.*?)\1(?=(?:(?!\1)[,;.:)\]}*_`"'|/>]){0,6}(?:\s|\Z)|[}\]]{0,3},\1[\w-]+\1|</\w+>|;\w{2,}=)"""
)
# What only looks scrambled: an address, a pattern, a list of names, ciphertext, a password's hash,
# a link, a template, a query, and a call.
_SYNTAX = (
    r".*(?:[a-z]{2}://|\[[\w^-]*(?:a-[fz]|A-[FZ]|0-9)|\\[dwsS][+*{].*\\[dwsS.])"
    r"|.*`[\w-]{2,}`[/,|]`[\w-]{2,}`|ENC[\[(]|\$(?:2[abxy]|argon2\w+|[156]|scrypt)\$"
    r"|\[[\w .#-]+\]\([\w./#-]+\)|<%=.*%>"
    r"|[\w.%+/=-]*[;&][A-Za-z_]{2,}=[\w.%+/=&;-]*\Z|[\w.]{3,}\([\"'][\w+/=-]+[\"'][,)]"
)


def value_at(text: str, start: int, kind: str) -> Span | None:
    """Return the value that starts here, with or without a quote, if it is of this sort."""
    line = text[start : start + _MAX_LENGTH].partition("\n")[0]
    if not _is_jumbled(line[: values.JUDGED_LENGTH // 3].strip(), share=0.1):
        return None  # This spares most texts the patterns
    if line[0] in _QUOTES and (quoted := re.match(_QUOTED, line)):
        value = quoted[2]
        return Span(start + 1, start + 1 + len(value), kind, value) if _is_generated(value) else None
    before = text[max(0, start - _MAX_LENGTH) : start].rpartition("\n")[2]
    value = _without_closing(line.split()[0], before) if line[0].strip() else ""
    if not _is_generated(value):
        return None
    if len(value) == _MAX_LENGTH:
        rest = re.compile(r"\S+").match(text, start)
        assert rest
        value = rest[0]
    end = start + len(value)
    if before.endswith(("==", "=>")):  # In `KEY==x…`, the second sign is the value's first
        start -= 1
    return Span(start, end, kind, value)


def _without_closing(value: str, before: str) -> str:
    """Return a bare value up to the end of the quotation or the element that it stands in."""
    value = re.split(r"</[\w:-]{2,}>|\]\]>", value)[0]
    for quote in _QUOTES:
        inside, closing, after = value.rpartition(quote)
        if before.count(quote) % 2 and closing and not after.strip(",;.:)]}*\"'`"):
            value = inside
    return value


@lru_cache(maxsize=256)
def _is_generated(value: str) -> bool:
    value = value[: values.JUDGED_LENGTH]
    if len(value) < _MIN_LENGTH or len(set(value)) < 12 or not value.isascii():
        return False
    if value.count(" ") > (len(value) // 12 if len(value) >= 32 else 0):
        return False
    if _IN_TOKENS.issuperset(value.lstrip("\"'`*([{<").rstrip("\"'`*)]}>,;.!?")):
        return False
    if len(value) >= 32 and len({sign for sign in value if not sign.isalnum()}) >= 6:
        # Among so many signs, a few syllables or a `***` are there by chance.
        is_random = _is_jumbled(value, share=1 / 4) and not _has_words(value, odd_share=0.2)
    else:
        is_random = _is_jumbled(value, share=1 / 3) and not _is_code_or_stand_in(value)
    return is_random and not re.match(_SYNTAX, value)


def _has_words(value: str, odd_share: float) -> bool:
    """Return whether what stands between the signs is spelled as words are, but for this share of its pairs."""
    spelling = [_is_odd(*pair) for pair in pairwise(value) if "".join(pair).isalnum()]
    return sum(spelling) < min(8, max(2, odd_share * len(spelling)))


def _is_code_or_stand_in(value: str) -> bool:
    """Return whether a value has words or a placeholder's mark, or is short with a formula's paired brackets."""
    if _has_words(value, odd_share=0.4) or values.has_placeholder_mark(value):
        return True
    brackets = "".join(character for character in value if character in "()[]{}")
    return len(value) < 32 and bool(re.fullmatch(r"(?:\(\)|\[\]|\{\}){2,}", brackets))


def _is_jumbled(value: str, share: float) -> bool:
    """Return whether more than this share of neighbouring characters would be odd in code or in prose."""
    return sum(_is_odd(*pair) for pair in pairwise(value)) > share * len(value)


def _is_odd(first: str, second: str) -> bool:
    if first.isalpha() and second.isalpha():
        return (first.islower() and second.isupper()) or not values.is_common_pair(first + second)
    if first.isalnum() and second.isalnum():
        return first.isdigit() != second.isdigit()
    if first in _RARE_SIGNS or second in _RARE_SIGNS:
        return first != second
    if first.isalnum():
        return second in "${"
    return first in ")]}" and second.isalnum()
