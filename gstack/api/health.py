"""The state of the brain, the outbox and the plans, for `gstack doctor`. Nothing here writes."""

import shlex
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from gstack import config, secrets
from gstack.api import outbox, runs
from gstack.brain.address import Address
from gstack.brain.errors import BrainError, Locked
from gstack.brain.gbrain import locate, lock
from gstack.diagnostic import Finding
from gstack.store import db
from gstack.store.bets import Bets
from gstack.store.pages import Pages, from_row
from gstack.text import plural
from gstack.workspace import stale
from gstack.workspace.workspace import Session

_ROUTES = {
    "builtin": "SQLite, in this process",
    "pglite": "a short `gbrain serve`, or the CLI",
    "postgres": "the gbrain CLI",
    "http": "HTTP MCP",
}


def check(session: Session) -> Iterator[Finding]:
    if session.address is None:
        yield Finding("Brain", True, "Off: nothing is loaded or saved.", "gstack config set brain auto")
    else:
        address = session.address
        yield Finding("Brain", True, f"{address.name} at {address.label}")
        if address.name == "builtin" and locate.config_file().exists():
            yield Finding("Brain", True, "gbrain is set up, but not used.", "gstack config set brain gbrain")
        yield from _reach(session, address) if session.policy.read else ()
        yield _trust(address)
    yield _project(session)
    yield from _outbox(session)
    yield from _stored_pages(session)
    here = [
        run
        for run in session.runs.of_project(session.project.aliases)
        if run.worktree == str(session.project.worktree)
    ]
    for file in runs.unsaved(session, here):
        fix = runs.save_command(session, file, here[-1].skill)
        yield Finding("Plans", False, f"{file.name} changed during a run and was never saved.", fix)
    if db.path().exists() and db.path().stat().st_mode & 0o077:
        yield Finding("Store", False, "Other users can read the store.", f"chmod 600 '{db.path()}'")


def _reach(session: Session, address: Address) -> Iterator[Finding]:
    holder = address.data_folder and lock.holder(address.data_folder)
    remedies = Path(__file__).with_name("live-server.txt").read_text("utf-8").rstrip()
    try:
        session.brain.settle()
    except BrainError as error:
        fix = remedies if isinstance(error, Locked) else _mend(address, error)
        yield Finding("Route", False, str(error).partition(" `gstack doctor`")[0], fix)
    else:
        if holder and holder.serving and holder.visible:
            detail = (
                "The CLI, through a live `gbrain serve`: saves go through, and context uses local copies."
            )
            yield Finding("Route", True, detail)
        elif address.engine == "pglite" and locate.host_entries(session.cwd):
            detail = (
                f"{_ROUTES['pglite']}. While your agent's host runs its own server, saves may have to wait."
            )
            yield Finding("Route", True, detail, remedies)
        else:
            yield Finding("Route", True, _ROUTES[address.engine])
    yield Finding("Source", True, session.brain.source or "left to gbrain's own rules")


def _mend(address: Address, error: BrainError) -> str:
    if "has no source" in str(error):
        return "gbrain sources list    # then mend --source, GBRAIN_SOURCE or .gbrain-source"
    if address.engine == "http":
        return (
            "gbrain auth create planning --scopes read,write"
            if error.reason == "rejected"
            else "gbrain serve --http"
        )
    if not shutil.which("gbrain"):
        return "gstack config set brain builtin    # or put gbrain on PATH"
    if not address.problem and not address.mount and not locate.config_file().exists():
        return "gbrain init --pglite"
    return "gbrain doctor"


def _trust(address: Address) -> Finding:
    trust = address.trust()
    if trust == "unset":
        fix = f"gstack config set {address.trust_key} personal    # or: shared"
        return Finding("Trust", False, f"unset for {address.endpoint_hash}, so every save is held.", fix)
    held = ": each save waits for approval" if trust == "shared" else ""
    return Finding("Trust", True, f"{trust} (endpoint hash {address.endpoint_hash}){held}")


