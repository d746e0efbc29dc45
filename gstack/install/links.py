"""Keeping a skill in a hidden folder, with a link under its name, where a later TypeScript gstack would take it.

That program replaces the SKILL.md in a real folder, and may remove the folder. Of a link it removes only the link.
The hidden folder is inside the folder of skills and the link is relative, so the two move and sync together.
"""

import contextlib
import os
from pathlib import Path

HIDDEN = ".gstack-skills"


def real(named: Path) -> Path:
    """Return the folder that holds a skill's files: the hidden one, if the name is our link to it or is free."""
    hidden = _hidden(named)
    if _is_ours(named):
        return hidden
    if os.path.lexists(named) or not os.path.lexists(hidden):
        return named
    return hidden if _is_plain(hidden) and not renamed_link(hidden) else named


def shown(folder: Path) -> Path:
    """Return the path by which the user knows a skill's folder: its link, if it has one."""
    named = _named(folder)
    return named if _is_ours(named) else folder


def elsewhere(named: Path) -> Path | None:
    """Return the folder of the same name that a link of the user's leads to, as into their dotfiles."""
    if not os.path.islink(named):  # noqa: PTH114
        return None
    folder = Path(os.path.realpath(named))
    return folder if folder.name == named.name and folder != _hidden(named) and not _is_ours(named) else None


def is_cut_off(folder: Path) -> bool:
    """Tell whether this is a hidden folder whose link has been removed or replaced."""
    return folder.parent.name == HIDDEN and shown(folder) == folder


def renamed_link(folder: Path) -> Path | None:
    """Return the link to a hidden folder if the user has given it another name. The skill is then their own."""
    if not is_cut_off(folder):
        return None
    others = (path for path in folder.parent.parent.iterdir() if path.is_symlink())
    return next((path for path in others if path.readlink() == _target(folder)), None)


def hide(folder: Path) -> None:
    """Move a skill's folder into hiding, unless it is there, and link its name to it.

    The move is one step, so a kill leaves every file in one place, and the next setup makes the link.
    """
    named = _named(folder)
    hidden = _hidden(named)
    if not _is_plain(hidden):
        return
    if hidden.exists() and (users := renamed_link(hidden)):
        users.unlink()
        hidden.rename(users)
    if not os.path.lexists(hidden) and _can_link(named.parent):
        hidden.parent.mkdir(exist_ok=True)
        named.rename(hidden)
    if not os.path.lexists(named):
        named.symlink_to(_target(named), target_is_directory=True)


def tidy(parent: Path) -> None:
    """Remove our links to hidden folders that have gone, and the hiding place if it is empty."""
    with contextlib.suppress(OSError):  # What stays does no harm
        for named in parent.iterdir():
            if _is_ours(named) and not named.exists():
                named.unlink()
        (parent / HIDDEN).rmdir()


def _is_ours(named: Path) -> bool:
    return os.path.islink(named) and named.readlink() == _target(named) and _is_plain(_hidden(named))  # noqa: PTH114


def _is_plain(hidden: Path) -> bool:
    """Tell whether no link leads to the hidden folder. We make none, so it could lead anywhere."""
    return not (os.path.islink(hidden) or os.path.islink(hidden.parent))  # noqa: PTH114


def _can_link(parent: Path) -> bool:
    """Tell whether the file system has links. Without them, the TypeScript gstack cannot install either."""
    probe = parent / ".gstack-link.tmp"
    probe.unlink(missing_ok=True)
    try:
        probe.symlink_to(HIDDEN)
    except OSError:
        return False
    probe.unlink()
    return True


def _target(named: Path) -> Path:
    return Path(HIDDEN, named.name)


def _hidden(named: Path) -> Path:
    return named.parent / _target(named)


def _named(folder: Path) -> Path:
    if folder.parent.name == HIDDEN:
        return folder.parent.parent / folder.name
    return folder
