"""Which brain is in use, whether it answers, and what this project may do with it."""

import re
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from gstack.brain.address import Address, Engine, Trust
from gstack.brain.errors import BrainError, Locked, Rejected
from gstack.brain.gbrain import locate, lock
from gstack.diagnostic import Diagnostic
from gstack.workspace.workspace import Workspace

_ROUTES = {
    "builtin": "SQLite, in this process",
    "pglite": "a short `gbrain serve`, or the CLI",
    "postgres": "the gbrain CLI",
    "http": "HTTP MCP",
}


def check(workspace: Workspace) -> Iterator[Diagnostic]:
    address = workspace.address
    if address is None:
        yield Diagnostic("Brain", True, "Off: no page is loaded or saved.", "gstack config set brain auto")
    else:
        yield Diagnostic("Brain", True, f"{address.name} at {address.label}")
        if address.name == "builtin" and locate.config_file().exists():
            yield Diagnostic(
                "Brain", True, "gbrain is set up, but not used.", "gstack config set brain gbrain"
            )
        if workspace.policy.read:
            yield _route(workspace, address)
            yield Diagnostic("Source", True, workspace.brain.source or "left to gbrain's own rules")
        yield _trust(address)
    yield _project(workspace)


def _route(workspace: Workspace, address: Address) -> Diagnostic:
    holder = lock.holder(address.data_folder) if address.data_folder else None
    remedies = Path(__file__).with_name("live-server.txt").read_text("utf-8").rstrip()
    try:
        workspace.brain.resolve_source()
    except BrainError as error:
        fix = remedies if isinstance(error, Locked) else _remedy(address, error)
        return Diagnostic("Route", False, str(error).partition(" `gstack doctor`")[0], fix)
    if holder and holder.serving and holder.visible:
        detail = "The CLI, through a live `gbrain serve`: saves go through, and context uses local copies."
        return Diagnostic("Route", True, detail)
    if address.engine is Engine.PGLITE and locate.host_entries(workspace.cwd):
        detail = f"{_ROUTES['pglite']}. While your agent's host runs its own server, saves may have to wait."
        return Diagnostic("Route", True, detail, remedies)
    return Diagnostic("Route", True, _ROUTES[address.engine])


def _remedy(address: Address, error: BrainError) -> str:
    if "has no source" in str(error):
        return "gbrain sources list    # then mend --source, GBRAIN_SOURCE or .gbrain-source"
    if address.engine is Engine.HTTP:
        return _remedy_over_http(address, error)
    if not shutil.which("gbrain"):
        return "gstack config set brain builtin    # or put gbrain on PATH"
    if not address.problem and not address.mount and not locate.config_file().exists():
        return "gbrain init --pglite"
    return "gbrain doctor"


def _remedy_over_http(address: Address, error: BrainError) -> str:
    """Return a command only where one helps. For a proxy, a certificate or an address, the error says what to do."""
    if isinstance(error, Rejected) and re.search(r"HTTP 40[13]|scope", str(error)):
        return "gbrain auth create planning --scopes read,write"
    if "Connection refused" in str(error) and address.label.startswith("http://"):
        return "gbrain serve --http"
    return ""


def _trust(address: Address) -> Diagnostic:
    trust = address.trust()
    if trust is Trust.UNSET:
        fix = f"gstack config set {address.trust_key} personal    # or: shared"
        return Diagnostic("Trust", False, f"unset for {address.endpoint_hash}, so every save is held.", fix)
    detail = f"{trust} (endpoint hash {address.endpoint_hash})"
    if trust is Trust.SHARED:
        detail += ": each save waits for approval"
    return Diagnostic("Trust", True, detail)


def _project(workspace: Workspace) -> Diagnostic:
    project, policy = workspace.project, workspace.policy
    if project.fault:
        return Diagnostic(
            "Project", False, project.fault, shlex.join(["git", "-C", str(project.worktree), "status"])
        )
    if workspace.address is None or not policy.why:
        return Diagnostic("Project", True, project.name)
    detail = f"{project.name}. {policy.why}"
    if policy.broken_file:
        return Diagnostic(
            "Project", False, detail, shlex.join(["python3", "-m", "json.tool", policy.broken_file])
        )
    return Diagnostic("Project", True, detail)
