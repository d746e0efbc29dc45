"""Sorting a repository's plans into features, and adding up where each stands."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from gstack.errors import GstackError, nearest
from gstack.recall import progress
from gstack.recall.progress import Prediction, Tasks
from gstack.records import names, statuses
from gstack.records.library import Library
from gstack.records.record import Record, Status
from gstack.text import identity

# The formats whose records are pieces of work. Those of the others are decisions.
_PLANS = ("gstack", "plan", "superpowers", "cursor", "openspec", "spec-kit", "kiro")
_FOLDERS = ("openspec", "spec-kit", "kiro")  # The formats in which a record is a folder
_STANDING_RULES = re.compile(r"(?:^|/)(?:openspec/specs|\.specify/memory)/")
_NAME_OPENING = r"^(?:\d{4}-\d\d-\d\d|\d{8}-\d{6}|\d{3,})[-_](?:\d{3,4}-)?"
_NAME_ENDING = r"(?:[-_.](?:design|plan|implementation|[0-9a-f]{8}))+$"


class Feature(NamedTuple):
    name: str
    records: list[Record]  # The oldest first
    other_names: frozenset[str]  # By which it may be asked for, as `identity` gives them

    @property
    def lead(self) -> Record:
        """Return the record that speaks for the feature: the latest that nothing has replaced."""
        current = [record for record in self.records if record.status is not Status.SUPERSEDED]
        return (current or self.records)[-1]

    @property
    def not_cleared_by(self) -> list[Record]:
        """Return each skill's latest living review, if its verdict is against building yet.

        Such a review is often accepted, which says only that the user agrees with it.
        """
        living = [record for record in self.records if record.verdict and not record.status.dead]
        latest = {record.skill or record.path: record for record in living}
        return [record for record in latest.values() if not statuses.of_verdict(record.verdict).stands]

    @property
    def status(self) -> Status:
        """Return the lead's status, but only proposed while a review has not cleared the feature."""
        if self.lead.status.stands and self.not_cleared_by:
            return Status.PROPOSED
        return self.lead.status


class Overview(NamedTuple):
    """What a feature's living plans say, taken together."""

    tasks: Tasks
    open_points: list[str]
    predictions: list[Prediction]  # One that several plans make is here for each


def of(records: Iterable[Record]) -> list[Feature]:
    """Return the features, the open and latest first. Plans share one by a `Feature:` line or by file name."""
    groups = defaultdict(list)
    for record in sorted(records, key=lambda record: (record.date, record.path)):
        if record.in_tree and is_plan(record):
            # A name can be used again once a change is archived, and by each package.
            home = record.path if _is_archived(record) else _package_of(record)
            groups[identity(name_of(record)), home].append(record)

    features = []
    for members in groups.values():
        name = next((record.feature for record in members if record.feature), name_of(members[0]))
        if members[0].format == "spec-kit":
            name = _file_name(members[0])  # Its users know it by its number, which is also its branch's
        spellings = [spelling for each in members for spelling in (each.title, each.path, _file_name(each))]
        features.append(Feature(name, members, frozenset(map(identity, [name, *spellings]))))
    features.sort(key=lambda feature: feature.records[-1].date, reverse=True)
    return sorted(features, key=lambda feature: _lateness(feature.lead))


def _lateness(record: Record) -> tuple[bool, bool, bool]:
    """Put open work first, then what is archived, and the dead after whatever replaced them."""
    return record.status.dead, bool(record.superseded_by), _is_archived(record)


def _is_archived(record: Record) -> bool:
    return record.format == "openspec" and "changes/archive/" in record.path


def is_review(record: Record) -> bool:
    """Return whether a record is the document of one of gstack's skills."""
    return bool(record.skill or record.verdict)


def is_plan(record: Record) -> bool:
    """Return whether a record is a piece of work, and not a decision or a standing rule."""
    return bool(record.feature) or (record.format in _PLANS and not _STANDING_RULES.search(record.path))


def _file_name(record: Record) -> str:
    """Return the name of a record's file, or of the folder that is the record."""
    if record.format in _FOLDERS:
        return record.path.split("/")[-2]
    return names.stem(record.path)


def name_of(record: Record) -> str:
    """Return the feature of a plan: its `Feature:` line, or its file's name less a date or `-design`."""
    if record.feature:
        return record.feature
    name = _file_name(record)
    shortened = re.sub(_NAME_OPENING, "", name)
    if name == names.stem(record.path):
        shortened = re.sub(_NAME_ENDING, "", shortened)
    return shortened or name


def _package_of(record: Record) -> str:
    """Return the folder above a tool's own, which is empty at the root."""
    match = re.match(r"(.*?)(?:openspec/changes|\.kiro/specs|specs/\d)", record.path)
    return match[1] if match and record.format in _FOLDERS else ""


def overview(library: Library, feature: Feature) -> Overview:
    """Return a feature's tasks, open points and predictions. Of a dead plan, only the predictions count."""
    done = total = 0
    points: dict[str, str] = {}
    predictions = []
    for record in feature.records:
        for file in _telling_files(record):
            try:
                found = progress.read(library.text_of(file), file)
            except GstackError:  # It has changed within this command
                continue
            predictions += found.predictions
            if record.status.dead:
                continue
            points |= {identity(point): point for point in found.open_points}
            if _holds_tasks(record, file):
                done += found.tasks.done
                total += found.tasks.total
    return Overview(Tasks(done, total), list(points.values()), predictions)


def predictions_of_bet(library: Library, claim: str, feature_name: str, due: str) -> list[Prediction]:
    """Return the unjudged predictions in the plans that a bet stands for.

    They have its words. If none has, it is the one most like it among its feature's for the same day.
    """
    everything = of(library.all())
    own = [feature for feature in everything if identity(feature_name) in feature.other_names]
    made = [each for feature in own or everything for each in overview(library, feature).predictions]
    same = [each for each in made if f" {identity(claim)} " in f" {identity(each.claim)} "]
    if same or not own:
        return [each for each in same if each.due == due] or same
    closest = nearest(claim, [each.claim for each in made if each.due == due], 0.5)
    return [each for each in made if each.claim == closest]


def _telling_files(record: Record) -> list[str]:
    """Return the lead, and the parts beside it that hold tasks or open questions."""
    folder = record.path.rpartition("/")[0]
    wanted = {f"{folder}/{name}.md".lower() for name in ("tasks", "design", "plan")}
    return [file for file in record.files if file == record.path or file.lower() in wanted]


def _holds_tasks(record: Record, file: str) -> bool:
    """Return whether a file's boxes are tasks. Those of a specification are checks on its own text."""
    return names.stem(file) == "tasks" or record.format not in _FOLDERS
