"""Splitting Markdown or reStructuredText into sections and paragraphs, with their line numbers."""

import functools
import re
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from gstack.errors import GstackError

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


class Kind(StrEnum):
    FRONTMATTER = "frontmatter"  # With its fences
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"  # A paragraph in a list
    ROW = "row"  # Of a table
    CODE = "code"
    HTML = "html"


class Block(NamedTuple):
    kind: Kind
    line: int  # The first, from 1
    end: int  # The last
    text: str  # As written, without comments or the marks of a heading, list or quote
    level: int = 0  # Of a heading, from 1
    quoted: bool = False  # In a block quote, or a box such as `.. note::`


class Section(NamedTuple):
    heading: str  # Empty for what comes before the first heading
    level: int
    line: int
    end: int
    parents: tuple[str, ...]  # The headings above it, the outermost first
    blocks: tuple[Block, ...]  # Up to the next heading of any level


def sections(text: str, path: str = "") -> list[Section]:
    """Return the sections of a text with LF line ends. A path that ends in `.rst` selects that syntax."""
    groups: list[tuple[Block, list[Block]]] = [(Block(Kind.HEADING, 1, 1, ""), [])]
    for block in blocks(text, path):
        if block.kind is Kind.HEADING and not block.quoted:
            groups.append((block, []))
        else:
            groups[-1][1].append(block)

    found = []
    above: list[Block] = []
    for heading, body in groups:
        above = [parent for parent in above if 0 < parent.level < heading.level]
        if heading.level or body:
            end = body[-1].end if body else heading.end
            parents = tuple(parent.text for parent in above)
            found.append(Section(heading.text, heading.level, heading.line, end, parents, tuple(body)))
        above.append(heading)
    return found


def blocks(text: str, path: str = "") -> list[Block]:
    """Return the headings, paragraphs, table rows and code of a text, in order. Comments are left out."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # Pasted text has them, and `#` needs a plain one after it
    if path.lower().endswith(".rst"):
        from gstack.records import restructured

        return restructured.blocks(text)

    header = text[: len(text) - len(_after_frontmatter(text))]
    if not header:
        return list(_markdown_blocks(text))
    first = header[: len(header) - len(header.lstrip())].count("\n") + 1
    opening = Block(Kind.FRONTMATTER, first, header.rstrip().count("\n") + 1, header.strip())
    return [opening, *_markdown_blocks("\n" * header.count("\n") + text[len(header) :])]


def _after_frontmatter(text: str) -> str:
    from gstack import frontmatter

    if toml := re.match(r"\+\+\+\n.*?^\+\+\+$\n?", text, re.S | re.M):
        return text[toml.end() :]
    try:
        return frontmatter.read(text, "the record").body
    except GstackError:
        return frontmatter.split(text)[1]


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def _markdown_blocks(text: str) -> Iterator[Block]:
    lines = text.split("\n")
    tokens = _parser().parse(text)
    quotes = items = 0
    for index, token in enumerate(tokens):
        if token.tag == "blockquote":
            quotes += token.nesting
        elif token.tag == "li":
            items += token.nesting
        if token.map is None:
            continue

        level = 0
        if token.type == "heading_open":
            kind, content, level = Kind.HEADING, tokens[index + 1].content, int(token.tag[1])
        elif token.type == "paragraph_open":
            kind, content = Kind.ITEM if items else Kind.PARAGRAPH, tokens[index + 1].content
        elif token.type == "tr_open":
            kind, content = Kind.ROW, lines[token.map[0]].lstrip("> \t")
        elif token.type in ("fence", "code_block"):
            kind, content = Kind.CODE, "\n".join(lines[token.map[0] : token.map[1]])
        elif token.type == "html_block":
            kind, content = Kind.HTML, token.content
        else:
            continue

        if kind is not Kind.CODE:
            content = _without_comments(content, to_the_end=kind is Kind.HTML)
        if kind is Kind.HEADING and "\n" in content and ":" in content:
            kind, level = Kind.PARAGRAPH, 0  # Header fields with a rule right under them
        if content.strip():
            yield Block(kind, token.map[0] + 1, token.map[1], content.rstrip(), level, quotes > 0)


def _without_comments(text: str, to_the_end: bool) -> str:
    """Return the text with its comments taken out, and their line breaks kept."""
    if "<!--" not in text or (not to_the_end and "-->" not in text):
        return text
    return re.sub(r"(?<!`)<!--.*?(?:-->|\Z)", lambda match: "\n" * match[0].count("\n"), text, flags=re.S)
