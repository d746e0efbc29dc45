"""Where state and shipped data live."""

import os
from pathlib import Path


def settings() -> Path:
    """Return the folder of the settings that the TypeScript gstack shares. It may not exist yet."""
    return Path(os.environ.get("GSTACK_HOME") or "~/.gstack").expanduser().absolute()


def data() -> Path:
    """Return the folder of our own data: the store, install records and locks. It may not exist yet."""
    return settings()


def cache() -> Path:
    """Return the folder of what can be built again, such as the index of records. It may not exist yet."""
    return settings() / "cache"


def make_settings() -> Path:
    return _make_private(settings())


def make_data() -> Path:
    return _make_private(data())


def _make_private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if folder.stat().st_mode & 0o077:  # The TypeScript gstack makes it readable by all
        folder.chmod(folder.stat().st_mode & 0o700)
    return folder


def shipped(name: str) -> Path:
    """`skills` or `resolvers`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return (package / "_data" if (package / "_data").is_dir() else package.parent) / name
