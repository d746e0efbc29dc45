"""What adding, repointing or removing our hook would do to a host's settings file, and doing it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from gstack import files
from gstack.errors import GstackError
from gstack.install import events, placement, writable
from gstack.install.hookfile import Command, HookFile
from gstack.install.sites import HookSite, Scope, first_missing
from gstack.render import hosts, records
from gstack.render.hosts import Hook, Host


class HookStatus(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    UNCHANGED = "unchanged"
    FAILED = "failed"


@dataclass
class HookChange:
    site: HookSite
    status: HookStatus
    command: str = ""  # The command line that is to be added. Empty for a removal
    data: bytes | None = None  # The new file. None leaves it, or removes one that held only the hook
    cause: str = ""  # Why it failed


def site_for(host: Host, hook: Hook, scope: Scope, known: dict[Path, HookSite]) -> HookSite:
    """Return the settings file that the host reads hooks from."""
    folder = hosts.locate(host.home)
    if scope is Scope.PROJECT:
        folder = placement.project_root() / f".{host.name}"
    file = folder / hook.file
    if hook.overridden_by and (folder / hook.overridden_by).exists():
        file = folder / hook.overridden_by
    return known.get(file) or HookSite(file, host.name, scope, first_missing(file))


def in_project(known: dict[Path, HookSite]) -> list[HookSite]:
    """Return this repository's hooks, which a clone has without our record of them."""
    possible = [site_for(host, host.hook, Scope.PROJECT, known) for host in hosts.HOSTS.values() if host.hook]
    return [site for site in possible if site.file in known or _is_mentioned(site)]


def commands(site: HookSite) -> list[Command]:
    """Return the commands in the file that run our hook, alone or as a part of the user's own."""
    if not _is_mentioned(site):
        return []
    return [command for command in HookFile(site).commands() if command.is_ours() or command.wraps_ours()]


def add(site: HookSite, program: str) -> HookChange:
    """Plan to have the hook run at each of the host's events."""
    call = line = _call(site, program)
    has_plan_mode = site.host in events.PLAN_MODE
    if has_plan_mode:
        line += events.PLANS_ENDING

    def edit(file: HookFile) -> None:
        file.repoint(call, add_plans=has_plan_mode)
        for event in events.of_host(site.host):
            file.add(event, line)

    return _plan(site, edit, HookStatus.ADDED, line)


def repoint(site: HookSite, program: str) -> HookChange:
    """Plan to point the entries that are there at this gstack. They do no more than before, unasked."""
    call = line = _call(site, program)
    if _has_text(site, events.PLANS_ENDING):
        line += events.PLANS_ENDING
    if not _is_mentioned(site) or _has_text(site, f'"{line}"'):
        return HookChange(site, HookStatus.UNCHANGED)
    return _plan(site, lambda file: file.repoint(call), HookStatus.ADDED, line)


def remove(site: HookSite) -> HookChange:
    """Plan to take the hook out of every event."""
    if not _is_mentioned(site):
        return HookChange(site, HookStatus.UNCHANGED)
    return _plan(site, HookFile.remove_ours, HookStatus.REMOVED)


def apply(change: HookChange) -> None:
    file, made = change.site.file, change.site.made
    if change.data is not None:
        files.write_atomic(file, change.data)
    elif change.status is HookStatus.REMOVED and made:
        file.unlink()
        records.prune(file.parent, made)


def _plan(site: HookSite, edit: Callable[[HookFile], None], status: HookStatus, line: str = "") -> HookChange:
    """Make an edit in memory. A file that cannot take it gives a failed change, so that the rest goes on."""
    try:
        file = HookFile(site)
        before = file.json.text
        edit(file)
    except (GstackError, OSError) as error:
        return HookChange(site, HookStatus.FAILED, line, cause=writable.cause_of(error))
    if file.json.text == before:
        return HookChange(site, HookStatus.UNCHANGED)
    if (
        site.file.is_symlink() and not site.file.exists()
    ):  # Its target may be in dotfiles that are yet to come
        cause = f"it is a link to {site.file.readlink()}, which does not exist"
        return HookChange(site, HookStatus.FAILED, line, cause=cause)
    if writable.is_read_only(site.file):
        return HookChange(site, HookStatus.FAILED, line, cause="it is read-only")
    if site.made and file.holds_nothing() and not site.file.is_symlink():
        return HookChange(site, status)
    return HookChange(file.site(), status, line, file.json.to_bytes())


def _call(site: HookSite, program: str) -> str:
    return f"{program} hook --host {site.host}"


def _is_mentioned(site: HookSite) -> bool:
    """Tell whether the file has any word of our hook. If not, a fault in it is none of our business."""
    return _has_text(site, " hook --host ")


def _has_text(site: HookSite, text: str) -> bool:
    try:
        data = records.contents(site.file) or b""
    except OSError:  # The host cannot read it either
        return False
    return text.encode() in data.replace(b"\0", b"")  # Without its zero bytes, UTF-16 reads as ASCII
