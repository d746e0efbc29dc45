"""An upgrade as one JSON document, and that document as lines for people."""

import difflib
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from gstack.errors import GstackError
from gstack.install.forks.carry import Carried
from gstack.install.forks.fork import Outcome
from gstack.install.forks.lineage import SKILL
from gstack.install.forks.upgrade import Upgrade
from gstack.install.merge.lines import split_lines
from gstack.text import plural

Document = dict[str, Any]

BEHIND = ("behind", "conflict", "partial")


def document(upgrade: Upgrade, *, written: bool, backup: Path | None) -> Document:
    history, target = upgrade.goal.history, upgrade.goal.target
    forks = [_fork(upgrade, fork, written) for fork in upgrade.forks]
    return {
        "upstream": upgrade.goal.name,
        "to": history.label(target).removeprefix("v"),
        "commit": history.commits[target],
        "written": written,
        "behind": any(fork["status"] in BEHIND for fork in forks),
        "forks": forks,
        "steps": [asdict(step) for step in upgrade.steps],
        "migration_notes": [asdict(note) for note in upgrade.migration_notes],
        "read_notes": shlex.join(["git", "-C", str(history.repository.folder), "show"])
        + f" {history.commits[target][:12]}:PATH",
        "new_skills": upgrade.new_skills,
        "apply": _command(upgrade, upgrade.folder, "--write") if upgrade.changes and not written else None,
        "undo": shlex.join(["gstack", "upgrade", str(upgrade.folder), "--undo"]) if backup else None,
        "backup": backup and str(backup),
    }


def _command(upgrade: Upgrade, folder: Path, *options: str) -> str:
    """Pinned to this target, since upstream may move on before it is run."""
    history, start = upgrade.goal.history, upgrade.goal.start
    given = ["--from", _name(upgrade, start)] if start is not None and "--from" not in options else []
    pinned = ["--upstream", history.repository.address, "--to", _name(upgrade, upgrade.goal.target)]
    return shlex.join(["gstack", "upgrade", str(folder), *pinned, *given, *options])


def _name(upgrade: Upgrade, moment: int) -> str:
    history = upgrade.goal.history
    label = history.label(moment)
    return label if history.find(label) == moment else history.commits[moment][:12]


def _fork(upgrade: Upgrade, fork: Outcome, written: bool) -> Document:
    history, base, is_skill = upgrade.goal.history, fork.base, fork.file.name == SKILL
    unit = fork.file.parent if is_skill else fork.file
    name = unit.relative_to(upgrade.folder).as_posix() if unit != upgrade.folder else unit.resolve().name
    notes = list(fork.notes)
    waits = any(path.exists() for path in fork.waiting)
    if base and fork.older is not None and is_skill:
        catch_up, accept = (
            _command(upgrade, unit, "--from", _name(upgrade, m)) for m in (fork.older, base.moment)
        )
        notes += [
            f"Some of it is still as in {history.label(fork.older)}. To bring in the rest: {catch_up} --write",
            f"If that is on purpose: {accept} --write",
        ]
    return {
        "name": name,
        "path": str(fork.file),
        "upstream_path": fork.upstream,
        "status": "upgraded" if written and fork.status == "behind" else fork.status,
        "from": base and history.label(base.moment).removeprefix("v"),
        "from_commit": base and history.commits[base.moment],
        "found_by": base and base.found_by,
        "diff": "".join(_diff(carried, upgrade.folder) for carried in fork.carried),
        "merges": [str(path) for path in fork.waiting],
        "finish": _command(upgrade, upgrade.folder, "--write") if waits else None,
        "missing_lines": fork.missing,
        "notes": notes,
    }


def _diff(carried: Carried, folder: Path) -> str:
    name = carried.local.path.relative_to(folder).as_posix()
    try:
        before, after = split_lines(carried.local.text), split_lines(carried.text)
    except GstackError:
        return f"Binary file {name} changes\n"
    old = "/dev/null" if carried.local.data is None else f"a/{name}"
    new = "/dev/null" if carried.after is None else f"b/{name}"
    return "".join(line.removesuffix("\n") + "\n" for line in difflib.unified_diff(before, after, old, new))


def rows(report: Document) -> list[list[str]]:
    """The table of forks."""
    return [
        [fork["name"], fork["status"], f"from {fork['from']} ({fork['found_by']})" if fork["from"] else ""]
        for fork in report["forks"]
    ]


def details(report: Document) -> Iterator[str]:
    for fork in report["forks"]:
        lines = []
        if fork["missing_lines"]:
            lines.append(f"It lacks {plural(len(fork['missing_lines']), 'line')} of upstream's:")
            lines += [f"  | {line}" for line in fork["missing_lines"]]
        lines += fork["notes"]
        if fork["finish"]:
            lines.append(
                f"It stays as you had it. Settle the marked parts of {' and '.join(fork['merges'])}, then:"
            )
            lines.append(f"  {fork['finish']}")
        if lines:
            yield from ["", f"{fork['name']}:", *(f"  {line}" for line in lines)]


def work_left(report: Document) -> Iterator[str]:
    if report["steps"]:
        yield from ["", "Steps that are not text. gstack runs none of them:"]
    for step in report["steps"]:
        yield f"  {step['version']}  {step['title']}"
        yield from (f"    {line}" for line in textwrap.wrap(step["text"], 96, break_on_hyphens=False))
        yield from (f"    $ {command}" for command in step["commands"])
    if report["migration_notes"]:
        yield from ["", f"Upstream's migration notes. Read one with: {report['read_notes']}"]
    for note in report["migration_notes"]:
        yield f"  {note['path']}  {'[action required] ' * note['action_required']}{note['headline']}"
    if report["new_skills"]:
        names = f"New upstream, and not copied: {', '.join(report['new_skills'])}"
        yield from ["", *textwrap.wrap(names, 100, subsequent_indent="  ", break_on_hyphens=False)]


def summary(report: Document) -> str:
    """One line: the count of each status, and what to do next."""
    statuses = [fork["status"] for fork in report["forks"] if fork["status"] != "own"]
    words = {
        "conflict": "in conflict",
        "partial": "partly upgraded",
        "removed": "removed upstream",
        "error": "failed",
    }
    counts = ", ".join(
        f"{statuses.count(status)} {words.get(status, status)}" for status in dict.fromkeys(statuses)
    )
    line = f"{plural(len(statuses), 'fork')} against {report['upstream']} {report['to']}: {counts}."
    if report["apply"]:
        return f"{line} Nothing was written. To upgrade: {report['apply']}"
    if {"error", "partial", "conflict"}.intersection(statuses):
        line += " The notes on each say what to do."
    return f"{line} To go back: {report['undo']}" if report["undo"] else line
