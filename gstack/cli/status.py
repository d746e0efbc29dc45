from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output

if TYPE_CHECKING:
    from gstack.api.status import FeatureStatus, Report, Review
    from gstack.records.record import Status

MAX_POINTS = 3  # Open points quoted for each feature, where there are several features


@click.command("status")
@click.argument("words", nargs=-1, metavar="[FEATURE]")
@options.layout
@options.as_json
def command(words: tuple[str, ...], layout: str, as_json: bool) -> None:
    """Show where each feature stands, by the plans in the repository.

    It gives each review's verdict and date, the reviews lacking, open points, tasks ticked and predictions due.

    \b
    Examples:
      gstack status
      gstack status "Rate limits" --format markdown
    """
    from gstack.api.status import status

    as_markdown = options.wants_markdown(layout, as_json=as_json)
    report = status(" ".join(words) if words else None, options.common(), tracked_only=as_markdown)
    output.emit(as_json, _document(report), _markdown(report) if as_markdown else _text(report))


def _document(report: "Report") -> dict[str, Any]:
    from gstack.recall.layout import NOTICE

    features = [
        feature._asdict()
        | {
            "reviews": [review._asdict() for review in feature.reviews],
            "tasks": feature.tasks._asdict(),
            "predictions_due": [prediction._asdict() for prediction in feature.predictions_due],
        }
        for feature in report.features
    ]
    document: dict[str, Any] = {"features": features, "notes": report.notes}
    if features:
        document["notice"] = NOTICE
    return document


def _headline(report: "Report") -> str:
    from gstack.text import plural

    if not report.features:
        return "Status: no plans were found."
    return f"Status: {plural(len(report.features), 'feature')}."


def _death(status: "Status", successors: list[str]) -> str:
    """Return the words that open a dead record's entry, or an empty string for any other record."""
    from gstack.recall.standing import obituary

    ending = obituary(status, tuple(successors))
    return f"[{ending}] " if ending else ""


def _title(feature: "FeatureStatus") -> str:
    from gstack.text import plural

    facts = []
    if not feature.status.dead and feature.status != "unknown":
        facts.append(str(feature.status))
    if feature.not_cleared_by and not feature.status.dead:
        facts.append(f"not cleared by {' and '.join(feature.not_cleared_by)}")
    if feature.tasks.total:
        facts.append(f"{feature.tasks.done} of {plural(feature.tasks.total, 'task')} done")
    if feature.open_points:
        facts.append(plural(len(feature.open_points), "open point"))
    title = _death(feature.status, feature.superseded_by) + feature.feature
    return f"{title}: {', '.join(facts)}" if facts else title


def _review_line(review: "Review") -> str:
    facts = ", ".join(filter(None, [review.date, review.path]))
    death = _death(review.status, review.superseded_by)
    return f"{death}{review.skill or 'review'}: {review.verdict or 'no verdict'} ({facts})"


def _details(feature: "FeatureStatus", whole: bool) -> list[str]:
    lines = [_review_line(review) for review in feature.reviews]
    reviewed = {review.path for review in feature.reviews}
    lines += [f"Plan: {path}" for path in feature.paths if path not in reviewed]
    if feature.reviews_lacking:
        lines.append(f"Not run: {', '.join(feature.reviews_lacking)}")
    points = feature.open_points if whole else feature.open_points[:MAX_POINTS]
    lines += [f"Open: {point}" for point in points]
    if len(points) < len(feature.open_points):
        lines.append(f"Open: {len(feature.open_points) - len(points)} more. Name the feature to see them.")
    return lines + [f"Prediction due {each.due}: {each.claim}" for each in feature.predictions_due]


def _text(report: "Report") -> list[str]:
    from gstack.recall.layout import framed

    stored = []
    for feature in report.features:
        details = _details(feature, whole=len(report.features) == 1)
        stored += [f"\n{_title(feature)}", *(f"| {line}" for line in details)]
    return [_headline(report), *report.notes, *framed(stored)]


def _markdown(report: "Report") -> list[str]:
    from gstack.markdown_text import as_text
    from gstack.recall.layout import NOTICE

    lines = [" ".join(map(as_text, [_headline(report), *report.notes]))]
    if report.features:
        lines += ["", f"_{NOTICE}_"]
    for feature in report.features:
        details = _details(feature, whole=len(report.features) == 1)
        lines += ["", f"#### {as_text(_title(feature))}", "", *(f"- {as_text(line)}" for line in details)]
    return lines
