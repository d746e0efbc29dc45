"""What commands print: lines for people, or one JSON document. Diagnostics go to stderr."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import click

T = TypeVar("T")

# Every control code but tabs, line ends, and the red and green of our own marks.
_CONTROLS = re.compile(r"\x1b(?!\[(?:0|3[12])m)(?:\[[\d;?]*[A-Za-z])?|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]")

_document_owed = False


def reset(*, as_json: bool) -> None:
    """Begin a command. With --json it owes one document, even if it fails."""
    global _document_owed
    _document_owed = as_json


def emit(as_json: bool, document: Any, lines: str | Iterable[str], *, verbatim: bool = False) -> None:
    """Print a command's result, in the form that was asked for.

    Stored text must not steer a terminal, so control codes go, unless `verbatim` text is piped elsewhere.
    """
    global _document_owed
    _document_owed = False
    if as_json:
        click.echo(json.dumps(document, ensure_ascii=False, indent=2))
        return
    for line in [lines] if isinstance(lines, str) else lines:
        if verbatim and not sys.stdout.isatty():
            click.echo(line, color=True)
        else:
            click.echo(_CONTROLS.sub("", line))


def note(message: str) -> None:
    click.echo(message, err=True)


def fail(message: str, status: int) -> int:
    """End a failure with one line, and return its exit status. With --json there is still one document."""
    from gstack import secrets

    line = secrets.mask(_CONTROLS.sub("", re.sub(r"\s*\n\s*", " ", message)))  # It may quote what was typed
    if _document_owed:
        emit(True, {"error": line}, ())
    note(line)
    return status


def table(rows: Iterable[Sequence[str]]) -> list[str]:
    """Return the rows as lines with aligned columns. Nothing is cut."""
    cells = list(rows)
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = [
            cell + " " * (width - len(click.unstyle(cell))) for cell, width in zip(row, widths, strict=True)
        ]
        lines.append("  ".join(padded).rstrip())
    return lines


def with_progress(work: Iterable[T], length: int, label: str) -> list[T]:
    """Run the work, with a bar only on a terminal."""
    with click.progressbar(work, length, label, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        return list(bar)


def interactive() -> bool:
    """Tell whether somebody is there to answer a question."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
