"""Picking out of a text what it points to: links, addresses, file names and numbers such as `ADR-12`."""

import re
from typing import NamedTuple

from gstack.records import markup
from gstack.records.statuses import PARTLY
from gstack.text import one_line

Definitions = dict[str, str]  # Of links whose address stands apart from their words

_SERIES = r"(?:[A-Z]+-){0,2}(?:(?i:adr|rfc|rfd|decision|dr|proposal)|[A-Z]{2,5})(?:-[A-Za-z]+(?=-\d))?"
_TARGET = re.compile(
    rf"""(?P<link>{markup.LINK})
    | (?::\w+:)? `(?P<role_label>[^`<>]*) <(?P<role_target>[^`<>]+)>`_*
    | :(?P<role>\w+): `(?P<named>[^`]+)`
    | \[\[ (?P<wiki>[^\[\]|]++) [^\[\]]* \]\]
    | \[(?P<label>[^\[\]]+)\] (?:\[(?P<definition>[^\[\]]*)\])?
    | `{{1,2}}(?P<quoted>[^`]+)`{{1,2}}_*
    | <?(?P<bare>
          https?://[^\s<>]*[^\s<>.,;)]
        | [\w./~-]{{1,300}} \.(?:md|rst|markdown|mdx)\b
        | {_SERIES} [-_\ ]?\#?\d+ (?:-[a-z][\w-]*)?
        | \d{{3,8}} (?:-\d\d-\d\d)? -[a-z][\w-]*
        | \#?0\d{{2,}}\b
      )>?""",
    re.X,
)
_NUMBER = re.compile(r"#?\d{1,5}(?![\w/-])(?! (?i:jan|feb|ma[ry]|apr|ju|aug|sep|oct|nov|dec))")
_WHEN = r"(?:on |as of )?(?:\d{4}-\d\d-\d\d|(?:\d\d?(?:st|nd|rd|th)? )?[a-z]{3,9} (?:\d\d?,? )?\d{4})\)?,? by"
# Words that may stand between a verb and its target.
_FILLER = re.compile(
    r"(?:[\s*_,&(\"“–—>→-]|:(?!\w+:`)|(?:and (?:replaces|extends|updates)|and|the|our|both|by|see|in|of"
    r"|from|previous|earlier|original|older|old|newer|new"
    rf"|made|recorded|those|that|described|{PARTLY}|{_WHEN}"
    r"|one|prior|existing|approach|taken|outlined|documented"
    r"|decision\sto(?:\s[\w-]+){1,6}?(?:\s(?:in|from)|(?=\s\())"
    r"|(?:decision|adr|rfc|record|proposal|plan|design|document)(?:s|(?![-_ ]?#?\d)))\b)*+",
    re.I,
)
_BEFORE_TITLE = (
    r"(?:(?:the|our)\s)?(?:(?:earlier|previous|original|old)\s)?"
    r"(?:(?:adr|rfc|decision(?: record)?|record|proposal),?\s(?:(?:titled|called|named|on|to)\s)?)?"
)
_MARKED_TITLE = re.compile(
    rf"[\s:]*{_BEFORE_TITLE}[\"“'‘*_]{{1,3}}(?P<title>\w[^\"“”*_\s]*\s[^\"“”*_]{{1,200}}?)[\"”'’*_]{{1,3}}(?!\w)",
    re.I,
)
_NAME_OR_PATH = re.compile(r"[^\s\[\]<>]+|[\w.-]+/[^()\[\]<>]+\.(?:md|rst)")


class Target(NamedTuple):
    text: str
    label: str = ""


def definitions(text: str) -> Definitions:
    markdown = re.findall(r"^ {0,3}\[([^\]\n]+)\]:[ \t]*(\S+)", text, re.M)
    restructured = re.findall(r"^\.\. _([^:\n]+):[ \t]+(\S+)", text, re.M)
    return {label.lower(): target for label, target in markdown + restructured}


def of_field(line: str, defined: Definitions) -> list[Target]:
    """Return the targets of a field such as `Replaces:`, which may also be bare numbers, slugs or a title."""
    pieces = [piece.strip(" `\"'*[]") for piece in re.split(r"[,;]| and ", line)]
    pieces = [piece.rstrip(".") for piece in pieces if piece]
    has_link = re.search(r"\][(\[]|`_|:`", line) or any(piece.lower() in defined for piece in pieces)
    if not has_link and all(map(_NAME_OR_PATH.fullmatch, pieces)):
        return [Target(piece) for piece in pieces]

    found, _ = at_start(line, defined, bare_numbers=True)
    if not found and (first := _TARGET.search(line)):
        found, _ = at_start(line[first.start() :], defined, bare_numbers=True)
    return found or [Target(markup.plain(line)[:200])]


def at_start(text: str, defined: Definitions, bare_numbers: bool) -> tuple[list[Target], str]:
    """Return the list of targets that a text opens with, and the text that follows it."""
    is_column = bool(re.match(r"[*_ ]*:[*_ ]*\n", text))  # A colon, and then one target a line
    separator = r"[ *_)]*(?:\s*(?:,|and\b|&)" + (r"|\n)" if is_column else ")")
    bare_numbers = bare_numbers or bool(re.match(r"[\w\s]{0,30}(?:ADR|RFC)s \d", text))
    found: list[Target] = []
    while not found or re.match(separator, text):
        filler = _FILLER.match(text)
        rest = text[filler.end() :] if filler else text
        match = _TARGET.match(rest)
        if match and not _is_code(match):
            found.append(_target_of(match, defined))
        elif bare_numbers and (match := _NUMBER.match(rest)):
            found.append(Target(match[0]))
        else:
            break
        text = rest[match.end() :]
    return found, text


def title_at_start(text: str, may_be_bare: bool) -> tuple[list[Target], str]:
    """Return the title that a text opens with, as in `Supersedes "Use cron"`, and the text that follows it."""
    if marked := _MARKED_TITLE.match(text):
        return [Target(one_line(marked["title"]))], text[marked.end() :]
    title = markup.plain(re.split(r"\n|\.\s", text)[0]).strip(" .:\"'“”")
    title = re.sub(rf"(?i)^{_BEFORE_TITLE}| (?:adr|rfc|decision(?: record)?)$", "", title)
    if may_be_bare and " " in title:
        return [Target(title[:200])], ""
    return [], text


def _is_code(match: re.Match[str]) -> bool:
    """Return whether words in backticks name something in the code, and not a record."""
    return bool(match["quoted"]) and not re.search(r"\d\d|\.md|\.rst|`_", match[0])


def _target_of(match: re.Match[str], defined: Definitions) -> Target:
    if match["link"]:
        label, address = match[2], match[3]
        return Target(re.sub(r"\s[\"'].*", "", address).strip("<> "), markup.plain(label))
    if match["role_target"]:
        return Target(match["role_target"], match["role_label"].strip())
    if match["named"] and match["named"].isdigit():
        return Target(f"{match['role']}-{match['named']}")
    if label := match["label"] or match["quoted"]:
        return Target(defined.get((match["definition"] or label).lower(), label), markup.plain(label))
    return Target(match["named"] or match["wiki"] or match["bare"])
