"""Credentials that are short or made of words, which only their place gives away.

The surer the place, the less is asked of the value. What is quoted or set in the environment is data. A bare word
after a colon may also be a type or a variable, and a word in a sentence may be anything that is said of a password.
"""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from gstack.secrets import ordinary, values
from gstack.secrets.values import Span


class Place(Enum):
    LITERAL = auto()
    SETTING = auto()
    SENTENCE = auto()


class _Name(Enum):
    PASSWORD = auto()
    SECRET = auto()
    DOUBTFUL = auto()  # A parser has tokens too, a compiler has passes, and `pwd` is also a folder


_NAMES = {
    _Name.PASSWORD: r"(?i:pass(?:word|wort|wd|code|phrase)|[a-z][_.](?:pass|pwd?)|--(?:\w+-)?pass"
    r"|requirepass|;pwd|psk|\bpw)",
    _Name.SECRET: r"(?i:secret|(?:api|secret|access|signing|encryption|master|license|auth|app|shared|jwt)[ _.-]?key"
    r"|(?:api|access|auth|admin|bot|bearer|refresh|secret)[ _.-]?token)|[A-Z]_TOKEN",
    _Name.DOUBTFUL: r"(?i:token|bearer|(?<![a-z-])(?:pass|pwd))|[A-Z]_KEY",
}
_STAGE = r"(?i:[_.-]?(?:prod|production|staging|dev|live|test|base|[0-9]))?\Z"
_NAME_LENGTH = 26  # The longest of these, with its stage
_BESIDE_A_USER = r"(?is)user(?:name)?\W.{1,32}(?:pass|pwd)\Z"
_NO_HOLDER = (
    r"(?i:(?<![a-z])(?:show|hide|has|is|use|forgot|reset|change|ask|no|existing|(?:image)?pull|tls|first|second"
    r"|[be]os|pad|unk|mask|sep|cls)[_-]?(?:pass[a-z]*|secret|token))\Z"  # An action, or a secret's name
    r"|(?:/|\? [\"']?)[\w.]*\Z"  # A part of a path, or of `a ? b : c`
)

# A clause between a name and "is", as in "the password they sent" and "the key that Ann gave us"
WHOSE = (
    r" (?:(?:that|which|I|we|you|he|she|they)|(?:[a-z]{2,5} )?\w{2,20} (?:sent|gave|chose|set|\w{2,12}ed))"
    r"(?: [\w'’]{1,20}){0,4}?"
)
_MARKS = r"(?:[\"'`*_\]]|</(?:b|strong|code)>){0,4}+"
_BREAK = r"\r?\n[ \t>]{0,40}+"
_OPENING = r"(?: [|>][0-9+-]{0,2}| ?\\| ?\(| ?\"\"\"\\?| ?''')?"
_NO_HEADING = r"(?![A-Z][a-z]+(?![^\W_]))"
_QUOTED = r"(?:\*\*)?[br]?(?:\"([^\"\n]{3,80})\"|'([^'\n]{3,80})'|“([^”\n]{3,80})”|`(?P<code>[^`\n]{3,80})`)(?![^\W_])"
_BARE = r"(?:\*\*)?(!?[^\W_](?:[\w!@#$%^*+.?~/=-]|&(?![&\s]|\w{1,30}=)){1,78}[^\s\"'`,;&|<>(){}\[\]\\.:*_?])"
_PHRASE = r"((?:[a-z]{3,20} ){2,9}[a-z]{3,20})"
# What follows a value that is all there is, unlike the first word of a remark
_END = r"(?=[*_]{0,2}(?:\.?[ \t]*+(?:\r?\n|\Z|\|)|[ \t]++(?:#|//|\}|\()|[,;`\"')}]|\.\s|</))"
_CLAUSE_END = r"(?= (?:for|and|but|so|until|on|in|\w{1,20}:) |(?<=[0-9]) )"
_WORD_END = r"(?=[*_]{0,2}(?:\.?(?:\s|\Z)|[,;&|`\"')}]|</))"


class _Form(NamedTuple):
    """One way to write a name and its value."""

    name: str  # What the text must end with, up to the end of the name
    separator: str
    place: Place
    ending: str = _CLAUSE_END  # What may follow a bare value besides `_END`


