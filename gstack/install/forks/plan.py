"""Planning the upgrade of a folder of forks. Writes nothing."""

import posixpath
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gstack.errors import GstackError, unknown
from gstack.install.forks import discover, lineage, steps
from gstack.install.forks.carry import Change
from gstack.install.forks.dating import Siblings
from gstack.install.forks.discover import Match
from gstack.install.forks.fork import Fork
from gstack.install.forks.history import History, at
from gstack.install.forks.lineage import SKILL, Lineage
from gstack.install.forks.outcome import Goal, Outcome, Status
from gstack.install.forks.steps import Note, Step


@dataclass(frozen=True)
class Plan:
    """Everything that an upgrade would do, and what it leaves to the user."""

    folder: Path
    goal: Goal
    only: Sequence[str]  # The names of the forks that were asked for; empty for all
    forks: list[Outcome]
    steps: list[Step]
    migration_notes: list[Note]
    new_skills: list[str]

    @property
    def changes(self) -> list[Change]:
        return [change for fork in self.forks for change in fork.changes]


def plan(
    folder: Path, history: History, target: int, start: int | None = None, only: Sequence[str] = ()
) -> Plan:
    """Plan to carry the forks in `folder` to the moment `target`. One bad file does not hold up the others."""
    skills = lineage.skills(history)
    found = [
        _identify(history, skills, file) for file in discover.skill_files(folder, history.repository.folder)
    ]
    if all(isinstance(each, Outcome) and each.status == Status.OWN for each in found):
        raise GstackError(
            f"No SKILL.md in {folder} is a fork of a skill of {history.repository.address}. Check both paths."
        )
    matches = [each for each in found if isinstance(each, Match)]
    roots = _roots(folder, matches)
    for local, root in roots.items():
        found += discover.match_shared_files(history, local, root)

    name = next((match.banner.name for match in matches if match.banner), history.name)
    goal = Goal(history, target, name, start)
    siblings = Siblings(history, matches)
    outcomes = [_plan_fork(goal, each, siblings) for each in _select(folder, found, only)]
    forks = [outcome for outcome in outcomes if _is_worth_listing(outcome)]
    for local, root in roots.items():
        _note_absent_files(goal, forks, local, root)

    since = _oldest_moment(forks, target)
    return Plan(
        folder=folder,
        goal=goal,
        only=only,
        forks=forks,
        steps=steps.between(name, history, since, target),
        migration_notes=steps.migration_notes(history, since, target),
        new_skills=_new_skills(skills, matches, since, target),
    )


def name_of(file: Path, folder: Path) -> str:
    """Return what reports and --only call a fork: its skill's folder, or a shared file's own path."""
    unit = file.parent if file.name == SKILL else file
    if unit == folder:
        return unit.resolve().name
    return unit.relative_to(folder).as_posix()


def _identify(history: History, skills: list[Lineage], file: Path) -> Match | Outcome:
    """Return a skill's match upstream, or the outcome that says why it has none."""
    try:
        match = discover.match_skill(history, skills, file)
    except (GstackError, OSError) as error:
        return _failure(file, error)
    if match is None:
        return Outcome(file, Status.OWN)
    banner = match.banner
    if banner and banner.name.lower() != history.name.lower() and not history.covers(banner.label):
        note = f"Its banner names {banner.name} {banner.label}, which this upstream does not have."
        return Outcome(file, Status.OWN, notes=[note])
    return match


def _select(folder: Path, found: list[Match | Outcome], only: Sequence[str]) -> list[Match | Outcome]:
    """Return the forks that --only names, or all of them without it."""
    if not only:
        return found
    names = [name_of(each.local.path if isinstance(each, Match) else each.file, folder) for each in found]
    for name in only:
        if name not in names:
            raise unknown("fork", name, names)
    return [each for each, name in zip(found, names, strict=True) if name in only]


def _plan_fork(goal: Goal, found: Match | Outcome, siblings: Siblings) -> Outcome:
    if isinstance(found, Outcome):
        return found
    try:
        return Fork(goal, found, siblings).plan()
    except (GstackError, OSError) as error:
        return _failure(found.local.path, error)


def _failure(file: Path, error: GstackError | OSError) -> Outcome:
    if isinstance(error, OSError):
        return Outcome(file, Status.ERROR, notes=[f"{error.filename}: {error.strerror}. Mend that first."])
    return Outcome(file, Status.ERROR, notes=[str(error)])


def _is_worth_listing(fork: Outcome) -> bool:
    """Return False for a shared file with which nothing is to be done."""
    return fork.file.name == SKILL or fork.status != Status.CURRENT or bool(fork.changes)


def _oldest_moment(forks: list[Outcome], target: int) -> int:
    """Return the moment from which the upgrade moves its oldest skill."""
    moments = []
    for fork in forks:
        if fork.file.name != SKILL or fork.base is None:
            continue
        # Without a banner, a text that upstream has not changed says nothing of when it was copied.
        is_dated = fork.status in (Status.CURRENT, Status.PARTIAL) and not fork.base.is_guessed
        if is_dated or fork.status in (Status.BEHIND, Status.CONFLICT):
            moments.append(fork.base.since)
    return min(moments, default=target)


def _root(skill: Lineage) -> str:
    """Return the upstream folder that holds a skill's folder, with a final slash."""
    return posixpath.join(posixpath.dirname(posixpath.dirname(skill.path)), "")


def _roots(folder: Path, matches: list[Match]) -> dict[Path, str]:
    """Map each folder that holds forks, unless it is a fork itself, to the folder that holds them upstream."""
    skill_folders = {match.local.path.parent for match in matches}
    roots = {}
    for match in matches:
        skill_folder = match.local.path.parent
        if skill_folder != folder and skill_folder.parent not in skill_folders:
            roots[skill_folder.parent] = _root(match.lineage)
    return roots


def _note_absent_files(goal: Goal, forks: list[Outcome], local: Path, root: str) -> None:
    """Add a note to each upgraded skill that has begun to refer to a shared file that the user lacks."""
    absent = [
        path
        for path in discover.paths_below(goal.history, root)
        if path.endswith(".md")
        and at(goal.history.files[root + path], goal.target)
        and not (local / path).exists()
    ]
    for fork in forks:
        if fork.status != Status.BEHIND or fork.file.parent.parent != local:
            continue
        main = fork.carried[-1]
        before, after = main.local.text, main.text
        if needed := [path for path in absent if path in after and path not in before]:
            fork.notes.append(f"It now refers to upstream's {', '.join(needed)}, which you have not copied.")


def _new_skills(skills: list[Lineage], matches: list[Match], since: int, target: int) -> list[str]:
    """Return the names of the skills that upstream has added beside the forked ones."""
    roots = {_root(match.lineage) for match in matches}
    forked = {match.lineage.path for match in matches}
    names = []
    for skill in skills:
        is_new = skill.revisions[0].span.start > since and at(skill.revisions, target)
        if is_new and _root(skill) in roots and skill.path not in forked:
            names.append(posixpath.basename(posixpath.dirname(skill.path)))
    return sorted(names)
