"""The state of what setup installed, for `gstack doctor`. Nothing here writes."""

import shlex
from collections.abc import Iterator

from gstack import catalog
from gstack.errors import GstackError
from gstack.finding import Finding
from gstack.install import hooks, installer, program, sites
from gstack.install.report import argument, problems, setup_command, short
from gstack.install.sites import HookSite, Site
from gstack.render import hosts
from gstack.text import plural


def check(blocks: bool) -> list[Finding]:
    """One finding for each healthy folder or hook, and one for each problem."""
    try:
        installs = sites.load()
    except GstackError as error:
        return [Finding("Skills", False, str(error), "gstack setup")]
    # A repository that has been moved or deleted is no fault.
    present = [site for site in installs.sites.values() if site.scope == "user" or site.folder.is_dir()]
    findings = [finding for site in present for finding in _site(site, blocks)]
    findings = findings or [Finding("Skills", True, "No skills are installed.", "gstack setup")]
    return findings + [_hook(h) for h in installs.hooks.values() if h.scope == "user" or h.file.exists()]


def _site(site: Site, blocks: bool) -> list[Finding]:
    try:
        found = [Finding(site.label(), False, detail, fix) for detail, fix in _problems(site, blocks)]
    except (GstackError, OSError) as error:
        return [Finding(site.label(), False, str(error), setup_command(site))]
    state = "on" if site.target(blocks).blocks else "off"
    detail = f"{plural(len(site.skills), 'skill')} in {short(site.folder)}, brain blocks {state}."
    return found or [Finding(site.label(), True, detail)]


def _problems(site: Site, blocks: bool) -> Iterator[tuple[str, str]]:
    where, planned = short(site.folder), installer.plan_refresh(site.as_pulled(), blocks)
    if not program.runs(site.program):
        yield f"The skills in {where} call {site.program}, which cannot be found.", setup_command(site)
    stale = [change for change in planned if change.writes]
    if stale:
        yield f"{where} has {plural(len(stale), 'skill')} out of date.", "gstack config gbrain-refresh"
    for change in planned:
        if not change.writes:
            yield from problems(site, change)
    # In a repository, the template may be a teammate's.
    for name in [] if site.scope == "project" else sorted(site.skills.keys() - catalog.templates().keys()):
        fix = f"gstack uninstall --dir {argument(site.folder)} --skill {shlex.quote(name)}"
        yield f"{name} in {where} no longer has a template.", fix


def _hook(site: HookSite) -> Finding:
    label, where = hosts.find(site.host).label, short(site.file)
    fix = f"gstack setup --host {site.host} --hook" + (" --project" if site.scope == "project" else "")
    try:
        commands, wrapped = hooks.commands(site), hooks.is_wrapped(site)
    except (GstackError, OSError) as error:
        return Finding(label, False, str(error), fix)
    if not (commands or wrapped):
        return Finding(label, False, f"The hook is gone from {where}.", fix)
    if not all(map(program.runs, commands)):
        return Finding(label, False, f"The hook in {where} calls a gstack that cannot be found.", fix)
    return Finding(label, True, f"Hook in {where}.")
