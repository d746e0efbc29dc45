"""Setup and refresh. Each works out all of its changes before it makes the first."""

from collections.abc import Iterator
from pathlib import Path

from gstack import catalog, paths
from gstack.catalog import Skill
from gstack.install import changes, hooks, placement, program, renames, sites, stamp
from gstack.install.changes import Change
from gstack.install.placement import Request
from gstack.install.report import Report, Row, problems
from gstack.install.sites import Installs, Site
from gstack.render import header, hosts, templates
from gstack.render.hosts import Host


def setup(request: Request, blocks: bool, *, dry_run: bool = False) -> Report:
    skills, wanted, report = templates.choose(request.skills), placement.wanted_hosts(request), Report()
    with sites.opened(read_only=dry_run) as installs:
        chosen = {site.folder: site for site in placement.place(request, wanted, installs.sites)}
        everything = list((installs.sites | chosen).values())
        for site, planned in _plan_sites(request, skills, chosen, installs.sites, blocks):
            installs.sites[site.folder] = site
            if site.folder in chosen:
                report.notes += placement.notes(site, everything)
            if site.folder in chosen or any(change.writes for change in planned):
                report.sites.append((site, planned))
        _plan_hooks(request, list(chosen.values()), installs, report)
        report.notes += _notes(request, wanted, [installs.sites[folder] for folder in chosen])
        if not dry_run:
            # First, so that uninstall finds whatever an interrupted setup has written.
            sites.save(installs)
            report.apply()
    return report


def _plan_sites(
    request: Request, skills: list[Skill], chosen: dict[Path, Site], known: dict[Path, Site], blocks: bool
) -> Iterator[tuple[Site, list[Change]]]:
    """The chosen sites, and the user's others, since copies that one host can see must stay alike."""
    everything, earlier = list((known | chosen).values()), placement.existing(request.project, known)
    for_user = any(site.scope == "user" for site in chosen.values())
    renamed = [] if request.prefix is None else placement.seen_with([*chosen.values()], everything)
    for site in everything:
        if site.folder in chosen or site in renamed:
            here = [s for s in skills if site.folder in chosen or s.name in stamp.names(site.folder)]
            names = _names(site, here, request.prefix, placement.usual_prefix(site, earlier))
            yield _install(_worded(site, everything), names, blocks)
        elif for_user and site.scope == "user":
            worded = _worded(site, everything)
            yield worded, plan_refresh(worded, blocks)


def _worded(site: Site, everything: list[Site]) -> Site:
    command = program.BARE if site.scope == "project" else program.command()
    return site._replace(text_for=placement.text_for(site, everything), program=command)


def _names(site: Site, skills: list[Skill], prefix: str | None, usual: str) -> dict[str, str]:
    """Without --prefix, an installed skill keeps its name, and a new one is named like the others."""
    names = {skill.name: _prefixed(usual if prefix is None else prefix, skill.name) for skill in skills}
    return {skill: site.skills.get(skill, name) for skill, name in names.items()} if prefix is None else names


def _install(site: Site, wanted: dict[str, str], blocks: bool) -> tuple[Site, list[Change]]:
    names, clashes = dict(site.skills), []
    for skill, name in wanted.items():
        if not changes.is_taken(site.folder / name, skill):
            names[skill] = name
            continue
        clashes.append(Change(skill, site.folder / name, "clash"))
        if names.get(skill) == name:
            del names[skill]
    site = site._replace(skills=names)
    planned = {change.skill: change for change in plan_refresh(site, blocks, install=set(wanted))}
    left = []
    for found in stamp.owned(site.folder):
        if found.skill in wanted and found.name != names.get(found.skill, found.name):
            source = site.folder / found.name
            planned[found.skill], old = renames.carry(source, found, planned[found.skill], names)
            left.append(old)
    return site, [*planned.values(), *clashes, *left]


def _prefixed(prefix: str, skill: str) -> str:
    name = f"{prefix.removesuffix('-')}-{skill}" if prefix else skill
    header.check_name(name, "--prefix" if prefix else "skill_dirs")
    return name


def plan_refresh(site: Site, blocks: bool, install: set[str] | None = None) -> list[Change]:
    """Renders the site's skills again. One that the user deleted stays so, unless it is in `install`."""
    target, planned = site.target(blocks), []
    for skill in catalog.templates().values():
        if skill.name not in site.skills:
            continue
        folder = site.folder / site.skills[skill.name]
        if changes.is_taken(folder, skill.name):
            planned.append(Change(skill.name, folder, "clash"))
        elif (folder / templates.MAIN).exists() or skill.name in (install or ()):
            planned.append(changes.update(skill.name, folder, templates.render_folder(skill, target)))
        else:
            planned.append(Change(skill.name, folder, "missing"))
    return planned


def _plan_hooks(request: Request, chosen: list[Site], installs: Installs, report: Report) -> None:
    """Adds the hook where asked, and points one that is there already at this gstack."""
    command = program.BARE if request.project else program.command()
    for host in map(hosts.find, dict.fromkeys(name for site in chosen for name in site.hosts)):
        if host.hook is None:
            if request.hook:
                report.notes.append(f"{host.label} has no end-of-turn hook that gstack can set.")
            continue
        site = hooks.site_for(host, host.hook, request.project, installs.hooks)
        if request.hook or (site.file in installs.hooks and hooks.is_outdated(site, command)):
            installs.hooks[site.file] = site
            report.hooks.append(hooks.add(site, command))
            if report.hooks[-1].text and host.hook.advice:
                report.notes.append(host.hook.advice)


def _notes(request: Request, wanted: list[Host], chosen: list[Site]) -> Iterator[str]:
    for host in wanted:
        if request.project and not host.project:
            yield f"{host.label} cannot load skills from a repository. Use `gstack setup --host {host.name}`."
        elif host.sandboxed:
            yield f"{host.label} sandboxes commands: when it asks, let gstack write to {paths.data()}."
    if program.is_fleeting():
        yield "This gstack is in a cache that may be cleaned. Install it for good, and run setup again."
    elif any(site.scope == "project" for site in chosen) and not program.on_path():
        yield "Skills in a repository call plain `gstack`. Put it on the PATH that your agent has."


def refresh(blocks: bool) -> list[Row]:
    """Renders everything that is installed again. A row for each folder, then one for each problem."""
    with sites.opened() as installs:
        present = [site.as_pulled() for site in installs.sites.values() if site.folder.is_dir()]
        report = Report([(site, plan_refresh(site, blocks)) for site in present])
        report.apply()
    return report.rows() + [
        Row(site.label(), change.folder.name, f"{what}: {mend}")
        for site, planned in report.sites
        for change in planned
        for what, mend in problems(site, change)
    ]
