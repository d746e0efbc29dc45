import datetime
from typing import TYPE_CHECKING, Any

import click

from gstack.cli import options, output
from gstack.errors import UsageError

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


def _document(bet: "Bet") -> dict[str, Any]:
    fields = {
        key: getattr(bet, key) for key in ("id", "claim", "skill", "feature", "weight", "due", "project")
    }
    writeback = "waiting" if bet.waiting else bet.copy or None
    return fields | {
        "outcome": bet.outcome or None,
        "writeback": writeback,
        "slug": bet.slug if bet.copy else None,
    }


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
    from gstack import catalog
    from gstack.api import bets
    from gstack.workspace import workspace as session

    kind = catalog.find(skill)
    if weight is not None and not 0 <= weight <= 1:
        raise UsageError(f"--weight is a confidence from 0 to 1, not {weight:g}. For 70%, give 0.7.")
    with session.opened("write", source, timeout) as now:
        confidence = kind.weight if weight is None else weight
        bet, told = bets.add(now, claim, skill, feature, confidence, due.date().isoformat())
    line = f"Bet {bet.id}, weight {bet.weight:g}, due {bet.due}. {told}"
    output.emit(as_json, _document(bet) | {"notes": [told]}, line)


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
    from gstack.store.bets import Bets
    from gstack.workspace import workspace as session

    with session.opened("read") as now:
        bets = Bets(now.store).all(None if everywhere else now.project.aliases)
    today = datetime.date.today().isoformat()
    states = [(bet, bet.outcome or ("due" if bet.due <= today else "open")) for bet in bets]
    shown = [(bet, state) for bet, state in states if state == "due" or not due]
    rows = [(bet.id, bet.due, state, f"{bet.weight:g}", bet.skill, bet.claim) for bet, state in shown]
    document = [_document(bet) | {"status": state} for bet, state in shown]
    output.emit(as_json, document, output.table(rows) or "No bets. `gstack bets add` records one.")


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
    from gstack.workspace import workspace as session

    with session.opened("write", timeout=timeout) as now:
        bet, told = bets.resolve(now, bet_id, outcome)
    output.emit(
        as_json,
        _document(bet) | {"notes": [told] if told else []},
        f"Bet {bet.id}: {outcome}. {told}".strip(),
    )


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
    from gstack.store.bets import Bets
    from gstack.workspace import workspace as session

    with session.opened("read") as now:
        scores = bets.score(Bets(now.store).all(None if everywhere else now.project.aliases))
    rows = [
        (s.skill, str(s.bets), f"{s.hit_rate:.2f}", f"{s.confidence:.2f}", f"{s.brier:.3f}") for s in scores
    ]
    lines = output.table([("skill", "bets", "hit rate", "confidence", "Brier"), *rows])
    output.emit(
        as_json,
        [s._asdict() for s in scores],
        lines if rows else "No bet is resolved. See `gstack bets list`.",
    )
