"""Mentioning the decision that governs a file.

A host reads many files and few are governed. So a table for each worktree rules most out without opening the
records, and only what it lets through is asked of the records themselves.
"""

import re
import sys
import time
from pathlib import Path

from gstack.hooks import background, notes, replies, watch
from gstack.hooks.conversations import Conversation
from gstack.hooks.events import Event
from gstack.hooks.replies import Reply

MAX_FILES = 200  # Of one patch
MAX_MENTIONS = 3  # For one patch
_MAX_READ = 1_000_000  # Bytes of a file that are searched for citations


def mention(event: Event, conversation: Conversation, files: list[str]) -> Reply:
    """Add, for each of these files, one standing decision that governs it and has not been shown."""
    files = files[:MAX_FILES]
    table = _table_for(event.root, files)
    if not table or not table["rules"]["standing"]:
        return {}
    if event.tool == "Read":  # To read a record is to be shown it
        conversation.tell(file for file in files if file in table["rules"]["standing"])
    matches = {file: _may_govern(table, event.root, file) for file in files}
    governed = {file: records for file, records in matches.items() if set(records) - conversation.told}
    # A file that many records govern brings up one of them, and not another at each reading.
    occasion = "#" + notes.checksum(repr(matches))
    if not governed or occasion in conversation.told:
        return {}

    from gstack.api import governed_files
    from gstack.hooks import wording

    found = governed_files.mentions(list(governed), event.folder, conversation.told)[:MAX_MENTIONS]
    conversation.tell([occasion, *(each.decision.path for each in found)])
    if not found:
        return {}
    return replies.add_context(event, "\n".join(map(wording.mention, found)))


def is_prepared(root: Path) -> bool:
    return watch.holds(notes.read(_table_file(root)).get("watch"))


def _table_for(root: Path, files: list[str]) -> notes.Note:
    """Return a table that can answer for these files. One that is merely old is renewed in the background."""
    table = notes.read(_table_file(root))
    if not table or not watch.is_unchanged(table["watch"]):
        return prepare(root)
    if any(_has_arrived(root, file, table) for file in files):
        return renew(root)
    if not watch.is_recent(table["watch"]):
        background.renew_table(root)
    return table


def renew(root: Path) -> notes.Note:
    """Return a table that was begun no earlier than now. It has the records in folders that are not watched."""
    return prepare(root, since=time.time())


def prepare(root: Path, since: float = 0) -> notes.Note:
    """Return the worktree's table, made again unless it holds and was begun after `since`.

    It is empty where it cannot be kept.
    """
    file = _table_file(root)
    with notes.locked(file) as can_write:
        table = notes.read(file)
        if watch.holds(table.get("watch")) and table["watch"]["since"] >= since:
            return table
        if not can_write:
            return {}

        from gstack.api import governed_files

        started = time.time()
        found = governed_files.table(root)
        watched = watch.start(found.files, found.folders)
        watched["since"] = started
        table = {"watch": watched, "rules": found.rules, "patterns": found.patterns, "awaited": found.awaited}
        notes.write(file, table)
        return table


def _may_govern(table: notes.Note, root: Path, file: str) -> list[str]:
    """Return the records that, by the table, may govern a file."""
    from gstack.recall import rules

    covering = [
        record for record, letters, regex in table["patterns"] if letters in file and re.search(regex, file)
    ]
    return [*covering, *rules.match(table["rules"], file, _text(root / file))]


def _table_file(root: Path) -> Path:
    return notes.file_for("files", str(root))


def _has_arrived(root: Path, path: str, table: notes.Note) -> bool:
    """Tell whether a file may be one that a record names, and that was not there when the table was made."""
    if path.rpartition("/")[2] not in table["awaited"] or not (root / path).is_file():
        return False
    return bool((root / path).stat().st_ctime >= table["watch"]["since"])


def _text(file: Path) -> str:
    """Return enough of a file's text to rule out a citation. Telling its encoding would take too long."""
    try:
        if not file.is_file():
            return ""
        with file.open("rb") as stream:
            return stream.read(_MAX_READ).replace(b"\0", b"").decode(errors="ignore")
    except OSError:
        return ""


if __name__ == "__main__":
    renew(Path(sys.argv[1]))
