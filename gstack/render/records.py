"""Writing a skill's files, and the JSON records that say what gstack wrote.

A record may arrive in a cloned repository, so none is trusted.
"""

import json
import stat
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from gstack import files
from gstack.errors import GstackError
from gstack.render.templates import File

T = TypeVar("T")


def read(
    path: Path,
    parse: Callable[[dict[str, Any]], T],
    *,
    newest: int = 1,
    remedy: str = "Restore it, or delete it.",
) -> T | None:
    """Return what `parse` makes of a record, or None if there is none. Refuse a format after `newest`."""
    try:
        document = json.loads(path.read_bytes())
        if document["format"] > newest:
            raise GstackError(f"{path} was written by a newer gstack. Upgrade gstack.")
        return parse(document)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise GstackError(f"{path} is damaged ({error}). {remedy}") from error


def dump(document: dict[str, Any], version: int = 1) -> bytes:
    return (json.dumps({"format": version} | document, indent=1) + "\n").encode()


def inner_path(name: str) -> str:
    """Return a recorded path, or raise ValueError if it could lead outside the skill's folder."""
    if {"", ".", ".."} & set(name.split("/")):
        raise ValueError(f"the path {name} leaves the skill's folder")
    return name


def through_link(folder: Path, name: str) -> bool:
    """Tell whether the folder, the file or anything between them is a link. What a link leads to is not ours."""
    path = folder
    for part in name.split("/"):
        if path.is_symlink():
            return True
        path /= part
    return path.is_symlink()


def contents(path: Path) -> bytes | None:
    """Return a file's bytes, or None if it does not exist."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & stat.S_IXUSR)


def put(folder: Path, name: str, file: File | None) -> None:
    """Write a file whole, or remove it along with the folders that this leaves empty."""
    path = folder / name
    if file:
        files.write_atomic(path, file.data, 0o777 if file.executable else 0o666)
        return
    path.unlink(missing_ok=True)
    prune(path.parent, folder)


def prune(folder: Path, top: Path) -> None:
    """Remove empty folders from `folder` up to and including `top`."""
    while folder.is_relative_to(top) and folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
        folder = folder.parent
