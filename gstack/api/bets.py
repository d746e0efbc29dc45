"""Bets: making, resolving and scoring them, and copying them to a personal brain."""

import json
import os
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from gstack import config, secrets
from gstack.brain import destination
from gstack.brain.errors import BrainError, Rejected, Unsupported
from gstack.brain.protocol import Brain
from gstack.delivery import placement, stamp
from gstack.delivery import readback as verify
from gstack.errors import GstackError, UsageError, unknown
from gstack.page import Page
from gstack.store.bets import Bet, Bets
from gstack.text import identity, one_line
from gstack.workspace import policy
from gstack.workspace.workspace import Session

MAX_CLAIM = 500
_VALUE = {"correct": 1.0, "partial": 0.5, "incorrect": 0.0}  # An unresolvable bet is not scored


class Score(NamedTuple):
    skill: str
    bets: int
    hit_rate: float
    confidence: float
    brier: float


def add(session: Session, claim: str, skill: str, feature: str, weight: float, due: str) -> tuple[Bet, str]:
    """Returns the bet, and what became of it in the brain. An open bet that is made again is not doubled."""
    claim, feature = one_line(claim), one_line(feature)
    if not claim or len(claim) > MAX_CLAIM:
        raise UsageError(f"A claim takes 1 to {MAX_CLAIM} characters. State one checkable prediction.")
    if findings := secrets.scan(f"{claim}\n{feature}"):
        raise GstackError(f"The bet seems to hold a credential ({findings[0].kind}). Reword it without.")
    bets = Bets(session.store)
    bet = Bet(
        os.urandom(4).hex(),
        session.project.name,
        str(session.cwd),
        skill,
        feature,
        claim,
        weight,
        due,
        time.time(),
    )
    with session.store.transaction():
        twin = next((other for other in bets.all(session.project.aliases) if _repeats(bet, other)), None)
        if twin:
            bet = twin
        why_not = "" if bet.brain else _bind(session, bet)
        bets.update(bet) if twin else bets.add(bet)
    again = f"It was already recorded, due {bet.due} with weight {bet.weight:g}. " if twin else ""
    return bet, again + (why_not or copy_to_brain(session, bet))


def _repeats(bet: Bet, other: Bet) -> bool:
    same = all(
        identity(getattr(bet, key)) == identity(getattr(other, key)) for key in ("claim", "feature", "skill")
    )
    return same and not other.outcome


def _bind(session: Session, bet: Bet) -> str:
    """Marks the bet for the current brain, or says why it stays in the store alone."""
    if not config.is_on("brain_calibration_writeback"):
        return "Kept in the store."
    if session.address is None or not session.policy.write:
        return f"Kept in the store only. {session.policy.why}"
    if session.address.trust() != "personal":
        return "Kept in the store only: bets go only to a brain whose trust policy is personal."
    bet.brain, bet.source, bet.waiting = session.address.key, session.source, True
    return ""


def resolve(session: Session, bet_id: str, outcome: str) -> tuple[Bet, str]:
    bets = Bets(session.store)
    known = {bet.id: bet for bet in bets.all()}
    if bet_id not in known:
        ours = [bet.id for bet in known.values() if session.scope.is_own(bet.project)]
        raise GstackError(
            str(unknown("bet", bet_id, ours)) if ours else "There are no bets. See `gstack bets add`."
        )
    bet = known[bet_id]
    if bet.outcome not in ("", outcome):
        raise GstackError(f"Bet {bet_id} is already resolved as {bet.outcome}, and a resolution stands.")
    bet.outcome, bet.waiting = outcome, bool(bet.brain)
    bets.update(bet)
    return bet, copy_to_brain(session, bet) if bet.brain else ""


def copy_to_brain(session: Session, bet: Bet) -> str:
    try:
        address = destination.bound(bet.brain, Path(bet.folder))
        allowed = policy.for_project(frozenset({bet.project})).write
        if address is None or address.trust() != "personal" or not allowed:
            raise Rejected("The settings no longer allow writing to the brain that it was made for.")
        session.take_turn(address)
        brain = session.connect(address, bet.source, Path(bet.folder))
        brain.settle()
        bet.source = brain.source
        bet.copy, bet.waiting = _write(brain, bet), False
    except (BrainError, verify.Mismatch) as error:
        return f"Kept in the store; not yet in the brain. {error} `gstack outbox flush` tries again."
    Bets(session.store).update(bet)
    if bet.copy == "take":
        return f"Read back as a take on {bet.slug}."
    return f"Takes are unavailable, so it was read back as a fenced block on {bet.slug}."


def _write(brain: Brain, bet: Bet) -> str:
    """Each bet has its own page, because a later put erases a page's takes. A repeat would double one."""
    place = placement.look(brain, bet.slug)
    takes = brain.takes(place.slug) if place.live else []
    if not takes:
        if not all(stamp.untouched(copy) for copy in place.live):
            raise Rejected(f"{place.slug} was edited in the brain, so it is left alone.")
        page = stamp.carry_forward(_page(bet), place.live)
        brain.put(page, place.page)
        verify.read_back(brain, page)
        try:
            brain.add_take(place.slug, bet.claim, bet.weight)
        except Unsupported:
            return "page"
        takes = brain.takes(place.slug)
    take = next((take for take in takes if take.claim == bet.claim), None)
    if take and bet.outcome and not take.outcome:
        brain.resolve_take(place.slug, take.row, bet.outcome)
        take = next((other for other in brain.takes(place.slug) if other.row == take.row), None)
    # gbrain rounds a weight to the nearest 0.05.
    if take is None or abs(take.weight - bet.weight) > 0.026 or (bet.outcome and take.outcome != bet.outcome):
        raise verify.Mismatch(f"The take on {place.slug} did not come back as it was sent.")
    return "take"


def _page(bet: Bet) -> Page:
    fields = {"kind": "bet", "claim": bet.claim, "weight": bet.weight, "due": bet.due, "skill": bet.skill}
    fields |= {"feature": bet.feature} | ({"outcome": bet.outcome} if bet.outcome else {})
    block = "\n".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
    page = Page(bet.slug, f"Bet: {bet.claim}", ("bet",), f"```yaml\n{block}\n```", {"type": "concept"})
    return stamp.stamped(page, project=bet.project, skill=bet.skill, feature=bet.feature)


def flush(session: Session) -> list[tuple[Bet, str]]:
    return [(bet, copy_to_brain(session, bet)) for bet in Bets(session.store).all() if bet.waiting]


def score(bets: list[Bet]) -> list[Score]:
    """By skill, then `all`. A Brier score of 0 is perfect, and always saying 0.5 earns 0.25."""
    by_skill: dict[str, list[Bet]] = defaultdict(list)
    resolved = [bet for bet in bets if bet.outcome in _VALUE]
    for bet in resolved:
        by_skill[bet.skill].append(bet)
    return [
        Score(
            skill,
            len(group),
            round(sum(_VALUE[bet.outcome] for bet in group) / len(group), 4),
            round(sum(bet.weight for bet in group) / len(group), 4),
            round(sum((bet.weight - _VALUE[bet.outcome]) ** 2 for bet in group) / len(group), 4),
        )
        for skill, group in [*sorted(by_skill.items()), ("all", resolved)]
        if group
    ]
