"""The inverse of setup: take out what it owns and the user has not edited, and remember the choice."""

import shutil
from pathlib import Path

from gstack import catalog
from gstack.errors import GstackError, unknown
from gstack.install import changes, hooks, links, placement, planner, plugin, renames, sites, stamp
from gstack.install.changes import Change, Status
from gstack.install.hooks import HookStatus
from gstack.install.placement import Request
from gstack.install.report import Report
from gstack.install.sites import HookSite, Installs, Scope, Site
from gstack.install.stamp import Stamp
from gstack.paths import with_tilde
from gstack.render import hosts, records


def uninstall(request: Request, *, dry_run: bool = False) -> Report:
    """Remove skills and hooks. What cannot be removed is reported, and stays on record for another try."""
    for name in request.hosts:
        hosts.find(name)
    report = Report()
    with sites.opened(read_only=dry_run) as installs:
        chosen = _chosen_sites(request, installs)
        _check_skill_names(request, chosen)
        for site in chosen:
            installs.sites[site.folder] = _plan_site(site, request, report)
        for hook in _chosen_hooks(request, installs):
            _plan_hook(hook, report)
        _remember_hosts(request, chosen, installs)
        if not (request.skills or request.folder):
            report.notes += plugin.notes_on_uninstall(request.hosts)
        if not dry_run:
            _apply(report, installs)
            if _ends_every_hook(request, installs):
                shutil.rmtree(hooks_cache(), ignore_errors=True)  # It is a cache, so what stays does no harm
    return report


def hooks_cache() -> Path:
    """Return the folder in which the hooks leave their notes, beside the plugin's installs."""
    return plugin.folders().installs.with_name("hooks-1")


def _ends_every_hook(request: Request, installs: Installs) -> bool:
    is_about_hooks = request.hook or not (request.skills or request.folder)
    return is_about_hooks and not installs.hooks and not plugin.enabled_in()


def _apply(report: Report, installs: Installs) -> None:
    report.apply()
    report.share_choices([installs.sites[site.folder] for site, _ in report.sites])
    for site, planned in report.sites:
        failed = {change.skill: change.folder.name for change in planned if change.status is Status.FAILED}
        after = installs.sites[site.folder]
        installs.sites[site.folder] = after._replace(skills=after.skills | failed)
        if site.made:
            records.prune(site.folder, site.made)
    for hook in report.hooks:
        if hook.status is not HookStatus.FAILED:
            installs.hooks.pop(hook.site.file, None)
    sites.save(installs)


def _chosen_sites(request: Request, installs: Installs) -> list[Site]:
    if request.hook and not request.skills:
        return []
    if request.folder:
        found = [
            site for site in placement.place(request, [], installs.sites) if site.skills or site.declined
        ]
    elif request.project:
        found = placement.existing(True, installs.sites)
    else:
        found = list(installs.sites.values())
    return [site for site in found if not request.hosts or set(request.hosts) & set(site.hosts)]


def _check_skill_names(request: Request, chosen: list[Site]) -> None:
    known = set(catalog.shipped())
    for site in chosen:
        known.update(site.skills, site.declined)
    for name in request.skills:
        if name not in known:
            raise unknown("skill", name, known)


def _plan_site(site: Site, request: Request, report: Report) -> Site:
    """Plan the removals from one folder, and return the site as it will be."""
    staying = site._replace(hosts=tuple(name for name in site.hosts if name not in request.hosts))
    if request.hosts and staying.hosts:
        report.notes.append(f"The skills in {with_tilde(site.folder)} stay, for {staying.label()}.")
        return site if request.skills else staying
    planned = [_removal(folder, found) for folder, found in stamp.owned(site.folder).items()]
    planned += [changes.unlink(link, found) for link, found in site.linked().items()]
    planned += planner.damaged(site)
    if not request.skills:
        report.sites.append((site, planned))
        return site._replace(skills={}, declined=(), keeps_names=False, nameless=False)
    report.sites.append((site, [change for change in planned if change.skill in request.skills]))
    if not site.folder.is_dir():  # A repository that has gone is not made again to hold the choice
        return site
    site = site.as_pulled()
    return site._replace(declined=tuple(sorted({*site.declined, *request.skills}))).without_declined()


def _removal(folder: Path, found: Stamp) -> Change:
    if links.is_cut_off(folder) or changes.is_displaced(folder, found):
        return renames.withdraw(renames.old_copy(folder, found))
    return changes.remove(folder, found)


def _chosen_hooks(request: Request, installs: Installs) -> list[HookSite]:
    if request.folder or (request.skills and not request.hook):
        return []
    found = hooks.in_project(installs.hooks) if request.project else installs.hooks.values()
    return [site for site in found if not request.hosts or site.host in request.hosts]


def _plan_hook(site: HookSite, report: Report) -> None:
    report.hooks.append(hooks.remove(site))
    try:
        is_wrapped = any(command.wraps_ours() for command in hooks.commands(site))
    except GstackError:  # The failed removal says why
        return
    if is_wrapped:
        report.notes.append(f"A command of yours in {with_tilde(site.file)} runs `gstack hook`, and stays.")


def _remember_hosts(request: Request, chosen: list[Site], installs: Installs) -> None:
    """Keep the named hosts out of later setups. Uninstalling everything starts afresh instead."""
    if request.skills or request.hook or request.folder:
        return
    if request.hosts:
        places = {placement.declined_key(request.project)}
        places.update(str(site.project_root()) for site in chosen if site.scope is Scope.PROJECT)
        for place in places:
            installs.declined_hosts.setdefault(place, set()).update(request.hosts)
    elif request.project:
        installs.declined_hosts.pop(placement.declined_key(True), None)
    else:
        installs.declined_hosts.clear()
