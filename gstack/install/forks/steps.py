"""The work between two versions that is not text. It is listed for the user; none of it is ever run."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from gstack import frontmatter
from gstack.errors import GstackError
from gstack.install.forks import versions
from gstack.install.forks.history import History, at
from gstack.text import one_line

_NOTE = re.compile(r"(?:skills/)?migrations/(v[^/]+)\.md")
MAX_HEADLINE = 160


@dataclass(frozen=True)
class Step:
    version: str
    title: str
    text: str
    commands: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Note:
    version: str
    path: str
    headline: str
    action_required: bool  # False may only mean that the note does not say


def between(name: str, history: History, since: int, target: int) -> list[Step]:
    known = yaml.safe_load(Path(__file__).with_name("steps.yaml").read_text(encoding="utf-8"))
    steps = [Step(**entry) for entry in known.get(name.lower(), [])]
    return [step for step in steps if _passed(history, step.version, since, target)]


def _passed(history: History, name: str, since: int, target: int) -> bool:
    version, old, new = versions.parse(name), history.version(since), history.version(target)
    return bool(version and new and version <= new and not (old and version <= old))


def migration_notes(history: History, since: int, target: int) -> list[Note]:
    """By the version in the file's name, and by when the file came: some arrive releases later than that."""
    found = []
    for path, revisions in history.files.items():
        named = _NOTE.fullmatch(path)
        if not (named and (version := versions.parse(named[1])) and (revision := at(revisions, target))):
            continue
        if not at(revisions, since) or _passed(history, named[1], since, target):
            found.append((version, _note(version.text, path, history.text(revision) or "")))
    return [note for _, note in sorted(found, key=lambda pair: pair[0])]


def _note(version: str, path: str, text: str) -> Note:
    header, body = frontmatter.split(text)
    try:
        keys = frontmatter.load(header or "", path)
    except (yaml.YAMLError, GstackError):
        keys = None
    keys = keys if isinstance(keys, dict) else {}
    pitch = keys.get("feature_pitch")
    keys |= pitch if isinstance(pitch, dict) else {}
    heading = re.search(r"^# (.+)", body, re.M)
    choices = (keys.get("headline"), keys.get("title"), pitch, heading and heading[1], "")
    headline = one_line(next(choice for choice in choices if isinstance(choice, str)))
    if len(headline) > MAX_HEADLINE:
        headline = headline[:MAX_HEADLINE].rsplit(" ", 1)[0] + " ..."
    flags = (keys.get(key, "no") for key in ("user_action_required", "required_action", "manual_steps"))
    return Note(version, path, headline, any(flag not in ("no", "false", "none", "") for flag in flags))
