"""Leaving a host one copy of each skill to load, so that an edit to that copy always applies.

Some hosts read the shared `.agents` folder besides their own, and prefer its copy or pick one at random.
"""

import contextlib
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from gstack.errors import GstackError
from gstack.install import links, placement, renames, stamp
from gstack.install.changes import Change, Status
from gstack.install.report import Problem, argument
from gstack.install.sites import Scope, Site
from gstack.install.stamp import Stamp
from gstack.paths import with_tilde
from gstack.render import hosts, records
from gstack.render.hosts import Host
from gstack.render.templates import MAIN

_NAME_LINE = re.compile(rb"(?m)^name:")


def shared_site(site: Site, others: Iterable[Site]) -> Site | None:
    """Return the site that this one's only host is to use instead, for each skill that it has."""
    if len(site.hosts) != 1 or site.scope is Scope.DIR:
        return None
    host = hosts.find(site.hosts[0])
    if not host.shares or host.is_alone():
        return None
    if site.scope is Scope.PROJECT:
        folder: Path | None = hosts.real_path(site.project_root() / hosts.find(host.shares).project)
    else:
        folder = placement.folder_shared(host, project=False)
    return next((other for other in others if other.folder == folder and other.folder != site.folder), None)


def give_way(site: Site, shared: Site) -> list[Change]:
    """Plan to remove the copies of skills that the shared site has. One with edits that the other lacks stays."""
    theirs = {found.skill: _edits(folder, found) for folder, found in stamp.owned(shared.folder).items()}
    planned = []
    for folder, found in stamp.owned(site.folder).items():
        if found.skill not in shared.skills:
            continue
        if _edits(folder, found).items() <= theirs.get(found.skill, {}).items():
            planned.append(renames.removal(renames.old_copy(folder, found)))
        else:
            planned.append(Change(found.skill, folder, Status.KEPT, before=found, after=found))
    return planned


def is_nameless(site: Site, peers: list[Site]) -> bool:
    """Tell whether Claude Code's skills are to have no `name`. It goes by their folders, and OpenCode skips them."""
    if site.hosts != ("claude",) or site.scope is Scope.DIR:
        return False
    if any(site.shared_with(peer) for peer in peers if peer.hosts != site.hosts):
        return False  # Another host loads the same files, and needs the name
    beside = [peer for peer in peers if peer.scope is site.scope and "opencode" in peer.hosts]
    if site.scope is Scope.PROJECT:  # It may be a teammate who uses OpenCode
        return site.nameless or any(peer.project_root() == site.project_root() for peer in beside)
    return any(site.folder in peer.folders_read() for peer in beside)


def borrowed(site: Site, everything: list[Site]) -> tuple[str, ...]:
    """Return the skills that are links to a folder which another site renders, so that only one writes there.

    The site that has the folder itself renders it. Of several that have only links, the first by path does.
    """
    skills = set()
    for link, found in site.linked().items():
        for other in everything:
            if other.folder != site.folder and found.skill in other.shared_with(site):
                has_folder = not links.elsewhere(other.folder / link.name)
                if has_folder or (other.scope is not Scope.PROJECT and other.folder < site.folder):
                    skills.add(found.skill)
    return tuple(sorted(skills))


def rivals(recorded: list[Site]) -> Iterator[tuple[Host, Problem]]:
    """Yield a problem wherever a host that is set up may pass over an edited copy for another."""
    for host in map(hosts.find, dict.fromkeys(name for site in recorded for name in site.hosts)):
        if not host.shares or host.is_alone():
            continue
        with contextlib.suppress(GstackError, OSError):  # The check of that folder says what is wrong with it
            yield from ((host, problem) for problem in _rivals_in(host))


def _rivals_in(host: Host) -> Iterator[Problem]:
    """Yield at most one problem for each name."""
    loaded, reported = _loaded(host), set()
    for one, other in itertools.combinations(loaded, 2):
        if one.name != other.name or one.name in reported:
            continue
        if _edits(one, loaded[one]) != _edits(other, loaded[other]):
            reported.add(one.name)
            first, second = links.shown(one), links.shown(other)
            what = (
                f"{host.label} loads only one of {with_tilde(first)} and {with_tilde(second)}, and your edits "
                "to them differ. Make them alike, or delete one. To compare them"
            )
            yield Problem(what, f"diff -r {argument(first)} {argument(second)}")


def _loaded(host: Host) -> dict[Path, Stamp]:
    """Return the folders of our skills between which the host chooses without telling the user."""
    parents = host.folders_read()
    if host.name == "opencode" and placement.is_in_project():  # The others prefer a repository's copy
        readable = map(hosts.find, (host.name, host.shares, "claude"))
        parents += [hosts.real_path(placement.project_root() / other.project) for other in readable]
    return {
        folder: found
        for parent in parents
        for folder, found in stamp.owned(parent).items()
        if _NAME_LINE.search(records.contents(folder / MAIN) or b"")
    }


def _edits(folder: Path, found: Stamp) -> dict[str, bytes | Path]:
    """Return what is in each file that the user edited or added, or where it leads if it is a link."""
    edited = renames.old_copy(folder, found).edited()
    return {
        name: path.readlink() if path.is_symlink() else path.read_bytes() for name, path in edited.items()
    }
