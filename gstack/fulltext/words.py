"""Words: how a text is spelled for FTS5, and which terms a request is searched by."""

import functools
import itertools
import math
import re
import unicodedata
from collections import defaultdict
from typing import NamedTuple

from gstack.text import fold

MAX_REQUEST = 4000  # Characters
MAX_KEYS = 40
MAX_PHRASES = 16
PHRASE_WEIGHT = 0.5

_COMMON = """
    a about above after again all also am an and any are as at be because been before being below between both
    but by can could d did do does doing don down during e each eg etc few for from further g had has have
    having he her here hers him his how i ie if in into is it its itself just let ll m may me might more most
    must my no nor not now of off on once only or other our ours out over own re s same shall she should so
    some such t than that the their theirs them then there these they this those through to too under until up
    us ve very via was we were what when where which while who whom why will with within without would you your
"""
COMMON = frozenset(_COMMON.split())
_TITLE_VERBS = """
    add adopt allow avoid build change choose create define drop fix improve introduce keep make migrate move
    prefer remove replace run set store support switch update use using write
"""
TITLE_VERBS = frozenset(_TITLE_VERBS.split())

# Scripts whose words no space sets apart, by the start of their characters' names, with the number of
# characters that make a key. They are indexed a character at a time, so that a phrase finds any substring.
_UNSPACED = {"CJK": 2, "IDEOGRAPHIC": 2, "HANGUL": 2, "HIRAGANA": 3, "KATAKANA": 3}
_UNSPACED |= dict.fromkeys(("THAI", "LAO", "KHMER", "MYANMAR"), 4)
_UNSPACED_RUN = (
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30ff"
    "\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+"
)
_UNFOLDED = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ς": "σ"}
_SIGNS = r"(?<![A-Za-z0-9])(?:[A-Za-z]\+\+|[CFcf]#(?![A-Za-z0-9]))"
_DATA = re.compile(r";base64,[\w+/=]+")  # An embedded picture holds no words
_CAMEL = re.compile(r"\b(?:[A-Z]*+[a-z\d]++[A-Z]|[A-Z]{2,}+[a-z]{2})[A-Za-z\d]*+", re.A)


class Term(NamedTuple):
    text: str  # As spelled for FTS5
    weight: float
    phrase: bool  # Keys next to each other, or the parts of a name


def spelled(text: str) -> str:
    """Return a text as FTS5 should see it. FTS5 folds case and stems; this does accents, `C++` and unspaced scripts."""
    if not text.isascii():
        text = re.sub("[\ufe00-\ufe0f\xad\ud800-\udfff]", "", fold(text))
        text = re.sub(f"[{''.join(_UNFOLDED)}]", lambda match: _UNFOLDED[match[0]], text)
        if any(map(script, set(text))):  # The pattern is slow to compile
            text = re.sub(_UNSPACED_RUN, lambda match: f" {' '.join(match[0])} ", text)
    if "++" in text or ("#" in text and re.search("#(?<=[CFcf]#)", text)):
        text = re.sub(_SIGNS, lambda match: match[0].replace("++", "plusplus ").replace("#", "sharp "), text)
    return text


def for_index(text: str) -> str:
    """Return a text as it is indexed, such that `ConnectionResetError` is found by its name and by its parts."""
    if ";base64," in text:
        text = _DATA.sub("", text)
    return text and " ".join([spelled(text), *map(_parts, dict.fromkeys(_CAMEL.findall(text)))])


@functools.lru_cache(1024)
def _parts(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)


@functools.cache
def script(character: str) -> str:
    """Return a character's script, if that is one without spaces."""
    name = unicodedata.name(character, "").replace("-", " ").partition(" ")[0]
    return name if name in _UNSPACED else ""


def split(request: str) -> list[str]:
    """Return the words as they were typed, without punctuation. A change of script ends a word."""
    text = unicodedata.normalize("NFKC", request[:MAX_REQUEST])
    signs = {place for match in re.finditer(_SIGNS, text) for place in range(*match.span())}
    kept = "".join(
        c if place in signs or unicodedata.category(c)[0] in "LMN" else " " for place, c in enumerate(text)
    )
    words = ("".join(run) for word in kept.split() for _, run in itertools.groupby(word, script))
    return [word for word in words if spelled(word)]


def _is_common(word: str) -> bool:
    """Tell whether a word says little. Hiragana mostly spells endings and particles; `US` and `IT` are names."""
    is_acronym = len(word) > 1 and word.isupper()
    return (word.lower() in COMMON and not is_acronym) or script(word[0]) == "HIRAGANA"


def _pieces(word: str) -> list[str]:
    size = _UNSPACED.get(script(word[0]), len(word))
    return [word[start : start + size] for start in range(max(1, len(word) - size + 1))]


def keys(request: str) -> list[str]:
    """Return the words that say something, in order and with repeats. Common ones count where there is no other."""
    words = split(request)
    telling = [word for word in words if not _is_common(word)]
    return [piece for word in telling or words for piece in _pieces(word)]


def _emphasis(place: int) -> float:
    """Return the weight of a word at this place. A request names its subject first."""
    return 1 + 2 * math.exp(-place / 4)


def terms(request: str) -> list[Term]:
    """Return the weighted words and phrases that a request is searched by."""
    single: dict[str, float] = defaultdict(float)
    phrases: dict[str, float] = defaultdict(float)
    for place, key in enumerate(keys(request)):
        single[spelled(key).lower()] += _emphasis(place)
    words = split(request)
    for place, (word, following) in enumerate(itertools.pairwise([*words, ""])):
        found = []
        if len(_pieces(word)) > 1:
            found.append(word)
        elif _CAMEL.match(word):
            found.append(_parts(word))
        if following and not _is_common(word) and not _is_common(following):
            found.append(f"{word} {following}")
        for phrase in found:
            phrases[spelled(phrase).lower()] += PHRASE_WEIGHT * _emphasis(place)
    return _heaviest(single, MAX_KEYS, phrase=False) + _heaviest(phrases, MAX_PHRASES, phrase=True)


def _heaviest(weights: dict[str, float], count: int, *, phrase: bool) -> list[Term]:
    return [Term(text, weights[text], phrase) for text in sorted(weights, key=lambda t: -weights[t])[:count]]
