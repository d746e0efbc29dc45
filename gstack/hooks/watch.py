"""Telling cheaply that an earlier answer still holds: the files that it came from have not changed."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict

from gstack.hooks import notes

LIFETIME = 600  # Seconds. It bounds how long a change that no watched path shows can go unnoticed

_DOCUMENTS = (".md", ".markdown", ".mdx", ".rst", ".yaml", ".yml", ".adr-dir")


class Watch(TypedDict):
    files: list[str]
    folders: list[str]  # Of each, the documents in it and the names of its folders are watched
    state: str
    since: float


def start(files: Iterable[Path], folders: Iterable[Path]) -> Watch:
    """Return a watch on these paths as they are now. They need not exist."""
    watch = Watch(files=list(map(str, files)), folders=list(map(str, folders)), state="", since=time.time())
    watch["state"] = _state(watch)
    return watch


def holds(watch: Watch | None) -> bool:
    """Tell whether a watch is recent, and nothing that it covers has changed."""
    return watch is not None and is_recent(watch) and is_unchanged(watch)


def is_recent(watch: Watch) -> bool:
    return 0 <= time.time() - watch["since"] < LIFETIME


def is_unchanged(watch: Watch) -> bool:
    return watch["state"] == _state(watch)


def _state(watch: Watch) -> str:
    facts = [_of_file(file) for file in watch["files"]]
    for folder in watch["folders"]:
        facts += _of_folder(folder)
    return notes.checksum("\n".join(facts))


def _of_file(file: str) -> str:
    try:
        state = os.stat(file)  # noqa: PTH116 (making a Path of each would take longer than the call)
    except OSError:
        return ""
    return f"{file} {state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}"


def _of_folder(folder: str) -> list[str]:
    facts = []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    facts.append(entry.path)
                elif entry.name.lower().endswith(_DOCUMENTS):
                    facts.append(_of_file(entry.path))
    except OSError:
        return []
    return sorted(facts)
