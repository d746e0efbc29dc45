"""Where each feature stands, by the repository's files alone, less the private ones."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from gstack import catalog
from gstack.errors import UsageError, nearest
from gstack.printable import short
from gstack.recall import features, published
from gstack.recall.checkout import Checkout
from gstack.recall.features import Feature
from gstack.recall.progress import Tasks
from gstack.records.library import Library
from gstack.records.record import Record, Status
from gstack.text import identity
from gstack.workspace.workspace import Options, open_workspace

MAX_NAME = 200  # Bytes
MAX_LINE = 1000


class Review(NamedTuple):
    skill: str
    verdict: str
    date: str
    path: str
    status: Status
    superseded_by: list[str]


class Prediction(NamedTuple):
    claim: str
    due: str


class FeatureStatus(NamedTuple):
    """Every text in it is safe to print."""

    feature: str
    status: Status
    not_cleared_by: list[str]  # The skills whose latest verdict is against building yet
    format: str  # Of the latest record that nothing has replaced. So are the next two
    date: str
    superseded_by: list[str]
    paths: list[str]  # Of its records, the oldest first
    reviews: list[Review]  # The documents of gstack's skills
    reviews_lacking: list[str]
    open_points: list[str]
    tasks: Tasks
    predictions_due: list[Prediction]


class Report(NamedTuple):
    features: list[FeatureStatus]
    notes: list[str]


def status(wanted: str | None, options: Options, *, tracked_only: bool = False) -> Report:
    """Return where the features stand: all of them, or those that `wanted` names."""
    with open_workspace("read", options, store_optional=True) as workspace:
        library = workspace.library
        records: Iterable[Record | None] = library.all()
        checkout = Checkout(library.root)
        if tracked_only:
            records = [published.as_tracked(library, checkout, record) for record in library.all()]

        found = features.of(record for record in records if record)
        if wanted is not None:
            found = _named(found, wanted)
        skills = list(catalog.shipped().values())  # Not the user's own, which a teammate may not have
        statuses = [_status_of(library, feature, skills) for feature in found]
        return Report(statuses, _safe(published.gaps(library, checkout, tracked_only=tracked_only)))


def _named(found: list[Feature], wanted: str) -> list[Feature]:
    """Return the features of this name, or else those whose names hold all its words."""
    name = identity(wanted)
    words = set(name.split())
    matching = [feature for feature in found if name in feature.other_names]
    if not matching and words:
        matching = [feature for feature in found if words <= set(identity(feature.name).split())]
    if matching:
        return matching
    close = nearest(wanted, [feature.name for feature in found], 0.6)
    advice = f"Did you mean '{short(close, MAX_NAME)}'?" if close else "`gstack status` lists the features."
    raise UsageError(f"No plan here is of the feature '{wanted}'. {advice}")


def _status_of(library: Library, feature: Feature, skills: list[catalog.Skill]) -> FeatureStatus:
    lead = feature.lead
    standing = features.overview(library, feature)
    reviews = [_review(record, skills) for record in feature.records if features.is_review(record)]
    lacking = []
    if reviews and not lead.status.dead:
        held = {
            review.skill for review in reviews if review.status not in (Status.SUPERSEDED, Status.RETIRED)
        }
        lacking = [
            skill.name for skill in skills if skill.name.endswith("-review") and skill.name not in held
        ]
    today = datetime.date.today().isoformat()
    predictions = {identity(each.claim): each for each in standing.predictions}
    due = [each for each in predictions.values() if each.due and each.due <= today]
    return FeatureStatus(
        feature=short(feature.name, MAX_NAME),
        status=feature.status,
        not_cleared_by=[_review(record, skills).skill or "review" for record in feature.not_cleared_by],
        format=lead.format,
        date=lead.date,
        superseded_by=_safe(lead.superseded_by),
        paths=_safe(record.path for record in feature.records),
        reviews=sorted(reviews, key=lambda review: review.status.dead),
        reviews_lacking=lacking,
        open_points=_safe(standing.open_points),
        tasks=standing.tasks,
        predictions_due=[Prediction(short(each.claim, MAX_LINE), each.due) for each in due],
    )


def _review(record: Record, skills: list[catalog.Skill]) -> Review:
    """Return a skill's document as a review. If its title was changed, its file's name still tells the skill."""
    by_name = next((skill.name for skill in skills if record.path.endswith(f"-{skill.tag}.md")), "")
    return Review(
        skill=short(record.skill or by_name, MAX_NAME),
        verdict=short(record.verdict, MAX_NAME),
        date=record.date,
        path=short(record.path, MAX_LINE),
        status=record.status,
        superseded_by=_safe(record.superseded_by),
    )


def _safe(texts: Iterable[str]) -> list[str]:
    return [short(text, MAX_LINE) for text in texts]
