"""A record's header fields, however they are laid out: YAML, `Key: value` lines, tables or sections."""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from gstack.records import markup
from gstack.records.outline import Block, Kind
from gstack.text import one_line

MAX_VALUE = 2000  # Characters of a field that are looked at
MAX_HEAD_BLOCKS = 40

STATUS_KEYS = frozenset(
    {
        "status",
        "state",
        "stage",
        "adrstatus",
        "decisionstatus",
        "currentstatus",
        "rfcstatus",
        "documentstatus",
    }
    | {"statut", "estado", "stato", "статус", "ステータス", "状態", "状态", "상태"}
)
# Sections that continue the header, and sections whose name is a field's.
_HEADER_SECTION = re.compile(
    r"meta(?:data)?|(?:document|adr|rfc|decision|record)(?:info|information|details|control|metadata)|preamble"
    r"|header|info|details|status(?:and)?\w*|\w*andstatus"
)
_FIELD_SECTION = re.compile(
    r"date|decisiondate|title|super[sc]ee?ded(?:by)?|super[sc]edes|replaces|replacedby|amends|amendedby"
    r"|status(?:history|date|anddate)|dateandstatus"
)
_KEY = r"[^\w\n]{0,8}([^\W\d](?:[\w()/ -]|\\_){0,32}?)[*_` ]*[:：](?!//)(?:[*_`]+(?=\s|$)|\*\*)?[ \t]*"
_BOLD_KEY = r"\W{0,3}\*\*([^\W\d][\w ]{0,24})\*\*(?:[ \t]+[-–—]?[ \t]*|$)"
_NEXT_FIELD = (
    r"\s+[·•|]\s+(?=[*_]*[^\W\d][\w -]{0,24}[*_]*:)|\s*<br ?/?>\s*|\s+(?=\*\*[A-Z][\w ]{1,20}(?::\*\*|\*\*:))"
)


class Field(NamedTuple):
    key: str  # In lower case, without spaces or marks: `supersededby`
    value: str  # As written. The items of a list have a line each
    line: int


@functools.lru_cache(1024)  # Each heading is asked about many times, and records share most of theirs
def key_of(name: str) -> str:
    plain = markup.plain(name[:200])
    if re.fullmatch(r"\W*(?:[A-Z]{1,2}[EI]P|[A-Z]{0,2}DR|Proposal) [Ss]tatus\W*", plain):  # "SEP Status"
        return "status"
    return re.sub(r"[\W\d_]", "", plain.lower())


def value(header: list[Field], *keys: str) -> str:
    """Return the first line of the first of these fields that is filled, without markup."""
    for key in keys:
        for field in header:
            if field.key == key and field.value.strip():
                return one_line(markup.plain(field.value.strip().partition("\n")[0]))[:200]
    return ""


def from_data(data: dict[str, Any], lines: list[str], first_line: int = 0) -> Iterator[Field]:
    """Return the fields of parsed YAML or JSON. `lines` is its source, if that lies in the lead file."""
    places = {key_of(line.partition(":")[0]): index for index, line in reversed(list(enumerate(lines)))}
    for name, value in data.items():
        key = key_of(str(name))
        line = first_line + places.get(key, 0)
        if isinstance(value, dict) and key in ("adr", "meta", "metadata", "params", "extra"):
            yield from from_data(value, lines, first_line)
        else:
            yield Field(key, _flat(value)[:MAX_VALUE], line)


