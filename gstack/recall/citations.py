"""How a text cites a record: by its path, by its name, or by a number such as `ADR-12`.

Each way has a *key*, a plain string, so that finding citations needs a table of keys and no library.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from gstack.records.record import Record

Keys = Mapping[str, Sequence[str]]  # Each key, and the paths of the records that have it

_WORD = re.compile(r"[\w.:/@+%-]{5,500}")
_NUMBERED = re.compile(
    r"(?<![\w.-])((?:[a-z]+-){0,2}[a-z]{2,8}?)s?(?:[-_/]| ?#| |)(\d{1,6})(?![^\W_]|\.\d|-\d\d-)", re.I
)
_FURTHER_NUMBER = re.compile(r"(?:, ?|/|,? and | & )(0\d{1,5})(?![\w-])")  # ADR-0004, 0007 and 0009
_TEXT_SUFFIX = re.compile(r"\.(?:md|markdown|mdx|rst|html)$")
_LEADS = ("proposal", "spec", "requirements", "bugfix", "design", "plan", "tasks", "readme", "index")
_SERIES = {
    "adr": ("adr", "madr"),
    "adrkit": ("adr",),
    "log4brains": ("adr",),
    "rfc": ("rfc",),
    "kep": ("kep",),
    "spec-kit": ("spec",),
}


class Citation(NamedTuple):
    record: str
    start: int
    end: int


def keys_of(records: Iterable["Record"]) -> dict[str, list[str]]:
    """Return the keys by which the records in the tree can be cited."""
    keys = defaultdict(list)
    for record in records:
        if record.in_tree:
            for key in sorted(set(_keys(record))):
                keys[key].append(record.path)
    return dict(keys)


def _keys(record: "Record") -> Iterator[str]:
    from gstack.records import names

    *folders, file = record.path.lower().split("/")
    name = names.stem(file)
    if name in _LEADS and folders and record.format not in ("plan", "gstack", "listed"):
        name = folders.pop()
    elif re.search(r"[-_]", name) or not folders:
        yield file
    if folders:
        yield f"{folders[-1]}/{name}"

    if names.is_numbered(name) and re.search(r"\d[-_][^\W\d]{2}", name):
        yield name
    if record.format == "openspec" and "changes" in folders:
        undated = re.sub(r"^\d{4}-\d\d-\d\d-", "", name)  # Code cites a change before it is archived
        yield f"changes/{undated}"
        if undated.count("-") >= 2:
            yield undated
    if number := names.number_in(name):
        own = (number.prefix, number.prefix.rpartition("-")[2])
        for series in (*_SERIES.get(record.format, ()), *filter(None, own)):
            yield f"{series} {number.value}"


def find(keys: Keys, text: str, source: str) -> list[Citation]:
    """Return the citations in a text that stands in the file `source`, in order."""
    found = []
    taken: set[int] = set()  # Offsets at which a number belongs to an address or a file's name
    for word in _WORD.finditer(text):
        written = word[0].lower().rstrip(".:")
        if "/" not in written and "-" not in written and "." not in written and "_" not in written:
            continue
        record = _named(keys, written, source)
        if record:
            found.append(Citation(record, word.start(), word.start() + len(written)))
        if record or "://" in written or re.search(r"\d[-_][a-z].*\.(?:md|rst)$", written):
            taken.update(range(*word.span()))

    for match in _NUMBERED.finditer(text):
        series = match[1].lower()
        if match.start() in taken:
            continue
        number: re.Match[str] | None = match
        while number:
            key = f"{series} {int(number.groups()[-1])}"
            if record := _nearest(keys.get(key, ()), source):
                found.append(Citation(record, match.start(), number.end()))
            number = _FURTHER_NUMBER.match(text, number.end())
    return sorted(found, key=lambda citation: citation.start)


def _named(keys: Keys, written: str, source: str) -> str:
    """Return the record that a path, an address or a name means, or an empty string."""
    parts = re.sub(r":\d[\d:-]*$", "", written).split("/")
    for index in reversed(range(len(parts))):
        name = _TEXT_SUFFIX.sub("", parts[index])
        folder = parts[index - 1] if index else ""
        records = keys.get(f"{folder}/{name}") or keys.get(name)
        if not records and folder in ("", ".", ".."):
            records = keys.get(parts[index])
        if records:
            ending = "/".join(part for part in (*parts[:index], name) if part.strip("."))
            exact = [record for record in records if f"/{ending}" in f"/{record.lower()}"]
            return _nearest(exact or records, source)
    return ""


def _nearest(records: Sequence[str], source: str) -> str:
    """Return the record whose log is nearest to a file, or an empty string if two are as near."""
    if len(records) < 2:
        return "".join(records)

    def distance(record: str) -> tuple[int, int]:
        shared = posixpath.commonprefix([record, source]).count("/")
        return -shared, record.count("/") - shared

    first, second = sorted(records, key=distance)[:2]
    if distance(first) == distance(second):
        return ""
    return first


def in_comments(keys: Keys, path: str, text: str) -> dict[str, int]:
    """Return the records that a file's comments cite, each with the first line that does."""
    from gstack.recall import comments

    lines: dict[str, int] = {}
    for offset, comment in comments.find(path, text) if keys else ():
        for citation in find(keys, comment, path):
            if citation.record not in lines:
                lines[citation.record] = text.count("\n", 0, offset + citation.start) + 1
    return lines