_FORMS = [
    # DB_PASSWORD=tiger, --password=tiger, ;Password=tiger, and then password=tiger
    _Form(r"[A-Z0-9]|-[\w-]+|[;?&]\w+", r"=(?![=>\s\\])", Place.LITERAL, _WORD_END),
    _Form("", r"=(?![=>\s\\])", Place.SETTING, _WORD_END),
    # <password>tiger</password>, define("DB_PASSWORD", "tiger"), and a name and a value in two fields
    _Form("", r">(?=[^<\n]{1,80}</)", Place.LITERAL),
    _Form(r"\([\"'][\w.-]+", r"[\"'], ?(?=[\"'][^\n]{1,80}?[\"']\))", Place.SETTING),
    _Form("", rf"(?:[\"']?,?[\s>]{{1,40}}+|\",|\" \{{{_BREAK})\"?(?:value|default)\"? {{0,9}}[:=] ?", Place.SETTING),
    # A default, as in ${DB_PASSWORD:-tiger} and env.DB_PASSWORD || "tiger", and then setPassword("tiger")
    _Form(r"\$\{\w+", ":?[-=]", Place.LITERAL),
    _Form(r"[Ee][Nn][Vv]\w{0,6}\W{1,2}\w+", r"[\"'\])]{0,2} (?:\|\||\?\?|or) (?=[\"'])", Place.LITERAL),
    _Form(r"(?:set|with)\w+|\.password", r"\((?=[\"'])", Place.LITERAL),
    # The value stands in a fence below, in an indented block, or on the next line
    _Form("", rf"{_MARKS}:?{_MARKS}(?:{_BREAK}){{1,2}}```\w{{0,12}}{_BREAK}(?=[^\n]{{1,82}}{_BREAK}```)",
          Place.SETTING),
    _Form("", rf"{_MARKS}(?::| =|=(?=[\\\"'])){_OPENING}{_BREAK}(?<=  )", Place.SETTING),
    _Form("", rf"{_MARKS}(?::| =|=(?=[\\\"'])){_MARKS}{_OPENING}(?:{_BREAK}){{1,2}}{_NO_HEADING}", Place.SETTING),
    # password: tiger, password = "tiger", and a table's row of two cells that is not its heading
    _Form("", rf"{_MARKS}(?:: ?(?i:str(?:ing)?))?[ \t]{{0,40}}+(?:[:?]=|=>|=(?!=)|:(?=[ \t*\"'])|(?<=word):)"
          r"(?:\*\*?(?= ))?[ \t]{0,40}+", Place.SETTING),
    _Form("", rf"{_MARKS} {{0,40}}+\| {{0,40}}+{_NO_HEADING}(?=[^|\n]{{1,80}}\|[ \r]*+(?:\Z|\n(?![ >]*\|[ :]*-)))",
          Place.SENTENCE),
    # --password tiger, WITH PASSWORD 'tiger', and the password for staging is tiger
    _Form(r"(?<![\w-])--?[\w-]+|ENV \w+|requirepass", rf" (?:\\{_BREAK})?", Place.SETTING, _WORD_END),
    _Form("(?i:password)", r" (?:to )?(?=[\"'“])", Place.SETTING),
    _Form(r"as \S+ with (?:the )?password", " ", Place.SENTENCE),
    _Form("", rf"{_MARKS}(?: (?:for|of|on|to)(?: [\w@.`'-]{{1,30}}){{1,4}}?|{WHOSE}(?= is [`\"']))?"
          r"(?::| (?:is|was|has been)(?: now| still| (?:set|reset|changed) to)?:?) ", Place.SENTENCE),
    # A word with a number, as in hunter2, needs no more than to follow
    _Form("(?i:password|bearer)", rf"{_MARKS} (?:(?:->|[-–—→]) )?(?=`?[A-Za-z]{{4,20}}[0-9])", Place.SENTENCE),
]  # fmt: skip


def value_after(text: str, position: int, kind: str) -> Span | None:
    """Return the credential that follows the name which ends here."""
    before = text[max(0, position - 48) : position]
    name = _kind_of_name(before[-_NAME_LENGTH:])
    if not name:
        return None
    if name is _Name.DOUBTFUL and re.search(_BESIDE_A_USER, before):
        name = _Name.PASSWORD
    for form in _FORMS:
        separator = re.compile(form.separator).match(text, position)
        if separator and re.search(rf"(?:{form.name})\Z", before):
            if re.search(_NO_HOLDER, before):
                return None
            span = _read(text, separator.end(), name, form, kind)
            if span and _is_owner(text[max(0, span.start - 400) : span.start], span.secret, name):
                return None
            return span
    return None


