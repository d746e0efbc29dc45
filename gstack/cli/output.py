"""What commands print: lines for people, or one JSON document. Diagnostics go to stderr."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import click

T = TypeVar("T")

_document_owed = False


def reset(*, as_json: bool) -> None:
    global _document_owed
    _document_owed = as_json


def emit(as_json: bool, document: Any, lines: str | Iterable[str], *, verbatim: bool = False) -> None:
    """Prints a command's result, in the form that was asked for. Unless `verbatim`, a pipe gets no colour codes."""
    global _document_owed
    _document_owed = False
    if as_json:
        click.echo(json.dumps(document, ensure_ascii=False, indent=2))
        return
    for line in [lines] if isinstance(lines, str) else lines:
        click.echo(line, color=verbatim or None)


def note(message: str) -> None:
    click.echo(message, err=True)


def fail(message: str, status: int) -> int:
    """Ends a failure with one line. With --json there is still one document."""
    line = re.sub(r"\s*\n\s*", " ", message)
    if _document_owed:
        emit(True, {"error": line}, ())
    note(line)
    return status


def table(rows: Iterable[Sequence[str]]) -> list[str]:
    """Aligned columns; nothing is cut."""
    cells = list(rows)
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - len(click.unstyle(cell))) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def with_progress(work: Iterable[T], length: int, label: str) -> list[T]:
    """Runs the work, with a bar only on a terminal."""
    with click.progressbar(work, length, label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        return list(bar)


def interactive() -> bool:
    """Whether somebody is there to answer a question."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
