"""A plan's file: its text, its own frontmatter, and the name of its feature."""

import functools
import itertools
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from gstack import files, frontmatter, wishes
from gstack.errors import GstackError, UsageError
from gstack.page import as_list
from gstack.text import digest, identity, one_line, path_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MAX_BYTES = files.MAX_TEXT
MAX_NAME = 300

# A heading made only of these names a kind of document or section, and no feature.
_EMPTY_TEXT = """
    a an and the of for to in on or this our my we are is it what why how new final first next current
    plan plans planning design doc docs document draft review summary overview introduction intro notes note
    untitled title readme index todo proposal proposed spec specification implementation tmp temp output
    engineering eng technical tech product project feature executive high level detailed rfc adr prd wip tl dr tldr
    context background problem problems statement description definition motivation purpose abstract about
    goal goals non objective objectives scope requirements approach solution rationale decision decisions record
    status state options alternatives considered recommendation risks assumptions open questions steps tasks
    table contents changes details findings verdict conclusion part phase step section version
"""
_EMPTY_WORDS = frozenset(_EMPTY_TEXT.split())


class Plan(NamedTuple):
    header: dict[str, Any]  # Every value is as it was typed
    body: str

    @property
    def tags(self) -> list[str]:
        return [one_line(tag) for tag in as_list(self.header.get("tags"))]

    @property
    def visibility(self) -> str:
        values = [value for key, value in self.header.items() if str(key).lower() == "visibility"]
        return one_line(" ".join(as_list(values[0]))).lower() if values else ""

    @property
    def title(self) -> str:
        title = self.header.get("title")
        return one_line(title) if isinstance(title, str) else ""


class Source(NamedTuple):
    text: str
    plan: Plan
    file: str  # Empty for standard input
    digest: str


def read(stream: BinaryIO, path: Path | None, *, bare: bool = False) -> Source:
    """Read a plan, and refuse one that is empty or too large.

    `bare` admits a file that has a title in its frontmatter and no text, as a person's page may.
    """
    name = str(path or "Standard input")
    data = files.read_bytes(stream, name)
    text = files.decode(data, name)
    if len(text.encode()) > MAX_BYTES:
        raise GstackError(f"{name} is over the size limit of {MAX_BYTES:,} bytes. Split it.")
    plan = _plan(text, frontmatter.read(text, name))
    if not re.search(r"[^\s\u200b-\u200d\u2060\ufeff]", plan.body) and not (bare and plan.title):
        raise GstackError(f"{name} is empty. Write the plan first.")
    if any(len(tag) > MAX_NAME for tag in plan.tags):
        raise GstackError(f"{name} has a tag that is over the limit of {MAX_NAME} characters. Shorten it.")
    return Source(text, plan, path_text(path.resolve()) if path else "", digest(data))


def parse(text: str, name: str = "the plan") -> Plan:
    """Return the plan in a stored text, which an earlier gstack may have taken with unreadable frontmatter."""
    try:
        return _plan(text, frontmatter.read(text, name))
    except frontmatter.NotUnderstood:
        return _plan(text, frontmatter.Document({}, text))


def _plan(text: str, document: frontmatter.Document) -> Plan:
    """Return a text's plan, in which any wish for privacy has become `visibility: private`."""
    fields, body = document
    if wishes.wishes_privacy(text) or wishes.wishes_privacy(body) or wishes.fields_wish_privacy(fields):
        fields = {
            key: value for key, value in fields.items() if key == "visibility" or key.lower() != "visibility"
        }
        fields["visibility"] = "private"
    return Plan(fields, _trimmed(body))


def _trimmed(body: str) -> str:
    return body.lstrip("\n").rstrip(" \t\n")


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt()


def first_heading(body: str) -> str:
    """Return the text of the first heading, without its markup.

    Parsing is slow and a title comes early. So the text is parsed up to the first line that looks like a heading,
    and only if that is none, as in a code block, up to the last such line of the opening.
    """
    ends = [match.end() for match in re.finditer(r"(?m)^ {0,3}(#{1,6}[ \t].*|=+|-+)[ \t]*$", body[:20_000])]
    for end in dict.fromkeys([*ends[:1], *ends[-1:]]):
        for opening, heading in itertools.pairwise(_parser().parse(body[:end])):
            if opening.type == "heading_open":
                parts = [" " if part.type == "softbreak" else part.content for part in heading.children or []]
                return one_line("".join(parts))[:MAX_NAME]
    return ""


def says_something(name: str, kind_title: str = "") -> bool:
    """Return whether a name has a word that could tell one feature from another."""
    unnumbered = re.sub(
        r"(?i)^\W*(\d{1,2}(\.\d+)*[.):]?|[ivx]+[.)])\s+|\b(v|(phase|part|step) )\d+\b", "", name
    )
    words = {word for word in identity(unnumbered).split() if any(map(str.isalnum, word))}
    if not words:  # Symbols alone may be a name
        return bool(unnumbered.strip()) and not unnumbered.isascii()
    return bool(words - _EMPTY_WORDS - set(identity(kind_title).split()))


def feature_of(source: Source, kind_title: str) -> str:
    """Return the first of a plan's heading, title and file name that says something.

    A name as empty as "Plan" would make unrelated plans replace each other.
    """
    for name in (first_heading(source.plan.body), source.plan.title, Path(source.file).stem):
        if says_something(name, kind_title):
            return re.sub(rf"(?i)^{re.escape(kind_title)}\s*[:—–-]\s*", "", name)
    raise UsageError('The plan has no heading that names its feature. Give --feature "NAME".')
