"""What stops an entry before it is written: the project's policy, a credential, or a place that others read."""

from pathlib import Path
from typing import NamedTuple

from gstack import secrets
from gstack.brain.address import Address, Trust
from gstack.brain.errors import Rejected
from gstack.brain.protocol import Brain
from gstack.delivery import draft
from gstack.page import Page
from gstack.plan import Plan
from gstack.states import Reason
from gstack.store.db import Store
from gstack.store.entries import NO_PROJECT, Entry
from gstack.text import plural
from gstack.workspace import policy, project
from gstack.workspace.scope import is_private

_PLACES_NAMED = 5
THIS_ENTRY = "yes"  # For a hold on the entry itself, whose text never changes
_PUSHED = "pushed"  # For a private plan that would reach the remote of the brain's repository


class Hold(NamedTuple):
    """Something that only the user may decide."""

    reason: Reason
    detail: str
    shown: str  # What an approval covers: a digest of the brain's page, or THIS_ENTRY


class Held(Exception):
    def __init__(self, *holds: Hold) -> None:
        self.holds = holds


def check_policy(store: Store, entry: Entry) -> None:
    """Raise Rejected unless the entry's project may write to a brain."""
    if all(name.startswith(project.UNIDENTIFIED) for name in entry.aliases):
        _identify_project(store, entry)
    allowed = policy.for_project(entry.aliases)
    if not allowed.write:
        raise Rejected(allowed.why)


def _identify_project(store: Store, entry: Entry) -> None:
    """Give an entry that was saved while git failed its project, if git works now."""
    found = project.identify(store, Path(entry.worktree))
    if found.fault or not found.in_repository:
        fault = found.fault or f"{entry.worktree} is no longer a repository"
        raise Rejected(policy.while_git_fails(fault).why)
    entry.aliases = found.aliases
    if entry.project != NO_PROJECT:
        entry.project = found.name


def check_holds(entry: Entry, text: str, plan: Plan, address: Address) -> None:
    """Raise Held with every hold that is not approved, so that one approval covers all that the user was told."""
    found = [_credential_hold(entry, text, plan)]
    if entry.approved.get(Reason.TRUST) != _PUSHED:  # That approval comes after this one, and takes its place
        found.append(_trust_hold(address))
    holds = [hold for hold in found if hold and entry.approved.get(hold.reason) != hold.shown]
    if holds:
        raise Held(*holds)


def check_repository(brain: Brain, entry: Entry, page: Page, replaced: list[Page]) -> None:
    """Keep a private page out of the brain's git repository. Raise Held if it could be pushed all the same."""
    if not is_private(page):
        if any(copy.private and not copy.hidden for copy in replaced):
            brain.let_into_git(page)
        return
    danger = brain.keep_out_of_git(page)
    if danger and entry.approved.get(Reason.TRUST) != _PUSHED:
        detail = (
            f"The plan is private, but would be pushed with the brain's files: {danger}. "
            "The brain's page is unchanged. To keep this text on this machine, save it under another --feature."
        )
        raise Held(Hold(Reason.TRUST, detail, _PUSHED))


def _credential_hold(entry: Entry, text: str, plan: Plan) -> Hold | None:
    try:
        places = _credential_places(entry, text, plan)
    except Exception as error:  # Not scanned is not clean
        return Hold(
            Reason.SECRET,
            f"The scan for credentials failed ({type(error).__name__}), so nothing was sent.",
            THIS_ENTRY,
        )
    if not places:
        return None
    where = ", ".join(places[:_PLACES_NAMED])
    if len(places) > _PLACES_NAMED:
        where += f" and {plural(len(places) - _PLACES_NAMED, 'more place')}"
    return Hold(
        Reason.SECRET,
        f"The plan seems to hold a credential at {where}. Take it out and save again.",
        THIS_ENTRY,
    )


def _credential_places(entry: Entry, text: str, plan: Plan) -> list[str]:
    """Say where credentials are. The header that is sent is scanned too, since it has YAML's escapes undone."""
    places = [f"line {finding.line} ({finding.kind})" for finding in secrets.scan(text)]
    if not places:
        header = draft.page(entry, plan._replace(body="")).markdown()
        flags = [value for values in entry.flags for value in values]
        findings = secrets.scan("\n".join([header, *flags]))
        places = [f"its frontmatter or options ({finding.kind})" for finding in findings]
    return places + [f"{flag} (its value was not kept)" for flag in entry.flags.withheld]


def _trust_hold(address: Address) -> Hold | None:
    trust = address.trust()
    if trust is Trust.PERSONAL or address.problem:  # Nothing can be sent there, and the user should hear why
        return None
    if trust is Trust.SHARED:
        return Hold(
            Reason.TRUST, f"Others read the brain at {address.label}: its trust policy is shared.", THIS_ENTRY
        )
    return Hold(
        Reason.TRUST,
        f"Others may read the brain at {address.label}. If it is the user's alone, "
        f"`gstack config set {address.trust_key} personal` stops these holds.",
        THIS_ENTRY,
    )
