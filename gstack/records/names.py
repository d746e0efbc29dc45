"""What the name of a file or folder says: its number, its date, or that it is no record."""

import functools
import re
from collections import defaultdict
from typing import NamedTuple

TEXT_SUFFIXES = (".html.md.erb", ".html.md", ".md", ".markdown", ".mdx", ".rst")  # Middleman's come first
INDEXES = ("readme", "index", "_index")
LEADS = (*INDEXES, "proposal", "adr", "decision", "rfc")  # Files that speak for a numbered folder
LEAST_SERIES = 3  # Files

NEVER_WALKED = frozenset({".git", ".hg", ".svn", ".venv", "venv", ".tox", ".cache", "node_modules"})
# Folders whose files are someone else's, or only look like records.
_FOREIGN = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|vendor|vendored|_vendor|third[-_]?party|3rdparty|site-packages"
    r"|\.?venv|\.terraform|pods|[_.]*(?:[\w.]+[-_])?(?:fixtures?|tests|snapshots|mocks)_*|test|test[-_]?data"
    r"|[_.]?templates?|examples?|samples?|skeleton|\{\{[^/]*|\.claude/worktrees|\.worktrees)/"
)
# Folders inside a log that hold what its records use.
_SUPPORTING = re.compile(
    r"(?:^|/)(?:[_.]?templates?|assets|images?|img|attachments|diagrams|annex(?:es)?|appendi(?:x|ces)"
    r"|fixtures|node_modules)/"
)
_SIGNPOST = re.compile(
    r"(?:readme|_?index)(?:[._-][a-z]{2}(?:[-_][a-z]{2})?)?|agents|claude|gemini|contributing|toc|_sidebar"
    r"|code[-_]of[-_]conduct"
)
_COMMON_PAGE = re.compile(
    r"changelog|licen[cs]e|summary|glossary|owners|faq|overview|process|about|intro(?:duction)?|404"
)
_GUIDE = re.compile(
    r"\b(?:guides?|guidelines|how ?to|onboarding|getting started|tutorial|readme|skill|adrs|an adr|decisions)\b"
    r"|^(?:m?adr|(?:adr |decision )?(?:list|log)|usage|install(?:ation)?"
    r"|setup|help|notes|todo|backlog|tags|links|references)$"
)
_TEMPLATE_WORDS = re.compile(
    r"templates?|tmpl|skeleton|boilerplate|example|sample|blank|m?adrs?|decisions?|records?|architectur(?:e|al)"
    r"|rfc|[a-z]{1,2}[ei]p|plan|design|doc|spec|proposal|short|long|bare|minimal|full|new|\d+|n+|x+|y+|mm|dd"
)
_STEPS = re.compile(r"v|step|part|phase|stage|day|week|sprint|task|story|epic|issue|bug|chapter|lesson|lab")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(0[1-9]|1[0-2])\2(0[1-9]|[12]\d|3[01])(?!\d)")
_NUMBER = re.compile(r"((?:[a-z]+[-_ .]){0,3}?[a-z]*?)[-_ .]?(\d{1,6})(?:$|[-_ ]|\.(?!\d))")


class Number(NamedTuple):
    prefix: str  # Such as `adr`, in lower case
    value: int


@functools.lru_cache(8192)  # Several rules ask about each file
def stem(path: str) -> str:
    """Return a file's name in lower case, without its folder or a suffix of text."""
    name = path.rstrip("/").rpartition("/")[2].lower()
    for suffix in TEXT_SUFFIXES:
        if name.endswith(suffix):
            return name.removesuffix(suffix)
    return name


def parent(path: str) -> str:
    """Return the folder that holds a file or folder, with a closing slash. The root is an empty string."""
    return path[: path.rfind("/", 0, -1) + 1]


def date_in(name: str) -> str:
    """Return the day that a name holds, as `2024-03-09`, or an empty string."""
    import datetime

    match = _DATE.search(name)
    if not match:
        return ""
    try:
        return datetime.date(int(match[1]), int(match[3]), int(match[4])).isoformat()
    except ValueError:
        return ""


