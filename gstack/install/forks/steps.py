"""The work between two versions that is not text. It is listed for the user; none of it is ever run."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gstack import frontmatter
from gstack.errors import GstackError
from gstack.install.forks import versions
from gstack.install.forks.history import History, at
from gstack.text import one_line

_NOTE = re.compile(r"(?:skills/)?migrations/(v[^/]+)\.md")
_ACTION_KEYS = ("user_action_required", "required_action", "manual_steps")
MAX_HEADLINE = 160


@dataclass(frozen=True)
class Step:
    """Something that a release asks of its users, from steps.yaml."""

    version: str
    title: str
    text: str
    commands: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Note:
    """One of upstream's own migration notes."""

    version: str
    path: str
    headline: str
    action_required: bool  # False may only mean that the note does not say


def between(name: str, history: History, since: int, target: int) -> list[Step]:
    """Return the known steps of the upstream called `name`, for the releases after `since` up to `target`."""
    known = yaml.safe_load(Path(__file__).with_name("steps.yaml").read_text(encoding="utf-8"))
    steps = [Step(**entry) for entry in known.get(name.lower(), [])]
    return [step for step in steps if _is_passed(history, step.version, since, target)]


def migration_notes(history: History, since: int, target: int) -> list[Note]:
    """Return the notes of the releases that an upgrade passes, oldest first.

    A note also counts if it arrived in that time, since some come releases after the one that they name.
    """
    found = []
    for path, revisions in history.files.items():
        named = _NOTE.fullmatch(path)
        if named is None:
            continue
        version, revision = versions.parse(named[1]), at(revisions, target)
        if version is None or revision is None:
            continue
        if not at(revisions, since) or _is_passed(history, named[1], since, target):
            found.append((version, _note(version.text, path, history.text(revision) or "")))
    return [note for _, note in sorted(found, key=lambda pair: pair[0])]


def _is_passed(history: History, name: str, since: int, target: int) -> bool:
    """Return whether the version `name` comes after the moment `since`, and no later than `target`."""
    version, old, new = versions.parse(name), history.version(since), history.version(target)
    if version is None or new is None or version > new:
        return False
    return old is None or version > old


def _note(version: str, path: str, text: str) -> Note:
    header, body = frontmatter.split(text)
    keys = _keys(header or "", path)
    action_required = any(keys.get(key, "no") not in ("no", "false", "none", "") for key in _ACTION_KEYS)
    return Note(version, path, _shortened(_headline(keys, body)), action_required)


def _keys(header: str, path: str) -> dict[str, Any]:
    """Return a note's frontmatter, with the keys of its `feature_pitch` if that is a mapping."""
    try:
        keys = frontmatter.load(header, path)
    except (yaml.YAMLError, GstackError):
        return {}
    if not isinstance(keys, dict):
        return {}
    pitch = keys.get("feature_pitch")
    return keys | pitch if isinstance(pitch, dict) else keys


def _headline(keys: dict[str, Any], body: str) -> str:
    for key in ("headline", "title", "feature_pitch"):
        if isinstance(keys.get(key), str):
            return one_line(keys[key])
    heading = re.search(r"^# (.+)", body, re.M)
    return one_line(heading[1]) if heading else ""


def _shortened(headline: str) -> str:
    if len(headline) <= MAX_HEADLINE:
        return headline
    return headline[:MAX_HEADLINE].rsplit(" ", 1)[0] + " ..."
