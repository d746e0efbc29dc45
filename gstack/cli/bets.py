import datetime
from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output

if TYPE_CHECKING:
    from gstack.store.bets import Bet

everywhere = click.option("--all", "everywhere", is_flag=True, help="Of all projects.")


@click.group("bets")
def command() -> None:
    """Record a plan's predictions, and score them.

    \b
    Examples:
      gstack bets list
      gstack bets score
    """


@command.command()
@click.argument("claim")
@click.option(
    "--skill", required=True, shell_complete=options.skill_names, help="The skill that made the prediction."
)
@click.option(
    "--due", required=True, type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="When to check."
)
@click.option("--feature", default="", metavar="NAME", help="The plan's feature.")
@click.option(
    "--weight", "--confidence", type=float, help="Confidence, from 0 to 1. Default: the skill's weight."
)
@options.source
@options.timeout
@options.as_json
def add(
    claim: str,
    skill: str,
    due: datetime.datetime,
    feature: str,
    weight: float | None,
    source: str | None,
    timeout: float,
    as_json: bool,
) -> None:
    """Record one checkable prediction.

    \b
    Example:
      gstack bets add "Under 1% of keys hit the limit" --skill plan-eng-review --due 2027-03-01
    """
    from gstack.api import bets

    day = due.date().isoformat()
    bet, note, _ = bets.add(
        claim, options.common(source, timeout), skill=skill, due=day, feature=feature, weight=weight
    )
    output.emit(
        as_json,
        _document(bet) | {"notes": [note]},
        f"Bet {bet.id}, weight {bet.weight:g}, due {bet.due}. {note}",
    )


@command.command("list")
@click.option("--due", is_flag=True, help="Only open bets whose date has come.")
@everywhere
@options.as_json
def list_bets(due: bool, everywhere: bool, as_json: bool) -> None:
    """List this project's bets, by due date.

    \b
    Example:
      gstack bets list --due
    """
    from gstack.api import bets

    today = datetime.date.today().isoformat()
    documents = []
    rows = []
    for bet in bets.list_bets(options.common(all_projects=everywhere)):
        if due and not bet.is_due(today):
            continue
        state = "due" if bet.is_due(today) else bet.outcome or "open"
        documents.append(_document(bet) | {"status": state})
        rows.append((bet.id, bet.due, state, f"{bet.weight:g}", bet.skill, bet.claim))
    output.emit(as_json, documents, output.table(rows) or "No bets. `gstack bets add` records one.")


@command.command()
@click.argument("bet_id", metavar="ID")
@click.argument("outcome", type=click.Choice(["correct", "incorrect", "partial", "unresolvable"]))
@options.timeout
@options.as_json
def resolve(bet_id: str, outcome: str, timeout: float, as_json: bool) -> None:
    """Record how a bet came out.

    \b
    Example:
      gstack bets resolve 5be01c9a correct
    """
    from gstack.api import bets
    from gstack.store.bets import Result

    bet, note, edit = bets.resolve(bet_id, Result(outcome), options.common(timeout=timeout))
    document = _document(bet) | {"notes": [each for each in (note, edit) if each]}
    output.emit(as_json, document, " ".join([f"Bet {bet.id}: {outcome}.", *document["notes"]]))


@command.command()
@everywhere
@options.as_json
def score(everywhere: bool, as_json: bool) -> None:
    """Set the hit rate against the stated confidence, by skill.

    A Brier score of 0 is perfect; always saying 0.5 earns 0.25. A partial outcome counts as half a hit.

    \b
    Example:
      gstack bets score
    """
    from gstack.api import bets

    scores = bets.score(options.common(all_projects=everywhere))
    rows = [("skill", "bets", "hit rate", "confidence", "Brier")]
    for each in scores:
        rows.append(
            (
                each.skill,
                str(each.bets),
                f"{each.hit_rate:.2f}",
                f"{each.confidence:.2f}",
                f"{each.brier:.3f}",
            )
        )
    lines = output.table(rows) if scores else ["No bet is resolved. See `gstack bets list`."]
    output.emit(as_json, [each._asdict() for each in scores], lines)


def _document(bet: "Bet") -> dict[str, Any]:
    fields = {
        key: getattr(bet, key) for key in ("id", "claim", "skill", "feature", "weight", "due", "project")
    }
    return fields | {
        "outcome": bet.outcome or None,
        "writeback": "waiting" if bet.waiting else bet.copy or None,
        "slug": bet.slug if bet.copy else None,
    }
