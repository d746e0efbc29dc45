"""The changes that bring one folder of skills up to date. Nothing here writes."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from gstack import catalog
from gstack.catalog import Skill
from gstack.errors import GstackError
from gstack.install import changes, links, renames, stamp, typescript, writable
from gstack.install.changes import Change, Status
from gstack.install.renames import OldCopy
from gstack.install.sites import Scope, Site
from gstack.render import templates
from gstack.render.templates import File, Target


def refresh(site: Site, blocks: bool, install: Collection[str] = ()) -> list[Change]:
    """Plan to render the site's skills again. One that the user deleted stays so, unless it is in `install`."""
    target = site.target(blocks)
    planned = [
        _refresh_skill(skill, site, target, skill.name in install)
        for skill in catalog.templates().values()
        if skill.name in site.skills
    ]
    if typescript.needs_links(site):
        for change in planned:
            change.gets_link = _lacks_link(change)
    seen = {change.link or change.folder for change in planned}
    return planned + [change for change in damaged(site) if change.folder not in seen]


def install(site: Site, wanted: dict[str, str], blocks: bool) -> tuple[Site, list[Change]]:
    """Plan to install skills under the wanted names. Return the site as it will be, and the changes."""
    in_danger = typescript.threatens(site)
    names, clashes = _claim_names(site, wanted)
    site = site._replace(skills=names)
    planned = {change.folder: change for change in refresh(site, blocks, install=wanted)}
    departures = []
    for old, link in _old_copies(site, wanted):
        folder = _home(site, names[old.stamp.skill])
        if planned[folder].status is Status.FAILED:
            continue
        planned[folder], departure = renames.carry(old, planned[folder], names, in_danger=in_danger)
        if link and departure.status is Status.KEPT:
            departure = replace(departure, link=link)
        elif link:
            departure = changes.unlink(link, old.stamp)
        departures.append(departure)
    return site, [*planned.values(), *clashes, *departures]


def damaged(site: Site) -> list[Change]:
    """Return a failed change for each folder whose stamp cannot be read."""
    skills = {name: skill for skill, name in site.skills.items()}
    return [
        Change(skills.get(folder.name, folder.name), folder, Status.FAILED, cause=writable.cause_of(error))
        for folder, error in stamp.unreadable(site.folder).items()
    ]


def _refresh_skill(skill: Skill, site: Site, target: Target, install: bool) -> Change:
    # A bad template stops everything, a bad folder does not.
    rendered = templates.render_folder(skill, target)
    if site.nameless:
        text = re.sub(rb"\A---\nname: .*\n", b"---\n", rendered[templates.MAIN].data)
        rendered[templates.MAIN] = File(text)
    named = site.folder / site.skills[skill.name]
    folder = _home(site, named.name)
    link = named if links.elsewhere(named) == folder else None
    if link and skill.name in site.borrowed:
        return Change(skill.name, folder, Status.UNCHANGED, link=link)
    try:
        if changes.is_taken(folder, skill.name):
            return Change(skill.name, folder, Status.CLASH, link=link)
        if not install and not (named / templates.MAIN).exists():
            return Change(skill.name, named, Status.MISSING)
        change = changes.update(skill.name, folder, rendered)
        if link:
            return replace(change, link=link)
        if links.is_cut_off(folder) and change.status is not Status.WAITING:
            change.status, change.shown = Status.INSTALLED, named  # It gets its link again
        return change
    except (GstackError, OSError) as error:
        return Change(skill.name, folder, Status.FAILED, cause=writable.cause_of(error), link=link)


def _home(site: Site, name: str) -> Path:
    """Return the folder that has, or is to have, the files of the skill with this name."""
    named = site.folder / name
    folder = links.elsewhere(named)
    if folder and site.scope is not Scope.PROJECT and os.path.lexists(folder / stamp.NAME):
        return folder
    return links.real(named)


def _lacks_link(change: Change) -> bool:
    is_linked = change.link or links.shown(change.folder) != change.folder
    return bool(change.after) and not is_linked and typescript.claims(change.skill, change.folder.name)


def _claim_names(site: Site, wanted: dict[str, str]) -> tuple[dict[str, str], list[Change]]:
    """Return the name that each of the site's skills gets, and a clash for each wanted name that is taken."""
    names, clashes = dict(site.skills), []
    unreadable = {folder.name for folder in stamp.unreadable(site.folder)}
    for skill, name in wanted.items():
        if name in unreadable or names.get(skill) in unreadable:
            continue  # Without the stamp, the user's edits cannot be told from our text
        folder = _home(site, name)
        if not changes.is_taken(folder, skill):
            names[skill] = name
            continue
        clashes.append(Change(skill, folder, Status.CLASH))
        if names.get(skill) == name:
            del names[skill]
    return names, clashes


def _old_copies(site: Site, wanted: dict[str, str]) -> Iterator[tuple[OldCopy, Path | None]]:
    """Yield the wanted skills' copies that are not where the site now has them, each with any link of the user's."""
    homes = {skill: _home(site, name) for skill, name in site.skills.items() if skill in wanted}
    for folder, found in stamp.owned(site.folder).items():
        if found.skill in homes and folder != homes[found.skill]:
            yield renames.old_copy(folder, found), None
    for link, found in site.linked().items():
        if found.skill in homes and link.resolve() != homes[found.skill]:
            yield renames.old_copy(link.resolve(), found), link
