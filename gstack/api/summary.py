"""What the last run did, or all of a project's runs."""

from collections import Counter
from typing import NamedTuple

from gstack import catalog, clock
from gstack.api import listing
from gstack.api.unsaved import Unsaved, unsaved_plans
from gstack.states import State
from gstack.store.runs import Event
from gstack.text import identity
from gstack.workspace.workspace import Options, Workspace, open_workspace

# By feature and then by skill: the date of its plan, the state of one that waits, or None.
Features = dict[str, dict[str, str | None]]


class Summary(NamedTuple):
    counts: Counter[Event]
    unsaved: list[Unsaved]
    features: Features | None = None  # Only for the whole project


def summary(options: Options, *, whole_project: bool = False) -> Summary:
    with open_workspace("read", options) as workspace:
        if whole_project:
            runs = workspace.runs.of_projects(workspace.project.aliases)
        else:
            last = workspace.runs.latest(str(workspace.project.worktree))
            runs = [last] if last else []
        counts = sum((workspace.runs.counts(run.id) for run in runs), Counter[Event]())
        return Summary(
            counts, unsaved_plans(workspace, runs), _features(workspace) if whole_project else None
        )


def _features(workspace: Workspace) -> Features:
    skills = list(catalog.reviews())
    names: dict[str, str] = {}
    features: Features = {}
    for entry in listing.latest_versions(workspace):
        if not entry.skill or not workspace.scope.is_own(entry.project):
            continue
        name = names.setdefault(identity(entry.feature), entry.feature)
        done = features.setdefault(name, dict.fromkeys(skills))
        if entry.skill in done and done[entry.skill] is None:
            done[entry.skill] = (
                clock.day(entry.written_at) if entry.status is State.VERIFIED else entry.status
            )
    return features
