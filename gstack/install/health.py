"""The state of what setup installed, for `gstack doctor`. Nothing here writes."""

import shlex
from collections.abc import Iterator

from gstack import catalog
from gstack.diagnostic import Diagnostic
from gstack.errors import GstackError
from gstack.install import copies, events, hooks, placement, planner, plugin, program, report, sites, writable
from gstack.install.changes import Change
from gstack.install.hookfile import Command
from gstack.install.report import Problem, argument, setup_command
from gstack.install.sites import HookSite, Installs, Scope, Site
from gstack.paths import with_tilde
from gstack.render import hosts
from gstack.text import plural


def check(blocks: bool) -> list[Diagnostic]:
    """Return one finding for each healthy folder or hook, and one for each problem."""
    try:
        installs = sites.load()
    except GstackError as error:
        return [Diagnostic("Skills", False, str(error), "gstack setup")]
    findings = []
    for site in installs.sites.values():
        if site.scope is Scope.USER or site.folder.is_dir():  # A repository that has gone is no fault
            findings += _check_site(site, blocks, "gstack config gbrain-refresh")
    findings += _check_committed(installs, blocks)
    for host, problem in copies.rivals(list(installs.sites.values())):
        findings.append(Diagnostic(host.label, False, problem.what, problem.command))
    findings += plugin.check(installs)
    if not findings:
        findings.append(Diagnostic("Skills", True, "No skills are installed.", "gstack setup"))
    hook_sites = dict(installs.hooks)
    if placement.is_in_project():
        hook_sites |= {site.file: site for site in hooks.in_project(installs.hooks)}
    return findings + [
        _check_hook(site) for site in hook_sites.values() if site.scope is Scope.USER or site.file.exists()
    ]


def _check_committed(installs: Installs, blocks: bool) -> list[Diagnostic]:
    """Check the skills that came with this clone. Their brain blocks are the team's choice, on or off."""
    findings = []
    try:
        for site in placement.unrecorded(installs.sites):
            if len(_stale(planner.refresh(site, not blocks))) < len(_stale(planner.refresh(site, blocks))):
                blocks = not blocks
            findings += _check_site(site, blocks, setup_command(site))
    except (GstackError, OSError) as error:
        findings.append(Diagnostic("Skills", False, str(error), "gstack setup --project"))
    return findings


def _stale(planned: list[Change]) -> list[Change]:
    return [change for change in planned if change.writes]


def _check_site(site: Site, blocks: bool, refresh_command: str) -> list[Diagnostic]:
    try:
        site = site.as_pulled()
        problems = list(_problems(site, blocks, refresh_command))
    except (GstackError, OSError) as error:
        problems = [Problem(str(error), setup_command(site))]
    if problems:
        return [Diagnostic(site.label(), False, problem.what, problem.command) for problem in problems]
    state = "on" if site.target(blocks).blocks else "off"
    detail = f"{plural(len(site.skills), 'skill')} in {with_tilde(site.folder)}, brain blocks {state}."
    return [Diagnostic(site.label(), True, detail)]


def _problems(site: Site, blocks: bool, refresh_command: str) -> Iterator[Problem]:
    if danger := report.danger(site):
        yield danger  # Its command renders everything again, so the other problems may go with it
        return
    where = with_tilde(site.folder)
    if not program.runs(site.program):
        yield Problem(
            f"The skills in {where} call {site.program}, which cannot be found.", setup_command(site)
        )
    planned = planner.refresh(site, blocks)
    stale = _stale(planned)
    if stale:
        yield Problem(f"{where} has {plural(len(stale), 'skill')} out of date.", refresh_command)
    for change in planned:
        if not change.writes:
            yield from report.problems(site, change)
    if site.scope is Scope.PROJECT:  # There, the template may be a teammate's
        return
    for name in sorted(site.skills.keys() - catalog.templates().keys()):
        command = f"gstack uninstall --dir {argument(site.folder)} --skill {shlex.quote(name)}"
        yield Problem(f"{name} in {where} no longer has a template.", command)


def _check_hook(site: HookSite) -> Diagnostic:
    label, where = hosts.find(site.host).label, with_tilde(site.file)
    arguments = f"--host {site.host} --hook"
    if site.scope is Scope.PROJECT:
        arguments += " --project"
    fix = f"gstack setup {arguments}"
    try:
        commands = hooks.commands(site)
    except (GstackError, OSError) as error:
        return Diagnostic(label, False, f"{where} cannot be read: {writable.cause_of(error)}.", fix)
    if not commands:
        detail = f"The hook is gone from {where}. If you meant that, run `gstack uninstall {arguments}`."
        return Diagnostic(label, False, detail, fix)
    if not all(program.runs(command.line) for command in commands if command.is_ours()):
        return Diagnostic(label, False, f"The hook in {where} calls a gstack that cannot be found.", fix)
    if site.host not in events.PLAN_MODE:
        return Diagnostic(label, True, f"Hook in {where}.")
    for_plans = [command for command in commands if command.keeps_plans()]
    if not for_plans:
        return Diagnostic(label, True, f"Hook in {where}. It only reminds; `{fix}` adds plan mode.")
    if fault := _fault_in_plan_mode(site, for_plans):
        return Diagnostic(label, False, f"The hooks in {where} {fault}.", fix)
    return Diagnostic(label, True, f"Hooks for plan mode in {where}.")


def _fault_in_plan_mode(site: HookSite, commands: list[Command]) -> str:
    """Return what keeps the hooks from working, or nothing. Their commands hide every failure from the host."""
    present = {command.event for command in commands}
    if missing := [event for event in events.of_host(site.host) if event not in present]:
        return f"lack {', '.join(map(str, missing))}"
    for line in {command.line for command in commands if command.is_ours()}:
        called = line.partition(" hook --host ")[0]
        may_run = site.scope is Scope.USER or called == program.BARE  # A repository may name any program
        if may_run and not program.has_plan_mode(called):
            return f"call {called}, which is too old for them or is another program"
    return ""
