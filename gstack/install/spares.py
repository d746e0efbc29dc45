"""A second name, in our data folder, for each SKILL.md that a later TypeScript gstack would unlink.

It is a hard link, so it has every edit that was saved in place. An editor that saves by replacing the file
leaves it behind until the next setup or refresh.
"""

import shutil
from pathlib import Path
from typing import NamedTuple

from gstack import paths
from gstack.render import records
from gstack.render.templates import MAIN, File
from gstack.text import digest, path_text

_BASE = "rendered.md"


class Spare(NamedTuple):
    path: Path
    base: bytes  # The rendered text that the user's edits were made to


def keep(folder: Path, base: bytes) -> None:
    """Make the spare of an installed skill current."""
    main, home = folder / MAIN, _home(folder)
    spare = home / MAIN
    if spare.exists() and spare.samefile(main) and records.contents(home / _BASE) == base:
        return
    spare.unlink(missing_ok=True)
    records.put(home, _BASE, File(base))
    try:
        spare.hardlink_to(main)
    except OSError:  # They are on different file systems
        shutil.copyfile(main, spare)


def find(folder: Path) -> Spare | None:
    home = _home(folder)
    base = records.contents(home / _BASE)
    if base is None or not (home / MAIN).exists():
        return None
    return Spare(home / MAIN, base)


def drop(folder: Path) -> None:
    for name in (MAIN, _BASE):
        records.put(_home(folder), name, None)


def _home(folder: Path) -> Path:
    return paths.data() / "spares" / f"{folder.name}-{digest(path_text(folder), 8)}"