def _flat(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(map(_flat, value))
    if isinstance(value, dict):
        return " ".join(_flat(item or key) for key, item in value.items())  # `{accepted}` is a key alone
    return "" if value is None else str(value)


def head(blocks: list[Block]) -> list[Block]:
    """Return the blocks before the first section of prose: where fields and banners stand."""
    found: list[Block] = []
    titles = 0
    for block in blocks[:MAX_HEAD_BLOCKS]:
        if block.kind is Kind.HEADING and not block.quoted and not _continues_header(block.text):
            titles += 1
            if titles > 1 and not _is_subtitle(block, found):
                break
            if titles == 1 and _is_prose_heading(block.text):
                break
        found.append(block)
    return found


def _continues_header(heading: str) -> bool:
    name = key_of(heading.partition(":")[0])
    if name in STATUS_KEYS or _FIELD_SECTION.fullmatch(name) or _HEADER_SECTION.fullmatch(name):
        return True
    return name in ("author", "authors", "deciders", "tableofcontents", "contents", "deprecated", "obsolete")


def _is_prose_heading(heading: str) -> bool:
    return key_of(heading) in ("why", "context", "summary", "abstract", "overview", "introduction", "problem")


def _is_subtitle(heading: Block, before: list[Block]) -> bool:
    return len(before) < 3 and before[-1].kind is Kind.HEADING and not _is_prose_heading(heading.text)


def in_text(blocks: list[Block]) -> list[Field]:
    """Return the fields of the head, and then those that are whole sections, such as `## Status`."""
    opening = head(blocks)
    found: list[Field] = []
    for index, block in enumerate(opening):
        if block.kind is Kind.ROW:
            found += _in_row(opening, index)
        elif block.kind is Kind.CODE:
            found += _in_preamble(block) if index < 3 else []
        elif block.kind is Kind.HTML:
            found += _in_lines(block._replace(text=_html_as_lines(block.text)), [])
        elif block.kind is not Kind.FRONTMATTER:
            found += _in_lines(block, opening[index + 1 :])
    return [*found, *_sections(blocks)]


def _in_lines(block: Block, following: list[Block]) -> list[Field]:
    found: list[Field] = []
    for offset, line in enumerate(markup.with_remarks_joined(block.text).split("\n")[:100]):
        if badge := re.search(r"shields\.io/badge/status-([^-)]+)", line, re.I):
            found.append(Field("status", re.sub("%20|_", " ", badge[1]), block.line + offset))
            continue
        for piece in re.split(_NEXT_FIELD, line[:MAX_VALUE]):
            if found and _awaits_status(found[-1]) and re.fullmatch(r"\*\*[\w ]+\*\*", piece.strip()):
                found[-1] = found[-1]._replace(value=piece.strip())
            elif match := re.match(_KEY, piece) or re.match(_BOLD_KEY, piece):
                found.append(Field(key_of(match[1]), piece[match.end() :].strip(), block.line + offset))
            elif found:
                value = f"{found[-1].value}\n{piece.removeprefix(': ')}"
                found[-1] = found[-1]._replace(value=value.strip()[:MAX_VALUE])
            elif key_of(piece) in STATUS_KEYS and block.kind is not Kind.HEADING and "](" not in piece:
                found.append(Field("status", "", block.line + offset))
    if found and not found[-1].value:
        found[-1] = found[-1]._replace(value=_value_below(block, following))
    return found


def _awaits_status(field: Field) -> bool:
    """Return whether a bold word that follows, such as `**Draft**`, is this field's value and no new name."""
    return field.key in STATUS_KEYS and not field.value


def _value_below(label: Block, following: list[Block]) -> str:
    """Return the list or paragraph under a field's name that stands alone."""
    lines: list[str] = []
    for block in following:
        is_field = re.match(_KEY, block.text) or re.match(_BOLD_KEY, block.text)
        if is_field or block.kind not in (Kind.ITEM, Kind.PARAGRAPH):
            break
        if block.kind is Kind.PARAGRAPH and (lines or label.kind is Kind.ITEM):
            break
        lines.append(block.text)
    return "\n".join(lines)[:MAX_VALUE]


def _in_preamble(block: Block) -> list[Field]:
    """Return the fields of a header that is set as code. A sample of code has no author or creation date."""
    found = _in_lines(block._replace(text=block.text.rstrip("`~ \n")), [])
    if {field.key for field in found} & {"author", "authors", "created"}:
        return found
    return []


def _html_as_lines(html: str) -> str:
    html = re.sub(r":?\s*(?:</\w+>\s*){0,2}</(?:t[dh]|dt)>\s*<(?:td|dd)[^<>]*>\s*", ": ", html[:10_000])
    html = re.sub(r'<a [^<>]*href="([^"]*)"[^<>]*>([^<>]*)</a>', r"[\2](\1)", html)
    return re.sub(r"<[^<>]*>", "", re.sub(r"</tr>|<br ?/?>", "\n", html))


def cells(row: Block) -> list[str]:
    return [cell.strip() for cell in row.text[:MAX_VALUE].strip().strip("|").split("|")]


def _in_row(blocks: list[Block], index: int) -> list[Field]:
    """Return the fields of a row that has a name and a value, or that has the names of the rows below it."""
    row = blocks[index]
    written = cells(row)
    keys = [key_of(cell) for cell in written]
    below = []
    for block in blocks[index + 1 :]:
        if block.kind is not Kind.ROW:
            break
        below.append(block)
    is_first = index == 0 or blocks[index - 1].kind is not Kind.ROW
    names_columns = any(key in STATUS_KEYS for key in keys[1:]) or (
        keys[0] in STATUS_KEYS and any(key in ("date", "author", "authors", "deciders") for key in keys)
    )
    if is_first and below and names_columns:
        if len(below) > 1 and not any("date" in key for key in keys):
            return []  # A table of other things' states, not this record's history
        return [
            Field(key, cell, last.line)
            for last in below[-1:]
            for key, cell in zip(keys, cells(last), strict=False)
        ]
    if len(written) > 1 and keys[0]:
        return [Field(keys[0], re.sub(r"<br ?/?>", "\n", written[1]), row.line)]
    return _in_lines(row._replace(text=written[0]), [])


def _sections(blocks: list[Block]) -> Iterator[Field]:
    seen = set()
    for index, block in enumerate(blocks):
        if block.kind is not Kind.HEADING or len(block.text) > 200:
            continue
        name, _, value = block.text.partition(":")
        key = key_of(name)
        if "status" in key and _FIELD_SECTION.fullmatch(key):
            key = "status"
        if key in seen or not (key in STATUS_KEYS or _FIELD_SECTION.fullmatch(key)):
            continue
        if index > 12 and (block.level > 2 or key in ("title", "state", "stage", "currentstatus")):
            continue  # Far down, these belong to an option or to the subject
        seen.add(key)
        yield _section_field(key, value, block, blocks[index + 1 : index + 20])


def _section_field(key: str, value: str, heading: Block, following: list[Block]) -> Field:
    """Return a section as a field whose lines are those of the file, so that each keeps its number."""
    lines = [value.strip("*_ ")]
    for block in following:
        if block.kind is Kind.HEADING and not block.quoted and (any(lines) or block.level <= heading.level):
            break
        if block.kind is not Kind.CODE or block.end - block.line < 3:
            lines += [""] * (block.line - heading.line - len(lines))
            lines += block.text.split("\n")
    return Field(key, "\n".join(lines)[:MAX_VALUE], heading.line)
