"""What waits in the outbox, what was never saved, and stored pages that need the user."""

import shlex
from collections.abc import Iterator

from gstack import config, secrets
from gstack.api import approval_spool
from gstack.api.unsaved import unsaved_plans
from gstack.delivery.waiting import is_stranded
from gstack.diagnostic import Diagnostic
from gstack.states import Reason, State
from gstack.store import db
from gstack.store.bets import Bets
from gstack.store.pages import Pages
from gstack.text import plural
from gstack.workspace import stale, visible
from gstack.workspace.workspace import Workspace

_NAMED = 3  # Stranded entries


def check(workspace: Workspace) -> Iterator[Diagnostic]:
    yield from list(_outbox(workspace)) or [Diagnostic("Outbox", True, "empty")]
    yield from _credentials(workspace)
    yield from _left_behind(workspace)
    yield from _imports_elsewhere(workspace)
    for plan in unsaved_plans(workspace, workspace.runs.of_projects(workspace.project.aliases)):
        yield Diagnostic(
            "Plans", False, f"{plan.file.name} changed during a run and was never saved.", plan.command
        )
    if db.path().exists() and db.path().stat().st_mode & 0o077:
        yield Diagnostic(
            "Store", False, "Other users can read the store.", shlex.join(["chmod", "600", str(db.path())])
        )


def _entries(count: int) -> str:
    return plural(count, "entry", "entries")


def _outbox(workspace: Workspace) -> Iterator[Diagnostic]:
    waiting = visible.waiting_entries(workspace)
    stranded = list(filter(is_stranded, waiting))
    held = [entry for entry in waiting if entry.status is State.HELD]
    others = [entry for entry in waiting if entry not in held and entry not in stranded]
    for entry in stranded[:_NAMED]:
        detail = f"{entry.slug} waits for a brain that the settings no longer lead to. Save it again, then drop it."
        yield Diagnostic("Outbox", False, detail, f"gstack outbox drop {entry.id}")
    if held:
        detail = f"{_entries(len(held))} held for your decision, first {held[0].slug}."
        yield Diagnostic("Outbox", False, detail, f"gstack outbox show {held[0].id}")
    if others:
        reasons = ", ".join(dict.fromkeys(entry.reason for entry in others))
        yield Diagnostic(
            "Outbox", False, f"{_entries(len(others))} waiting: {reasons}.", "gstack outbox flush"
        )
    if elsewhere := len(workspace.entries.waiting()) - len(waiting):
        detail = f"{_entries(elsewhere)} of other projects waiting."
        yield Diagnostic("Outbox", False, detail, "gstack outbox list --all-projects")
    if approved := approval_spool.waiting():
        detail = (
            f"{plural(len(approved), 'approved plan')} not yet in the store, in {approval_spool.folder()}."
        )
        yield Diagnostic("Outbox", False, detail, "gstack outbox flush")
    if bets := Bets(workspace.store).waiting():
        yield Diagnostic(
            "Outbox", False, f"{plural(len(bets), 'bet')} not yet in the brain.", "gstack outbox flush"
        )


def _credentials(workspace: Workspace) -> Iterator[Diagnostic]:
    """Find the stored pages that today's scan would hold. An earlier scan may have let them through."""
    elsewhere = 0
    for page in Pages.of_every_brain(workspace.store):
        found = secrets.scan(page.markdown())
        writer = workspace.entries.get(page.stamped("entry")) if found else None
        if not found or (writer and Reason.SECRET in writer.approved):
            continue
        if not workspace.scope.may_open(page):
            elsewhere += 1
            continue
        if stale.is_outdated_import(workspace.entries, writer):
            advice = (
                "Revoke it, and forget this page: it is an old import of a file that you have saved since."
            )
        else:
            advice = "Revoke it, take it out of the plan and save the plan again, or forget the page."
        detail = f"{page.slug} seems to hold a credential ({found[0].kind}). {advice}"
        yield Diagnostic("Credentials", False, detail, shlex.join(["gstack", "forget", page.slug]))
    if elsewhere:
        detail = f"{plural(elsewhere, 'page')} of other projects may hold a credential."
        yield Diagnostic("Credentials", False, detail, "gstack doctor    # in each of your other projects")


def _left_behind(workspace: Workspace) -> Iterator[Diagnostic]:
    if workspace.brain_name == "builtin":
        return
    count = sum(stale.is_left_behind(workspace, page) for page in Pages(workspace.store, "builtin").all())
    if count:
        detail = (
            f"The built-in brain has {plural(count, 'page')} that gbrain lacks. gstack still searches them."
        )
        move = "gstack export ~/gstack-export && gstack import ~/gstack-export --timeout 3600"
        was_users_choice = config.get("brain") == "gbrain"
        yield Diagnostic("Brain", was_users_choice, detail, move)


def _imports_elsewhere(workspace: Workspace) -> Iterator[Diagnostic]:
    others = frozenset(name for name in workspace.entries.projects() if not workspace.scope.has_project(name))
    entries = workspace.entries.of_projects(others)
    slugs = {entry.slug for entry in entries if not entry.skill and entry.status is State.VERIFIED}
    if slugs:
        detail = f"{plural(len(slugs), 'page')} imported in other projects can be seen only there."
        yield Diagnostic(
            "Scope", True, detail, "gstack import --global FOLDER    # run there, to show them everywhere"
        )
