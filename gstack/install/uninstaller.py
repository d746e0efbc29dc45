"""The inverse of setup: takes out what it owns and the user has not edited."""

from gstack import catalog
from gstack.errors import unknown
from gstack.install import changes, hooks, placement, sites, stamp
from gstack.install.placement import Request
from gstack.install.report import Report, short
from gstack.install.sites import HookSite, Installs, Site
from gstack.render import hosts, records


def uninstall(request: Request, *, dry_run: bool = False) -> Report:
    leaving, report = {hosts.find(name).name for name in request.hosts}, Report()
    with sites.opened(read_only=dry_run) as installs:
        chosen = _sites(request, installs)
        known = {*catalog.shipped(), *(name for site in chosen for name in site.skills)}
        if mistyped := set(request.skills) - known:
            raise unknown("skill", min(mistyped), known)
        for site in chosen:
            if not leaving or leaving & set(site.hosts):
                installs.sites[site.folder] = _leave(site, leaving, request.skills, report)
        for hook in _hooks(request, installs):
            installs.hooks.pop(hook.file, None)
            report.hooks.append(hooks.remove(hook))
            if hooks.is_wrapped(hook):
                report.notes.append(
                    f"A command of yours in {short(hook.file)} runs `gstack hook`, and stays."
                )
        if not dry_run:
            report.apply()
            for site, _ in report.sites:
                if site.made:
                    records.prune(site.folder, site.made)
            sites.save(installs)
    return report


def _sites(request: Request, installs: Installs) -> list[Site]:
    if request.folder:
        return [site for site in placement.place(request, [], installs.sites) if site.skills]
    return placement.existing(True, installs.sites) if request.project else list(installs.sites.values())


def _leave(site: Site, leaving: set[str], skills: tuple[str, ...], report: Report) -> Site:
    staying = site._replace(hosts=tuple(name for name in site.hosts if leaving and name not in leaving))
    if staying.hosts:
        report.notes.append(f"The skills in {short(site.folder)} stay, for {staying.label()}.")
        return site if skills else staying
    going = [found for found in stamp.owned(site.folder) if not skills or found.skill in skills]
    report.sites.append((site, [changes.remove(site.folder / found.name, found) for found in going]))
    left = {skill: name for skill, name in site.skills.items() if skills and skill not in skills}
    return site._replace(skills=left)


def _hooks(request: Request, installs: Installs) -> list[HookSite]:
    if request.skills or request.folder:
        return []
    found = list(installs.hooks.values())
    if request.project:
        possible = (hooks.site_for(h, h.hook, True, installs.hooks) for h in hosts.HOSTS.values() if h.hook)
        found = [site for site in possible if site in found or hooks.commands(site)]
    return [site for site in found if not request.hosts or site.host in request.hosts]
