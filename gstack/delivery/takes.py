"""Copying a bet to a personal brain: as one of gbrain's takes where it can be, else as a page."""

import json
import time
from pathlib import Path

from gstack import clock
from gstack.brain import destination
from gstack.brain.address import Address, Trust
from gstack.brain.errors import Rejected, Unsupported
from gstack.brain.protocol import Brain, Take
from gstack.delivery import placement, stamp
from gstack.delivery.readback import Mismatch, read_back
from gstack.page import Page
from gstack.store.bets import Bet, Bets, Form
from gstack.store.db import Store
from gstack.workspace import policy, project
from gstack.workspace.workspace import Workspace

_WEIGHT_ROUNDING = 0.026  # gbrain rounds a weight to the nearest 0.05


def address_for(store: Store, bet: Bet) -> Address:
    """Return the brain that a bet was made for. Raise Rejected if it may no longer go there."""
    address = destination.bound(bet.brain, Path(bet.folder))
    found = project.identify(store, Path(bet.folder))  # Its remote may have been renamed since
    if found.fault:
        raise Rejected(policy.while_git_fails(found.fault).why)
    is_allowed = policy.for_project(found.aliases | {bet.project}).write
    if address is None or address.trust() is not Trust.PERSONAL or not is_allowed:
        raise Rejected("The settings no longer allow writing to the brain that it was made for.")
    return address


def copy_to_brain(workspace: Workspace, address: Address, bet: Bet) -> str:
    """Write a bet, read it back, and say what it became."""
    brain = workspace.connections.connect(address, bet.source, Path(bet.folder))
    brain.resolve_source()
    bet.source = brain.source
    bet.copy = _write(brain, bet)
    Bets(workspace.store).record_copy(bet)
    if bet.copy is Form.TAKE:
        return f"Read back as a take on {bet.slug}."
    return f"Takes are unavailable, so it was read back as a fenced block on {bet.slug}."


def _write(brain: Brain, bet: Bet) -> Form:
    """Write whatever the brain still lacks. Each bet has its own page, because a later put erases a page's takes."""
    place = placement.look(brain, bet.slug)
    if not (place.live and brain.takes(place.slug)):
        if not all(stamp.untouched(copy) for copy in place.live):
            raise Rejected(f"{place.slug} was edited in the brain, so it is left alone.")
        page = stamp.carry_forward(_page(bet), place.live)
        brain.put(page, place.page)
        read_back(brain, page)
        try:
            brain.add_take(place.slug, bet.claim, bet.weight)
        except Unsupported:
            return Form.PAGE
    take = _take_of(brain, place.slug, bet)
    if take and bet.outcome and not take.outcome:
        brain.resolve_take(place.slug, take.row, bet.outcome)
        take = _take_of(brain, place.slug, bet)
    if take is None or not _agrees(take, bet):
        raise Mismatch(f"The take on {place.slug} did not come back as it was sent.")
    if bet.outcome:
        brain.commit_take(place.slug, clock.day(time.time()), f"The bet was resolved as {bet.outcome}.")
    else:
        brain.commit_take(place.slug, clock.day(bet.made_at), "The bet was made.")
    return Form.TAKE


def _take_of(brain: Brain, slug: str, bet: Bet) -> Take | None:
    return next((take for take in brain.takes(slug) if take.claim == bet.claim), None)


def _agrees(take: Take, bet: Bet) -> bool:
    has_outcome = not bet.outcome or take.outcome == bet.outcome
    return has_outcome and abs(take.weight - bet.weight) <= _WEIGHT_ROUNDING


def _page(bet: Bet) -> Page:
    fields = {
        "kind": "bet",
        "claim": bet.claim,
        "weight": bet.weight,
        "due": bet.due,
        "skill": bet.skill,
        "feature": bet.feature,
    }
    if bet.outcome:
        fields["outcome"] = bet.outcome
    block = "\n".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
    page = Page(bet.slug, f"Bet: {bet.claim}", ("bet",), f"```yaml\n{block}\n```", {"type": "concept"})
    return stamp.stamped(page, project=bet.project, skill=bet.skill, feature=bet.feature)
