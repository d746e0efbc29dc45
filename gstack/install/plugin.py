"""The plugin, as setup, doctor and uninstall meet it. The hosts install and remove it; nothing here writes."""

import json
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from gstack import files
from gstack.diagnostic import Diagnostic
from gstack.errors import GstackError
from gstack.install import placement
from gstack.install.report import argument
from gstack.install.sites import Installs, Scope
from gstack.paths import with_tilde
from gstack.render import hosts
from gstack.render.hosts import Host
from gstack.text import plural

ID = "gstack@gstack-planning"
_REMOVAL = {"claude": f"claude plugin uninstall {ID}", "codex": f"codex plugin remove {ID}"}


class Folders(NamedTuple):
    """The folders that plugin/common.sh uses."""

    installs: Path
    spool: Path


def folders() -> Folders:
    if chosen := _absolute_variable("GSTACK_HOME"):
        return Folders(chosen / "cache/plugin", chosen / "plugin-spool-1")
    cache = _absolute_variable("XDG_CACHE_HOME") or Path.home() / ".cache"
    state = _absolute_variable("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Folders(cache / "gstack/plugin", state / "gstack/plugin-spool-1")


def _absolute_variable(name: str) -> Path | None:
    folder = Path(os.environ.get(name, ""))
    return folder if folder.is_absolute() else None


def enabled_in() -> list[Host]:
    """Return the hosts whose settings turn the plugin on, here or everywhere."""
    found = {"claude": _is_enabled_in_claude(), "codex": _is_enabled_in_codex()}
    return [hosts.find(name) for name, is_enabled in found.items() if is_enabled]


def _is_enabled_in_claude() -> bool:
    settings = [hosts.locate(hosts.find("claude").home) / "settings.json"]
    if placement.is_in_project():
        folder = placement.project_root() / ".claude"
        settings += [folder / "settings.json", folder / "settings.local.json"]
    for file in reversed(settings):  # The most particular one decides
        choice = _setting(file, "enabledPlugins", ID)
        if choice is not None:
            return bool(choice)
    return False


def _is_enabled_in_codex() -> bool:
    return bool(_setting(hosts.locate(hosts.find("codex").home) / "config.toml", "plugins", ID, "enabled"))


def _setting(file: Path, *keys: str) -> Any:
    """Return a value from a host's settings, or None. A fault in that file is the host's to report."""
    parse = tomllib.loads if file.suffix == ".toml" else json.loads
    try:
        value = parse(files.read_text(file)) if file.is_file() else {}
        for key in keys:
            value = value[key]
    except (GstackError, OSError, ValueError, LookupError, TypeError):
        return None
    return value


def doubled_skills(host: Host, installs: Installs) -> Iterator[Diagnostic]:
    """Yield a finding for each user folder from which a host that has the plugin loads our skills as well."""
    for site in installs.sites.values():
        if site.scope is not Scope.USER or not site.skills or site.folder not in host.folders_read():
            continue
        detail = f"{host.label} lists each skill twice: from the plugin, and from {with_tilde(site.folder)}."
        if site.hosts == (host.name,):
            yield Diagnostic(host.label, False, detail, f"gstack uninstall --host {host.name}")
        else:  # Other hosts need that folder, and the hook can do what the plugin does
            fix = f"{_REMOVAL[host.name]} && gstack setup --host {host.name} --hook"
            yield Diagnostic(host.label, False, detail, fix)


def check(installs: Installs) -> list[Diagnostic]:
    """Return the findings on the plugin, which are none if it has never been here."""
    findings = []
    for host in enabled_in():
        detail = "The plugin is on."
        if any(site.host == host.name and site.scope is Scope.USER for site in installs.hooks.values()):
            detail += f" It makes setup's hook needless: `gstack uninstall --host {host.name} --hook`."
        findings.append(Diagnostic(host.label, True, detail))
        findings += doubled_skills(host, installs)
    spool = folders().spool
    if waiting := len(list(spool.glob("*.json"))):
        detail = (
            f"{plural(waiting, 'approval')} of a plan came while the plugin had no gstack to run. "
            "The plugin saves them in your next conversation."
        )
        findings.append(Diagnostic("Plugin", False, detail, f"ls {argument(spool)}"))
    return findings


def notes_on_setup(installs: Installs) -> Iterator[str]:
    for host in enabled_in():
        for finding in doubled_skills(host, installs):
            yield f"{finding.detail} To have each once: {finding.fix}"


def notes_on_uninstall(named_hosts: tuple[str, ...]) -> Iterator[str]:
    """Yield what stays of the plugin, since its skills and hooks go on working."""
    enabled = enabled_in()
    for host in enabled:
        if not named_hosts or host.name in named_hosts:
            yield f"{host.label} still has the plugin, with its hooks. To remove it: {_REMOVAL[host.name]}"
    installs = folders().installs
    if not enabled and not named_hosts and installs.is_dir():
        yield f"The plugin left its own copy of gstack. To delete it: rm -r {argument(installs)}"