def _project(session: Session) -> Finding:
    policy = session.policy
    if session.project.fault:
        return Finding(
            "Project", False, policy.why, shlex.join(["git", "-C", str(session.project.worktree), "status"])
        )
    detail = (
        f"{session.project.name}. {policy.why}" if session.address and policy.why else session.project.name
    )
    return Finding(
        "Project", not policy.broken, detail, policy.broken and f"python3 -m json.tool '{policy.broken}'"
    )


def _outbox(session: Session) -> Iterator[Finding]:
    waiting = outbox.waiting_in_scope(session)
    if elsewhere := len(session.entries.waiting()) - len(waiting):
        detail = f"{plural(elsewhere, 'entry', 'entries')} of other projects waiting."
        yield Finding("Outbox", False, detail, "gstack outbox list --all-projects")
    for entry in [entry for entry in waiting if outbox.is_stranded(entry)][:3]:
        detail = f"{entry.slug} waits for a brain that the settings no longer lead to. Save it again, then drop it."
        yield Finding("Outbox", False, detail, f"gstack outbox drop {entry.id}")
    held = [entry for entry in waiting if entry.status == "held"]
    others = Counter(
        entry.reason for entry in waiting if entry.status != "held" and not outbox.is_stranded(entry)
    )
    if held:
        detail = f"{plural(len(held), 'entry', 'entries')} held for your decision, first {held[0].slug}."
        yield Finding("Outbox", False, detail, f"gstack outbox show {held[0].id}")
    if others:
        detail = f"{plural(others.total(), 'entry', 'entries')} waiting: {', '.join(others)}."
        yield Finding("Outbox", False, detail, "gstack outbox flush")
    if bets := sum(bet.waiting for bet in Bets(session.store).all()):
        yield Finding("Outbox", False, f"{plural(bets, 'bet')} not yet in the brain.", "gstack outbox flush")
    elif not waiting and not elsewhere:
        yield Finding("Outbox", True, "empty")


def _stored_pages(session: Session) -> Iterator[Finding]:
    """Report pages that hold a credential, that a change of brain left behind, or that only one project sees."""
    yield from _credentials(session)
    left_behind = sum(stale.is_left_behind(session, page) for page in Pages(session.store, "builtin").all())
    if left_behind:
        detail = f"The built-in brain has {plural(left_behind, 'page')} that gbrain lacks. gstack still searches them."
        move = "gstack export ~/gstack-export && gstack import ~/gstack-export --timeout 3600"
        yield Finding("Brain", config.get("brain") == "gbrain", detail, move)
    others = frozenset(name for name in session.entries.projects() if not session.scope.has_project(name))
    imports = {e.slug for e in session.entries.of_projects(others) if not e.skill and e.status == "verified"}
    if imports:
        detail = f"{plural(len(imports), 'page')} imported in other projects can be seen only there."
        yield Finding(
            "Scope", True, detail, "gstack import --global FOLDER    # run there, to show them everywhere"
        )


def _credentials(session: Session) -> Iterator[Finding]:
    """Find the stored pages that today's scan would hold. An earlier scan may have let them through."""
    elsewhere = 0
    for row in session.store.db.execute("SELECT * FROM pages"):
        page = from_row(row)
        writer = session.entries.get(page.stamped("entry"))
        found = secrets.scan(page.markdown())
        if not found or (writer and "secret" in writer.approved):
            continue
        if not session.scope.may_open(page):
            elsewhere += 1
            continue
        detail = (
            f"{page.slug} seems to hold a credential ({found[0].kind}). "
            "Revoke it, take it out of the plan and save the plan again, or forget the page."
        )
        yield Finding("Credentials", False, detail, shlex.join(["gstack", "forget", page.slug]))
    if elsewhere:
        detail = f"{plural(elsewhere, 'page')} of other projects may hold a credential."
        yield Finding("Credentials", False, detail, "gstack doctor    # in each of your other projects")
