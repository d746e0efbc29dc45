"""Recognising the TypeScript gstack, whose skills have the same names as ours.

Its setup and relink replace the SKILL.md of any folder that is named like one of its skills, with or
without `gstack-` in front. Its uninstaller removes every `gstack*` from several hosts' folders.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from gstack.install.sites import Scope, Site
from gstack.render import hosts, records
from gstack.render.templates import MAIN

SAFE_PREFIX = "planning"

# What it puts into a folder of skills: its checkout or a link to it, its own alias, and its upgrade skill.
_TRACES = ("gstack/bin", "_gstack-command", "gstack-upgrade")
_BANNER = b"<!-- AUTO-GENERATED from"


def claims(skill: str, name: str) -> bool:
    """Tell whether it may replace or remove a skill of ours that is installed under this name."""
    return name == skill or name.startswith("gstack")


def needs_links(site: Site) -> bool:
    """Tell whether this is the user's folder for Claude Code, where it installs itself under our names.

    A repository gets no links, since some clones have text files in their place.
    """
    if site.scope is Scope.USER and "claude" in site.hosts:
        return True
    return site.scope is not Scope.PROJECT and site.folder == _followed(hosts.expand(hosts.CLAUDE))


def is_around(site: Site) -> bool:
    """Tell whether it is installed for the user, or where this site is."""
    if site.scope is Scope.DIR:
        return _is_beside(site)
    return _is_beside(site) or _is_installed_for_user()


def threatens(site: Site) -> bool:
    """Tell whether it could replace, hide or remove one of the skills that are installed in the site."""
    claimed = [name for skill, name in site.skills.items() if claims(skill, name)]
    if any(name.startswith("gstack") for name in claimed):
        return is_around(site)  # Its uninstaller also visits hosts that it was never set up for
    return bool(claimed) and _is_beside(site)


def took_over(folder: Path, rendered: bytes) -> bool:
    """Tell whether the folder's SKILL.md has become its file. `rendered` is the text that we put there."""
    main = folder / MAIN
    if main.is_symlink() and not main.exists():
        return "gstack" in str(main.readlink())
    return _BANNER in (records.contents(main) or b"") and _BANNER not in rendered


def broken_links(folder: Path) -> list[Path]:
    """Return the links that it left under a skill's name when its checkout was deleted."""
    if _is_broken_link(folder):  # Its early versions linked the whole folder
        return [folder] if folder.readlink() == Path("gstack", folder.name.removeprefix("gstack-")) else []
    if folder.is_symlink() or not _is_broken_link(folder / MAIN):
        return []
    broken = filter(_is_broken_link, sorted(folder.iterdir()))
    return [path for path in broken if "gstack" in str(path.readlink())]


def _is_broken_link(path: Path) -> bool:
    return os.path.islink(path) and not os.path.exists(path)  # noqa: PTH110, PTH114


def _followed(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike Path.resolve, it never raises


def _is_beside(site: Site) -> bool:
    """Tell whether it is in the site's folder, or in another of the same scope that the hosts read."""
    folders = [site.folder]
    if site.scope is Scope.USER:
        folders += site.folders_read()
    elif site.scope is Scope.PROJECT:
        folders += [site.project_root() / host.project for host in hosts.HOSTS.values() if host.project]
    return _is_in_any(folders)


def _is_installed_for_user() -> bool:
    # A link that cannot be followed is no reason to stop a setup for another host, so none is resolved.
    places = [place for host in hosts.HOSTS.values() for place in host.places_read()]
    return _is_in_any(map(hosts.expand, places))


def _is_in_any(folders: Iterable[Path]) -> bool:
    return any(os.path.lexists(folder / trace) for folder in folders for trace in _TRACES)
