"""Which hosts are here, which folders serve them, and whose wording each folder gets."""

import shutil
from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.errors import GstackError
from gstack.install import stamp
from gstack.install.sites import Installs, Scope, Site, first_missing
from gstack.render import hosts
from gstack.render.hosts import Host


class NoHostError(GstackError):
    """The request is sound, but this machine has no coding agent to install for."""


class Request(NamedTuple):
    """What setup is to install, or uninstall to remove. No hosts, or no skills, means all."""

    hosts: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    project: bool = False
    folder: Path | None = None
    prefix: str | None = None  # None keeps the names that are installed
    hook: bool = False  # For setup, the hook too. For uninstall, the hook alone


def repository() -> Path | None:
    """Return this repository's root. A home that is kept in git is none: its skills are not a team's."""
    root = git.repository_root(Path.cwd())
    return None if root == Path.home().resolve() else root


def is_in_project() -> bool:
    """Tell whether there is a project here. Any folder but the home can be one, with or without git."""
    return (repository() or Path.cwd()) != Path.home().resolve()


def project_root() -> Path:
    if not is_in_project():
        raise GstackError(
            f"{Path.cwd()} is your home, not a project. Go to the repository, or leave out --project."
        )
    return repository() or Path.cwd()


def declined_key(project: bool) -> str:
    """Return the key under which `Installs.declined_hosts` has the hosts of this project, or the user's."""
    return str(project_root()) if project else Scope.USER


def _is_installed(host: Host) -> bool:
    """Tell whether a host is on this machine.

    Editors and desktop apps put no program on PATH, so a home in use counts too. A home that holds only
    skills does not: some installer made it.
    """
    if not host.programs:
        return False
    home = hosts.locate(host.home)
    if home.is_dir() and [path.name for path in home.iterdir()] != ["skills"]:
        return True
    return any(shutil.which(program) for program in host.programs)


def wanted_hosts(request: Request, installs: Installs) -> list[Host]:
    """Return the hosts that are named, which are then no longer declined; else those found and not declined."""
    declined = installs.declined_hosts.get(declined_key(request.project), set())
    if request.hosts or request.folder:
        if not request.folder:
            declined.difference_update(request.hosts)
        return [hosts.find(name) for name in dict.fromkeys(request.hosts)]
    found = [host for host in hosts.HOSTS.values() if _is_installed(host)]
    wanted = [host for host in found if host.name not in declined]
    if found and not wanted and not existing(request.project, installs.sites):
        raise GstackError(
            f"You uninstalled the skills from {found[0].label}. Add --host {found[0].name} to have them back."
        )
    return wanted


def _folder_of(host: Host, project: bool) -> Path | None:
    """Return the host's own folder of skills, or None if it has none in a project."""
    if not project:
        return host.user_folder()
    if not host.project:
        return None
    return hosts.real_path(project_root() / host.project)


def place(request: Request, wanted: list[Host], known: dict[Path, Site]) -> list[Site]:
    """Return the sites that the request is about, each with the hosts that it serves."""
    if request.folder:
        return [_named_site(hosts.real_path(request.folder), wanted, known)]
    earlier = existing(request.project, known)
    served: dict[Path, list[str]] = {}
    if not request.hosts:
        served = {site.folder: list(site.hosts) for site in earlier}
    own_folders = {host: path for host in wanted if (path := _folder_of(host, request.project))}
    in_use = {site.folder for site in earlier}
    for host, folder in own_folders.items():
        shared = folder_shared(host, request.project)
        if shared and folder not in in_use and shared in {*in_use, *own_folders.values()}:
            folder = shared  # Edits to a copy of its own might not apply
        served.setdefault(folder, []).append(host.name)
    if not served:
        raise _nowhere(wanted)
    scope = Scope.PROJECT if request.project else Scope.USER
    return [_like_earlier(_site(folder, scope, names, known), earlier) for folder, names in served.items()]


