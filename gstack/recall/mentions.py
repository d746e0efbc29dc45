"""The paths that a text names, and those that each record names. The latter are kept in the records' cache."""

import contextlib
import functools
import json
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from gstack.errors import GstackError
from gstack.recall.checkout import Checkout
from gstack.records import cache
from gstack.records.library import Library
from gstack.text import digest

MAX_PATHS = 2000  # Of one file of a record

# Brackets are part of a path only as a whole name, as in `app/(shop)/[id]/page.tsx`.
_RUN = re.compile(r"(?:[\w@+%~$*./\\:{}-]++|(?<=/)(?:\[{1,2}[\w.]+\]{1,2}|\([\w.-]+\)(?=/)))++")
_QUOTED = re.compile(r"`([\w.-]+/[\w./-]*(?: [\w./-]+){1,4}\.\w+|[A-Z][a-z]+file)`")
_LIBRARY = re.compile(r"[A-Z][a-z]+\.js\.?")  # In prose, Next.js is no file
_ON_A_HOST = re.compile(r"https?://[^/]+/(?:[^/]+/)+?([^/]+)/(?:-/)?(?:blob|tree)/[^/]+/(.+)")
_TABLE = """CREATE TABLE IF NOT EXISTS mentions (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, reader TEXT, paths TEXT)"""


class Mention(NamedTuple):
    path: str  # As written, less a line number or a closing wildcard. A folder may end in a slash
    start: int
    end: int
    repository: str = ""  # The repository's name, if the path is part of an address on a code host


class Named(NamedTuple):
    """A path as one file of a record writes it."""

    path: str
    repository: str
    line: int  # The first that names it
    times: int


def find(text: str) -> Iterator[Mention]:
    """Return what looks like a path in a text. Whether it is one is for the files to show."""
    for match in _RUN.finditer(text):
        run = match[0]
        if _LIBRARY.fullmatch(run) and not text.startswith("`", match.end()):
            continue
        if ("/" in run or "." in run[:-1] or "\\" in run) and len(run) < 500:
            yield from _in_run(run, match.start())
    for match in _QUOTED.finditer(text):
        yield Mention(match[1], *match.span(1))


def _in_run(run: str, start: int) -> Iterator[Mention]:
    end = start + len(run.rstrip(".:*"))
    if "://" in run:
        if address := _ON_A_HOST.search(run.rstrip(".:*")):
            yield Mention(f"/{unquote(address[2])}", start, end, address[1].lower())
        return
    path = re.sub(r"\\(?=[_*])", "", run).replace("\\", "/")
    path = re.sub(r"^\*+(?:\w+:\*+)?(?=\w)|^@(?=[\w.]+/.*\.\w)", "", path).partition(":")[0]
    path = re.sub(r"(?<=/)(?:\*\*/)?\*+(?:\.\w+)?\.?$", "", path)
    path = unquote(path.rstrip(".*"))
    if path.startswith("_") and re.search(r"\.[^\W_]+_+$", path):
        path = path.strip("_")  # In italics
    is_path = "/" in path[1:] or re.search(r"\.[^\W\d]\w*$", path)
    if is_path and re.search(r"[^\W\d]", path) and not re.search(r"^[~$]|^//|[*{}\0]", path):
        yield Mention(path, start, end)


def in_records(library: Library, checkout: Checkout) -> Iterator[tuple[str, list[Named]]]:
    """Return each file of a record in the tree, with the paths of this repository that it may name."""
    for file, stored in library.query(lambda db: _stored(library, db)).items():
        written = map(Named._make, json.loads(stored))
        yield (
            file,
            [each for each in written if not each.repository or each.repository in checkout.repository_names],
        )


def _stored(library: Library, db: sqlite3.Connection) -> dict[str, str]:
    """Return what each file names, as JSON. Only files that the cache does not know yet are read."""
    known = {}
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'mentions'").fetchone():
        known = dict(db.execute("SELECT file, paths FROM mentions WHERE reader = ?", (_reader(),)))

    found, new = {}, []
    for row, file in db.execute("SELECT id, path FROM files").fetchall():
        record = library.owner_of(file)
        if record is None or not record.in_tree:
            continue
        if row not in known:
            try:
                known[row] = json.dumps(_named_in(library.text_of(file)))
            except GstackError:  # It has changed within this command
                continue
            new.append((row, _reader(), known[row]))
        found[file] = known[row]
    if new:
        with contextlib.suppress(sqlite3.OperationalError, sqlite3.IntegrityError), cache.writing(db):
            db.execute(_TABLE)
            db.executemany("REPLACE INTO mentions VALUES (?, ?, ?)", new)
    return found


def _named_in(text: str) -> list[Named]:
    found: dict[tuple[str, str], Named] = {}
    for number, line in enumerate(text.split("\n"), 1):
        is_drawing = "──" in line  # Of a tree, in which a folder's place shows only by its indentation
        for mention in find(line):
            if is_drawing and mention.path.endswith("/"):
                continue
            key = (mention.path, mention.repository)
            first = found.get(key) or Named(*key, line=number, times=0)
            found[key] = first._replace(times=first.times + 1)
    return list(found.values())[:MAX_PATHS]


@functools.cache
def _reader() -> str:
    """Return a digest of this module, so that an upgrade reads every record again."""
    return digest(Path(__file__).read_bytes())
