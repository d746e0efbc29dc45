"""Bets: making, resolving, listing and scoring them."""

import os
import time
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from gstack import catalog, config, secrets
from gstack.brain.address import Trust
from gstack.delivery.dispatcher import Dispatcher
from gstack.errors import GstackError, UsageError, unknown
from gstack.printable import short
from gstack.store.bets import Bet, Bets, Result
from gstack.text import identity, one_line
from gstack.workspace.workspace import Options, Workspace, open_workspace

MAX_CLAIM = 500
_VALUE = {
    Result.CORRECT: 1.0,
    Result.PARTIAL: 0.5,
    Result.INCORRECT: 0.0,
}  # An unresolvable bet is not scored


class Recorded(NamedTuple):
    bet: Bet
    note: str  # What became of it in the brain
    edit: str = ""  # What to write in its plan, once it is resolved


class Score(NamedTuple):
    skill: str
    bets: int
    hit_rate: float
    confidence: float
    brier: float  # 0 is perfect, and always saying 0.5 earns 0.25


def add(
    claim: str, options: Options, *, skill: str, due: str, feature: str = "", weight: float | None = None
) -> Recorded:
    """Record a prediction, by default with its skill's weight. An open bet that is made again is not doubled."""
    default_weight = catalog.find(skill).weight
    claim, feature = one_line(claim), one_line(feature)
    _check(claim, feature, weight)
    with open_workspace("write", options) as workspace, Dispatcher(workspace) as dispatcher:
        bets = Bets(workspace.store)
        new = Bet(
            id=os.urandom(4).hex(),
            project=workspace.project.name,
            folder=str(workspace.cwd),
            skill=skill,
            feature=feature,
            claim=claim,
            weight=default_weight if weight is None else weight,
            due=due,
            made_at=time.time(),
        )
        with workspace.store.transaction():
            bet = next(
                (old for old in bets.of_projects(workspace.project.aliases) if _repeats(new, old)), new
            )
            if bet is new:
                bets.add(bet)
            why_kept_here = "" if bet.brain else _bind_to_brain(workspace, bet)
            bets.update(bet)
        note = why_kept_here or dispatcher.send_bet(bet)
    if bet is not new:
        note = f"It was already recorded, due {bet.due} with weight {bet.weight:g}. {note}"
    return Recorded(bet, note)


def _check(claim: str, feature: str, weight: float | None) -> None:
    if weight is not None and not 0 <= weight <= 1:
        raise UsageError(f"--weight is a confidence from 0 to 1, not {weight:g}. For 70%, give 0.7.")
    if not claim or len(claim) > MAX_CLAIM:
        raise UsageError(f"A claim takes 1 to {MAX_CLAIM} characters. State one checkable prediction.")
    if findings := secrets.scan(f"{claim}\n{feature}"):
        raise GstackError(f"The bet seems to hold a credential ({findings[0].kind}). Reword it without.")


def _repeats(new: Bet, old: Bet) -> bool:
    is_same = all(
        identity(getattr(new, key)) == identity(getattr(old, key)) for key in ("claim", "feature", "skill")
    )
    return is_same and old.outcome is Result.OPEN


def _bind_to_brain(workspace: Workspace, bet: Bet) -> str:
    """Mark the bet for the current brain, or say why it stays in the store alone."""
    if not config.is_on("brain_calibration_writeback"):
        return "Kept in the store."
    if workspace.address is None or not workspace.policy.write:
        return f"Kept in the store only. {workspace.policy.why}"
    if workspace.address.trust() is not Trust.PERSONAL:
        return "Kept in the store only: bets go only to a brain whose trust policy is personal."
    bet.brain = workspace.address.key
    bet.source = workspace.source
    bet.waiting = True
    return ""


def resolve(bet_id: str, outcome: Result, options: Options) -> Recorded:
    """Record how a bet came out. A resolution stands."""
    with open_workspace("write", options) as workspace, Dispatcher(workspace) as dispatcher:
        bets = Bets(workspace.store)
        with workspace.store.transaction():
            bet = next((bet for bet in bets.all() if bet.id == bet_id), None)
            if bet is None:
                known = [bet.id for bet in bets.of_projects(workspace.project.aliases)]
                if not known:
                    raise GstackError("There are no bets. See `gstack bets add`.")
                raise GstackError(str(unknown("bet", bet_id, known)))
            if bet.outcome not in (Result.OPEN, outcome):
                raise GstackError(
                    f"Bet {bet_id} is already resolved as {bet.outcome}, and a resolution stands."
                )
            bet.outcome = outcome
            bet.waiting = bool(bet.brain)
            bets.update(bet)
        note = dispatcher.send_bet(bet) if bet.brain else ""
        return Recorded(bet, note, _edit_to_make(workspace, bet))


def _edit_to_make(workspace: Workspace, bet: Bet) -> str:
    """Return how to mark a resolved bet in its plan, since `status` reads only files and we never write a record."""
    from gstack.recall import features

    if bet.project not in workspace.project.aliases:
        return ""
    try:
        found = features.predictions_of_bet(workspace.library, bet.claim, bet.feature, bet.due)
    except (GstackError, OSError):  # The bet is resolved all the same
        return ""
    if not found:
        return ""
    places = " and ".join(f"{short(each.path, 400)}:{each.line}" for each in found)
    return f"Add `Outcome: {bet.outcome}` to the prediction at {places}, so that `gstack status` knows too."


def list_bets(options: Options) -> list[Bet]:
    """Return this project's bets, or every project's, by due date."""
    with open_workspace("read", options) as workspace:
        bets = Bets(workspace.store)
        return bets.all() if options.all_projects else bets.of_projects(workspace.project.aliases)


def score(options: Options) -> list[Score]:
    """Return the scores by skill, and then for `all`."""
    resolved = [bet for bet in list_bets(options) if bet.outcome in _VALUE]
    if not resolved:
        return []
    by_skill: dict[str, list[Bet]] = defaultdict(list)
    for bet in resolved:
        by_skill[bet.skill].append(bet)
    return [_score(skill, by_skill[skill]) for skill in sorted(by_skill)] + [_score("all", resolved)]


def _score(skill: str, bets: list[Bet]) -> Score:
    return Score(
        skill=skill,
        bets=len(bets),
        hit_rate=round(fmean(_VALUE[bet.outcome] for bet in bets), 4),
        confidence=round(fmean(bet.weight for bet in bets), 4),
        brier=round(fmean((bet.weight - _VALUE[bet.outcome]) ** 2 for bet in bets), 4),
    )
