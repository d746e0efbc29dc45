"""The changes that bring one folder of skills up to date. Nothing here writes."""

from collections.abc import Collection, Iterator
from pathlib import Path

from gstack import catalog
from gstack.catalog import Skill
from gstack.errors import GstackError
from gstack.install import changes, renames, stamp, typescript, writable
from gstack.install.changes import Change, Status
from gstack.install.renames import OldCopy
from gstack.install.sites import Site
from gstack.render import templates
from gstack.render.templates import Target


def refresh(site: Site, blocks: bool, install: Collection[str] = ()) -> list[Change]:
    """Plan to render the site's skills again. One that the user deleted stays so, unless it is in `install`."""
    target = site.target(blocks)
    planned = [
        _refresh_skill(skill, site.folder / site.skills[skill.name], target, skill.name in install)
        for skill in catalog.templates().values()
        if skill.name in site.skills
    ]
    seen = {change.folder for change in planned}
    return planned + [change for change in damaged(site) if change.folder not in seen]


def install(site: Site, wanted: dict[str, str], blocks: bool) -> tuple[Site, list[Change]]:
    """Plan to install skills under the wanted names. Return the site as it will be, and the changes."""
    in_danger = typescript.threatens(site)
    names, clashes = _claim_names(site, wanted)
    site = site._replace(skills=names)
    planned = {change.folder: change for change in refresh(site, blocks, install=wanted)}
    for change in planned.values():
        if change.status is Status.INSTALLED:
            _rescue_spare(change)
    departures = []
    for old in _old_copies(site, wanted, in_danger):
        folder = site.folder / names[old.stamp.skill]
        if planned[folder].status is not Status.FAILED:
            planned[folder], departure = renames.carry(old, planned[folder], names, in_danger=in_danger)
            departures.append(departure)
    return site, [*planned.values(), *clashes, *departures]


def damaged(site: Site) -> list[Change]:
    """Return a failed change for each folder whose stamp cannot be read."""
    skills = {name: skill for skill, name in site.skills.items()}
    return [
        Change(skills.get(folder.name, folder.name), folder, Status.FAILED, cause=writable.cause_of(error))
        for folder, error in stamp.unreadable(site.folder).items()
    ]


def _refresh_skill(skill: Skill, folder: Path, target: Target, install: bool) -> Change:
    rendered = templates.render_folder(
        skill, target
    )  # A bad template stops everything, a bad folder does not
    try:
        if changes.is_taken(folder, skill.name):
            return Change(skill.name, folder, Status.CLASH)
        if not install and not (folder / templates.MAIN).exists():
            return Change(skill.name, folder, Status.MISSING)
        return changes.update(skill.name, folder, rendered)
    except (GstackError, OSError) as error:
        return Change(skill.name, folder, Status.FAILED, cause=writable.cause_of(error))


def _rescue_spare(change: Change) -> None:
    """Keep the edits of an earlier copy that has vanished from this folder, since its spare will be replaced."""
    vanished = renames.vanished_copy(change.folder, change.skill)
    if vanished:
        change.rescue = renames.withdraw(vanished).rescue


def _claim_names(site: Site, wanted: dict[str, str]) -> tuple[dict[str, str], list[Change]]:
    """Return the name that each of the site's skills gets, and a clash for each wanted name that is taken."""
    names, clashes = dict(site.skills), []
    unreadable = {folder.name for folder in stamp.unreadable(site.folder)}
    for skill, name in wanted.items():
        if name in unreadable or names.get(skill) in unreadable:
            continue  # Without the stamp, the user's edits cannot be told from our text
        if not changes.is_taken(site.folder / name, skill):
            names[skill] = name
            continue
        clashes.append(Change(skill, site.folder / name, Status.CLASH))
        if names.get(skill) == name:
            del names[skill]
    return names, clashes


def _old_copies(site: Site, wanted: dict[str, str], in_danger: bool) -> Iterator[OldCopy]:
    """Yield the copies of the wanted skills that have another name than the site now gives them."""
    names = {skill: name for skill, name in site.skills.items() if skill in wanted}
    for found in stamp.owned(site.folder):
        if found.skill in names and found.name != names[found.skill]:
            yield renames.old_copy(site.folder / found.name, found)
    if not in_danger:
        return
    for skill, name in names.items():
        for old_name in sorted({skill, f"gstack-{skill}"} - {name}):
            if vanished := renames.vanished_copy(site.folder / old_name, skill):
                yield vanished
