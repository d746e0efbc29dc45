"""The blocks of a reStructuredText file.

docutils is not used: it takes tens of milliseconds a file, drops the directives that only Sphinx knows,
and gives no line numbers for the ends of blocks.
"""

import re
from collections.abc import Iterator

from gstack.records.outline import Block, Kind

MAX_ROW = 2000  # Characters

_ADORNMENT = re.compile(r"([=\-~^\"'`#*+:._])\1{2,}\s*")
_TABLE_RULE = re.compile(r"\s*(?:\+[-=+]+\+|=+(?: +=+)+)\s*")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)]|#\.)\s+")
_DIRECTIVE = re.compile(r"\s*\.\.(?:\s+([\w:-]+)::(.*)|\s.*|$)")
_CODE = frozenset({"code", "code-block", "sourcecode", "raw", "math", "graphviz", "mermaid", "toctree"})


def blocks(text: str) -> list[Block]:
    return list(_Splitter(text).blocks())


class _Splitter:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._styles: list[str] = []  # A heading's level is the order in which its style first appeared
        self._box_end = 0

    def blocks(self) -> Iterator[Block]:
        start = 0
        while start < len(self._lines):
            if not self._lines[start].strip():
                start += 1
                continue
            found, start = self._heading(start) or self._directive(start) or self._run_of_lines(start)
            yield from found

    def _line(self, index: int) -> str:
        return self._lines[index] if index < len(self._lines) else ""

    def _heading(self, start: int) -> tuple[list[Block], int] | None:
        overlined = bool(_ADORNMENT.fullmatch(self._lines[start]))
        title = start + overlined
        underline = _ADORNMENT.fullmatch(self._line(title + 1))
        if not underline or not self._line(title).strip():
            return ([], start + 1) if overlined else None
        style = underline[1] * (1 + overlined)
        if style not in self._styles:
            self._styles.append(style)
        level = self._styles.index(style) + 1
        return [Block(Kind.HEADING, title + 1, title + 2, self._lines[title].strip(), level)], title + 2

    def _directive(self, start: int) -> tuple[list[Block], int] | None:
        match = _DIRECTIVE.fullmatch(self._lines[start])
        if not match:
            return None
        end = self._end_of_indented(start)
        if match[1] is None:  # A comment, a label or a footnote
            return [], end
        if match[1] in _CODE:
            return [self._block(Kind.CODE, start, end)], end
        if match[1] == "list-table":
            return self._list_table(start, end), end
        if not match[1].endswith("table"):
            self._box_end = max(self._box_end, end)
        if match[1] == "superseded":  # The banner of Python's PEPs
            self._lines[start] = f"   Superseded by {match[2]}"
        elif match[1] == "deprecated":
            self._lines[start] = "   Deprecated."
        else:
            self._lines[start] = f"   {match[2]}"
        return [], start

    def _run_of_lines(self, start: int) -> tuple[list[Block], int]:
        """Return what lies before the next empty line or item, with the literal block that it announces."""
        if _TABLE_RULE.fullmatch(self._lines[start]):
            return self._table(start)
        end = start + 1
        while self._line(end).strip() and not _BULLET.match(self._lines[end]):
            end += 1
        if bullet := _BULLET.match(self._lines[start]):
            block = self._block(Kind.ITEM, start, end)
            found = [block._replace(text=block.text[len(bullet[0].lstrip()) :])]
        else:
            found = [self._block(Kind.PARAGRAPH, start, end)]
        if self._lines[end - 1].rstrip().endswith("::"):
            code_end = self._end_of_indented(end - 1)
            if code_end > end + 1:
                return [*found, self._block(Kind.CODE, end + 1, code_end)], code_end
        return found, end

    def _table(self, start: int) -> tuple[list[Block], int]:
        rows = []
        end = start
        while line := self._line(end).strip():
            end += 1
            if not _TABLE_RULE.fullmatch(line):
                cells = line if line.startswith("|") else re.sub(r"\s{2,}", " | ", line)
                rows.append(Block(Kind.ROW, end, end, cells))
        return rows, end

    def _list_table(self, start: int, end: int) -> list[Block]:
        rows: list[Block] = []
        for number, line in enumerate(self._lines[start:end], start + 1):
            if first_cell := re.match(r"\s*[*-] +-(.*)", line):
                rows.append(Block(Kind.ROW, number, number, first_cell[1].strip()))
            elif rows and line.strip():
                more = re.sub(r"^-( |$)", "| ", line.strip())
                rows[-1] = rows[-1]._replace(end=number, text=f"{rows[-1].text[:MAX_ROW]} {more}")
        return rows

    def _end_of_indented(self, start: int) -> int:
        """Return the index after the last line that is indented under this one."""
        depth = _indent(self._lines[start])
        end = start + 1
        for index in range(start + 1, len(self._lines)):
            if self._lines[index].strip():
                if _indent(self._lines[index]) <= depth:
                    break
                end = index + 1
        return end

    def _block(self, kind: Kind, start: int, end: int) -> Block:
        lines = self._lines[start:end]
        if kind is not Kind.CODE:
            lines = [line.strip() for line in lines]
        return Block(kind, start + 1, end, "\n".join(lines), quoted=start < self._box_end)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
