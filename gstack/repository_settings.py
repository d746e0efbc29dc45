"""The settings that a repository may commit in `.gstack.yaml`, combined with the user's.

A repository is a stranger's input. So the file has four keys and no more, and a value that is not allowed
is left out and reported, without stopping the command.
"""

import os
from enum import StrEnum
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from gstack import config, files, globs
from gstack.errors import GstackError
from gstack.text import one_line

FILE = ".gstack.yaml"
MAX_BYTES = 64_000
MAX_GLOBS = 100


class KeepPlans(StrEnum):
    BRAIN = "brain"
    REPO = "repo"
    OFF = "off"


class RepositorySettings(NamedTuple):
    plans_dir: str  # Where plans are written: the repository's choice, else the user's
    users_plans_dir: str  # The user's or the default one, which alone is read even when git ignores it
    keep_plans: KeepPlans  # The user's choice, else the repository's
    records: tuple[str, ...] = ()
    records_exclude: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()  # What was left out of the file, and why


def load(root: Path) -> RepositorySettings:
    """Return the settings that hold in the working tree at `root`."""
    allowed, problems = _allowed_values(root)
    users_plans_dir = config.get("plans_dir")
    keep_plans = allowed.get("keep_plans", KeepPlans.BRAIN)
    if config.stored().get("keep_plans"):
        keep_plans = KeepPlans(config.get("keep_plans"))
    return RepositorySettings(
        plans_dir=allowed.get("plans_dir", users_plans_dir),
        users_plans_dir=users_plans_dir,
        keep_plans=keep_plans,
        records=allowed.get("records", ()),
        records_exclude=allowed.get("records_exclude", ()),
        problems=tuple(problems),
    )


def _allowed_values(root: Path) -> tuple[dict[str, Any], list[str]]:
    try:
        written = _read(root / FILE)
    except (GstackError, OSError) as error:
        return {}, [one_line(str(error))]

    allowed: dict[str, Any] = {}
    problems = []
    for key, value in written.items():
        try:
            if value:
                allowed[key] = _checked(root, key, value)
        except ValueError as error:
            problems.append(f"{one_line(key)[:60]} is ignored: {error}")
    return allowed, problems


def _read(file: Path) -> dict[str, Any]:
    if not os.path.lexists(file):
        return {}
    if file.is_symlink() or not file.is_file():
        raise GstackError(f"{FILE} is not a plain file, so it is ignored. Replace it with one.")
    if file.stat().st_size > MAX_BYTES:
        raise GstackError(f"{FILE} is over the limit of {MAX_BYTES:,} bytes, so it is ignored. Shorten it.")

    import yaml

    from gstack import frontmatter

    try:
        written = frontmatter.load(files.decode(file.read_bytes(), FILE), FILE) or {}
    except yaml.YAMLError as error:
        raise GstackError(f"{FILE} is not valid YAML, so it is ignored: {error}") from error
    if not isinstance(written, dict):
        raise GstackError(f"{FILE} is not a mapping, so it is ignored. Write `key: value` lines.")
    return written


def _checked(root: Path, key: str, value: Any) -> Any:
    """Return the value of one key. Raise ValueError, with the reason, unless it is allowed."""
    if key == "plans_dir":
        return _plans_dir(root, value)
    if key in ("records", "records_exclude"):
        return _globs(value)
    if key == "keep_plans":
        if str(value).lower() not in tuple(KeepPlans):
            raise ValueError(f"it must be one of {', '.join(KeepPlans)}.")
        return KeepPlans(value.lower())
    raise ValueError("a repository can set only plans_dir, records, records_exclude and keep_plans.")


def _plans_dir(root: Path, value: Any) -> str:
    # The name is written into the instructions that an agent follows, and into its shell commands.
    if not isinstance(value, str) or not all(sign.isalnum() or sign in "/._- " for sign in value):
        raise ValueError("it must be a folder inside the repository, in letters, digits, spaces and /._-")
    folder = PurePosixPath(value)
    real_root = Path(os.path.realpath(root))
    real_folder = Path(os.path.realpath(root / folder))
    if folder.is_absolute() or ".." in folder.parts or not real_folder.is_relative_to(real_root):
        raise ValueError("it leads outside the repository.")
    parts = (*folder.parts, *real_folder.relative_to(real_root).parts)
    if any(part.startswith(".") for part in parts):
        raise ValueError("it leads into a folder whose name starts with a dot.")
    if real_folder == real_root:
        raise ValueError("it must be a folder below the repository's root.")
    return str(folder)


def _globs(value: Any) -> tuple[str, ...]:
    listed = [value] if isinstance(value, str) else value
    if not isinstance(listed, list) or not all(isinstance(glob, str) for glob in listed):
        raise ValueError("it must be a list of globs.")
    if len(listed) > MAX_GLOBS:
        raise ValueError(f"it is over the limit of {MAX_GLOBS} globs.")
    for glob in listed:
        if not globs.is_valid(glob):
            raise ValueError(f"{glob[:60]!r} is no glob, or has more than {globs.MAX_WILDCARDS} wildcards.")
    return tuple(_from_root(glob) for glob in listed)


def _from_root(glob: str) -> str:
    """Return `./docs` as `/docs`, which is how .gitignore spells it."""
    if glob.startswith("./"):
        return glob[1:]
    return glob