def _is_owner(lead: str, value: str, name: _Name) -> bool:
    """Return whether a line of prose says who looks after a credential, as in `Webhook secret: platform-team`.

    A person's name could as well be the secret, so it counts only in a list of owners.
    """
    if not re.search(r"[A-Za-z] [A-Za-z]+\**:\** \Z", lead):
        return False
    if name is _Name.SECRET and re.fullmatch("[A-Z][a-z]+", value):
        return "owners" in lead.lower()
    return ordinary.is_team(value)


def password_at(text: str, start: int, place: Place, kind: str) -> Span | None:
    """Return the password that starts here, among a command's arguments or in a table's cell."""
    return _read(text, start, _Name.PASSWORD, _Form("", "", place, _WORD_END), kind)


@lru_cache(maxsize=256)
def _kind_of_name(written: str) -> _Name | None:
    for name, pattern in _NAMES.items():
        if re.search(f"(?:{pattern}){_STAGE}", written):
            return name
    return None


def _read(text: str, start: int, name: _Name, form: _Form, kind: str) -> Span | None:
    """Return the value that starts here, if the first reading of it that fits is a credential."""
    place = form.place
    if value := re.compile(_QUOTED).match(text, start):
        if name is _Name.PASSWORD or place is not Place.SENTENCE:
            # Backticks also mark types and variables.
            place = Place.SETTING if value["code"] else Place.LITERAL
    elif not (value := re.compile(_BARE + _END).match(text, start)):
        value = re.compile(_BARE + form.ending).match(text, start)
        value = value or re.compile(_PHRASE + _END).match(text, start)
        if place is not Place.LITERAL:
            place = Place.SENTENCE
    if not value:
        return None
    group = value.lastindex or 0
    if _suits_name(value[group], name, place) and is_chosen(value[group], place):
        return Span(*value.span(group), kind, value[group])
    return None


def _suits_name(value: str, name: _Name, place: Place) -> bool:
    """Return whether the value could be what the name promises. More is asked of it if that is no password."""
    if name is _Name.PASSWORD:
        return True
    if name is _Name.DOUBTFUL or place is Place.SENTENCE:
        return bool(re.fullmatch("[A-Za-z]{4,}[0-9]+!?", value))
    if len(value) < 6 or value.isdigit():
        return False
    # An issuer's real keys are random, unlike `sk-from-config`.
    prefix = re.match("[a-z]{1,3}(?=[_-])", value)
    return not prefix or values.is_word(prefix[0]) or prefix[0] in ("my", "db", "jwt")


@lru_cache(maxsize=256)
def is_chosen(value: str, place: Place) -> bool:
    """Return whether someone seems to have chosen the value, and not to describe one or stand in for it."""
    if not re.fullmatch(r"[!#]?[^\W_][\w !@#$%^&*+.?~,;()-]*(?<![ .?_-])=*", value) or len(set(value)) == 1:
        return False
    if values.is_placeholder(value) or values.is_stock_password(value):
        return False
    words = ordinary.words_of(values.without_terms(value))
    if ordinary.is_stand_in(words) or re.fullmatch("[A-Z0-9]+(?:_[A-Z0-9]+)+", value):
        return False
    is_remark = ordinary.is_remark(words, share=1 / 2 if place is Place.LITERAL else 1 / 3)
    if " " in value:
        is_phrase = re.fullmatch("[a-z0-9 ]+", value)
        return bool(is_phrase) and not is_remark and not any(map(ordinary.is_derived, words))
    if place is Place.LITERAL:
        return True
    if re.fullmatch(r"\w+(?:[.?!]+[A-Za-z_]\w*)+!?|.*\(.*|[A-Z]+", value):  # Code, or a manual's `WORD`
        return False
    if is_remark and re.fullmatch("[A-Za-z_]+", value):  # A variable
        return False
    if ordinary.is_qualifier(value):
        return False
    if place is Place.SETTING:
        return not ordinary.is_participle(value)
    return not ordinary.is_derived(value) and not (is_remark and "-" in value)