def _named_site(folder: Path, wanted: list[Host], known: dict[Path, Site]) -> Site:
    """Return the site for --dir. Inside a repository it is a project site, since it may be committed."""
    names = [host.name for host in wanted]
    root = repository()
    if not (root and folder.is_relative_to(root)):
        return _site(folder, Scope.DIR, names, known)
    committed = {site.folder: site for site in unrecorded(known)}
    return _site(folder, Scope.PROJECT, names, known | committed)


def _like_earlier(site: Site, earlier: list[Site]) -> Site:
    """Give a new site the choices that all the earlier ones share."""
    if not earlier or any(other.folder == site.folder for other in earlier):
        return site
    declined = set.intersection(*(set(other.declined) for other in earlier)) - site.skills.keys()
    keeps_names = all(other.keeps_names for other in earlier)
    return site._replace(declined=tuple(sorted(declined)), keeps_names=keeps_names)


def existing(project: bool, known: dict[Path, Site]) -> list[Site]:
    """Return the user's sites, or this repository's, which a clone has without our record of them."""
    if not project:
        return [site for site in known.values() if site.scope is Scope.USER]
    found: dict[Path, Site] = {}
    for host in hosts.HOSTS.values():
        folder = _folder_of(host, project)
        if folder is None or folder in found:
            continue
        if folder in known:
            found[folder] = _site(folder, Scope.PROJECT, [], known)
        elif stamp.owned(folder) or stamp.unreadable(folder):
            found[folder] = _site(folder, Scope.PROJECT, [host.name], known)
    return list(found.values())


def unrecorded(known: dict[Path, Site]) -> list[Site]:
    """Return this repository's sites that came with the clone, and that no setup here has recorded."""
    if not is_in_project():
        return []
    return [site for site in existing(True, known) if site.folder not in known]


def folder_shared(host: Host, project: bool) -> Path | None:
    """Return another host's folder whose copies may win over this host's own, if there is one."""
    if not host.shares or host.is_alone():
        return None
    folder = _folder_of(hosts.find(host.shares), project)
    if project or folder in host.folders_read():
        return folder
    return None


def _site(folder: Path, scope: Scope, names: list[str], known: dict[Path, Site]) -> Site:
    """Return the site in a folder, recorded or new, serving these hosts besides its own."""
    if folder.exists() and not folder.is_dir():
        raise GstackError(
            f"{folder} is a file, where skills need a folder. Move it, or choose another --dir."
        )
    site = known.get(folder) or Site(folder, scope, (), {}, made=first_missing(folder))
    if scope is Scope.USER:
        site = site._replace(scope=scope)
    site = site.as_pulled().serving(names)
    # Stamps tell of skills that came with a clone, or outlived the data folder.
    skills = site.names_found() | site.skills
    return site._replace(skills=skills).without_declined()


def _nowhere(wanted: list[Host]) -> GstackError:
    if wanted:
        labels = " and ".join(host.label for host in wanted)
        return GstackError(f"{labels} cannot load skills from a repository. Run setup without --project.")
    return NoHostError(f"No coding agent was found. Name one with --host: {', '.join(hosts.HOSTS)}.")


def text_for(site: Site, everything: list[Site]) -> str:
    """Return the host whose wording a site gets: `generic` wherever one text has to suit several."""
    if site.scope is Scope.PROJECT or len(site.hosts) > 1:
        return "generic"
    if any(_are_seen_together(site, other) for other in everything):
        return "generic"
    return site.hosts[0]


def seen_with(chosen: list[Site], everything: list[Site]) -> list[Site]:
    """Return these sites, and all whose copies must be like theirs because one host sees both."""
    found = list(chosen)
    for site in found:  # The list grows as we go
        found += [other for other in everything if other not in found and _are_seen_together(site, other)]
    return found


def _are_seen_together(site: Site, other: Site) -> bool:
    if site.folder == other.folder or site.scope is not Scope.USER or other.scope is not Scope.USER:
        return False
    if site.shared_with(other):
        return True
    return other.folder in site.folders_read() or site.folder in other.folders_read()
