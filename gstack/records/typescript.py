"""The TypeScript gstack's designs, CEO plans and log of decisions, which it keeps in the home folder."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gstack import paths
from gstack.errors import GstackError
from gstack.paths import with_tilde
from gstack.records import formats, names
from gstack.records.facts import Facts
from gstack.records.finding import Candidate
from gstack.records.record import Reference, Relation, Status, Unreadable
from gstack.records.tree import Tree
from gstack.text import one_line

MAX_LOG_BYTES = 10_000_000
MAX_TITLE = 120

_FORMAT = formats.TYPESCRIPT._replace(archive_is_dead=True)


class Decision(NamedTuple):
    """One decision of the log. It is no file, so it brings its own text."""

    candidate: Candidate
    facts: Facts
    text: str


def documents(root: Path, project_names: frozenset[str]) -> Iterator[Candidate]:
    """Return the project's designs and CEO plans."""
    for home in dict.fromkeys((paths.settings(), Path.home() / ".gstack")):
        for folder in _project_folders(home, root, project_names):
            designs = [
                file for file in folder.glob("*-design-*.md") if re.search(r"-design-\d{8}-\d+$", file.stem)
            ]
            for file in sorted(
                [*designs, *folder.glob("ceo-plans/*.md"), *folder.glob("ceo-plans/archive/*.md")]
            ):
                if str(file).isprintable():
                    yield Candidate(
                        (with_tilde(file),), _FORMAT, file.stem.lower(), f"{with_tilde(file.parent)}/"
                    )


def decisions(tree: Tree, project_names: frozenset[str]) -> Iterator[Decision]:
    """Return the decisions of the project's log, but for redacted ones."""
    for folder in _project_folders(paths.settings(), tree.root, project_names):
        log, archive = with_tilde(folder / "decisions.jsonl"), with_tilde(folder / "decisions.archive.jsonl")
        try:
            yield from _of_events(log, _events(tree, log), _events(tree, archive))
        except GstackError as error:  # Either file may hold a redaction of what is in the other
            tree.problems.append(Unreadable(log, str(error)))


def _project_folders(home: Path, root: Path, project_names: frozenset[str]) -> list[Path]:
    """Return the folders named as that program names a project: `owner-repo`, or else after its folder."""
    slugs = set()
    for project in project_names:
        slug = root.name if project.startswith("local/") else "-".join(project.split("/")[1:][-2:])
        slugs.add(re.sub(r"[^a-z0-9._-]", "", slug.lower()))
    try:
        return sorted(folder for folder in (home / "projects").iterdir() if folder.name.lower() in slugs)
    except OSError:
        return []


def _events(tree: Tree, path: str) -> list[dict[str, Any]]:
    if tree.stat(path) is None:
        return []
    events = []
    for number, line in enumerate(tree.read(path, MAX_LOG_BYTES).splitlines(), 1):
        try:
            event = json.loads(line) if line.strip() else {}
            events.append({key: value for key, value in event.items() if isinstance(value, str)})
        except (ValueError, AttributeError, RecursionError):
            tree.problems.append(Unreadable(path, f"Line {number} is not a JSON object, and was skipped."))
            if b"redact" in line:  # A redaction that was cut short still counts
                named = re.findall(r'"supersedes"\s*:\s*"([^"]+)', line.decode(errors="replace"))
                events += [{"kind": "redact", "supersedes": name} for name in named]
    return events


def _of_events(log: str, live: list[dict[str, Any]], archived: list[dict[str, Any]]) -> Iterator[Decision]:
    events = [*archived, *live]
    redacted = {event.get("supersedes") for event in events if event.get("kind") == "redact"}
    ended = {event.get("supersedes") for event in events if event.get("kind") == "supersede"}
    ended |= {event.get("id") for event in archived}
    decided = {event.get("id", ""): event for event in events if event.get("kind") == "decide"}
    for name, event in decided.items():
        if name and name.isprintable() and name not in redacted and event.get("decision"):
            yield _decision(log, event, Status.SUPERSEDED if name in ended else Status.ACCEPTED)


def _decision(log: str, event: dict[str, Any], status: Status) -> Decision:
    path = f"{log}#{event['id']}"
    title = one_line(event["decision"])
    if len(title) > MAX_TITLE:
        title = f"{title[: MAX_TITLE - 1]}…"
    references = []
    if event.get("supersedes"):
        references.append(Reference(Relation.REPLACES, f"{log}#{event['supersedes']}", 0, declared=True))

    paragraphs = ["## Decision", event["decision"]]
    scope = event.get("scope", "")
    if scope in ("branch", "issue"):
        paragraphs.append(f"This holds for the {scope} {event.get(scope, '')} only.")
    for heading, key in (("Rationale", "rationale"), ("Alternatives considered", "alternatives_considered")):
        if event.get(key):
            paragraphs += [f"## {heading}", event[key]]
    text = "\n\n".join(paragraphs).encode(errors="replace").decode()

    date = names.date_in(event.get("date", ""))
    facts = Facts(title, date, status, _FORMAT.name, (path,), references=tuple(references))
    return Decision(Candidate((path,), _FORMAT, names.stem(path), f"{log}#"), facts, f"{text}\n")
