"""gbrain's `sync.repo_path`: the folder that mirrors the pages of sources with no folder of their own.

A put replaces the page's file there, so gstack has to know the folder before its first put. No MCP operation names it.
"""

import contextlib
import os
import re
from pathlib import Path

from gstack.brain.errors import BrainError, Unsupported
from gstack.brain.gbrain.program import Program

_SETTING = "sync.repo_path"
_SMALL_TABLE = 128 * 1024  # Bytes. The table of settings takes 8 KB in a new brain


def source_folder(repo: str, source: str) -> Path:
    """Return the part of the repository that holds this source's pages."""
    if source == "default":
        return Path(repo)
    return Path(repo, ".sources", source)


def from_cli(program: Program) -> str:
    """Return the setting, or "" if it is not set."""
    try:
        return program.run(["config", "get", _SETTING]).strip()
    except BrainError as error:
        if f"not found: {_SETTING}" in str(error) or isinstance(error, Unsupported):
            return ""
        raise


def from_database_files(data_folder: Path) -> list[str]:
    """Return the existing folders that a PGLite brain's files give for the setting, earlier values among them.

    While a server has the brain open the CLI cannot run, so the table's file is the only place to read it.
    """
    folders = set()
    for file in data_folder.glob("base/*/*"):
        for value in _values_in(file):
            with contextlib.suppress(
                OSError
            ):  # An index has the setting's name too, with other bytes after it
                if value.startswith("/") and Path(value).is_dir():
                    folders.add(value)
    return sorted(folders)


def _values_in(file: Path) -> list[str]:
    try:
        if file.stat().st_size > _SMALL_TABLE:
            return []
        table = file.read_bytes()
    except OSError:  # The server drops files as it works
        return []
    return [_text_at(table, name.end()) for name in re.finditer(re.escape(_SETTING.encode()), table)]


def _text_at(table: bytes, start: int) -> str:
    """Return the Postgres text value that starts here. It opens with its length, in one byte or an aligned four."""
    first_byte = int.from_bytes(table[start : start + 1])
    if first_byte % 2:
        return os.fsdecode(table[start + 1 : start + first_byte // 2])
    start += -start % 4
    length = int.from_bytes(table[start : start + 4], "little") // 4
    return os.fsdecode(table[start + 4 : start + length])
