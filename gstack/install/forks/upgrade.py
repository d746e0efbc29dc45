"""The upgrade of a folder of forks. Writes nothing."""

import posixpath
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import banner, discover, lineage, steps
from gstack.install.forks.banner import Banner
from gstack.install.forks.carry import Change, Local
from gstack.install.forks.fork import Fork, Goal, Outcome
from gstack.install.forks.history import History, at
from gstack.install.forks.lineage import Lineage
from gstack.install.forks.steps import Note, Step


@dataclass(frozen=True)
class Upgrade:
    folder: Path
    goal: Goal
    forks: list[Outcome]
    steps: list[Step]
    migration_notes: list[Note]
    new_skills: list[str]

    @property
    def changes(self) -> list[Change]:
        return [change for fork in self.forks for change in fork.changes]


@dataclass(frozen=True)
class _Match:
    local: Local
    skill: Lineage
    banner: Banner | None


def plan(folder: Path, history: History, target: int, start: int | None = None) -> Upgrade:
    skills = lineage.skills(history)
    found = [
        _guarded(file, partial(_match, history, skills, file))
        for file in discover.skill_files(folder, history.repository.folder)
    ]
    matches = [match for match in found if isinstance(match, _Match)]
    if not matches and not any(isinstance(each, Outcome) and each.status == "error" for each in found):
        raise GstackError(
            f"No SKILL.md in {folder} is a fork of a skill of {history.repository.address}. Check both paths."
        )
    name = next((match.banner.name for match in matches if match.banner), history.name)
    goal = Goal(history, target, name, start)
    forks = [each if isinstance(each, Outcome) else _carry(goal, each.local, each.skill) for each in found]
    for local, root in _roots(folder, matches):
        shared = (
            _carry(goal, Local(file), line) for file, line in discover.shared_files(history, local, root)
        )
        forks += [each for each in shared if each.status != "current" or each.changes]
        _name_absent_files(history, target, forks, local, root)
    moved = (fork for fork in forks if fork.file.name == lineage.SKILL and _moves(fork))
    since = min((fork.base.since for fork in moved if fork.base), default=target)
    return Upgrade(
        folder,
        goal,
        forks,
        steps.between(name, history, since, target),
        steps.migration_notes(history, since, target),
        sorted(_new_skills(skills, matches, since, target)),
    )


def _guarded(file: Path, work: Callable[[], _Match | Outcome]) -> _Match | Outcome:
    """One bad file does not hold up the other forks."""
    try:
        return work()
    except GstackError as error:
        return Outcome(file, "error", notes=[str(error)])
    except OSError as error:
        return Outcome(file, "error", notes=[f"{error.filename}: {error.strerror}. Mend that first."])


def _match(history: History, skills: list[Lineage], file: Path) -> _Match | Outcome:
    local = Local(file)
    found, text = banner.take(local.text)
    skill = discover.origin(history, skills, file, text, found)
    if skill is None:
        return Outcome(file, "own")
    if found and found.name.lower() != history.name.lower() and not history.covers(found.label):
        note = f"Its banner names {found.name} {found.label}, which this upstream does not have."
        return Outcome(file, "own", notes=[note])
    return _Match(local, skill, found)


def _carry(goal: Goal, local: Local, line: Lineage) -> Outcome:
    outcome = _guarded(local.path, lambda: Fork(goal, local, line).plan())
    assert isinstance(outcome, Outcome)
    return outcome


def _moves(fork: Outcome) -> bool:
    """Without a banner, a text that upstream has not changed says nothing of when it was copied."""
    dated = fork.base is not None and fork.base.found_by != "closest text"
    return fork.status in ("behind", "conflict") or (fork.status in ("current", "partial") and dated)


def _root(skill: Lineage) -> str:
    return posixpath.join(posixpath.dirname(posixpath.dirname(skill.path)), "")


def _roots(folder: Path, matches: list[_Match]) -> list[tuple[Path, str]]:
    """Each folder that holds forks, unless it is a fork itself, with the folder that holds them upstream."""
    own = {match.local.path.parent for match in matches}
    roots = {m.local.path.parent.parent: _root(m.skill) for m in matches if m.local.path.parent != folder}
    return [(local, root) for local, root in roots.items() if local not in own]


def _name_absent_files(history: History, target: int, forks: list[Outcome], local: Path, root: str) -> None:
    """Shared files are never added unasked, but an upgraded skill may have come to rely on one."""
    shared = [path for path in discover.shared_paths(history, root) if at(history.files[root + path], target)]
    absent = [path for path in shared if path.endswith(".md") and not (local / path).exists()]
    for fork in forks:
        if fork.status == "behind" and fork.file.parent.parent == local:
            main = fork.carried[-1]
            before, after = main.local.text, main.text
            if needed := [path for path in absent if path in after and path not in before]:
                fork.notes.append(
                    f"It now refers to upstream's {', '.join(needed)}, which you have not copied."
                )


def _new_skills(skills: list[Lineage], matches: list[_Match], since: int, target: int) -> Iterator[str]:
    roots, taken = {_root(match.skill) for match in matches}, {match.skill.path for match in matches}
    for skill in skills:
        arrived = skill.revisions[0].span.start > since and at(skill.revisions, target)
        if arrived and _root(skill) in roots and skill.path not in taken:
            yield posixpath.basename(posixpath.dirname(skill.path))
