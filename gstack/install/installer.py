"""Setup and refresh. Each works out all of its changes before it makes the first."""

from collections.abc import Iterator
from pathlib import Path

from gstack import catalog, paths
from gstack.errors import GstackError
from gstack.install import hooks, naming, placement, planner, program, sites, stamp, typescript, writable
from gstack.install.changes import Change, Status
from gstack.install.hooks import HookStatus
from gstack.install.placement import Request
from gstack.install.report import Report, Row, setup_command, short
from gstack.install.sites import Installs, Scope, Site
from gstack.render import hosts, templates
from gstack.render.hosts import Host


def setup(request: Request, blocks: bool, *, dry_run: bool = False) -> Report:
    """Install or update the skills and hooks. What cannot be written is reported, and the rest is done."""
    skills = [skill.name for skill in templates.choose(request.skills)]
    with sites.opened(read_only=dry_run) as installs:
        wanted = placement.wanted_hosts(request, installs)
        chosen = placement.place(request, wanted, installs.sites)
        report = Report()
        _plan_sites(request, skills, chosen, installs, blocks, report)
        chosen = [installs.sites[site.folder] for site in chosen]
        _plan_hooks(request, chosen, installs, report)
        report.notes += _notes(request, wanted, chosen)
        if not dry_run:
            _apply(report, installs)
    return report


def refresh(blocks: bool) -> list[Row]:
    """Render everything that is installed again. Return a row for each folder, then one for each problem."""
    report = Report()
    with sites.opened() as installs:
        for site in installs.sites.values():
            if site.folder.is_dir():
                report.sites.append(_plan_refresh(site, blocks))
        report.apply()
    return report.rows() + report.problem_rows()


def _plan_refresh(site: Site, blocks: bool) -> tuple[Site, list[Change]]:
    try:
        site = site.as_pulled()
    except (GstackError, OSError) as error:  # One repository's damage is not the other folders'
        return site, [Change("", site.folder, Status.FAILED, cause=writable.cause_of(error))]
    return site, planner.refresh(site, blocks)


def _apply(report: Report, installs: Installs) -> None:
    recorded_before = sites.load().hooks
    sites.save(installs)  # First, so that uninstall finds whatever an interrupted setup has written
    report.apply()
    report.share_choices([site for site, _ in report.sites])
    for hook in report.hooks:
        if hook.status is HookStatus.FAILED and hook.site.file not in recorded_before:
            installs.hooks.pop(hook.site.file, None)
    sites.save(installs)


def _plan_sites(
    request: Request, skills: list[str], chosen: list[Site], installs: Installs, blocks: bool, report: Report
) -> None:
    """Plan the chosen sites, and the user's others too, since copies that one host can see must stay alike."""
    earlier = placement.existing(request.project, installs.sites)
    by_folder: dict[Path, Site] = installs.sites | {site.folder: site for site in chosen}
    everything = list(by_folder.values())
    for_user = any(site.scope is Scope.USER for site in chosen)
    updated = [site for site in everything if site in chosen or (for_user and site.scope is Scope.USER)]
    if request.prefix is None:
        renamed = naming.sites_to_keep_clear(updated, everything, earlier)
    else:
        renamed = placement.seen_with(chosen, everything)

    for site in updated:
        is_chosen, is_renamed = site in chosen, site in renamed
        before = site.skills
        site = _worded(site, everything)
        if is_chosen:
            site = site._replace(declined=tuple(name for name in site.declined if name not in request.skills))
        if is_chosen or is_renamed:
            here = _skills_for(site, skills, request, is_chosen=is_chosen, is_renamed=is_renamed)
            if request.prefix is None:
                names = naming.as_usual(site, here, earlier)
                if is_renamed:
                    names = naming.clear_of_typescript(names)
            else:
                names = naming.with_prefix(request.prefix, here)
                site = site._replace(keeps_names=typescript.threatens(site._replace(skills=names)))
            site, planned = planner.install(site, names, blocks)
        else:
            planned = planner.refresh(site, blocks)

        installs.sites[site.folder] = site
        if is_chosen:
            report.notes += placement.notes(site, everything)
        if is_renamed and site.skills != before:
            report.notes += _notes_on_names(site, request)
        if is_chosen or any(change.writes or change.status is Status.FAILED for change in planned):
            report.sites.append((site, planned))


def _skills_for(
    site: Site, requested: list[str], request: Request, *, is_chosen: bool, is_renamed: bool
) -> list[str]:
    """Return the skills to install, or to rename, in a site."""
    installed = stamp.names(site.folder)
    skills = [skill for skill in requested if is_chosen or skill in installed]
    if is_renamed and request.prefix is None:  # Every skill gets out of the TypeScript gstack's way
        skills += [skill for skill in catalog.templates() if skill in site.skills and skill not in skills]
    return [skill for skill in skills if skill not in site.declined]


def _worded(site: Site, everything: list[Site]) -> Site:
    """Return the site with the wording, and the command for gstack, that its skills are to have."""
    return site._replace(text_for=placement.text_for(site, everything), program=_program(site.scope))


def _program(scope: Scope) -> str:
    return program.BARE if scope is Scope.PROJECT else program.command()


def _plan_hooks(request: Request, chosen: list[Site], installs: Installs, report: Report) -> None:
    """Plan to add the hook where asked, and to point one that is there already at this gstack."""
    scope = Scope.PROJECT if request.project else Scope.USER
    for name in dict.fromkeys(name for site in chosen for name in site.hosts):
        host = hosts.find(name)
        if host.hook is None:
            if request.hook:
                report.notes.append(f"{host.label} has no end-of-turn hook that gstack can set.")
            continue
        site = hooks.site_for(host, host.hook, scope, installs.hooks)
        if request.hook:
            change = hooks.add(site, _program(scope))
        elif site.file in installs.hooks:
            change = hooks.repoint(site, _program(scope))
        else:
            continue
        if request.hook or change.status is not HookStatus.UNCHANGED:
            installs.hooks[site.file] = change.site
            report.hooks.append(change)
        if change.status is HookStatus.ADDED and host.hook.advice:
            report.notes.append(host.hook.advice)


def _notes_on_names(site: Site, request: Request) -> Iterator[str]:
    prefix = typescript.SAFE_PREFIX
    if site.keeps_names:
        yield (
            f"The TypeScript gstack may replace or remove skills with these names in {short(site.folder)}, "
            f"and your edits with them. To keep clear of it: {setup_command(site)} --prefix {prefix}"
        )
    elif request.prefix is None and any(name.startswith(f"{prefix}-") for name in site.skills.values()):
        yield f"The TypeScript gstack is installed and has the same skill names, so ours start with {prefix}-."


def _notes(request: Request, wanted: list[Host], chosen: list[Site]) -> Iterator[str]:
    for host in wanted:
        if request.project and not host.project:
            yield f"{host.label} cannot load skills from a repository. Use `gstack setup --host {host.name}`."
        elif host.sandboxed:
            yield f"{host.label} sandboxes commands: when it asks, let gstack write to {paths.data()}."
    if not request.skills:
        declined = {skill for site in chosen for skill in site.declined}
        for skill in sorted(declined & catalog.templates().keys()):
            yield f"{skill} stays uninstalled. Add --skill {skill} to have it back."
    if program.is_fleeting():
        yield "This gstack is in a cache that may be cleaned. Install it for good, and run setup again."
    elif any(site.scope is Scope.PROJECT for site in chosen) and not program.on_path():
        yield "Skills in a repository call plain `gstack`. Put it on the PATH that your agent has."
