"""Which hosts are here, which folders serve them, and whose wording each folder gets."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gstack.errors import GstackError
from gstack.install import stamp
from gstack.install.sites import Site, first_missing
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
    hook: bool = False


def repository() -> Path | None:
    """A home folder that is kept in git does not count: the skills in it are the user's, not a team's."""
    found = next((folder for folder in (Path.cwd(), *Path.cwd().parents) if (folder / ".git").exists()), None)
    return None if found == Path.home().resolve() else found


def project_root() -> Path:
    root = repository() or Path.cwd()
    if root == Path.home().resolve():
        raise GstackError(
            f"{root} is your home, not a project. Go to the repository, or leave out --project."
        )
    return root


def is_installed(host: Host) -> bool:
    """Editors and desktop apps put no program on PATH. A home with only skills is some installer's doing."""
    home = hosts.locate(host.home)
    used = home.is_dir() and [path.name for path in home.iterdir()] != ["skills"]
    return bool(host.programs) and (used or any(map(shutil.which, host.programs)))


def wanted_hosts(request: Request) -> list[Host]:
    if request.hosts or request.folder:
        return [hosts.find(name) for name in dict.fromkeys(request.hosts)]
    return [host for host in hosts.HOSTS.values() if is_installed(host)]


def folder_of(host: Host, project: bool) -> Path | None:
    if project:
        return hosts.real_path(project_root() / host.project) if host.project else None
    return host.user_folder()


def place(request: Request, wanted: list[Host], known: dict[Path, Site]) -> list[Site]:
    """The sites that the request is about, each with the hosts that it serves."""
    if request.folder:
        folder, root = hosts.real_path(request.folder), repository()
        scope = "project" if root and folder.is_relative_to(root) else "dir"
        return [_site(folder, scope, [host.name for host in wanted], known)]
    scope = "project" if request.project else "user"
    served = (
        {} if request.hosts else {site.folder: [*site.hosts] for site in existing(request.project, known)}
    )
    own = {host: path for host in wanted if (path := folder_of(host, request.project))}
    for host, folder in own.items():
        first = _read_first(host, request.project)
        shares = first and folder not in known and first in {*known, *own.values()}
        served.setdefault(first if first and shares else folder, []).append(host.name)
    if not served:
        raise GstackError(_nowhere(wanted))
    return [_site(folder, scope, names, known) for folder, names in served.items()]


def existing(project: bool, known: dict[Path, Site]) -> list[Site]:
    """The user's sites, or this repository's, which a clone has without our record of them."""
    if not project:
        return [site for site in known.values() if site.scope == "user"]
    found: dict[Path, Site] = {}
    for host in hosts.HOSTS.values():
        folder = folder_of(host, project)
        if folder and folder not in found and (folder in known or stamp.owned(folder)):
            found[folder] = _site(folder, "project", [] if folder in known else [host.name], known)
    return list(found.values())


def _read_first(host: Host, project: bool) -> Path | None:
    folder = folder_of(hosts.find(host.hidden_by), project) if host.hidden_by else None
    return folder if project or folder in host.folders_read() else None


def _site(folder: Path, scope: str, names: list[str], known: dict[Path, Site]) -> Site:
    if folder.exists() and not folder.is_dir():
        raise GstackError(
            f"{folder} is a file, where skills need a folder. Move it, or choose another --dir."
        )
    site = (
        known[folder].as_pulled()
        if folder in known
        else Site(folder, scope, (), {}, made=first_missing(folder))
    )
    served = tuple(name for name in hosts.HOSTS if name in (*site.hosts, *names)) or ("generic",)
    # Stamps tell of skills that came with a clone, or outlived the state folder.
    skills = stamp.names(folder) | site.skills
    return site._replace(scope=scope if scope == "user" else site.scope, hosts=served, skills=skills)


def usual_prefix(site: Site, others: list[Site]) -> str:
    """The prefix that all of the site's skills have; for a new site, all of those in the like sites."""
    like = [site] if site.skills else [other for other in others if other.scope == site.scope]
    prefixes = {name.removesuffix(skill) for each in like for skill, name in each.skills.items()}
    return prefixes.pop() if len(prefixes) == 1 else ""


def _nowhere(wanted: list[Host]) -> str:
    if wanted:
        labels = " and ".join(host.label for host in wanted)
        return f"{labels} cannot load skills from a repository. Run setup without --project."
    return f"No coding agent was found. Name one with --host: {', '.join(hosts.HOSTS)}."


def text_for(site: Site, everything: list[Site]) -> str:
    """Where a host could meet two copies, or a copy two hosts, the text is the one that suits them all."""
    if site.scope == "project" or len(site.hosts) > 1:
        return "generic"
    return "generic" if any(_meet(site, other) for other in everything) else site.hosts[0]


def _meet(site: Site, other: Site) -> bool:
    """Whether a host of either site reads the other's folder too."""
    return (site.folder != other.folder and site.scope == other.scope == "user") and any(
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
                    "`gstack setup --prefix gstack` gives ours other names."
                )
    for other in everything:
        for host in map(hosts.find, other.hosts):
            if other.folder != site.folder == _read_first(host, other.scope == "project"):
                where = " --project" if other.scope == "project" else ""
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