def number_in(name: str) -> Number | None:
    """Return the number that a stem opens with: `0004-slug`, `adr004` or `odh-adr-0004-slug`."""
    match = _NUMBER.match(name)
    if not match or _DATE.match(name, match.start(2)):
        return None
    prefix = match[1].strip("-_ .")
    if (
        prefix
        and len(match[2]) < 3
        and not re.fullmatch(r"(?:\w+[-_])?(?:adr|rfc|rfd|dr|(?!step)\w{1,2}[ei]p)", prefix)
    ):
        return None  # `upgrade-to-python-3` has no number
    return Number(prefix, int(match[2]))


def serial_in(name: str) -> Number | None:
    """Return a stem's number if it is written as logs write theirs. `01-intro` and `2024-goals` are not."""
    if re.match(r"(?:\d\d?|20\d\d)(?!\d)", name):
        return None
    return number_in(name)


@functools.lru_cache(8192)
def is_numbered(path: str) -> bool:
    """Return whether a file or folder is named by a number or a date."""
    name = stem(path)
    return bool(_DATE.search(name) or number_in(name))


def in_series(stems: list[str]) -> set[str]:
    """Return the stems that count up behind the same letters, as `ape1`, `ape2` and `ape3` do.

    One such name alone, such as `http2`, has no number.
    """
    series: dict[str, set[str]] = defaultdict(set)
    for name in stems:
        match = re.match(r"([a-z]{1,8})[-_]?\d{1,2}(?:$|[-_ ])", name)
        if match and not _STEPS.fullmatch(match[1]):
            series[match[1]].add(name)
    return {name for members in series.values() if len(members) >= LEAST_SERIES for name in members}


def is_foreign(folder: str) -> bool:
    """Return whether a folder, given with a closing slash, holds vendored code, fixtures or templates."""
    return bool(_FOREIGN.search(folder.lower()))


def without_own_vendor(folder: str) -> str:
    """Return a folder with `apps/vendor/docs/` renamed. Vendored code has a package's name before its `docs`."""
    return re.sub(r"(?<=/)vendor/(?=docs?/)", "seller/", folder)


def is_supporting(folder: str) -> bool:
    return bool(_SUPPORTING.search(folder.lower()))


def is_signpost(name: str) -> bool:
    """Return whether a stem is that of an index, or of another file that only explains a folder."""
    return bool(_SIGNPOST.fullmatch(_without_prefix(name)))


def is_common_page(name: str) -> bool:
    """Return whether a stem, such as `changelog`, is more often a page of any project than a plan's subject."""
    return bool(_COMMON_PAGE.fullmatch(_without_prefix(name)))


def _without_prefix(name: str) -> str:
    return re.sub(r"^(?:adr[-_])?0+[-_]|^adrs?[-_]", "", name)


def suggests_guide(name: str) -> bool:
    """Return whether a stem, such as `writing-adrs`, is that of a page about a log rather than in it."""
    return bool(_GUIDE.search(re.sub(r"^adr[-_]|[-_.]", " ", name).strip()))


def is_template(name: str) -> bool:
    """Return whether a stem is surely a template's. `0007-template` may be a record that kept the name."""
    if re.match(r"(?:[a-z]+[-_])?(?:n{3,}|x{3,}|y{4})(?:$|[-_.]|mm)", name):
        return True
    if number_in(name) or _DATE.search(name):
        return False
    return suggests_template(name) or name.endswith(("-template", "_template", ".template"))


def suggests_template(name: str) -> bool:
    """Return whether a stem or title says "template", and names no subject."""
    words = re.findall(r"[^\W\d_]+|\d+", name.lower())
    says_so = any(
        re.fullmatch(r"templates?|tmpl|skeleton|boilerplate|example|sample", word) for word in words
    )
    return says_so and all(_TEMPLATE_WORDS.fullmatch(word) for word in words)
