"""Setup and refresh. Each works out all of its changes before it makes the first."""

import contextlib

from gstack import catalog
from gstack.errors import GstackError
from gstack.install import (
    copies,
    hooks,
    naming,
    notes,
    placement,
    planner,
    plugin,
    program,
    sites,
    typescript,
    writable,
)
from gstack.install.changes import Change, Status
from gstack.install.hooks import HookStatus
from gstack.install.placement import Request
from gstack.install.report import Report
from gstack.install.sites import Installs, Scope, Site
from gstack.render import hosts, records, templates


def setup(request: Request, blocks: bool, *, dry_run: bool = False) -> Report:
    """Install or update the skills and hooks. What cannot be written is reported, and the rest is done."""
    skills = [skill.name for skill in templates.choose(_with_what_they_run(request.skills))]
    with sites.opened(read_only=dry_run) as installs:
        wanted = placement.wanted_hosts(request, installs)
        chosen = placement.place(request, wanted, installs.sites)
        report = _plan_sites(request, skills, chosen, installs, blocks)
        chosen = [installs.sites[site.folder] for site in chosen]
        _plan_hooks(request, chosen, installs, report)
        report.notes += notes.on_hooks(request, report.hooks)
        report.notes += notes.on_request(request, wanted, chosen)
        report.notes += plugin.notes_on_setup(installs)
        if not dry_run:
            _apply(report, installs)
            report.notes += [str(problem) for _, problem in copies.rivals(list(installs.sites.values()))]
    return report


def refresh(blocks: bool) -> Report:
    """Render everything that is installed again."""
    report = Report()
    with sites.opened() as installs:
        for site in installs.sites.values():
            if site.folder.is_dir():
                report.sites.append(_plan_refresh(site, blocks))
        report.apply()
    return report


def _with_what_they_run(named: tuple[str, ...]) -> tuple[str, ...]:
    """Return the named skills, with the reviews if autoplan is one. A review that was uninstalled stays out."""
    if catalog.AUTOPLAN in named:
        return (*named, *catalog.reviews())
    return named


def _plan_refresh(site: Site, blocks: bool) -> tuple[Site, list[Change]]:
    try:
        site = site.as_pulled()
    except (GstackError, OSError) as error:  # One repository's damage is not the other folders'
        return site, [Change("", site.folder, Status.FAILED, cause=writable.cause_of(error))]
    return site, planner.refresh(site, blocks)


def _apply(report: Report, installs: Installs) -> None:
    """Write the changes and their record. A new hook that could not be added is not recorded."""
    recorded_before = sites.load().hooks
    sites.save(installs)  # First, so that uninstall finds whatever an interrupted setup has written
    report.apply()
    report.share_choices([site for site, _ in report.sites])
    for site, _ in report.sites:
        if site.made and not site.skills:  # It gave way to a shared folder
            with contextlib.suppress(OSError):
                records.prune(site.folder, site.made)
    for hook in report.hooks:
        if hook.status is HookStatus.FAILED and hook.site.file not in recorded_before:
            installs.hooks.pop(hook.site.file, None)
    sites.save(installs)


def _plan_sites(
    request: Request, skills: list[str], chosen: list[Site], installs: Installs, blocks: bool
) -> Report:
    """Plan the chosen sites, and the user's others too, since copies that one host can see must stay alike."""
    earlier = placement.existing(request.project, installs.sites)
    everything = list((installs.sites | {site.folder: site for site in (*earlier, *chosen)}).values())
    updated = _to_update(request, chosen, earlier, everything)
    if request.prefix is None:
        renamed = naming.sites_to_keep_clear(updated, everything, earlier)
    else:
        renamed = placement.seen_with(chosen, everything)

    report = Report()
    for before in updated:
        site = _worded(before, everything)
        if before in chosen:
            site = site._replace(declined=tuple(name for name in site.declined if name not in request.skills))
            names = _names(site, skills, request, earlier, rename=before in renamed)
        elif before in renamed:
            installed = site.names_found()
            names = _names(
                site, [name for name in skills if name in installed], request, earlier, rename=True
            )
        else:
            names = {}
        if request.prefix is not None and before in renamed:
            site = site._replace(keeps_names=typescript.threatens(site._replace(skills=names)))
        site, planned = _plan_site(site, names, installs, blocks)
        installs.sites[site.folder] = site

        if before in chosen:
            report.notes += notes.on_other_copies(site)
        if before in renamed and site.skills != before.skills:
            report.notes += notes.on_new_names(site, request)
        if before in chosen or any(map(_is_news, planned)):
            report.sites.append((site, planned))
    return report


def _to_update(
    request: Request, chosen: list[Site], earlier: list[Site], everything: list[Site]
) -> list[Site]:
    """Return the chosen sites and those that depend on them. One that gives way to another comes after it."""
    folders = {site.folder for site in chosen}
    if request.project:
        if any(hosts.find(name).shares for site in (*earlier, *chosen) for name in site.hosts):
            folders.update(site.folder for site in earlier)
    elif any(site.scope is Scope.USER for site in chosen):
        folders.update(site.folder for site in earlier)
        named = [site for site in everything if site.scope is Scope.DIR]
        folders.update(site.folder for site in named if any(map(site.shared_with, chosen)))
    found = [site for site in everything if site.folder in folders]
    return sorted(found, key=lambda site: copies.shared_site(site, everything) is not None)


def _plan_site(
    site: Site, names: dict[str, str], installs: Installs, blocks: bool
) -> tuple[Site, list[Change]]:
    """Plan to install the skills, apart from those that the site's host gets from a shared folder."""
    shared = copies.shared_site(site, installs.sites.values())
    if shared is None:
        return planner.install(site, names, blocks)
    installs.sites[shared.folder] = shared.serving(site.hosts)
    own = {skill: name for skill, name in site.skills.items() if skill not in shared.skills}
    names = {skill: name for skill, name in names.items() if skill not in shared.skills}
    site, planned = planner.install(site._replace(skills=own), names, blocks)
    return site, planned + copies.give_way(site, shared)


def _is_news(change: Change) -> bool:
    return bool(change.writes) or change.gets_link or change.status in (Status.FAILED, Status.KEPT)


def _names(
    site: Site, skills: list[str], request: Request, earlier: list[Site], *, rename: bool
) -> dict[str, str]:
    """Return the skills to install in a site, each with the name that it is to have."""
    skills = [skill for skill in skills if skill not in site.declined]
    if request.prefix is not None:
        return naming.with_prefix(request.prefix, skills)
    if not rename:
        return naming.as_usual(site, skills, earlier)
    # Every skill gets out of the TypeScript gstack's way, whichever were asked for.
    skills += [skill for skill in catalog.templates() if skill in site.skills and skill not in skills]
    return naming.clear_of_typescript(naming.as_usual(site, skills, earlier))


def _worded(site: Site, everything: list[Site]) -> Site:
    """Return the site with the wording, and the command for gstack, that its skills are to have."""
    text_for, nameless = placement.text_for(site, everything), copies.is_nameless(site, everything)
    site = site._replace(borrowed=copies.borrowed(site, everything))
    return site._replace(text_for=text_for, nameless=nameless, program=_program(site.scope))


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
