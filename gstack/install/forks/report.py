"""The result of an upgrade. Its fields are the keys of `gstack upgrade --json`."""

import difflib
import shlex
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from gstack.errors import GstackError
from gstack.install.forks import versions
from gstack.install.forks.base import FoundBy
from gstack.install.forks.carry import Carried
from gstack.install.forks.history import History
from gstack.install.forks.outcome import Outcome, Status
from gstack.install.forks.plan import Plan, name_of
from gstack.install.forks.steps import Note, Step
from gstack.install.merge import clashes
from gstack.install.merge.lines import split_lines

NOT_UP_TO_DATE = (Status.BEHIND, Status.CONFLICT, Status.UNSURE, Status.PARTIAL)


@dataclass(frozen=True)
class Clash:
    file: str  # The marked merge
    line: int
    section: str | None


@dataclass(frozen=True)
class Choice:
    """A base that the fork may have, and the command that merges from it."""

    from_: str
    from_commit: str
    through: str | None  # The last release that had the same text, if that is another
    likely: bool  # Whether the skills beside the fork point to it
    status: Status  # What the fork is if this is its base
    differs: list[str]  # The lines of this result that another choice's lacks
    command: str


@dataclass(frozen=True)
class ForkReport:
    name: str
    path: str
    upstream_path: str | None
    status: Status
    from_: str | None
    from_commit: str | None
    found_by: FoundBy | None
    diff: str
    merges: list[str]
    clashes: list[Clash]
    finish: str | None  # The command to run once the merges are settled
    choices: list[Choice]
    brought_in: list[str]  # Lines that the user is taken never to have had, but may have deleted
    missing_lines: list[str]
    notes: list[str]


@dataclass(frozen=True)
class Report:
    upstream: str
    to: str
    commit: str
    written: bool
    behind: bool
    forks: list[ForkReport]
    steps: list[Step]
    migration_notes: list[Note]
    read_notes: str  # This and the next two are commands
    apply: str | None
    undo: str | None
    answers: list[str]  # The commands that give every unsure fork its first choice
    new_skills: list[str]
    backup: str | None

    def has(self, *statuses: Status) -> bool:
        """Return whether any fork has one of these statuses."""
        return any(fork.status in statuses for fork in self.forks)


def build(plan: Plan, *, written: bool, backup: Path | None) -> Report:
    """Describe a plan, which has been carried out if `written`."""
    history, target = plan.goal.history, plan.goal.target
    forks = [_describe(plan, fork, written) for fork in plan.forks]
    note = f"{history.commits[target][:12]}:PATH"
    return Report(
        upstream=plan.goal.name,
        to=_version(history, target),
        commit=history.commits[target],
        written=written,
        behind=any(fork.status in NOT_UP_TO_DATE for fork in forks),
        forks=forks,
        steps=plan.steps,
        migration_notes=plan.migration_notes,
        read_notes=shlex.join(["git", "-C", str(history.repository.folder), "show", note]),
        apply=_same_upgrade(plan) if plan.changes and not written else None,
        undo=shlex.join(["gstack", "upgrade", str(plan.folder), "--undo"]) if backup else None,
        answers=_answers(plan),
        new_skills=plan.new_skills,
        backup=str(backup) if backup else None,
    )


def _describe(plan: Plan, fork: Outcome, written: bool) -> ForkReport:
    history, base = plan.goal.history, fork.base
    status = fork.status
    if written and status == Status.BEHIND:
        status = Status.UPGRADED
    can_finish = any(path.exists() for path in fork.waiting)
    start = _moment_to_show(history, fork)
    return ForkReport(
        name=name_of(fork.file, plan.folder),
        path=str(fork.file),
        upstream_path=fork.upstream,
        status=status,
        from_=None if start is None else _version(history, start),
        from_commit=None if start is None else history.commits[start],
        found_by=base.found_by if base else None,
        diff="".join(_diff(carried, plan.folder) for carried in fork.carried),
        merges=[str(path) for path in fork.waiting],
        clashes=_clashes(fork),
        finish=_finish(plan, fork) if can_finish else None,
        choices=_choices(plan, fork),
        brought_in=fork.lines_beyond(fork.rivals) if base else [],
        missing_lines=fork.missing,
        notes=fork.notes + _notes_on_other_bases(plan, fork, written),
    )


def _clashes(fork: Outcome) -> list[Clash]:
    return [
        Clash(str(path), location.line, location.section)
        for path, text in fork.waiting.items()
        for location in clashes.locate(text, markdown=path.name.endswith(".md.merge"))
    ]


