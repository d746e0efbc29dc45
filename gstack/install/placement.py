"""Which hosts are here, which folders serve them, and whose wording each folder gets."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack import git
from gstack.errors import GstackError
from gstack.install import stamp
from gstack.install.sites import Installs, Scope, Site, first_missing
from gstack.render import hosts
from gstack.render.hosts import Host
from gstack.render.templates import MAIN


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


def is_installed(host: Host) -> bool:
    """Editors and desktop apps put no program on PATH. A home with only skills is some installer's doing."""
    home = hosts.locate(host.home)
    used = home.is_dir() and [path.name for path in home.iterdir()] != ["skills"]
    return bool(host.programs) and (used or any(map(shutil.which, host.programs)))


def wanted_hosts(request: Request, installs: Installs) -> list[Host]:
    """Return the hosts that are named, which are then no longer declined; else those found and not declined."""
    declined = installs.declined_hosts.get(declined_key(request.project), set())
    if request.hosts or request.folder:
        if not request.folder:
            declined.difference_update(request.hosts)
        return [hosts.find(name) for name in dict.fromkeys(request.hosts)]
    found = [host for host in hosts.HOSTS.values() if is_installed(host)]
    wanted = [host for host in found if host.name not in declined]
    if found and not wanted and not existing(request.project, installs.sites):
        raise GstackError(
            f"You uninstalled the skills from {found[0].label}. Add --host {found[0].name} to have them back."
        )
    return wanted


def folder_of(host: Host, project: bool) -> Path | None:
    if project:
        return hosts.real_path(project_root() / host.project) if host.project else None
    return host.user_folder()


def place(request: Request, wanted: list[Host], known: dict[Path, Site]) -> list[Site]:
    """Return the sites that the request is about, each with the hosts that it serves."""
    if request.folder:
        return [_named_site(hosts.real_path(request.folder), wanted, known)]
    earlier = existing(request.project, known)
    served: dict[Path, list[str]] = {}
    if not request.hosts:
        served = {site.folder: list(site.hosts) for site in earlier}
    own_folders = {host: path for host in wanted if (path := folder_of(host, request.project))}
    for host, folder in own_folders.items():
        first = _read_first(host, request.project)
        if first and folder not in known and first in {*known, *own_folders.values()}:
            folder = first  # A copy of its own would only make the host warn
        served.setdefault(folder, []).append(host.name)
    if not served:
        raise GstackError(_nowhere(wanted))
    scope = Scope.PROJECT if request.project else Scope.USER
    return [_like_earlier(_site(folder, scope, names, known), earlier) for folder, names in served.items()]


def _named_site(folder: Path, wanted: list[Host], known: dict[Path, Site]) -> Site:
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
        folder = folder_of(host, project)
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


def _read_first(host: Host, project: bool) -> Path | None:
    folder = folder_of(hosts.find(host.hidden_by), project) if host.hidden_by else None
    return folder if project or folder in host.folders_read() else None


def _site(folder: Path, scope: Scope, names: list[str], known: dict[Path, Site]) -> Site:
    """Return the site in a folder, recorded or new, serving these hosts besides its own."""
    if folder.exists() and not folder.is_dir():
        raise GstackError(
            f"{folder} is a file, where skills need a folder. Move it, or choose another --dir."
        )
    site = known.get(folder) or Site(folder, scope, (), {}, made=first_missing(folder))
    if scope is Scope.USER:
        site = site._replace(scope=scope)
    site = site.as_pulled()
    served = tuple(name for name in hosts.HOSTS if name in (*site.hosts, *names)) or ("generic",)
    # Stamps tell of skills that came with a clone, or outlived the data folder.
    skills = stamp.names(folder) | site.skills
    return site._replace(hosts=served, skills=skills).without_declined()


def _nowhere(wanted: list[Host]) -> str:
    if wanted:
        labels = " and ".join(host.label for host in wanted)
        return f"{labels} cannot load skills from a repository. Run setup without --project."
    return f"No coding agent was found. Name one with --host: {', '.join(hosts.HOSTS)}."


def text_for(site: Site, everything: list[Site]) -> str:
    """Where a host could meet two copies, or a copy two hosts, the text is the one that suits them all."""
    if site.scope is Scope.PROJECT or len(site.hosts) > 1:
        return "generic"
    return "generic" if any(_meet(site, other) for other in everything) else site.hosts[0]


def _meet(site: Site, other: Site) -> bool:
    """Whether a host of either site reads the other's folder too."""
    return (site.folder != other.folder and site.scope == other.scope == Scope.USER) and any(
        two.folder in hosts.find(name).folders_read()
        for one, two in ((site, other), (other, site))
        for name in one.hosts
    )


def seen_with(chosen: list[Site], everything: list[Site]) -> list[Site]:
    """These sites, and all whose copies must be like theirs."""
    more = [site for site in everything if site not in chosen and any(_meet(site, one) for one in chosen)]
    return seen_with(chosen + more, everything) if more else chosen


def notes(site: Site, everything: list[Site]) -> Iterator[str]:
    """What would keep a host from using the copies in this site."""
    for host in map(hosts.find, site.hosts):
        for folder in dict.fromkeys([site.folder, *host.folders_read()]):
            for path, name in _strangers(folder, set(site.skills.values())):
                yield (
                    f"{host.label} also loads {path}, another skill named {name}, and may prefer it. "
                    "`gstack setup --prefix planning` gives ours other names."
                )
    for other in everything:
        for host in map(hosts.find, other.hosts):
            if other.folder != site.folder == _read_first(host, other.scope is Scope.PROJECT):
                where = " --project" if other.scope is Scope.PROJECT else ""
                yield (
                    f"{host.label} now loads these skills from {site.folder}, and warns of its own copies. "
                    f"`gstack uninstall --host {host.name}{where}` removes them."
                )


def _strangers(folder: Path, names: set[str]) -> Iterator[tuple[Path, str]]:
    """Hosts go by the name in the frontmatter, whatever the folder is called."""
    for path in sorted(folder.glob(f"*/{MAIN}")):
        try:
            with path.open("rb") as stream:
                found = re.search(rb"(?m)^name:[ \t\"']*([\w-]+)", stream.read(4096))
        except OSError:  # The host cannot read it either
            continue
        if found and found[1].decode() in names and not (path.parent / stamp.NAME).exists():
            yield path.parent, found[1].decode()
