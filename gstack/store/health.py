"""Whether the store is whole, for `gstack doctor`. Nothing here writes to it."""

import contextlib
import shlex
import sqlite3
from collections.abc import Iterator

from gstack.diagnostic import Diagnostic
from gstack.store import db

_JSON_COLUMNS = (("pages", "tags"), ("pages", "header"), ("entries", "options"), ("memos", "value"))
_COLUMNS = """SELECT item.name, field.name FROM sqlite_master AS item LEFT JOIN pragma_table_info(item.name) AS field
    WHERE item.name NOT LIKE 'sqlite%'"""


def check() -> Iterator[Diagnostic]:
    """Yield one finding about the store, if there is a store."""
    path = db.path()
    if not path.exists() and not path.is_symlink():
        return
    if fault := _fault():
        quoted = shlex.quote(str(path))
        fix = f"mv {quoted} {quoted}.damaged    # then put a backup in its place, or start afresh"
        yield Diagnostic("Store", False, f"{path} {fault}.", fix)
    else:
        yield Diagnostic("Store", True, f"{path} is whole.")


def _fault() -> str:
    if not db.path().exists():
        return "is a link that leads nowhere"
    if db.path().stat().st_size == 0:
        return "is empty, so whatever it held is gone"
    # The index can be checked only by a statement that writes, so a copy is checked.
    with contextlib.closing(sqlite3.connect(":memory:")) as copy:
        try:
            with db.opened("read") as store:
                store.db.execute("SELECT count(*) FROM sqlite_master")  # A backup would wait for ever if busy
                store.db.backup(copy)
            damage = next(_damage(copy), "")
        except db.StoreError as error:
            if not _is_damage(error.__cause__):
                raise
            damage = str(error.__cause__)
        except sqlite3.DatabaseError as error:
            damage = str(error)
    return f"is damaged: {damage}" if damage else ""


def _is_damage(error: BaseException | None) -> bool:
    name: str = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))


def _damage(copy: sqlite3.Connection) -> Iterator[str]:
    """Yield what is wrong with a store, the most basic first."""
    (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        yield verdict.rpartition("\n")[2]
    present = set(copy.execute(_COLUMNS))
    for table, column in sorted(_expected_columns() - present, key=str):
        is_there = any(table == name for name, _ in present)
        yield f"{table} lacks its column {column}" if is_there else f"{table} is missing"
    for table, _, parent, _ in copy.execute("PRAGMA foreign_key_check"):
        yield f"{table} refers to rows that {parent} has lost"
    for table, column in _JSON_COLUMNS:
        if copy.execute(f"SELECT 1 FROM {table} WHERE NOT json_valid({column})").fetchone():
            yield f"{table} has a value of {column} that cannot be read"
    copy.execute("INSERT INTO words (words) VALUES ('integrity-check')")
    if copy.execute("SELECT rowid FROM words EXCEPT SELECT id FROM pages").fetchone():
        yield "the search index names pages that are gone"
    if copy.execute("SELECT id FROM pages EXCEPT SELECT rowid FROM words").fetchone():
        yield "the search index lacks pages"


def _expected_columns() -> set[tuple[str, str | None]]:
    """Return each table of a new store with each of its columns, and each index with None."""
    with contextlib.closing(db.blank()) as blank:
        return {(table, column) for table, column in blank.execute(_COLUMNS)}