def _choices(plan: Plan, fork: Outcome) -> list[Choice]:
    """Return the bases that the user is asked to choose from, the likeliest first."""
    if fork.status != Status.UNSURE:
        return []
    history = plan.goal.history
    siblings_tell = any(fork.copied.isdisjoint(rival.moments) for rival in fork.rivals)
    choices = []
    for rival in fork.rivals:
        moment = _moment_to_name(history, rival.moments)
        choices.append(
            Choice(
                from_=_name(history, moment).removeprefix("v"),
                from_commit=history.commits[moment],
                through=_last_release(history, rival.moments),
                likely=siblings_tell and not fork.copied.isdisjoint(rival.moments),
                status=rival.status,
                differs=rival.lines_beyond(fork.rivals),
                command=_upgrade_from(plan, fork, moment),
            )
        )
    return choices


def _answers(plan: Plan) -> list[str]:
    """Return commands that give each unsure fork its first choice: one for all that share a moment."""
    waiting = {}
    for fork in plan.forks:
        if fork.status == Status.UNSURE:
            first = fork.rivals[0].moments
            waiting[name_of(fork.file, plan.folder)] = first & fork.copied or first
    commands = []
    while waiting:
        suited = Counter(moment for moments in waiting.values() for moment in moments)
        most = max(suited.values())
        moment = _moment_to_name(plan.goal.history, {each for each in suited if suited[each] == most})
        commands.append(_command(plan, [name for name in waiting if moment in waiting[name]], moment))
        waiting = {name: moments for name, moments in waiting.items() if moment not in moments}
    return commands


def _notes_on_other_bases(plan: Plan, fork: Outcome, written: bool) -> list[str]:
    """Return advice for a fork whose base was chosen although there is reason to doubt it."""
    history = plan.goal.history
    if fork.base is None:
        return []
    notes = []
    if fork.older is not None:
        catch_up, accept = _upgrade_from(plan, fork, fork.older), _upgrade_from(plan, fork, fork.base.moment)
        notes.append(
            f"Some of it is still as in {history.label(fork.older)}. To bring in the rest: {catch_up}"
        )
        notes.append(f"If that is on purpose: {accept}")
    for rival in fork.rivals:
        moment = _moment_to_name(history, rival.moments)
        advice = "undo this upgrade, and run" if written else "run"
        notes.append(
            f"If you copied {_name(history, moment)} and deleted lines from it, {advice}: "
            f"{_upgrade_from(plan, fork, moment)}"
        )
    return notes


def _moment_to_show(history: History, fork: Outcome) -> int | None:
    """Return the moment of a fork's base, or the first release with its text if only a commit names it."""
    if fork.base is None:
        return None
    if versions.parse(history.label(fork.base.moment)):
        return fork.base.moment
    return _moment_to_name(history, set(fork.base.revision.span))


def _moment_to_name(history: History, moments: set[int]) -> int:
    """Return the first of these moments that is a release, as users know those, or else the first."""
    return min(_releases_among(history, moments) or moments)


def _last_release(history: History, moments: set[int]) -> str | None:
    releases = _releases_among(history, moments)
    return _version(history, max(releases)) if len(releases) > 1 else None


def _releases_among(history: History, moments: set[int]) -> set[int]:
    return moments.intersection(release.span.start for release in history.releases)


def _finish(plan: Plan, fork: Outcome) -> str:
    """Return the command that takes a settled merge. It gives no --from to forks that have moved on."""
    if plan.goal.start is None:
        return _same_upgrade(plan)
    return _upgrade_from(plan, fork, plan.goal.start)


def _same_upgrade(plan: Plan) -> str:
    """Return the command that writes this plan."""
    return _command(plan, list(plan.only), plan.goal.start)


def _upgrade_from(plan: Plan, fork: Outcome, moment: int) -> str:
    """Return the command that upgrades just this fork, from that base."""
    return _command(plan, [name_of(fork.file, plan.folder)], moment)


def _command(plan: Plan, only: list[str], start: int | None) -> str:
    """Return an upgrade command that is pinned to the target, since upstream may move on before it is run."""
    history = plan.goal.history
    words = ["gstack", "upgrade", str(plan.folder), "--upstream", history.repository.address]
    words += ["--to", _name(history, plan.goal.target)]
    for name in only:
        words += ["--only", name]
    if start is not None:
        words += ["--from", _name(history, start)]
    return shlex.join([*words, "--write"])


def _name(history: History, moment: int) -> str:
    """Return what --from and --to must be given to find exactly this commit."""
    label = history.label(moment)
    if history.find(label) == moment:
        return label
    return history.commits[moment][:12]


def _version(history: History, moment: int) -> str:
    return history.label(moment).removeprefix("v")


def _diff(carried: Carried, folder: Path) -> str:
    name = carried.local.path.relative_to(folder).as_posix()
    try:
        before, after = split_lines(carried.local.text), split_lines(carried.text)
    except GstackError:
        return f"Binary file {name} changes\n"
    old = "/dev/null" if carried.local.data is None else f"a/{name}"
    new = "/dev/null" if carried.after is None else f"b/{name}"
    return "".join(line.removesuffix("\n") + "\n" for line in difflib.unified_diff(before, after, old, new))
