"""Where settings, our own data and the shipped files live."""

import functools
import os
from pathlib import Path

from gstack.errors import GstackError

STORE = "store.sqlite"
PRIVATE_FILES = "private-files-1.json"  # The number is the format's version
INSTALLS = "installs.json"
UPGRADES = "upgrades"
UPSTREAMS = "upstreams"
MOVE_RECORD = "moved.json"
# What gstack 0.1.0 kept among the settings, and what a removal of it that was cut short leaves.
OLD_NAMES = (STORE, INSTALLS, UPGRADES, UPSTREAMS, f"{UPSTREAMS}.removed")


def _chosen_home() -> Path | None:
    """Return the folder that GSTACK_HOME names, if it is set."""
    value = os.environ.get("GSTACK_HOME")
    if not value:
        return None
    folder = Path(os.path.expanduser(value))  # noqa: PTH111 (Path's own raises for an unknown user)
    if not folder.is_absolute():
        raise GstackError(
            f"GSTACK_HOME is '{value}', a relative path, which would make a store in every folder. "
            f"Give a full path, such as {folder.absolute()}."
        )
    return folder


def _usual_settings() -> Path:
    return Path.home() / ".gstack"


def settings() -> Path:
    """Return the folder of the settings that the TypeScript gstack shares. It may not exist yet."""
    return _chosen_home() or _usual_settings()


def data() -> Path:
    """Return the folder of our own data: the store, install records and locks. It may not exist yet.

    It is apart from the settings, since the TypeScript gstack's uninstaller removes their folder.
    """
    chosen = _chosen_home()
    if chosen is None:
        return _data_in_use(_usual_settings(), platform_data())
    if chosen == _usual_settings() and not os.path.lexists(chosen / STORE):
        # The variable may be set in one shell only, and a command in another may have moved the store.
        was_moved = os.path.lexists(platform_data() / MOVE_RECORD)
        return platform_data() if was_moved else chosen
    return chosen


def platform_data() -> Path:
    """Return the platform's folder for our data, whether or not it is in use."""
    import platformdirs

    return _absolute(platformdirs.user_data_path("gstack"), ".local/share/gstack")


def cache() -> Path:
    """Return the folder of what can be built again, such as the index of records. It may not exist yet."""
    if chosen := _chosen_home():
        return chosen / "cache"
    import platformdirs

    return _absolute(platformdirs.user_cache_path("gstack"), ".cache/gstack")


def _absolute(folder: Path, usual: str) -> Path:
    """Return the usual folder in place of one from a relative XDG variable, as that standard asks."""
    return folder if folder.is_absolute() else Path.home() / usual


@functools.cache
def _data_in_use(old: Path, new: Path) -> Path:
    """Return the folder that has our data, after moving what an earlier version left.

    It is decided once, so that a command never changes stores half-way.
    """
    if any(os.path.lexists(old / name) for name in OLD_NAMES):
        from gstack import moving

        return moving.move(old, new)
    if os.path.lexists(new) or not os.path.lexists(old):
        return new
    if can_write(new) or not can_write(old):
        return new
    return old  # A sandbox that was set up for the old place


def can_write(folder: Path) -> bool:
    """Return whether a file can be made in a folder, or the folder itself if it is missing.

    It has to be tried: a sandbox does not show in permission bits.
    """
    import tempfile

    existing = next(step for step in (folder, *folder.parents) if os.path.lexists(step))
    try:
        with tempfile.TemporaryFile(dir=existing):
            return True
    except OSError:
        return False


def make_settings() -> Path:
    return make_private(settings())


def make_data() -> Path:
    return make_private(data())


def make_private(folder: Path) -> Path:
    """Make a folder that only the user can read, and return it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:  # The TypeScript gstack makes it readable by all
        folder.chmod(folder.stat().st_mode & 0o700)
    return folder


def with_tilde(path: Path) -> str:
    """Return the path with `~` for the home."""
    if path.is_relative_to(Path.home()):
        return f"~/{path.relative_to(Path.home())}"
    return str(path)


def shipped(name: str) -> Path:
    """Return `skills` or `resolvers`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return (package / "_data" if (package / "_data").is_dir() else package.parent) / name
