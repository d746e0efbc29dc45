"""The cards of records, kept beside the index of records and cut when they are first needed.

A row goes when the index drops its file, which it does as soon as the file changes or turns private.
"""

import contextlib
import functools
import json
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import gstack
from gstack.errors import GstackError
from gstack.recall.cards.cutting import Card, Sentence, cut
from gstack.recall.cards.roles import Role
from gstack.records import cache
from gstack.records.library import Library
from gstack.text import digest

_TABLE = """CREATE TABLE IF NOT EXISTS cards (
    file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, cutter TEXT, cards TEXT)"""
_ROLES = {role.value: role for role in Role}


def cards_of(library: Library, files: Sequence[str]) -> dict[str, list[Card]]:
    """Return the cards of each of these files of records."""
    found = library.query(lambda db: _stored(db, files))
    if len(found) == len(files):
        return {file: found[file] for file in files}
    # Asked before the files are read, so that old text is never stored under the row of a newer version.
    rows = library.query(lambda db: dict(db.execute("SELECT path, id FROM files")))
    new = {}
    for file in files:
        if file not in found:
            with contextlib.suppress(GstackError):  # It has gone or turned private within this command
                new[file] = cut(library.text_of(file), file)
    with contextlib.suppress(sqlite3.Error):  # Where nothing can be written, they are cut each time
        _store(library.db, {rows[file]: cards for file, cards in new.items() if file in rows})
    found |= new
    return {file: found.get(file, []) for file in files}


def _stored(db: sqlite3.Connection, files: Sequence[str]) -> dict[str, list[Card]]:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'cards'").fetchone():
        return {}
    rows = db.execute(
        "SELECT path, cards FROM files CROSS JOIN cards ON file = id "
        "WHERE path IN (SELECT value FROM json_each(?)) AND cutter = ?",
        (json.dumps(files), _cutter()),
    )
    found = {}
    for path, cards in rows:
        with contextlib.suppress(ValueError, TypeError, KeyError):  # A damaged row is cut again
            found[path] = [_card(*fields) for fields in json.loads(cards)]
    return found


def _card(heading: str, heading_stems: str, rows: list[tuple[int, str, str, str]], opening: int) -> Card:
    sentences = [Sentence(line, text, _ROLES[role], stems) for line, text, role, stems in rows]
    return Card(heading, heading_stems, sentences, opening)


def _store(db: sqlite3.Connection, cards: dict[int, list[Card]]) -> None:
    with cache.writing(db):
        db.execute(_TABLE)
        rows = [(row, _cutter(), json.dumps(own)) for row, own in cards.items()]
        db.executemany("REPLACE INTO cards VALUES (?, ?, ?)", rows)


@functools.cache
def _cutter() -> str:
    """Return a digest of the code that makes cards, so that an upgrade cuts and masks them anew."""
    package = Path(gstack.__file__).parent
    patterns = ("recall/cards/*.py", "secrets/*.py", "fulltext/words.py", "printable.py")
    return digest(
        b"".join(file.read_bytes() for pattern in patterns for file in sorted(package.glob(pattern)))
    )
