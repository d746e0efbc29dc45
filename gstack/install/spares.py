"""A spare, in our data folder, of each skill that a later TypeScript gstack would replace or remove.

It mirrors the skill's whole folder, with its stamp. Its files are hard links, so they have every edit that
was saved in place. A new file, or one that an editor replaced, is missing until the spare is renewed.
"""

import contextlib
import filecmp
import shutil
from pathlib import Path
from typing import NamedTuple

from gstack import files, paths
from gstack.errors import GstackError
from gstack.install import changes, sites, stamp, typescript
from gstack.install.sites import Scope, Site
from gstack.install.stamp import Stamp
from gstack.render import records
from gstack.render.templates import MAIN
from gstack.text import digest, path_text

PATIENCE = 1  # Seconds to wait for a setup that is under way, which renews the spares itself


class Spare(NamedTuple):
    stamp: Stamp  # It has the rendered text that the user's edits were made to
    files: dict[str, Path]


def are_kept_for(site: Site) -> bool:
    """Tell whether this is the one folder where the TypeScript gstack unlinks what it finds."""
    return site.scope is Scope.USER and "claude" in site.hosts


def renew_all() -> None:
    """Make every spare current. What cannot be read or written keeps the spare that it has."""
    with contextlib.suppress(GstackError, OSError):
        if not _skill_folders():
            return
        with files.locked(paths.data(), PATIENCE):
            for folder in _skill_folders():
                with contextlib.suppress(GstackError, OSError):
                    renew(folder)


def sources() -> list[Path]:
    """Return the files and folders without a change to which the spares need no renewing."""
    found = [paths.data() / sites.NAME]
    with contextlib.suppress(GstackError, OSError):
        for folder in _skill_folders():
            found += [folder, *folder.rglob("*")]
    return found


def renew(folder: Path) -> None:
    """Make a skill's spare current. One whose skill is gone or taken over stays, since it is now needed."""
    found, main = stamp.read(folder), folder / MAIN
    if found is None or MAIN not in found.files or not typescript.claims(found.skill, folder.name):
        return
    if main.is_symlink() or not main.is_file() or changes.is_displaced(folder, found):
        return
    home = _home(folder)
    present = changes.files_in(folder)
    for name in changes.files_in(home).keys() - present.keys():
        records.put(home, name, None)
    for name, path in (present | {stamp.NAME: folder / stamp.NAME}).items():
        if (path.is_symlink() or path.is_file()) and not _is_current(home / name, path):
            _mirror(path, home / name)


def find(folder: Path) -> Spare | None:
    home = _home(folder)
    try:
        found = stamp.read(home)
    except GstackError:  # A damaged spare must not keep its skill from being installed
        return None
    if found is None or not (home / MAIN).exists():
        return None
    return Spare(found, changes.files_in(home))


def drop(folder: Path) -> None:
    if _home(folder).parent.exists():
        shutil.rmtree(_home(folder).parent)


def _skill_folders() -> list[Path]:
    kept = filter(are_kept_for, sites.load().sites.values())
    return [
        site.folder / name
        for site in kept
        for skill, name in site.skills.items()
        if typescript.claims(skill, name)
    ]


def _is_current(spare: Path, path: Path) -> bool:
    if path.is_symlink() or spare.is_symlink():
        return path.is_symlink() and spare.is_symlink() and path.readlink() == spare.readlink()
    if not spare.is_file():
        return False
    if spare.stat().st_dev == path.stat().st_dev:
        return spare.samefile(path)
    return filecmp.cmp(spare, path)


def _mirror(path: Path, spare: Path) -> None:
    """Replace one file of a spare in a single step, so that an interruption leaves the earlier one."""
    spare.parent.mkdir(parents=True, exist_ok=True)
    draft = spare.with_name(".gstack-spare.tmp")
    draft.unlink(missing_ok=True)
    if path.is_symlink():
        draft.symlink_to(path.readlink())
    else:
        try:
            draft.hardlink_to(path)
        except OSError:  # They are on different file systems
            shutil.copy2(path, draft)
    draft.replace(spare)


def _home(folder: Path) -> Path:
    """Return the spare's folder. It has the skill's name, since a stamp holds only under that name."""
    return paths.data() / "spares" / digest(path_text(folder), 8) / folder.name
